#include "ui/views/timeline/measured_lane.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QPainter>

namespace weir::ui {
namespace {

MeasuredLane::Finding findingOfWork(const board::TimedWork& work)
{
    constexpr double noticeablySlower = 1.1;
    return board::isFailure(work.result)                                         ? MeasuredLane::Finding::Wrong
           : work.seconds.value_or(0) > noticeablySlower * work.estimatedSeconds ? MeasuredLane::Finding::Slower
                                                                                 : MeasuredLane::Finding::Usual;
}

/// Each is shorter than the last.
QStringList labelsOfWork(const board::TimedWork& work, bool isFromBoard)
{
    const QString result = board::isFailure(work.result) ? qString(nameOf(work.result)) : QString();
    if (!work.seconds) {
        return {result};
    }
    const QString before = result.isEmpty() ? QString() : result + " · ";
    const QString time = qString(formatSeconds(*work.seconds));
    const QString both = time + ", est. " + qString(formatSeconds(work.estimatedSeconds));
    return {before + (isFromBoard ? "measured " : "traced ") + both, before + both, result.isEmpty() ? time : result};
}

} // namespace

MeasuredLane::MeasuredLane(const Compilation& compilation, const TimeAxis& axis, board::SharedMeasurement measurement)
    : Track(compilation, axis), m_measurement(std::move(measurement))
{
    std::set<int> covered;
    for (const auto* list : {&m_measurement->parts, &m_measurement->regions}) {
        for (const board::TimedWork& work : *list) {
            const bool isCovered = list == &m_measurement->regions && covered.contains(work.fileOperator);
            if (!isCovered && !work.steps.empty() && (work.seconds || board::isFailure(work.result))) {
                covered.insert(work.fileOperator);
                m_work.push_back(&work);
            }
        }
    }
}

QColor MeasuredLane::colourOf(Finding finding)
{
    return finding == Finding::Usual    ? tint(colours().text, 0.14)
           : finding == Finding::Slower ? tint(colours().error, 0.35)
                                        : colours().error;
}

bool MeasuredLane::has(Finding finding) const
{
    return std::ranges::any_of(m_work, [&](const board::TimedWork* work) { return findingOfWork(*work) == finding; });
}

QRect MeasuredLane::boxOf(const board::TimedWork& work) const
{
    const Interval<double> extent = axis().extentOf(work.steps);
    const int left = viewport().pixelOf(extent.begin);
    return {left, viewport().area.top() + 2, std::max(1, viewport().pixelOf(extent.end) - left - 1),
            viewport().area.height() - 3};
}

void MeasuredLane::paintContent(QPainter& painter)
{
    for (const board::TimedWork* work : m_work) {
        if (const QRect box = boxOf(*work); box.intersects(viewport().area)) {
            const QColor fill = colourOf(findingOfWork(*work));
            painter.fillRect(box, fill);
            drawFitting(painter, (box & viewport().area).adjusted(3, 0, -2, 0),
                        labelsOfWork(*work, m_measurement->isFromBoard), labelColourOn(fill));
            addMark(box, subjectOfWork(*work));
        }
    }
}

QString MeasuredLane::toolTipAt(QPoint point) const
{
    const auto found = std::ranges::find_if(
        m_work, [&](const board::TimedWork* work) { return boxOf(*work).adjusted(0, -2, 1, 2).contains(point); });
    return found == m_work.end() ? QString()
                                 : measuredWorkText(*m_measurement, **found) +
                                       "\nIt is drawn over its commands, and not to the measured length.";
}

void MeasuredLane::paintHighlight(QPainter& painter, const Highlight& highlight, bool isSelected) const
{
    for (const Mark& mark : marks()) {
        if (!highlight.isEmpty() && mark.subject == highlight.subject()) {
            drawOutline(painter, mark.box, isSelected);
        }
    }
}

} // namespace weir::ui
