#include "ui/views/tradeoff/tradeoff_picture.h"

#include "report/headline.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QPainter>

#include <cmath>
#include <ranges>

namespace weir::ui {
namespace {

/// How far beyond the schedules an axis stretches to take in a budget.
constexpr double sizeStretch = 3;
constexpr double timeStretch = 2.5;

/// The least of 1, 2 or 5 times a power of ten that is no less.
double roundStep(double least)
{
    const double power = std::pow(10, std::floor(std::log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

QString timeAxisTitle(const cpu::CpuTime& cpu)
{
    if (cpu.untimedOperators > 0) {
        return "Inference time, less " + countOf(cpu.untimedOperators, "untimed CPU operator");
    }
    return cpu.timedOperators > 0 ? "Inference time, NPU + CPU (rough)" : "Inference time (estimated)";
}

QString pointText(const FirmwareNeeds& needs)
{
    return qString(report::kibPhrase(needs.sramBytes) + ", " + report::inferenceTimePhrase(needs));
}

QPolygonF diamondAt(QPointF centre, double radius)
{
    return QPolygonF({centre + QPointF(-radius, 0), centre + QPointF(0, -radius), centre + QPointF(radius, 0),
                      centre + QPointF(0, radius)});
}

class TradeoffPainter {
public:
    TradeoffPainter(QPainter& painter, const TradeoffPicture& picture, const TradeoffAxes& axes)
        : m_painter(painter), m_picture(picture), m_axes(axes), m_area(axes.area),
          m_lineHeight(painter.fontMetrics().height())
    {
    }

    void paint()
    {
        paintRegions();
        paintGrid();
        paintAxisTitles();
        paintLimit();
        paintBudgetLines();
        m_painter.setRenderHint(QPainter::Antialiasing);
        for (const auto& line : std::views::reverse(m_picture.lines)) {
            paintLine(line);
        }
        paintChoices();
    }

    void paintHovered(TradeoffPicture::Point point)
    {
        const FirmwareNeeds& needs = m_picture.at(point);
        const QPointF at = m_axes.positionOf(needs);
        m_painter.setPen(QPen(colours().text, 1.5));
        m_painter.setBrush(Qt::NoBrush);
        m_painter.drawEllipse(at, 7, 7);
        const QString text = pointText(needs) + ", " + qString(report::kibPhrase(needs.flashBytes)) + " of flash" +
                             (isWithinMemoryBudgets(needs, m_picture.budgets) ? "" : ". A click raises the budget");
        const bool isHigh = at.y() < m_area.top() + 36;
        drawChip(m_painter, at.toPoint() + QPoint(0, isHigh ? 12 : -12), isHigh ? Qt::AlignTop : Qt::AlignBottom,
                 m_area, text, colours().text, colours().background);
    }

private:
    [[nodiscard]] const FirmwareNeeds& chosen() const { return m_picture.at({0, m_picture.chosen}); }

    void paintRegions()
    {
        const Budgets& budgets = m_picture.budgets;
        if (budgets.sramBytes || budgets.seconds) {
            const QPointF corner(budgets.sramBytes ? m_axes.xOf(*budgets.sramBytes) : m_area.right() + 1,
                                 budgets.seconds ? m_axes.yOf(*budgets.seconds) : m_area.top());
            m_painter.fillRect(QRectF(QPointF(m_area.left(), m_area.bottom()), corner).normalized(),
                               budgetRegionColour());
        }
        if (chosen().cpu.seconds > 0) {
            QRectF band = m_area;
            band.setTop(m_axes.yOf(chosen().cpu.seconds));
            m_painter.fillRect(band, cpuBandColour());
        }
    }

    void paintGrid()
    {
        QColor rule = colours().mutedText;
        rule.setAlphaF(0.14F);
        const int room = m_painter.fontMetrics().horizontalAdvance("0,000 KiB") + 8;
        for (const Bytes size : m_axes.sizes.roundSizes(0.9 * room / m_area.width())) {
            const int x = qRound(m_axes.xOf(size));
            m_painter.fillRect(x, m_area.top(), 1, m_area.height(), rule);
            drawFitting(m_painter, QRect(x - room / 2, m_area.bottom() + 5, room, m_lineHeight),
                        {size < 1024 ? bytesText(size) : qString(report::roundKibPhrase(size))}, colours().mutedText,
                        Qt::AlignHCenter);
        }
        const double step = roundStep(m_axes.mostSeconds * 3 * m_lineHeight / std::max(m_area.height(), 1));
        for (int count = 0; count * step <= m_axes.mostSeconds; ++count) {
            const int y = qRound(m_axes.yOf(count * step));
            m_painter.fillRect(m_area.left(), y, m_area.width(), 1, count == 0 ? colours().border : rule);
            drawFitting(m_painter, QRect(0, y - m_lineHeight / 2, m_area.left() - 7, m_lineHeight),
                        {count == 0 ? "0" : qString(report::budgetPhrase(Resource::Time, count * step))},
                        colours().mutedText, Qt::AlignRight);
        }
    }

    void paintAxisTitles()
    {
        drawFitting(m_painter, QRect(m_area.left(), m_area.bottom() + m_lineHeight + 8, m_area.width(), m_lineHeight),
                    {"SRAM in all (logarithmic)"}, colours().mutedText, Qt::AlignHCenter);
        m_painter.save();
        m_painter.translate(8, m_area.bottom() + m_lineHeight);
        m_painter.rotate(-90);
        const QString least = chosen().cpu.untimedOperators > 0 ? "Time, at least" : "Time";
        drawFitting(m_painter, QRect(0, 0, m_area.height() + m_lineHeight, m_lineHeight),
                    {timeAxisTitle(chosen().cpu), least}, colours().mutedText, Qt::AlignHCenter);
        m_painter.restore();
    }

    /// The limit is on the plan, so its line stands further right by what the firmware needs beyond that.
    void paintLimit()
    {
        if (!m_picture.limit) {
            return;
        }
        const FrontierNeeds& schedules = m_picture.lines[0].schedules;
        const auto beyond = std::ranges::upper_bound(schedules, *m_picture.limit, {}, &FirmwareNeeds::limitedBytes);
        const FirmwareNeeds& within = beyond == schedules.begin() ? *beyond : *(beyond - 1);
        const Bytes inAll = *m_picture.limit + within.sramBytes - within.limitedBytes;
        if (static_cast<double>(inAll) > m_axes.sizes.most) {
            return;
        }
        const int x = qRound(m_axes.xOf(inAll));
        const QColor ink = beyond == schedules.begin() ? colours().error : colours().mutedText;
        m_painter.setPen(QPen(ink, 1, Qt::DashLine));
        m_painter.drawLine(x, m_area.top(), x, m_area.bottom());
        const QString limit = qString(report::roundKibPhrase(*m_picture.limit));
        m_taken.push_back(drawChip(m_painter, {x, m_area.bottom() - 4}, Qt::AlignBottom, m_area,
                                   inAll == *m_picture.limit ? "limit " + limit : "with a plan of " + limit,
                                   colours().panel, ink));
    }

    void paintBudgetLines()
    {
        const auto inkFor = [](bool isMissed) { return isMissed ? colours().error : colours().rolling; };
        if (const std::optional<Bytes> budget = m_picture.budgets.sramBytes) {
            const int x = qRound(m_axes.xOf(*budget));
            const QColor ink = inkFor(chosen().sramBytes > *budget);
            const bool isAbove = static_cast<double>(*budget) > m_axes.sizes.most;
            const bool isBelow = static_cast<double>(*budget) < m_axes.sizes.least;
            if (!isAbove && !isBelow) {
                m_painter.fillRect(x - 1, m_area.top(), 2, m_area.height(), ink);
            }
            const QString text = "SRAM budget " + qString(report::roundKibPhrase(*budget));
            m_taken.push_back(drawChip(m_painter, {x, m_area.top()}, Qt::AlignBottom, m_area.adjusted(0, -30, 0, 0),
                                       (isBelow ? "← " : "") + text + (isAbove ? " →" : ""), tint(ink, 0.25),
                                       colours().text));
        }
        if (const std::optional<double> budget = m_picture.budgets.seconds) {
            const int y = qRound(m_axes.yOf(*budget));
            const QColor ink = inkFor(chosen().seconds() > *budget);
            const bool isAbove = *budget > m_axes.mostSeconds;
            if (!isAbove) {
                m_painter.fillRect(m_area.left(), y - 1, m_area.width(), 2, ink);
            }
            const QString text = "Time budget " + qString(report::budgetPhrase(Resource::Time, *budget));
            m_taken.push_back(drawChip(m_painter, {m_area.right(), y + (isAbove ? 4 : 0)}, Qt::AlignRight, m_area,
                                       text + (isAbove ? " ↑" : ""), tint(ink, 0.25), colours().text));
        }
    }

    /// The stairs give the least time within each size. Where the file lies in SRAM, a schedule can stand above them.
    void paintLine(const TradeoffPicture::Line& line)
    {
        FrontierNeeds bySize = line.schedules;
        std::ranges::stable_sort(bySize, {}, &FirmwareNeeds::sramBytes);
        QPolygonF stairs = {m_axes.positionOf(bySize.front())};
        for (const FirmwareNeeds& needs : bySize) {
            if (const QPointF at = m_axes.positionOf(needs); at.y() > stairs.back().y()) {
                const QPointF corner(at.x(), stairs.back().y());
                stairs << corner << at;
            }
        }
        const QPointF end(m_area.right(), stairs.back().y());
        if (m_picture.canChoose) {
            m_painter.setPen(QPen(line.colour, &line == &m_picture.lines.front() ? 2 : 1.25));
            m_painter.drawPolyline(stairs << end);
        }
        m_painter.setPen(QPen(line.colour, 1.25));
        for (const FirmwareNeeds& needs : line.schedules) {
            const bool fitsFlash = isWithinMemoryBudgets(needs, {.flashBytes = m_picture.budgets.flashBytes});
            m_painter.setBrush(fitsFlash ? line.colour : colours().background);
            m_painter.drawEllipse(m_axes.positionOf(needs), 2.75, 2.75);
        }
    }

    void paintChoices()
    {
        const QPointF at = m_axes.positionOf(chosen());
        const auto reserve = [this](QPointF mark) {
            m_taken.emplace_back(mark.toPoint() - QPoint(6, 6), QSize(12, 12));
        };
        reserve(at);
        std::optional<QPointF> baseline;
        if (m_picture.baseline) {
            baseline = m_axes.positionOf(m_picture.baseline->needs);
            reserve(*baseline);
            paintBaselineMark(m_painter, *baseline);
        }
        const QColor& colour = m_picture.lines[0].colour;
        m_painter.setPen(QPen(colours().background, 2));
        m_painter.setBrush(colour);
        m_painter.drawEllipse(at, 7, 7);
        label(at, pointText(chosen()), colour, labelColourOn(colour));
        if (baseline) {
            const QString name = m_painter.fontMetrics().elidedText(m_picture.baseline->label, Qt::ElideMiddle, 220);
            label(*baseline, name + ": " + pointText(m_picture.baseline->needs), tint(colours().modelIo, 0.3),
                  colours().text);
        }
        if (m_picture.knee && m_picture.knee != m_picture.chosen) {
            const QPointF knee = m_axes.positionOf(m_picture.at({0, *m_picture.knee}));
            m_painter.setPen(QPen(colours().text, 1));
            m_painter.setBrush(colours().background);
            m_painter.drawPolygon(diamondAt(knee, 5));
            label(knee, "near fastest", Qt::transparent, colours().mutedText);
        }
    }

    /// At the first corner that is free. The stairs fall from the upper left, so they never cross the first two.
    void label(QPointF mark, const QString& text, const QColor& fill, const QColor& ink)
    {
        constexpr int gap = 7;
        const QSize size(m_painter.fontMetrics().horizontalAdvance(text) + 10, m_lineHeight + 1);
        const int before = -gap - size.width();
        const int above = -gap - size.height();
        const std::array offsets = {QPoint(gap, above), QPoint(before, gap), QPoint(before, above), QPoint(gap, gap)};
        const auto* free = std::ranges::find_if(offsets, [&](QPoint offset) {
            const QRect box(mark.toPoint() + offset, size);
            return m_area.contains(box) &&
                   std::ranges::none_of(m_taken, [&](const QRect& other) { return other.intersects(box); });
        });
        m_taken.push_back(drawChip(m_painter, mark.toPoint() + (free == offsets.end() ? offsets.back() : *free),
                                   Qt::AlignLeft | Qt::AlignTop, m_area, text, fill, ink));
    }

    QPainter& m_painter;
    const TradeoffPicture& m_picture;
    const TradeoffAxes& m_axes;
    QRect m_area;
    int m_lineHeight;
    std::vector<QRect> m_taken; ///< By marks and their labels.
};

} // namespace

TradeoffAxes::TradeoffAxes(const TradeoffPicture& picture, const QRect& plotArea) : area(plotArea)
{
    ByteRange span{INT64_MAX, 0};
    double slowest = 1e-9;
    const auto hold = [&](Bytes bytes, double seconds) {
        span = {std::min(span.begin, bytes), std::max(span.end, bytes)};
        slowest = std::max(slowest, seconds);
    };
    for (const TradeoffPicture::Line& line : picture.lines) {
        for (const FirmwareNeeds& needs : line.schedules) {
            hold(needs.sramBytes, needs.seconds());
        }
    }
    if (picture.baseline) {
        hold(picture.baseline->needs.sramBytes, picture.baseline->needs.seconds());
    }
    if (const std::optional<double> budget = picture.budgets.sramBytes;
        budget && *budget * sizeStretch >= static_cast<double>(span.begin) &&
        *budget <= static_cast<double>(span.end) * sizeStretch) {
        hold(*picture.budgets.sramBytes, 0);
    }
    if (const std::optional<double> budget = picture.budgets.seconds; budget && *budget <= slowest * timeStretch) {
        slowest = std::max(slowest, *budget);
    }
    sizes = LimitScale(span.begin, span.end);
    // From zero, so that a nearly flat curve looks flat.
    mostSeconds = slowest * 1.16;
}

double TradeoffAxes::yOf(double seconds) const
{
    return area.bottom() - std::min(seconds / mostSeconds, 1.0) * (area.height() - 1);
}

void paintTradeoff(QPainter& painter, const TradeoffPicture& picture, const TradeoffAxes& axes,
                   std::optional<TradeoffPicture::Point> hovered)
{
    TradeoffPainter plot(painter, picture, axes);
    plot.paint();
    if (hovered) {
        plot.paintHovered(*hovered);
    }
}

QColor budgetRegionColour()
{
    return tint(colours().rolling, colours().isDark ? 0.14 : 0.09);
}

QColor cpuBandColour()
{
    QColor colour = colours().cpu;
    colour.setAlphaF(0.13F);
    return colour;
}

void paintBaselineMark(QPainter& painter, QPointF centre)
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colours().background, 1.5));
    painter.setBrush(colours().modelIo);
    painter.drawPolygon(diamondAt(centre, 8));
}

} // namespace weir::ui
