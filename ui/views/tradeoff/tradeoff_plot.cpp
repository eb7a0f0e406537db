#include "ui/views/tradeoff/tradeoff_plot.h"

#include "compiler/compiler.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/custom_plot.h"
#include "ui/widgets/painting.h"

#include <cmath>

namespace weir::ui {
namespace {

constexpr double pickingPixels = 10;

/// Round sizes along a logarithmic axis: powers of two first, then what fits between them.
QMap<double, QString> sizeTicks(const LimitScale& scale, int pixels)
{
    const double gap = 46.0 / std::max(pixels, 1) * std::log(scale.most / scale.least);
    QMap<double, QString> ticks;
    for (const double multiple : {1.0, 1.5, 1.25, 1.75, 1.125, 1.375, 1.625, 1.875}) {
        for (int power = 4; std::ldexp(multiple, power) <= scale.most; ++power) {
            const double bytes = std::ldexp(multiple, power);
            const bool isCrowded = std::any_of(ticks.keyBegin(), ticks.keyEnd(),
                                               [&](double tick) { return std::abs(std::log(tick / bytes)) < gap; });
            if (bytes >= scale.least && !isCrowded) {
                ticks[bytes] = power < 10   ? QString::number(bytes) + " B"
                               : power < 20 ? QString::number(bytes / 1024) + 'K'
                                            : QString::number(bytes / 1048576) + 'M';
            }
        }
    }
    return ticks;
}

class SecondsTicker : public QCPAxisTicker {
protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        if (tick <= 0) {
            return "0";
        }
        return tick < 1e-3 ? QString::number(tick * 1e6) + " µs"
               : tick < 1  ? QString::number(tick * 1e3) + " ms"
                           : QString::number(tick) + " s";
    }
};

} // namespace

