#include "analyse/queries.h"
#include "base/text.h"
#include "report/headline.h"
#include "report/html/plot.h"
#include "report/html/sections.h"
#include "report/html/time_columns.h"
#include "report/table.h"

#include <cmath>
#include <ranges>

namespace weir::report::html {
namespace {

using analyse::StepKind;

constexpr int columnCount = plotRight - plotLeft;
constexpr double chartHeight = 190;
constexpr double chartGap = 16;
constexpr double laneHeight = 20;
constexpr double lanePitch = 24;

/// A step at each change of height, from the base line and back to it.
std::string skyline(const std::vector<double>& heights, double base)
{
    std::string outline = fmt::format("M{} {:g}", plotLeft, base);
    long last = 0;
    for (std::size_t column = 0; column < heights.size(); ++column) {
        if (const long height = std::lround(heights[column]); height != last) {
            outline += fmt::format("H{}v{}", plotLeft + column, last - height);
            last = height;
        }
    }
    return outline + fmt::format("H{}v{}", plotLeft + heights.size(), last);
}

/// Of the bands from the bottom up to `top`.
std::string stackOutline(const std::vector<analyse::LiveBytes>& columns, analyse::Band top, const Scale& y)
{
    std::vector<double> heights;
    heights.reserve(columns.size());
    for (const analyse::LiveBytes& live : columns) {
        Bytes bytes = 0;
        for (const analyse::Band band : analyse::allBands) {
            bytes += band <= top ? live.of(band) : 0;
        }
        heights.push_back(y.from - y(static_cast<double>(bytes)));
    }
    return skyline(heights, y.from);
}

std::string bandClass(analyse::Band band)
{
    static constexpr std::array classes = {"interface", "npu", "rolling", "weights"};
    return classes.at(static_cast<std::size_t>(band));
}

Scale memoryScale(Bytes most, double top)
{
    return {0, static_cast<double>(std::max<Bytes>(most, 16)) * 1.15, top + chartHeight, top};
}

std::vector<const analyse::MemoryUse*> memoriesInUse(const analyse::Analysis& analysis)
{
    std::vector<const analyse::MemoryUse*> memories;
    for (const analyse::MemoryUse& memory : analysis.memories) {
        if (memory.size > 0) {
            memories.push_back(&memory);
        }
    }
    return memories;
}

class TimelineDrawing {
public:
    explicit TimelineDrawing(const Subject& subject)
        : m_analysis(subject.compilation.analysis), m_columns(m_analysis, wallSecondsOf(m_analysis) / columnCount),
          m_figure("Memory and work over one inference", subject.caption()),
          m_sizeLabel(subject.compilation.isForExecuTorch() ? "Scratch: " : "Planned: ")
    {
    }

    [[nodiscard]] Markup draw()
    {
        const std::vector<const analyse::MemoryUse*> memories = memoriesInUse(m_analysis);
        const bool usesCpu = !m_analysis.lanes.cpu.empty();
        const double bottom =
            plotTop + static_cast<double>(memories.size()) * (chartHeight + chartGap) + (usesCpu ? 5 : 4) * lanePitch;
        const Scale time = {0, wallSecondsOf(m_analysis), plotLeft, plotRight};
        m_figure.horizontalAxis(time, timeUnitFor(time.high), usesCpu ? "Rough time" : "Est. time", plotTop, bottom);
        for (const analyse::MemoryUse* memory : memories) {
            drawMemory(*memory);
        }
        addBandsToLegend();
        drawBlocks();
        drawLane("Kernels", m_columns.busyShares(StepKind::Kernel), "npu");
        drawLane("DMA", m_columns.busyShares(StepKind::Dma), "dma");
        drawLane("Stalls", m_columns.stallShares(), "stall");
        if (usesCpu) {
            drawCpuLane();
        }
        return m_figure.finish(bottom);
    }

private:
    void drawMemory(const analyse::MemoryUse& memory)
    {
        const Scale y = memoryScale(memory.size, m_top);
        m_figure.verticalAxis(y, kibibytes, "Live in " + memory.name);
        const std::vector<analyse::LiveBytes> live = m_columns.liveBytes(memory);
        for (const analyse::Band band : std::views::reverse(analyse::allBands)) {
            if (std::ranges::any_of(live, [&](const analyse::LiveBytes& one) { return one.of(band) > 0; })) {
                m_figure.path(stackOutline(live, band, y), bandClass(band));
                m_bands.insert(band);
            }
        }
        const double level = y(static_cast<double>(memory.size));
        m_figure.line(plotLeft, level, plotRight, level, "size");
        double peakAt = plotLeft;
        if (!memory.peaks.empty()) {
            const analyse::TimeRange span = m_analysis.steps[memory.peaks.front().step].wallSpan();
            peakAt += m_columns.positionOf((span.begin + span.end) / 2);
            m_figure.marker(Symbol::Dot, peakAt, y(static_cast<double>(memory.peaks.front().liveBytes)), 5, "chosen");
        }
        const bool isPeakAtRight = peakAt > plotRight - 200;
        m_figure.text(isPeakAtRight ? plotLeft + 6 : plotRight, level - 6, m_sizeLabel + kibPhrase(memory.size), "note",
                      isPeakAtRight ? Anchor::Start : Anchor::End);
        m_top += chartHeight + chartGap;
    }

