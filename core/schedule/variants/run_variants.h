#pragma once

#include "schedule/variants/node_costs.h"
#include "schedule/variants/stripings.h"
#include "schedule/variants/variant.h"

namespace weir::schedule {

/// The variants of like runs under one choice of spills. Each striping's are costed when they are first asked for, and
/// no answer depends on what was asked before. Thread-safe.
class RunVariants {
public:
    RunVariants(const Workload& workload, const NodeCosts& costs, const Run& run, const Stripings& stripings,
                SpillMask spills, SearchWork& work);

    [[nodiscard]] const Spills& spills() const { return m_spills; }
    [[nodiscard]] const Stripings& stripings() const { return m_stripings; }

    /// The peak of a striping's live bytes, without weights. It needs no costing. Huge if there is no such striping.
    [[nodiscard]] Bytes tensorBytes(StripingId id) const;

    /// Those of a striping that no other of it beats on both bytes and cost, cheapest first.
    [[nodiscard]] const std::vector<Variant>& variantsOf(StripingId id) const;

    /// Whether another direction or order of issue could fit at this rate.
    [[nodiscard]] bool comesClose(int rate, Bytes room) const;

    /// Of those whose live bytes fit, from that rate on. Without a variant if none does.
    [[nodiscard]] Option cheapest(Bytes room, int firstRate = 0) const;

    /// `room` or less if some striping's tensors fit in it. Otherwise a larger room, below which none does.
    [[nodiscard]] Bytes roomNeeded(Bytes room, int firstRate) const;

private:
    struct Costed {
        std::vector<NodeChoice> choices;
        std::vector<Variant> variants;
    };

    struct Entry {
        mutable std::atomic<Bytes> tensorBytes = -1;
        Lazy<Costed> costed;
    };

    [[nodiscard]] Costed cost(const StripedRun& striped) const;
    [[nodiscard]] Bytes leastBytesBeyond(int rate, int firstRate) const;
    void improve(Option& best, StripingId id, Bytes room) const;

    const Workload& m_workload;
    const NodeCosts& m_costs;
    const Run& m_run;
    const Stripings& m_stripings;
    SearchWork& m_work;
    SpillMask m_mask;
    Spills m_spills;
    bool m_canOverlay = false; ///< Otherwise the direction makes no difference.
    std::vector<Entry> m_entries;
};

} // namespace weir::schedule