/// Everything over the staircases: the limit, the budget, the labels and the marked schedules.
class TradeoffPlot::Marks : public QCPLayerable {
public:
    explicit Marks(TradeoffPlot& owner)
        : QCPLayerable(owner.m_plot, "overlay"), m_owner(owner), m_picture(owner.m_picture)
    {
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override
    {
        painter->setRenderHint(QPainter::Antialiasing);
    }

    void draw(QCPPainter* painter) override
    {
        painter->setFont(m_owner.font());
        if (m_picture.lines.empty()) {
            painter->fillRect(mParentPlot->viewport(), colours().background);
            drawPlaceholder(*painter, mParentPlot->viewport(), m_picture.placeholder);
            return;
        }
        m_area = mParentPlot->axisRect()->rect();
        drawLimits(*painter);
        drawLegend(*painter);
        drawChoices(*painter);
        if (m_owner.m_hovered) {
            drawHovered(*painter, m_owner.m_hovered->first, m_owner.m_hovered->second);
        }
    }

private:
    void drawLimits(QPainter& painter) const
    {
        if (m_picture.budgetSeconds) {
            const double y = std::max<double>(mParentPlot->yAxis->coordToPixel(*m_picture.budgetSeconds), m_area.top());
            painter.setPen(QPen(colours().mutedText, 1, Qt::DotLine));
            painter.drawLine(QPointF(m_area.left(), y), QPointF(m_area.right(), y));
        }
        if (m_picture.limit) {
            const double x = m_owner.positionOf(*m_picture.limit);
            const bool fits = *m_picture.limit >= m_picture.lines[0].curve.points[0].sramBytes;
            const QColor ink = fits ? colours().text : colours().error;
            painter.setPen(QPen(ink, 1, Qt::DashLine));
            painter.drawLine(QPointF(x, m_area.top()), QPointF(x, m_area.bottom()));
            // The label goes to whichever end of the line the curve is further from.
            const int within = choosePoint(m_picture.lines[0].curve.points, Strategy::Performance, m_picture.limit);
            const bool isLow = m_owner.positionOf(0, within).y() > m_area.top() + 0.6 * m_area.height();
            drawChip(painter, QPoint(qRound(x), isLow ? m_area.top() : m_area.bottom()),
                     isLow ? Qt::AlignTop : Qt::AlignBottom, m_area, "limit", colours().panel, ink);
        }
    }

    /// In the top right corner, which falling curves leave free; under flat ones, at the bottom, away from the limit.
    void drawLegend(QPainter& painter) const
    {
        if (m_picture.lines.size() < 2) {
            return;
        }
        constexpr int swatch = 18;
        const int height = painter.fontMetrics().height();
        QRect box(0, 0, 0, height * static_cast<int>(m_picture.lines.size()));
        double highest = m_area.bottom();
        for (int line = 0; line < std::ssize(m_picture.lines); ++line) {
            const TradeoffPicture::Line& shown = m_picture.lines[line];
            box.setWidth(std::clamp(painter.fontMetrics().horizontalAdvance(shown.label) + swatch + 2, box.width(),
                                    m_area.width()));
            highest = std::min(highest, m_owner.positionOf(line, static_cast<int>(shown.curve.points.size()) - 1).y());
        }
        if (highest > m_area.center().y()) {
            box.moveTopRight(m_area.topRight());
        } else {
            box.moveBottomLeft(m_area.bottomLeft() + QPoint(6, -2));
            if (m_picture.limit && m_owner.positionOf(*m_picture.limit) < m_area.center().x()) {
                box.moveRight(m_area.right());
            }
        }
        box.setHeight(height);
        for (const TradeoffPicture::Line& line : m_picture.lines) {
            painter.fillRect(box.left(), box.center().y(), swatch - 5, 2, line.colour);
            drawElided(painter, box.adjusted(swatch, 0, 0, 0), line.label, colours().text);
            box.translate(0, height);
        }
    }

    void drawKnee(QPainter& painter) const
    {
        const QPointF knee = m_owner.positionOf(0, m_picture.knee);
        painter.setPen(QPen(colours().text, 1));
        painter.setBrush(colours().background);
        painter.drawPolygon(
            QPolygonF({knee + QPointF(-5, 0), knee + QPointF(0, -5), knee + QPointF(5, 0), knee + QPointF(0, 5)}));
        // The stairs fall from the upper left, so they never cross what is below the knee, or above and to its right.
        const int height = painter.fontMetrics().height();
        const bool fitsBelow = knee.y() + 6 + height < m_area.bottom();
        const QRectF label(knee.x() + (fitsBelow ? -30 : 3), knee.y() + (fitsBelow ? 6 : -4 - height), 60, height);
        drawElided(painter, label, "knee", colours().mutedText, fitsBelow ? Qt::AlignHCenter : Qt::AlignLeft);
    }

    void drawChoices(QPainter& painter) const
    {
        if (m_picture.lines[0].curve.points.size() > 1) {
            drawKnee(painter);
        }
        painter.setPen(QPen(colours().text, 2));
        painter.setBrush(m_picture.lines[0].colour);
        painter.drawEllipse(m_owner.positionOf(0, m_picture.chosen), 5, 5);
    }

    void drawHovered(QPainter& painter, int line, int point) const
    {
        const report::Curve& curve = m_picture.lines[line].curve;
        const QPointF at = m_owner.positionOf(line, point);
        painter.setPen(QPen(colours().text, 1));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(at, 6, 6);
        const QString text =
            bytesText(curve.points[point].sramBytes) + ", " + qString(formatSeconds(curve.secondsAt(point)));
        const bool isHigh = at.y() < m_area.top() + 32;
        drawChip(painter, at.toPoint() + QPoint(0, isHigh ? 10 : -10), isHigh ? Qt::AlignTop : Qt::AlignBottom, m_area,
                 text, colours().text, colours().background);
    }

    TradeoffPlot& m_owner;
    const TradeoffPicture& m_picture;
    QRect m_area;
};

TradeoffPlot::TradeoffPlot() : m_plot(new QCustomPlot(this))
{
    setObjectName("tradeoffPlot");
    setAccessibleName("Estimated time against SRAM");
    setMouseTracking(true);
    // A click takes the focus from any text field, which would keep Undo for itself.
    setFocusPolicy(Qt::ClickFocus);
    m_plot->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->xAxis->setScaleType(QCPAxis::stLogarithmic);
    m_plot->xAxis->setTicker(QSharedPointer<QCPAxisTickerText>::create());
    m_plot->yAxis->setTicker(QSharedPointer<SecondsTicker>::create());
    m_plot->axisRect()->setMinimumMargins({4, 8, 14, 2});
    new Marks(*this);
}

void TradeoffPlot::setPicture(TradeoffPicture picture)
{
    m_picture = std::move(picture);
    m_hovered.reset();
    redraw();
}

void TradeoffPlot::redraw()
{
    if (!m_isDragging) {
        setAxes();
    }
    addGraphs();
    m_plot->replot(QCustomPlot::rpQueuedRefresh);
}

void TradeoffPlot::setAxes()
{
    ByteRange sizes{INT64_MAX, 0};
    double slowest = 1e-9;
    for (const TradeoffPicture::Line& line : m_picture.lines) {
        sizes = {std::min(sizes.begin, line.curve.points.front().sramBytes),
                 std::max(sizes.end, line.curve.points.back().sramBytes)};
        slowest = std::max(slowest, line.curve.secondsAt(0));
    }
    m_scale = m_picture.lines.empty() ? LimitScale() : LimitScale(sizes.begin, sizes.end);
    m_plot->xAxis->setRange(m_scale.least, m_scale.most);
    m_plot->xAxis->ticker().staticCast<QCPAxisTickerText>()->setTicks(sizeTicks(m_scale, width() - 70));
    m_plot->xAxis->setLabel(height() > 240 ? "SRAM, bytes" : "");
    m_plot->yAxis->setLabel(width() > 440 ? "Estimated time" : "");
    // From zero, so that a nearly flat curve looks flat.
    m_plot->yAxis->setRange(0, slowest * 1.18);
    m_plot->yAxis->ticker()->setTickCount(std::max(3, height() / 55));
    m_plot->setBackground(colours().background);
    for (QCPAxis* axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setBasePen(QPen(colours().border));
        axis->setTickPen(QPen(colours().border));
        axis->setSubTicks(false);
        axis->setTickLabelColor(colours().mutedText);
        axis->setLabelColor(colours().mutedText);
        axis->setTickLabelFont(font());
        axis->setLabelFont(font());
        axis->grid()->setPen(QPen(colours().grid));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
}

void TradeoffPlot::addGraphs()
{
    m_plot->clearGraphs();
    for (auto line = m_picture.lines.rbegin(); line != m_picture.lines.rend(); ++line) {
        QCPGraph* stairs = m_plot->addGraph();
        const std::vector<FrontierPoint>& points = line->curve.points;
        for (int i = 0; i < std::ssize(points); ++i) {
            stairs->addData(std::max<double>(points[i].sramBytes, m_scale.least), line->curve.secondsAt(i));
        }
        // Out of sight, so that the last step runs to the edge.
        stairs->addData(m_scale.most * 2, line->curve.secondsAt(static_cast<int>(points.size()) - 1));
        stairs->setLineStyle(QCPGraph::lsStepLeft);
        stairs->setAdaptiveSampling(false);
        stairs->setPen(QPen(line->colour, &*line == &m_picture.lines.front() ? 1.5 : 1));
        stairs->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, line->colour, 4));
    }
}