    void addBandsToLegend()
    {
        static constexpr std::array labels = {"Inputs and outputs", "Feature maps", "Rolling buffers",
                                              "Weight buffers"};
        for (const analyse::Band band : m_bands) {
            m_figure.addToLegend(Symbol::Area, bandClass(band), labels.at(static_cast<std::size_t>(band)));
        }
        if (!m_bands.empty()) {
            m_figure.addToLegend(Symbol::Dot, "chosen", "Peak");
        }
    }

    void drawBlocks()
    {
        m_figure.text(plotLeft - 8, m_top + 14, "Layers", {}, Anchor::End);
        std::set<std::pair<std::string, std::string>> kinds;
        for (const TimeColumns::Block& block : m_columns.blocks()) {
            const bool isCascade = exists(block.cascade);
            const std::string label = isCascade             ? m_analysis.cascades[block.cascade].name
                                      : exists(block.layer) ? analyse::labelOf(m_analysis, block.layer)
                                                            : "";
            const auto kind = isCascade       ? std::pair{"cascade", "Cascade"}
                              : label.empty() ? std::pair{"several", "Short layers"}
                                              : std::pair{"layer", "Layer"};
            kinds.emplace(kind);
            const double left = plotLeft + block.columns.begin;
            const double width = block.columns.size();
            m_figure.box(left, m_top, std::max(width - 1, 0.5), laneHeight, kind.first, elided(label, 48));
            for (const std::string& words : {label, label.substr(0, label.find(' '))}) {
                if (!words.empty() && roughWidthOf(words) + 6 <= width) {
                    m_figure.text(left + width / 2, m_top + 14, words, {}, Anchor::Middle);
                    break;
                }
            }
        }
        for (const auto& [cssClass, label] : kinds) {
            m_figure.addToLegend(Symbol::Area, cssClass, label);
        }
        m_top += lanePitch;
    }

    void drawLane(const std::string& title, std::vector<double> shares, std::string_view cssClass)
    {
        for (double& share : shares) {
            share = std::min(share, 1.0) * laneHeight;
        }
        m_figure.text(plotLeft - 8, m_top + 14, title, {}, Anchor::End);
        m_figure.box(plotLeft, m_top, columnCount, laneHeight, "lane");
        m_figure.path(skyline(shares, m_top + laneHeight), cssClass);
        m_top += lanePitch;
    }

    void drawCpuLane()
    {
        const double top = m_top;
        drawLane("CPU (rough)", m_columns.busyShares(StepKind::Cpu), "cpu");
        std::string marks;
        for (const int column : m_columns.untimedColumns()) {
            marks += fmt::format("M{} {:g}v{:g}", plotLeft + column, top, laneHeight);
        }
        if (!marks.empty()) {
            m_figure.path(marks, "untimed");
            m_figure.addToLegend(Symbol::Line, "untimed", "CPU operator of unknown time");
        }
    }

    const analyse::Analysis& m_analysis;
    TimeColumns m_columns;
    Figure m_figure;
    std::string m_sizeLabel; ///< ExecuTorch's planned memory is another.
    double m_top = plotTop;  ///< Of the next chart or lane.
    std::set<analyse::Band> m_bands;
};

} // namespace

Markup timelineSection(const Subject& subject)
{
    if (wallSecondsOf(subject.compilation.analysis) <= 0) {
        return {};
    }
    return TimelineDrawing(subject).draw() +
           paragraph(
               "A lane's height is the share of that moment in which it is busy. A stall is any of the NPU's time "
               "in which no kernel runs.",
               "faint");
}

Markup bothTimelinesFigure(const Subject& subject)
{
    const Baseline& baseline = *subject.extras.baseline;
    const analyse::Analysis& before = baseline.compilation->analysis;
    const analyse::Analysis& after = subject.compilation.analysis;
    const Scale time = {0, std::max(wallSecondsOf(before), wallSecondsOf(after)), plotLeft, plotRight};
    if (time.high <= 0) {
        return {};
    }
    const Scale y = memoryScale(std::max(before.sram().size, after.sram().size), plotTop);
    Figure figure("Live SRAM of both, on one scale", subject.caption());
    figure.verticalAxis(y, kibibytes, "Live in SRAM");
    figure.horizontalAxis(time, timeUnitFor(time.high),
                          before.lanes.cpu.empty() && after.lanes.cpu.empty() ? "Est. time" : "Rough time", plotTop,
                          y.from);
    const auto drawSide = [&](const analyse::Analysis& side, const char* cssClass, const std::string& name) {
        const std::vector<analyse::LiveBytes> live = TimeColumns(side, time.high / columnCount).liveBytes(side.sram());
        figure.path(stackOutline(live, analyse::allBands.back(), y), cssClass);
        figure.addToLegend(Symbol::Line, cssClass, name);
    };
    drawSide(before, "other", "Baseline: " + elided(printable(baseline.name), 60));
    drawSide(after, "curve", "This result");
    return figure.finish(y.from);
}

} // namespace weir::report::html
