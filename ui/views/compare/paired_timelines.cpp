#include "ui/views/compare/paired_timelines.h"

#include "analyse/queries.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace weir::ui {
namespace {

constexpr int leastTickSpacing = 70;

/// The step that is running at a time that counts the CPU's work too; noStep after the end.
int stepAtSeconds(const analyse::Analysis& analysis, double seconds)
{
    const Cycles time = seconds * analysis.totals.clockHz;
    const auto found = std::ranges::upper_bound(analysis.steps, time, {},
                                                [](const analyse::Step& step) { return step.wallSpan().end; });
    return found == analysis.steps.end() ? analyse::noStep : static_cast<int>(found - analysis.steps.begin());
}

/// The least of 1, 2, 5, 10, 20 and so on, or their tenths, that is as large.
double roundStepFrom(double least)
{
    const double power = std::pow(10.0, std::floor(std::log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/// Draws one side, in an area whose full width is `seconds`, with a chart whose full height is `bytes`.
class SidePainter {
public:
    SidePainter(QPainter& painter, const NamedCompilation& side, const QRect& area, double seconds, Bytes bytes)
        : m_painter(painter), m_side(side), m_analysis(side.compilation->analysis), m_bytes(static_cast<double>(bytes)),
          m_secondsPerPixel(seconds / area.width())
    {
        const int line = painter.fontMetrics().height();
        m_title = QRect(area.left(), area.top(), area.width(), line + 2);
        m_layers = QRect(area.left(), m_title.bottom() + 1, area.width(), line);
        m_cascades = QRect(area.left(), m_layers.bottom() + 2, area.width(), line - 2);
        m_chart = area.adjusted(0, m_cascades.bottom() + 3 - area.top(), 0, 0);
        for (int x = 0; x < area.width() && seconds > 0; ++x) {
            if (const int step = stepAtSeconds(m_analysis, (x + 0.5) * m_secondsPerPixel); step != analyse::noStep) {
                m_columns.push_back(step);
            }
        }
    }

    void paint(LayerId marked)
    {
        paintTitle();
        m_painter.fillRect(m_chart, colours().panel);
        paintBands();
        paintCascades();
        paintLayers(marked);
        paintLabels();
    }

private:
    [[nodiscard]] int heightOf(Bytes bytes) const
    {
        return qRound(static_cast<double>(bytes) / m_bytes * m_chart.height());
    }

    void paintTitle()
    {
        const Compilation& compilation = *m_side.compilation;
        QString figures =
            bytesText(m_analysis.sram().size) + ", " + qString(report::inferenceTimePhrase(compilation.needs));
        if (compilation.match && exists(compilation.match->unmatched)) {
            figures += " · " + qString(report::matchPhrase(*compilation.match));
        }
        const int nameWidth =
            std::min(QFontMetrics(boldFont()).horizontalAdvance(m_side.name) + 12, m_title.width() / 2);
        drawElided(m_painter, m_title.adjusted(nameWidth, 0, 0, 0), figures, colours().mutedText);
        m_painter.save();
        m_painter.setFont(boldFont());
        drawElided(m_painter, QRect(m_title.topLeft(), QSize(nameWidth, m_title.height())), m_side.name,
                   colours().text);
        m_painter.restore();
    }

    void paintLabels()
    {
        const int line = m_painter.fontMetrics().height();
        const auto label = [&](int top, const QString& text) {
            m_painter.drawText(QRect(0, top, m_chart.left() - 6, line), Qt::AlignRight | Qt::AlignVCenter, text);
        };
        m_painter.setPen(colours().mutedText);
        label(m_layers.top(), "Layers");
        label(m_cascades.top() - 1, "Cascades");
        const int needed = m_chart.bottom() + 1 - heightOf(m_analysis.sram().size);
        const int top =
            std::clamp(needed - line / 2, m_chart.top() - 2, std::max(m_chart.top(), m_chart.bottom() - line + 3));
        label(top, bytesText(m_analysis.sram().size));
        if (top + 2 * line < m_chart.bottom() + 4) {
            label(m_chart.bottom() - line + 3, "0");
        }
        m_painter.setPen(QPen(colours().text, 1, Qt::DashLine));
        m_painter.drawLine(m_chart.left(), needed, m_chart.right(), needed);
    }

    [[nodiscard]] bool isUnmatched(LayerId layer) const
    {
        return m_side.compilation->match && exists(layer) && layer == m_side.compilation->match->unmatched;
    }

    [[nodiscard]] QColor fillOf(const analyse::Step& step, int turn) const
    {
        if (isUnmatched(step.layer)) {
            return colours().mutedText;
        }
        return shadeOf(step.kind == analyse::StepKind::Cpu ? colours().cpu : colours().featureMap, turn);
    }

    void paintLayers(LayerId marked)
    {
        const auto layerOfColumn = [&](std::size_t x) { return m_analysis.steps[m_columns[x]].layer; };
        std::vector<QRect> marks;
        for (std::size_t begin = 0, end = 0; begin < m_columns.size(); begin = end) {
            const LayerId layer = layerOfColumn(begin);
            while (end < m_columns.size() && layerOfColumn(end) == layer) {
                ++end;
            }
            const QRect box(m_layers.left() + static_cast<int>(begin), m_layers.top(), static_cast<int>(end - begin),
                            m_layers.height());
            const bool isMarked = exists(layer) && layer == marked;
            const QColor fill = isMarked ? colours().text : fillOf(m_analysis.steps[m_columns[begin]], indexOf(layer));
            m_painter.fillRect(box.adjusted(0, 0, box.width() > 5 ? -1 : 0, 0), fill);
            const QString label = isUnmatched(layer) ? "unmatched" : qString(analyse::labelOf(m_analysis, layer));
            drawFitting(m_painter, box.adjusted(1, 0, -2, 0), {label, label.section(' ', 0, 0)}, labelColourOn(fill),
                        Qt::AlignHCenter);
            if (isMarked) {
                marks.emplace_back(box.left(), m_chart.top(), box.width(), m_chart.height());
            }
        }
        QColor veil = colours().text;
        veil.setAlpha(60);
        fillAll(m_painter, marks, veil);
    }

    void paintCascades()
    {
        int turn = 0;
        for (const analyse::Cascade& cascade : m_analysis.cascades) {
            if (cascade.steps.empty()) {
                continue;
            }
            const analyse::TimeRange time = m_analysis.steps[cascade.steps.begin].onWallClock(cascade.time);
            const auto pixelsOf = [&](Cycles cycles) { return m_analysis.secondsOf(cycles) / m_secondsPerPixel; };
            const QRectF box(m_cascades.left() + pixelsOf(time.begin), m_cascades.top(),
                             std::max(1.0, pixelsOf(time.size()) - 1), m_cascades.height());
            const QColor fill = shadeOf(colours().rolling, turn++);
            m_painter.fillRect(box, fill);
            drawFitting(m_painter, box, {qString(cascade.name)}, labelColourOn(fill), Qt::AlignHCenter);
        }
    }

    /// Each column of pixels shows the fullest of its steps.
    void paintBands()
    {
        const std::vector<analyse::LiveBytes>& live = m_analysis.sram().live;
        for (int x = 0; x < std::ssize(m_columns); ++x) {
            const int first = x > 0 ? std::min(m_columns[x - 1] + 1, m_columns[x]) : 0;
            const auto fullest = std::ranges::max_element(live.begin() + first, live.begin() + m_columns[x] + 1, {},
                                                          &analyse::LiveBytes::total);
            Bytes below = 0;
            for (const analyse::Band band : analyse::allBands) {
                const int bottom = heightOf(below);
                below += fullest->of(band);
                m_painter.fillRect(m_chart.left() + x, m_chart.bottom() + 1 - heightOf(below), 1,
                                   heightOf(below) - bottom, colourOf(band));
            }
        }
    }

    QPainter& m_painter;
    const NamedCompilation& m_side;
    const analyse::Analysis& m_analysis;
    double m_bytes;
    double m_secondsPerPixel;
    std::vector<int> m_columns; ///< The step in the middle of each column of pixels, as far as this side runs.
    QRect m_title;
    QRect m_layers;
    QRect m_cascades;
    QRect m_chart;
};

} // namespace

PairedTimelines::PairedTimelines()
{
    setObjectName("timelines");
    setAccessibleName("Layers, cascades and live SRAM over time, on both sides");
}

void PairedTimelines::setSides(const Sides& sides)
{
    m_sides = sides;
    m_seconds = std::max(sides[0].compilation->needs.seconds(), sides[1].compilation->needs.seconds());
    m_bytes =
        std::max<Bytes>({sides[0].compilation->analysis.sram().size, sides[1].compilation->analysis.sram().size, 1});
    setMarked({none<LayerId>, none<LayerId>});
}

void PairedTimelines::setMarked(const std::array<LayerId, 2>& layers)
{
    m_marked = layers;
    update();
}

QRect PairedTimelines::areaOf(int side) const
{
    const int left = fontMetrics().horizontalAdvance("1,000.0 KiB") + 8;
    const int each = (height() - fontMetrics().height() - 6) / 2;
    return {left, 4 + side * each, width() - left - 12, each - 4};
}

std::pair<int, LayerId> PairedTimelines::layerAt(QPoint point) const
{
    for (const int side : {0, 1}) {
        const QRect area = areaOf(side);
        if (m_sides.at(side).compilation && area.contains(point)) {
            const analyse::Analysis& analysis = m_sides.at(side).compilation->analysis;
            const int step = stepAtSeconds(analysis, (point.x() - area.left() + 0.5) * m_seconds / area.width());
            return {side, step == analyse::noStep ? none<LayerId> : analysis.steps[step].layer};
        }
    }
    return {0, none<LayerId>};
}

bool PairedTimelines::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip) {
        return QWidget::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto [side, layer] = layerAt(help->pos());
    QString text = "Both sides have one scale of time and one of bytes. The dashed line is the SRAM that is needed.";
    if (exists(layer)) {
        const analyse::Analysis& analysis = m_sides.at(side).compilation->analysis;
        text = qString(analyse::labelOf(analysis, layer) + '\n' + analyse::explainTime(analysis, layer));
    }
    QToolTip::showText(help->globalPos(), plainToolTip(text), this);
    return true;
}

void PairedTimelines::mousePressEvent(QMouseEvent* event)
{
    if (const auto [side, layer] = layerAt(event->pos()); exists(layer)) {
        Q_EMIT layerClicked(side, layer);
    }
}

void PairedTimelines::paintTimeAxis(QPainter& painter) const
{
    const QRect area = areaOf(1);
    const double step = roundStepFrom(m_seconds * leastTickSpacing / area.width());
    const auto [unit, name] = m_seconds >= 1e-3 ? std::pair{1e-3, "ms"} : std::pair{1e-6, "µs"};
    painter.setPen(colours().mutedText);
    for (int tick = 0; tick * step <= m_seconds; ++tick) {
        const int x = area.left() + qRound(tick * step / m_seconds * area.width());
        const QString label = tick == 0 ? QString("0") : QString("%1 %2").arg(tick * step / unit).arg(qString(name));
        const int half = fontMetrics().horizontalAdvance(label) / 2;
        for (const int side : {0, 1}) {
            painter.drawLine(x, areaOf(side).bottom() + 1, x, areaOf(side).bottom() + 3);
        }
        painter.drawText(std::min(x - half, width() - 2 * half - 2), area.bottom() + 4 + fontMetrics().ascent(), label);
    }
}

void PairedTimelines::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), colours().background);
    if (!m_sides[0].compilation) {
        return;
    }
    for (const int side : {0, 1}) {
        SidePainter(painter, m_sides.at(side), areaOf(side), m_seconds, m_bytes).paint(m_marked.at(side));
    }
    if (m_seconds > 0) {
        paintTimeAxis(painter);
    }
}

} // namespace weir::ui
