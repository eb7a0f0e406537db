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

void addIdleTime(Analysis& analysis, int index, TimeRange time)
{
    const Step& step = analysis.steps[index];
    const auto members = std::span(analysis.steps).subspan(step.chainSteps.begin, step.chainSteps.size());
    const bool waitsWithinChain =
        std::ranges::any_of(members, [](const Step& one) { return one.kind == StepKind::Wait && !one.slice.empty(); });
    // If a step is held up once its words are read, reading them sooner would gain nothing.
    if (step.kind == StepKind::Kernel ? time.end <= step.slice.begin && !waitsWithinChain
                                      : step.span.end <= step.reached) {
        addStall(analysis, {time, StallCause::Commands, index});
    } else {
        addBlockedTime(analysis, index, time);
    }
}

} // namespace

void addStalls(Analysis& analysis)
{
    const std::vector<int>& kernels = analysis.lanes.kernels;
    auto kernel = kernels.begin();
    for (int index = 0; index < std::ssize(analysis.steps); ++index) {
        // Later kernels may run during a copy, so a span can hold any number of slices.
        for (TimeRange rest = analysis.steps[index].span; !rest.empty();) {
            kernel = std::find_if(kernel, kernels.end(),
                                  [&](int one) { return analysis.steps[one].slice.end > rest.begin; });
            const TimeRange busy =
                kernel != kernels.end() ? analysis.steps[*kernel].slice : TimeRange{rest.end, rest.end};
            if (busy.begin > rest.begin) {
                addIdleTime(analysis, index, {rest.begin, std::min(busy.begin, rest.end)});
            }
            rest.begin = busy.end;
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
