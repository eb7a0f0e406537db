#pragma once

#include "schedule/frontier.h"

namespace weir::schedule {

/// The search, solved for one limit and timed on its real program.
struct Probe {
    Bytes limit = 0;
    std::array<Bytes, 2> likelyLimits{}; ///< These two are as the solver gives them.
    double placementLoss = 1;
    std::shared_ptr<const MeasuredSchedule> result; ///< Null if nothing was found.

    [[nodiscard]] Bytes bytes() const { return result->schedule.sramBytes(); }
    [[nodiscard]] Cycles cycles() const { return result->cost.cycles; }
};

/// The limits between two probes.
struct Span {
    Bytes lower = 0;
    Bytes upper = 0;
    Cycles lowerCycles = std::numeric_limits<Cycles>::infinity();
    Cycles upperCycles = 0;
    std::array<Bytes, 2> likelyLimits{}; ///< Of the upper end.
    std::size_t steps = 0;               ///< Of its schedule. A probe takes time for each.
    bool endsInSchedule = false;         ///< Whether the upper end counts, so that `upperCycles` can be had.
    Cycles leastCycles = 0;              ///< A faster schedule in it does not count.
    bool wasHardlyNarrowed = false;      ///< By the probe at its upper end. The next must narrow it, or they crawl.
    bool isOfLongProgram = false;        ///< Even the ample schedule has so many steps that probes must be few.
    bool hasCache = false;

    [[nodiscard]] static Span whole(Bytes leastLiveBytes, const Probe& ample);

    /// The part above the least schedule.
    [[nodiscard]] Span above(const Probe& least) const;

    /// Such a span is always split, at a limit that depends on no time.
    [[nodiscard]] bool isWide() const;

    /// By the share of time that is gained across it times the share of bytes, against what a probe would cost.
    [[nodiscard]] bool isWorthSplitting() const;

    /// Where it is split.
    [[nodiscard]] Bytes middle() const;

    [[nodiscard]] bool admits(const Probe& probe) const;
    [[nodiscard]] std::array<Span, 2> halves(const Probe& middle) const;

    /// Its probes are too dear to narrow it down to where the time leaps.
    [[nodiscard]] bool mayHoldCliff() const;

    [[nodiscard]] bool isWorthClosingIn() const;

    /// Narrows it to where a faster schedule for the limit may lie. True if the middle counts: if its time is
    /// between the ends', or spares the limit a cliff.
    bool closeIn(const Probe& middle, Bytes limit);
};

} // namespace weir::schedule
