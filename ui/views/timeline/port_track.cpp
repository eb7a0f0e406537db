#include "ui/views/timeline/port_track.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/timeline/strips.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QPainter>

namespace weir::ui {

PortTrack::PortTrack(const Compilation& compilation, const TimeAxis& axis, int port)
    : Track(compilation, axis), m_port(port),
      m_load(compilation.analysis, compilation.program, compilation.settings.target, port)
{
}

PortTrack::Reading PortTrack::readingAt(int pixel) const
{
    const TimeAxis::Moment moment = axis().momentAt(axis().positionAt(viewport().xAt(pixel)));
    return {moment.wall, m_load.busyBefore(moment.npu)};
}

int PortTrack::grain() const
{
    constexpr int mostColumns = 280;
    return std::max(2, ceilDiv(viewport().area.width(), mostColumns));
}

void PortTrack::paintContent(QPainter& painter)
{
    const QRect& area = viewport().area;
    std::vector<QRect> strips;
    Reading last = readingAt(area.left());
    for (int left = area.left(); left <= area.right(); left += grain()) {
        const Reading next = readingAt(left + grain());
        if (const int height = qRound(next.loadSince(last) * area.height()); height > 0) {
            strips.emplace_back(left, area.bottom() + 1 - height, grain(), height);
        }
        last = next;
    }
    fillAll(painter, layFlat(strips), tint(colours().mutedText, 0.5));
}

QString PortTrack::toolTipAt(QPoint point) const
{
    const int left = point.x() - (point.x() - viewport().area.left()) % grain();
    const analyse::Totals& totals = analysis().totals;
    return QString("Busy %1 of the time here, and %2 of all the NPU's time.\nIt moves %3 in all. "
                   "A full bar is 100%.")
        .arg(percentText(readingAt(left + grain()).loadSince(readingAt(left))),
             percentText(std::min(1.0, totals.portCycles[m_port] / analysis().cycles)),
             bytesText(static_cast<Bytes>(totals.portBytes[m_port])));
}

} // namespace weir::ui
