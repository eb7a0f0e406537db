#pragma once

#include "base/lazy.h"
#include "schedule/variants/liveness.h"

namespace weir::schedule {

/// How a node's rows were cut.
struct StripeCount {
    int stripes = 0;
    int tallest = 0;
    int rows = 0;
    int afterProducer = 0; ///< Stripes that directly follow the kernel that makes their input.
};

/// A run in one striping. It serves every run of the same shape, so it numbers nodes from the run's first.
class StripedRun {
public:
    StripedRun(const Workload& workload, const Run& run, Striping striping);

    [[nodiscard]] const Striping& striping() const { return m_striping; }
    [[nodiscard]] const std::vector<StripeCount>& counts() const { return m_counts; }
    [[nodiscard]] int stripeCount() const { return static_cast<int>(m_changes.size()) - 1; }
    [[nodiscard]] bool honoursPins() const;

    /// These three are as Liveness gives them.
    [[nodiscard]] const std::vector<int>& slotCounts() const { return m_slots; }
    [[nodiscard]] const std::vector<Bytes>& sizes() const { return m_sizes; }
    [[nodiscard]] const std::vector<Range>& nodeSteps() const { return m_nodeSteps; }

    /// The bytes that are live in SRAM at each step, and then at the end, with those that no overlay can use.
    [[nodiscard]] std::vector<Bytes> liveBytes(SpillMask spills) const;

    /// What only placing needs, which for most is never.
    struct Detail {
        std::vector<Stripe> stripes;
        allocate::Gaps gaps;
        std::vector<Liveness::Rectangle> outline;
    };

    [[nodiscard]] const Detail& detail() const;

private:
    /// An input that is consumed, or an output that is made, little by little throughout the run.
    struct SlidingEnd {
        int buffer = 0;
        bool isInput = false;
    };

    [[nodiscard]] Bytes bytesBeyondOverlay(SpillMask spills) const;

    const Workload& m_workload;
    const Run& m_run;
    Striping m_striping;
    std::vector<StripeCount> m_counts;
    std::vector<int> m_slots;
    std::vector<Bytes> m_sizes;
    std::vector<Range> m_nodeSteps;
    std::vector<Bytes> m_changes;                   ///< In the live bytes, at each step, if the search spills nothing.
    std::vector<Liveness::SizeChange> m_endChanges; ///< Of the buffers that it may spill.
    std::vector<SlidingEnd> m_slidingEnds;          ///< The largest first.
    Lazy<Detail> m_detail;
};

} // namespace weir::schedule
