#include "ui/views/timeline/plot.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/custom_plot.h"

#include <QPicture>

namespace weir::ui {
namespace {

constexpr int laneCount = 4;

/// A track on a plot's axes. It takes one of `strips` equal strips of their rectangle.
class TrackPlottable : public QCPAbstractPlottable {
public:
    TrackPlottable(QCPAxisRect* rect, Track& track, int strip = 0, int strips = 1)
        : QCPAbstractPlottable(rect->axis(QCPAxis::atTop), rect->axis(QCPAxis::atLeft)), m_track(track), m_strip(strip),
          m_strips(strips)
    {
        setAntialiased(false);
    }

    double selectTest(const QPointF& /*point*/, bool /*onlySelectable*/, QVariant* /*details*/) const override
    {
        return -1;
    }

    QCPRange getKeyRange(bool& found, QCP::SignDomain /*domain*/) const override
    {
        found = false;
        return {};
    }

    QCPRange getValueRange(bool& found, QCP::SignDomain domain, const QCPRange& /*keys*/) const override
    {
        return getKeyRange(found, domain);
    }

protected:
    void draw(QCPPainter* painter) override
    {
        QRect area = keyAxis()->axisRect()->rect();
        area.setHeight(area.height() / m_strips);
        area.translate(0, m_strip * area.height());
        if (!area.isEmpty()) {
            painter->setClipRect(area);
            painter->setFont(QApplication::font());
            m_track.paint(*painter,
                          {area, {keyAxis()->range().lower, keyAxis()->range().upper}, valueAxis()->range().upper});
        }
    }

    void drawLegendIcon(QCPPainter* /*painter*/, const QRectF& /*area*/) const override {}

private:
    Track& m_track;
    int m_strip;
    int m_strips;
};

class OverlayLayerable : public QCPLayerable {
public:
    OverlayLayerable(QCustomPlot* plot, std::function<void(QPainter&)> paint)
        : QCPLayerable(plot, "overlay"), m_paint(std::move(paint))
    {
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }

    void draw(QCPPainter* painter) override
    {
        painter->setFont(QApplication::font());
        m_paint(*painter);
    }

private:
    std::function<void(QPainter&)> m_paint;
};

class FunctionTicker : public QCPAxisTicker {
public:
    using Ticks = std::vector<TimeAxis::Tick>;

    explicit FunctionTicker(std::function<Ticks(Interval<double>)> ticksIn) : m_ticksIn(std::move(ticksIn)) {}

