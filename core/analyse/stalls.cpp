#include "analyse/queries.h"
#include "analyse/stages.h"

namespace weir::analyse {
namespace {

StallCause stallCauseOf(const Step& transfer)
{
    switch (transfer.note.purpose) {
    case program::DmaPurpose::Weights: return StallCause::Weights;
    case program::DmaPurpose::Table: return StallCause::Table;
    default: return StallCause::Copy;
    }
}

void addStall(Analysis& analysis, const Stall& stall)
{
    if (stall.time.empty()) {
        return;
    }
    analysis.stalls.push_back(stall);
    analysis.totals.stalls.add(stall);
    if (const LayerId layer = analysis.steps[stall.step].layer; exists(layer)) {
        analysis.layers[layer].stalls.add(stall);
    }
}

/// A wait, a copy, a load that finds the queue full, or the end of a stream: whichever DMA is running is the cause.
void addBlockedTime(Analysis& analysis, int step, TimeRange time)
{
    const std::vector<int>& dmas = analysis.lanes.dmas;
    auto dma = std::ranges::partition_point(dmas, [&](int one) { return analysis.steps[one].slice.end <= time.begin; });
    for (; dma != dmas.end() && *dma <= step; ++dma) {
        if (const TimeRange part = analysis.steps[*dma].slice.intersection(time); !part.empty()) {
            addStall(analysis, {{time.begin, part.begin}, StallCause::Commands, step});
            addStall(analysis, {part, stallCauseOf(analysis.steps[*dma]), step, *dma});
            time.begin = part.end;
        }
    }
    addStall(analysis, {time, StallCause::Commands, step});
}

} // namespace

void addStalls(Analysis& analysis)
{
    for (int index = 0; index < std::ssize(analysis.steps); ++index) {
        const Step& step = analysis.steps[index];
        if (step.kind == StepKind::Kernel) {
            addStall(analysis, {{step.span.begin, step.slice.begin}, StallCause::Commands, index});
            addBlockedTime(analysis, index, {std::max(step.span.begin, step.slice.end), step.span.end});
        } else if (step.span.end > step.reached) {
            // Reading its words sooner would only have made the rest longer.
            addBlockedTime(analysis, index, step.span);
        } else {
            addStall(analysis, {step.span, StallCause::Commands, index});
        }
    }
}

std::span<const Stall> stallsOf(const Analysis& analysis, Range steps)
{
    const auto from = [&](int step) { return std::ranges::lower_bound(analysis.stalls, step, {}, &Stall::step); };
    return {from(steps.begin), from(std::max(steps.begin, steps.end))};
}

std::string_view nameOf(StallCause cause)
{
    static constexpr std::array names = {"weights", "lookup table", "copy", "commands"};
    return names.at(static_cast<std::size_t>(cause));
}

} // namespace weir::analyse
