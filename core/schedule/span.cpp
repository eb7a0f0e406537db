#include "schedule/span.h"

#include "schedule/tuning.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace weir::schedule {
namespace {

Bytes powerOfTwoBelow(Bytes bytes)
{
    return static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(bytes)));
}

} // namespace

Span Span::whole(Bytes leastLiveBytes, const Probe& ample)
{
    if (!ample.result) {
        return {.lower = leastLiveBytes, .upper = ample.limit};
    }
    return {.lower = leastLiveBytes,
            .upper = ample.bytes(),
            .upperCycles = ample.cycles(),
            .likelyLimits = ample.likelyLimits,
            .steps = ample.result->schedule.steps.size(),
            .endsInSchedule = true,
            .isOfLongProgram = ample.result->schedule.steps.size() > tuning::stepsInLongProgram,
            .hasCache = ample.result->schedule.workload->hasCache()};
}

Span Span::above(const Probe& least) const
{
    Span part = *this;
    part.lower = std::max(lower, least.limit);
    part.lowerCycles = lower <= least.limit || std::isinf(lowerCycles) ? least.cycles() : lowerCycles;
    return part;
}

bool Span::isWide() const
{
    return upper > (isOfLongProgram ? tuning::widestSpanOfLongProgram : 2) * std::max(lower, tuning::smallestSram);
}

bool Span::isWorthSplitting() const
{
    if (upper - lower <= alignment || std::isinf(lowerCycles)) {
        return false;
    }
    const double gain = std::min(std::log((lowerCycles + 1) / (upperCycles + 1)), 1.0);
    const double effort = std::max(1.0, static_cast<double>(steps) / tuning::stepsInCheapProbe);
    return gain * static_cast<double>(upper - lower) / static_cast<double>(upper) > tuning::leastAreaToProbe * effort;
}

Bytes Span::middle() const
{
    if (isOfLongProgram && hasCache && lower < tuning::usualCache && tuning::usualCache < upper) {
        return tuning::usualCache;
    }
    if (isWide()) {
        // From the top, so that a caller with a limit is spared the small ones, whose thin stripes are slow to find.
        const Bytes from = std::max(lower, tuning::largestUsualSram / 2);
        const double mean = std::sqrt(static_cast<double>(from) * static_cast<double>(upper));
        const Bytes top = isOfLongProgram ? 2 * upper / tuning::widestSpanOfLongProgram : upper;
        return powerOfTwoBelow(top > 2 * from ? static_cast<Bytes>(mean * std::numbers::sqrt2) : top - 1);
    }
    // The sizes that SRAM is sold in come first.
    const Bytes power = powerOfTwoBelow(upper - 1);
    for (const Bytes size : {power, power + power / 2, power - power / 4}) {
        if (size >= tuning::smallestSram && lower < size && size < upper) {
            return size;
        }
    }
    // A cliff most likely lies where the faster schedule stops fitting.
    const Bytes margin = (upper - lower) / tuning::guessMarginDivisor;
    const auto* const likely = std::ranges::find_if(likelyLimits, [&](Bytes limit) {
        return limit > lower + margin && limit + alignment + (wasHardlyNarrowed ? margin : 0) < upper;
    });
    return roundUp(likely != likelyLimits.end() ? *likely : (lower + upper) / 2, alignment);
}

bool Span::admits(const Probe& probe) const
{
    return probe.result && probe.bytes() > lower && probe.cycles() >= leastCycles;
}

std::array<Span, 2> Span::halves(const Probe& middle) const
{
    Span below = *this;
    Span above = *this;
    below.upper = above.lower = middle.limit;
    below.endsInSchedule = admits(middle);
    below.wasHardlyNarrowed = upper - middle.limit < (upper - lower) / tuning::guessMarginDivisor;
    if (middle.result) {
        below.upper = middle.bytes();
        below.upperCycles = middle.cycles();
        below.likelyLimits = middle.likelyLimits;
        below.steps = middle.result->schedule.steps.size();
        const auto steps = static_cast<double>(below.steps + 1);
        const auto shareUpTo = [&](double most) { return std::clamp(steps, tuning::stepsToAverageLuck, most) / steps; };
        const double share = shareUpTo(tuning::stepsToOutweighLuck);
        const bool spills = middle.result->schedule.workload->hasCache();
        const double luck =
            isWide() ? tuning::luckInWideSpan * (spills ? shareUpTo(tuning::stepsToOutweighPoorSpills) : share)
                     : tuning::luckInSpan * share;
        const double loss = middle.placementLoss - tuning::usualPlacementLoss * std::max(1 - share, 0.0);
        below.leastCycles = std::max(leastCycles, (1 - luck) * middle.cycles() / std::max(loss, 1.0));
        above.lowerCycles = std::min(lowerCycles, middle.cycles());
    }
    return {below, above};
}

bool Span::mayHoldCliff() const
{
    return steps > tuning::stepsToLeaveCliffs;
}

bool Span::isWorthClosingIn() const
{
    return upper - lower > alignment && lowerCycles > upperCycles * tuning::gainWorthClosingIn;
}

bool Span::closeIn(const Probe& middle, Bytes limit)
{
    if (!middle.result || middle.cycles() >= lowerCycles ||
        (middle.bytes() <= lower && middle.cycles() < upperCycles)) {
        lower = middle.limit;
        return false;
    }
    // One that beats the upper end by chance is still far better than falling off the cliff.
    const bool avoidsCliff =
        mayHoldCliff() && middle.bytes() <= limit && lowerCycles > upperCycles * tuning::slowdownAtCliff;
    const bool isInOrder = middle.cycles() >= upperCycles || avoidsCliff;
    if (isInOrder && middle.bytes() <= limit) {
        lower = middle.limit;
        lowerCycles = middle.cycles();
    } else {
        upper = middle.bytes();
        upperCycles = std::max(upperCycles, middle.cycles());
        likelyLimits = middle.likelyLimits;
    }
    return isInOrder;
}

} // namespace weir::schedule