double TradeoffPlot::positionOf(Bytes bytes) const
{
    return m_plot->axisRect()->left() + m_scale.fractionOf(bytes) * m_plot->axisRect()->width();
}

QPointF TradeoffPlot::positionOf(int line, int point) const
{
    const report::Curve& curve = m_picture.lines[line].curve;
    return {positionOf(curve.points[point].sramBytes), m_plot->yAxis->coordToPixel(curve.secondsAt(point))};
}

TradeoffPlot::Hit TradeoffPlot::hitAt(QPointF position) const
{
    Hit nearest;
    double least = pickingPixels;
    for (int line = 0; line < std::ssize(m_picture.lines); ++line) {
        for (int point = 0; point < std::ssize(m_picture.lines[line].curve.points); ++point) {
            if (const double distance = QLineF(position, positionOf(line, point)).length(); distance < least) {
                least = distance;
                nearest = {line, point};
            }
        }
    }
    return nearest;
}

void TradeoffPlot::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && !m_picture.lines.empty()) {
        m_pressedAt = event->pos();
    }
}

void TradeoffPlot::mouseMoveEvent(QMouseEvent* event)
{
    if (m_pressedAt && !m_isDragging && std::abs(event->pos().x() - m_pressedAt->x()) > 3) {
        m_isDragging = true;
        Q_EMIT dragStarted();
    }
    if (m_isDragging && !m_picture.lines.empty()) {
        const QRect area = m_plot->axisRect()->rect();
        const double fraction = (event->position().x() - area.left()) / area.width();
        Q_EMIT limitDragged(m_scale.limitAt(fraction, m_picture.lines[0].curve.points, 2.0 / area.width()));
        return;
    }
    const Hit hit = hitAt(event->position());
    setCursor(hit ? Qt::PointingHandCursor : m_picture.lines.empty() ? Qt::ArrowCursor : Qt::SplitHCursor);
    if (std::exchange(m_hovered, hit) != hit) {
        m_plot->layer("overlay")->replot();
    }
}

void TradeoffPlot::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton || !std::exchange(m_pressedAt, std::nullopt)) {
        return;
    }
    if (std::exchange(m_isDragging, false)) {
        Q_EMIT dragFinished();
    } else if (const Hit hit = hitAt(event->position())) {
        Q_EMIT pointClicked(hit->first, hit->second);
    }
}

void TradeoffPlot::leaveEvent(QEvent* /*event*/)
{
    if (std::exchange(m_hovered, std::nullopt)) {
        m_plot->layer("overlay")->replot();
    }
}

void TradeoffPlot::resizeEvent(QResizeEvent* /*event*/)
{
    m_plot->setGeometry(rect());
    redraw();
}

void TradeoffPlot::paintVector(QPainter& painter)
{
    QPicture picture;
    QCPPainter recorder(&picture);
    recorder.setMode(QCPPainter::pmVectorized);
    m_plot->toPainter(&recorder, width(), height());
    recorder.end();
    painter.drawPicture(0, 0, picture);
}

} // namespace weir::ui