    void generate(const QCPRange& range, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/,
                  QVector<double>& ticks, QVector<double>* /*subTicks*/, QVector<QString>* labels) override
    {
        ticks.clear();
        QVector<QString> texts;
        for (const TimeAxis::Tick& tick : m_ticksIn({range.lower, range.upper})) {
            ticks << tick.x;
            texts << tick.label;
        }
        if (labels != nullptr) {
            *labels = texts;
        }
    }

private:
    std::function<Ticks(Interval<double>)> m_ticksIn;
};

void setTicks(QCPAxis* axis, std::function<FunctionTicker::Ticks(Interval<double>)> ticksIn)
{
    axis->setTicker(QSharedPointer<FunctionTicker>::create(std::move(ticksIn)));
}

/// Powers of two, as many as fit.
FunctionTicker::Ticks byteTicks(double top, int height, bool asAddresses)
{
    Bytes interval = 16;
    while (static_cast<double>(interval) < top * std::clamp(height / 6, 17, 36) / std::max(1, height)) {
        interval *= 2;
    }
    FunctionTicker::Ticks ticks;
    for (Bytes bytes = 0; static_cast<double>(bytes) < top * (1 - 5.0 / std::max(6, height)); bytes += interval) {
        // Exact, where bytesText() would round up.
        const int power = bytes >= 1 << 20 ? 2 : bytes >= 1 << 10 ? 1 : 0;
        const QString size = QString::number(std::ldexp(bytes, -10 * power)) +
                             (bytes == 0 ? "" : std::array{" B", " KiB", " MiB"}[power]);
        ticks.push_back({static_cast<double>(bytes), asAddresses ? "0x" + QString::number(bytes, 16) : size});
    }
    return ticks;
}

void styleAxis(QCPAxis* axis)
{
    const Colours& c = colours();
    axis->setVisible(true);
    axis->setTicks(true);
    axis->setTickLabels(true);
    axis->setBasePen(QPen(c.border, 0));
    axis->setTickPen(QPen(c.border, 0));
    axis->setTickLength(0, 3);
    axis->setSubTicks(false);
    axis->setTickLabelColor(c.mutedText);
    axis->setTickLabelFont(QApplication::font());
    axis->setTickLabelPadding(3);
    axis->setLabelColor(c.text);
    axis->setLabelFont(boldFont());
    axis->setLabelPadding(2);
    axis->grid()->setVisible(true);
    axis->grid()->setPen(QPen(c.grid, 0));
    axis->grid()->setZeroLinePen(Qt::NoPen);
}

} // namespace

TimelinePlot::TimelinePlot(const Selection& selection) : m_selection(selection), m_plot(new QCustomPlot)
{
    m_plot->setAutoAddPlottableToLegend(false);
    m_plot->plotLayout()->clear();
    m_plot->plotLayout()->setRowSpacing(0);
    new OverlayLayerable(m_plot, [this](QPainter& painter) {
        if (m_tracks && !m_tracks->lanes.front().viewport().area.isEmpty()) {
            m_tracks->paintOverlay(painter, m_selection);
        }
    });
}

QWidget* TimelinePlot::widget() const
{
    return m_plot;
}

QCPAxisRect* TimelinePlot::addRect(const QString& title)
{
    auto* rect = new QCPAxisRect(m_plot);
    const int row = m_plot->plotLayout()->rowCount();
    m_plot->plotLayout()->addElement(row, 0, rect);
    const QFontMetrics metrics(QApplication::font());
    rect->setAutoMargins(QCP::msNone);
    rect->setMargins(
        {metrics.horizontalAdvance("0x800000") + metrics.height() + 8, row == 0 ? metrics.height() + 8 : 2, 10, 8});
    // Any lower, and the titles of neighbouring charts would run into each other.
    rect->setMinimumSize(50, std::max(12, QFontMetrics(boldFont()).horizontalAdvance(title) - 6));
    for (QCPAxis* axis : rect->axes()) {
        axis->setLayer("axes");
        axis->grid()->setLayer("grid");
    }
    rect->axis(QCPAxis::atBottom)->grid()->setVisible(false);
    rect->axis(QCPAxis::atBottom)->setTicks(false);
    rect->axis(QCPAxis::atBottom)->setBasePen(QPen(colours().border, 0));

    QCPAxis* top = rect->axis(QCPAxis::atTop);
    styleAxis(top);
    setTicks(top, [this, rect](Interval<double> range) { return m_tracks->ticksIn(range, rect->width()); });
    // The overlay writes the times, since it knows where the cursor's label would cover them.
    top->setTickLabels(false);
    if (row > 0) {
        top->setBasePen(Qt::NoPen);
        top->setTickPen(Qt::NoPen);
    }
    styleAxis(rect->axis(QCPAxis::atLeft));
    rect->axis(QCPAxis::atLeft)->setLabel(title);
    return rect;
}

void TimelinePlot::buildAxes()
{
    m_plot->plotLayout()->clear();
    m_builtFor = colours().background;
    m_plot->setBackground(m_builtFor);
    if (!m_tracks) {
        return;
    }
    QCPAxisRect* lanes = addRect({});
    const int height = laneCount * (QFontMetrics(QApplication::font()).height() + 4);
    lanes->setMinimumSize(50, height);
    lanes->setMaximumSize(QWIDGETSIZE_MAX, height);
    QCPAxis* names = lanes->axis(QCPAxis::atLeft);
    names->setRange(0, laneCount);
    names->setTickPen(Qt::NoPen);
    names->setTickLabelColor(colours().text);
    names->grid()->setVisible(false);
    setTicks(names, [](Interval<double>) {
        return FunctionTicker::Ticks{{3.5, "Cascades"}, {2.5, "Kernels"}, {1.5, "DMA"}, {0.5, "CPU"}};
    });

    const std::size_t memories = m_tracks->profiles.size();
    for (std::size_t memory = 0; memory < memories; ++memory) {
        for (const bool isMap : {false, true}) {
            QCPAxisRect* rect = addRect(isMap ? "Address" : memories == 1 ? "SRAM" : memory == 0 ? "Cache" : "DRAM");
            setTicks(rect->axis(QCPAxis::atLeft),
                     [rect, isMap](Interval<double> range) { return byteTicks(range.end, rect->height(), isMap); });
            // The limit is on the first memory, so that gets most of the room.
            m_plot->plotLayout()->setRowStretchFactor(m_plot->plotLayout()->rowCount() - 1, memory == 0 ? 2 : 1);
        }
    }
    m_plot->setMinimumHeight(m_plot->plotLayout()->minimumOuterSizeHint().height());
}

void TimelinePlot::setTracks(std::unique_ptr<Tracks> tracks)
{
    m_plot->clearPlottables();
    m_tracks = std::move(tracks);
    const int rects = m_tracks ? 1 + 2 * static_cast<int>(m_tracks->profiles.size()) : 0;
    if (rects != m_plot->axisRectCount() || m_builtFor != colours().background) {
        buildAxes();
    }
    if (m_tracks) {
        for (int lane = 0; lane < laneCount; ++lane) {
            new TrackPlottable(m_plot->axisRect(0), m_tracks->lanes[lane], lane, laneCount);
        }
        for (int memory = 0; memory < std::ssize(m_tracks->profiles); ++memory) {
            new TrackPlottable(m_plot->axisRect(1 + 2 * memory), m_tracks->charts[memory]);
            new TrackPlottable(m_plot->axisRect(2 + 2 * memory), m_tracks->maps[memory]);
        }
    }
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

void TimelinePlot::fitAxes()
{
    const auto fitted = [this](double before, double wanted) {
        return m_selection.holdsAxes() ? std::max(before, wanted) : wanted;
    };
    m_length = fitted(m_length, m_tracks->length());
    m_tops.resize(2 * m_tracks->profiles.size());
    const int label = QFontMetrics(QApplication::font()).height() + 4;
    for (int i = 0; i < std::ssize(m_tops); ++i) {
        const bool isMap = i % 2 == 1;
        const Bytes wanted = isMap ? m_tracks->profiles[i / 2].memory().size : m_tracks->charts[i / 2].wantedTop();
        m_tops[i] = fitted(m_tops[i], static_cast<double>(std::max<Bytes>(wanted, 16)));
        // A chart leaves room above its highest line for that line's label.
        const double height = std::max(2 * label, m_plot->axisRect(i + 1)->height());
        m_plot->axisRect(i + 1)
            ->axis(QCPAxis::atLeft)
            ->setRange(0, m_tops[i] * (isMap ? 1 : height / (height - label)));
    }
    for (QCPAxisRect* rect : m_plot->axisRects()) {
        rect->axis(QCPAxis::atTop)->setRange(visibleRange().begin, visibleRange().end);
    }
}

void TimelinePlot::redraw()
{
    m_plot->setViewport(m_plot->rect());
    if (m_tracks) {
        m_plot->plotLayout()->update(QCPLayoutElement::upLayout);
        fitAxes();
    }
    m_plot->replot(QCustomPlot::rpQueuedRefresh);
}

void TimelinePlot::redrawOverlay()
{
    m_plot->layer("overlay")->replot();
}

void TimelinePlot::paintOn(QPainter& painter)
{
    QPicture picture;
    QCPPainter recorder(&picture);
    recorder.setMode(QCPPainter::pmVectorized);
    m_plot->toPainter(&recorder);
    recorder.end();
    painter.drawPicture(0, 0, picture);
}

} // namespace weir::ui
