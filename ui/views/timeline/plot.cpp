#include "ui/views/timeline/plot.h"

#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QApplication>
#include <QPainter>
#include <QScrollBar>

#include <cmath>

namespace weir::ui {
namespace {

constexpr int rightMargin = 10;
constexpr int titleIndent = 18;

class PlotCanvas : public QWidget {
public:
    explicit PlotCanvas(std::function<void(QPainter&)> paint) : m_paint(std::move(paint))
    {
        setAttribute(Qt::WA_OpaquePaintEvent);
        setMouseTracking(true);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        m_paint(painter);
    }

private:
    std::function<void(QPainter&)> m_paint;
};

int lineHeight()
{
    return QFontMetrics(QApplication::font()).height();
}

TrackLayout::Wish wishOf(const TrackEntry& entry)
{
    const int line = lineHeight();
    // The limit is on the first memory, so that gets most of the room.
    const int stretch = entry.memory == 0 ? 2 : 1;
    switch (entry.kind) {
    case TrackEntry::Kind::Lane: return {entry.title, line + 6};
    case TrackEntry::Kind::Load: return {entry.title, line + 9};
    case TrackEntry::Kind::Chart: return {entry.title, 4 * line + 4, stretch};
    default: return {entry.title, 3 * line + 4, stretch};
    }
}

/// Grid lines at powers of two, as many as fit, and their labels in the header below its title.
void paintByteScale(QPainter& painter, const Viewport& viewport, bool asAddresses)
{
    const QRect& area = viewport.area;
    Bytes interval = 16;
    while (static_cast<double>(interval) < viewport.topBytes * std::clamp(area.height() / 6, 17, 36) / area.height()) {
        interval *= 2;
    }
    painter.setFont(smallFont());
    const int height = painter.fontMetrics().ascent();
    for (Bytes bytes = 0; static_cast<double>(bytes) < viewport.topBytes; bytes += interval) {
        const int y = viewport.yOf(bytes) - 1;
        painter.fillRect(area.left(), y, area.width(), 1, colours().grid);
        // Exact, where bytesText() would round up.
        const int power = bytes >= 1 << 20 ? 2 : bytes >= 1 << 10 ? 1 : 0;
        const QString size = QString::number(std::ldexp(bytes, -10 * power)) +
                             (bytes == 0 ? "" : std::array{" B", " KiB", " MiB"}[power]);
        const QRect label(0, std::min(y - height / 2, area.bottom() + 2 - height), area.left() - 5, height);
        if (label.top() >= area.top() + lineHeight() + 3) {
            drawFitting(painter, label, {asAddresses ? "0x" + QString::number(bytes, 16) : size}, colours().mutedText,
                        Qt::AlignRight);
        }
    }
}

void paintTrackTitle(QPainter& painter, const QRect& header, const TrackLayout::Row& row, bool withControls)
{
    const QRect line(header.topLeft(), QSize(header.width(), std::min(header.height(), lineHeight() + 6)));
    painter.setFont(row.isFolded ? smallFont() : QApplication::font());
    drawFitting(painter, line.adjusted(titleIndent, 0, 0, 0), {row.title},
                row.isFolded ? colours().mutedText : colours().text);
    if (withControls) {
        themedIcon(row.isFolded ? "chevron-right" : "chevron-down", &Colours::mutedText)
            .paint(&painter, QRect(5, line.center().y() - 4, 9, 9));
    }
}

} // namespace

TimelinePlot::TimelinePlot(const Selection& selection)
    : m_selection(selection), m_canvas(new PlotCanvas([this](QPainter& painter) {
          if (m_tracks && !m_tracks->frame.area.isEmpty()) {
              painter.drawPixmap(0, 0, m_picture);
              m_tracks->paintOverlay(painter, m_selection);
          } else {
              painter.fillRect(m_canvas->rect(), colours().background);
          }
      })),
      m_scrollBar(new QScrollBar(Qt::Vertical, m_canvas))
{
    m_scrollBar->setAccessibleName("Scroll the tracks");
    m_scrollBar->hide();
    QObject::connect(m_scrollBar, &QScrollBar::valueChanged, m_canvas, [this] { redraw(); });
}

void TimelinePlot::setTracks(std::unique_ptr<Tracks> tracks)
{
    m_tracks = std::move(tracks);
    redraw();
}

Interval<double> TimelinePlot::visibleRange() const
{
    const std::optional<Interval<double>>& wanted = m_selection.visibleRange();
    if (!wanted || wanted->size() >= m_length) {
        return wholeRange();
    }
    const double begin = std::clamp(wanted->begin, 0.0, m_length - wanted->size());
    return {begin, begin + wanted->size()};
}

int TimelinePlot::layoutY(int y) const
{
    return y - m_tracks->frame.area.top() + m_scrollBar->value();
}

bool TimelinePlot::isOnHeader(QPoint point) const
{
    return point.x() < m_tracks->frame.area.left() && point.y() >= m_tracks->frame.area.top();
}

void TimelinePlot::scrollBy(int pixels)
{
    m_scrollBar->setValue(m_scrollBar->value() + pixels);
}

void TimelinePlot::arrange()
{
    const int left = titleIndent + QFontMetrics(QApplication::font()).horizontalAdvance("DRAM arena") + 14;
    const int top = lineHeight() + 8;
    const int room = std::max(0, m_canvas->height() - top);
    std::vector<TrackLayout::Wish> wishes(m_tracks->all.size());
    std::ranges::transform(m_tracks->all, wishes.begin(), wishOf);
    m_layout.arrange(wishes, room, QFontMetrics(smallFont()).height());

    const QSignalBlocker blocker(m_scrollBar);
    m_scrollBar->setRange(0, std::max(0, m_layout.height() - room));
    m_scrollBar->setPageStep(room);
    m_scrollBar->setSingleStep(lineHeight());
    m_scrollBar->setGeometry(m_canvas->width() - rightMargin, top, rightMargin, room);
    m_scrollBar->setVisible(m_scrollBar->maximum() > 0);

    m_length = std::max(m_selection.holdsAxes() ? m_length : 0, m_tracks->length());
    m_tracks->frame = {
        {left, top, std::max(0, m_canvas->width() - left - rightMargin), std::min(room, m_layout.height())},
        visibleRange()};
}

double TimelinePlot::topOf(int index, int height)
{
    const TrackEntry& entry = m_tracks->all[index];
    const bool isMap = entry.kind == TrackEntry::Kind::Map;
    const Bytes wanted =
        isMap ? m_tracks->profiles[entry.memory].memory().size : m_tracks->charts[entry.memory].wantedTop();
    double& top = m_tops[entry.title];
    top = std::max(m_selection.holdsAxes() ? top : 0, static_cast<double>(std::max<Bytes>(wanted, 16)));
    // A chart leaves room above its highest line for that line's label.
    const int label = lineHeight() + 4;
    const double tall = std::max(2 * label, height);
    return isMap ? top : top * tall / (tall - label);
}

void TimelinePlot::paintTrack(QPainter& painter, int index, bool withControls)
{
    const TrackEntry& entry = m_tracks->all[index];
    const TrackLayout::Row& row = m_layout.rows()[index];
    const QRect& frame = m_tracks->frame.area;
    const QRect strip(0, row.pixels.begin - layoutY(0), frame.right() + 1, row.pixels.size());
    painter.setClipRect(QRect(QPoint(0, frame.top()), frame.bottomRight()));
    painter.fillRect(strip.left(), strip.bottom(), strip.width(), 1, tint(colours().border, 0.6));
    paintTrackTitle(painter, QRect(strip.topLeft(), QSize(frame.left(), strip.height())), row, withControls);
    if (row.isFolded) {
        painter.fillRect(strip.adjusted(frame.left(), 0, 0, -1), colours().panel);
        entry.track->hide();
        return;
    }
    const int margin = entry.kind == TrackEntry::Kind::Lane ? 0 : 2;
    Viewport viewport{strip.adjusted(frame.left(), margin, 0, -1), m_tracks->frame.range};
    if (entry.kind == TrackEntry::Kind::Chart || entry.kind == TrackEntry::Kind::Map) {
        viewport.topBytes = topOf(index, viewport.area.height());
        paintByteScale(painter, viewport, entry.kind == TrackEntry::Kind::Map);
    }
    painter.setClipRect(viewport.area & frame);
    painter.setFont(QApplication::font());
    entry.track->paint(painter, viewport);
}

void TimelinePlot::paintTracks(QPainter& painter, bool withControls)
{
    const Viewport& frame = m_tracks->frame;
    painter.fillRect(m_canvas->rect(), colours().background);
    painter.fillRect(0, frame.area.top(), frame.area.left() - 1, frame.area.height(), tint(colours().panel, 0.7));
    painter.fillRect(0, frame.area.top() - 1, frame.area.right() + 1, 1, colours().border);
    for (const TimeAxis::Tick& tick : m_tracks->ticksIn(frame.range, frame.area.width())) {
        const int x = frame.pixelOf(tick.x);
        painter.fillRect(x, frame.area.top() - 4, 1, 3, colours().border);
        painter.fillRect(x, frame.area.top(), 1, frame.area.height(), colours().grid);
    }
    painter.setFont(QApplication::font());
    drawFitting(painter, QRect(titleIndent, 0, frame.area.left(), frame.area.top() - 2),
                {m_tracks->axis.isTime() ? "Est. time" : "Step"}, colours().mutedText);
    for (int index = 0; index < std::ssize(m_tracks->all); ++index) {
        paintTrack(painter, index, withControls);
    }
    painter.setClipping(false);
    painter.setFont(QApplication::font());
}

void TimelinePlot::redraw()
{
    m_canvas->update();
    if (!m_tracks) {
        m_scrollBar->hide();
        return;
    }
    arrange();
    if (m_tracks->frame.area.isEmpty()) {
        return;
    }
    const double ratio = m_canvas->devicePixelRatioF();
    if (m_picture.size() != m_canvas->size() * ratio) {
        m_picture = QPixmap(m_canvas->size() * ratio);
        m_picture.setDevicePixelRatio(ratio);
    }
    QPainter painter(&m_picture);
    paintTracks(painter, true);
}

void TimelinePlot::redrawOverlay()
{
    m_canvas->update();
}

void TimelinePlot::paintOn(QPainter& painter)
{
    if (m_tracks && !m_tracks->frame.area.isEmpty()) {
        paintTracks(painter, false);
        m_tracks->paintOverlay(painter, m_selection);
    }
}

} // namespace weir::ui
