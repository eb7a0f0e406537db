#pragma once

#include "schedule/variants/run_variants.h"

#include <queue>

namespace weir::schedule {

/// What to try after a run's cheapest variant could not be placed: other directions and orders of issue, fewer weights
/// in SRAM, and thinner stripes. They come cheapest first, and are costed only as they are asked for.
class VariantRanking {
public:
    VariantRanking(const RunVariants& variants, Bytes room, int firstRate, Option cheapest);

    /// Rank 0 is the cheapest. Without a variant past the last.
    [[nodiscard]] Option at(std::size_t rank);

private:
    /// A variant; or, without one, a striping that is yet to be costed, and should cost no less than this.
    struct Pending {
        Option option;
        StripingId id;

        bool operator<(const Pending& other) const
        {
            return std::tuple(other.option.cost, other.option.variant == nullptr, other.id.index()) <
                   std::tuple(option.cost, option.variant == nullptr, id.index());
        }
    };

    /// The variants of one order that have been listed.
    struct Listed {
        int count = 0;
        Bytes liveBytes = std::numeric_limits<Bytes>::max();
        Bytes heldBytes = std::numeric_limits<Bytes>::max();
    };

    void expand(StripingId id, Cycles leastCost);
    void listIfSmaller(const Pending& pending);

    const RunVariants& m_variants;
    Bytes m_room;
    std::vector<Option> m_ranked;
    std::priority_queue<Pending> m_pending;
    std::array<Listed, StripingId::orders> m_listed;
};

} // namespace weir::schedule
