#include "report/html/time_columns.h"

#include <algorithm>
#include <cmath>

namespace weir::report::html {

using analyse::StepKind;

double wallSecondsOf(const analyse::Analysis& analysis)
{
    return analysis.steps.empty() ? 0 : analysis.secondsOf(analysis.steps.back().wallSpan().end);
}

TimeColumns::TimeColumns(const analyse::Analysis& analysis, double secondsPerColumn)
    : m_analysis(analysis), m_cyclesPerColumn(secondsPerColumn * analysis.totals.clockHz),
      m_count(std::max(1, static_cast<int>(std::lround(wallSecondsOf(analysis) / secondsPerColumn))))
{
}

Range TimeColumns::columnsOf(analyse::TimeRange wallTime) const
{
    const int first = std::clamp(static_cast<int>(positionOf(wallTime.begin)), 0, m_count - 1);
    return {first, std::clamp(static_cast<int>(std::ceil(positionOf(wallTime.end))), first + 1, m_count)};
}

std::vector<analyse::LiveBytes> TimeColumns::liveBytes(const analyse::MemoryUse& memory) const
{
    std::vector<analyse::LiveBytes> most(m_count);
    for (std::size_t step = 0; step < memory.live.size(); ++step) {
        const Range columns = columnsOf(m_analysis.steps[step].wallSpan());
        for (int column = columns.begin; column < columns.end; ++column) {
            if (memory.live[step].total() > most[column].total()) {
                most[column] = memory.live[step];
            }
        }
    }
    return most;
}

void TimeColumns::addShares(std::vector<double>& shares, analyse::TimeRange wallTime) const
{
    const Interval<double> covered = {positionOf(wallTime.begin), positionOf(wallTime.end)};
    const Range columns = columnsOf(wallTime);
    for (int column = columns.begin; column < columns.end; ++column) {
        shares[column] += std::max(0.0, covered.intersection({column + 0.0, column + 1.0}).size());
    }
}

std::vector<double> TimeColumns::busyShares(StepKind kind) const
{
    std::vector<double> shares(m_count);
    for (const analyse::Step& step : m_analysis.steps) {
        if (step.kind == kind) {
            addShares(shares, kind == StepKind::Cpu ? step.wallSpan() : step.onWallClock(step.slice));
        }
    }
    return shares;
}

std::vector<double> TimeColumns::stallShares() const
{
    std::vector<double> shares(m_count);
    for (const analyse::Step& step : m_analysis.steps) {
        addShares(shares, step.onWallClock(step.span));
    }
    const std::vector<double> kernels = busyShares(StepKind::Kernel);
    for (int column = 0; column < m_count; ++column) {
        shares[column] = std::max(0.0, shares[column] - kernels[column]);
    }
    return shares;
}

std::vector<TimeColumns::Block> TimeColumns::blocks() const
{
    constexpr double narrowestBlock = 4;
    const auto append = [](std::vector<Block>& blocks, const Block& next) {
        if (!blocks.empty() && blocks.back().layer == next.layer && blocks.back().cascade == next.cascade) {
            blocks.back().columns.end = next.columns.end;
        } else {
            blocks.push_back(next);
        }
    };
    std::vector<Block> exact;
    for (const analyse::Step& step : m_analysis.steps) {
        if (const analyse::TimeRange time = step.wallSpan(); !time.empty()) {
            append(exact, {{positionOf(time.begin), positionOf(time.end)},
                           exists(step.cascade) ? none<analyse::LayerId> : step.layer,
                           step.cascade});
        }
    }
    std::vector<Block> drawn;
    for (const Block& block : exact) {
        append(drawn, block.columns.size() < narrowestBlock ? Block{block.columns} : block);
    }
    return drawn;
}

std::set<int> TimeColumns::untimedColumns() const
{
    std::set<int> columns;
    for (const int index : m_analysis.lanes.cpu) {
        if (const analyse::Step& step = m_analysis.steps[index]; !m_analysis.layers[step.layer].cpuTime) {
            columns.insert(columnsOf(step.wallSpan()).begin);
        }
    }
    return columns;
}

} // namespace weir::report::html
