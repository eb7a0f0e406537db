#include "ui/views/compare/memory_charts.h"

#include "analyse/queries.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QPainter>

namespace weir::ui {
namespace {

/// Draws one side, in an area whose full width is `seconds` and whose full height is `bytes`.
class SidePainter {
public:
    SidePainter(QPainter& painter, const NamedCompilation& side, const QRect& area, double seconds, Bytes bytes)
        : m_painter(painter), m_side(side), m_analysis(side.compilation->analysis), m_bytes(static_cast<double>(bytes)),
          m_cyclesPerPixel(seconds * m_analysis.totals.clockHz / area.width())
    {
        const int line = painter.fontMetrics().height();
        m_title = QRect(area.left(), area.top(), area.width(), line);
        m_cascades = QRect(area.left(), m_title.bottom() + 2, area.width(), area.height() > 7 * line ? line : 5);
        m_chart = area.adjusted(0, m_cascades.bottom() + 3 - area.top(), 0, 0);
    }

    void paint()
    {
        paintTitle();
        m_painter.fillRect(m_chart, colours().panel);
        if (m_analysis.cycles > 0) {
            paintCascades();
            paintBands();
        }
        const int top = m_chart.bottom() + 1 - heightOf(m_analysis.sram().size);
        m_painter.setPen(QPen(colours().text, 1, Qt::DashLine));
        m_painter.drawLine(m_chart.left(), top, m_chart.right(), top);
    }

private:
    [[nodiscard]] int heightOf(Bytes bytes) const
    {
        return qRound(static_cast<double>(bytes) / m_bytes * m_chart.height());
    }

    void paintTitle()
    {
        const QString figures =
            bytesText(m_analysis.sram().size) + ", " + qString(report::timePhrase(*m_side.compilation));
        drawElided(m_painter, m_title, figures, colours().mutedText, Qt::AlignRight);
        const QRect rest = m_title.adjusted(0, 0, -m_painter.fontMetrics().horizontalAdvance(figures) - 8, 0);
        m_painter.save();
        m_painter.setFont(boldFont());
        drawElided(m_painter, rest, m_side.name, colours().text);
        m_painter.restore();
    }

    void paintCascades()
    {
        int turn = 0;
        for (const analyse::Cascade& cascade : m_analysis.cascades) {
            const QRectF box(m_cascades.left() + cascade.time.begin / m_cyclesPerPixel, m_cascades.top(),
                             std::max(1.0, cascade.time.size() / m_cyclesPerPixel - 1), m_cascades.height());
            const QColor fill = shadeOf(colours().rolling, turn++);
            m_painter.fillRect(box, fill);
            if (box.height() >= m_painter.fontMetrics().height()) {
                drawElided(m_painter, box, qString(cascade.name), labelColourOn(fill), Qt::AlignHCenter);
            }
        }
    }

    /// Each column of pixels shows the fullest of its steps.
    void paintBands()
    {
        const std::vector<analyse::LiveBytes>& live = m_analysis.sram().live;
        for (int x = 0; x < m_chart.width() && x * m_cyclesPerPixel < m_analysis.cycles; ++x) {
            const auto fullest =
                std::max_element(live.begin() + analyse::stepAt(m_analysis, x * m_cyclesPerPixel),
                                 live.begin() + analyse::stepAt(m_analysis, (x + 1) * m_cyclesPerPixel) + 1,
                                 [](const auto& a, const auto& b) { return a.total() < b.total(); });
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
    Cycles m_cyclesPerPixel;
    QRect m_title;
    QRect m_cascades;
    QRect m_chart;
};

} // namespace

MemoryCharts::MemoryCharts()
{
    setAccessibleName("SRAM over time, on both sides");
    setToolTip(plainToolTip(
        "Live SRAM over estimated time, on one scale, in the timeline's colours. The dashed line is the SRAM "
        "that is needed, and the bars above are cascades."));
}

void MemoryCharts::setSides(const std::array<NamedCompilation, 2>& sides, const QString& placeholder)
{
    m_sides = sides;
    m_placeholder = placeholder;
    update();
}

void MemoryCharts::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), colours().background);
    if (!m_sides[0].compilation || !m_sides[1].compilation) {
        drawPlaceholder(painter, rect(), m_placeholder);
        return;
    }
    const analyse::Totals& first = m_sides[0].compilation->analysis.totals;
    const analyse::Totals& second = m_sides[1].compilation->analysis.totals;
    const int half = height() / 2;
    for (const int side : {0, 1}) {
        const QRect area(8, side * half + 3, width() - 16, half - 7);
        SidePainter(painter, m_sides.at(side), area, std::max(first.seconds, second.seconds),
                    std::max<Bytes>({first.sramBytes, second.sramBytes, 1}))
            .paint();
    }
}

} // namespace weir::ui
