#pragma once

#include "schedule/span.h"

namespace weir::schedule {

/// The limits that are solved where a cache holds long attention, in place of spans.
class CacheGrid {
public:
    /// It must keep its answers. Called from several threads.
    using Prober = std::function<const Probe&(Bytes limit)>;

    CacheGrid(Prober probe, Bytes ampleLimit) : m_probe(std::move(probe)), m_ampleLimit(ampleLimit) {}

    /// The one or two that forLimit() tries after the ample limit. It seldom needs more.
    [[nodiscard]] std::vector<Bytes> sizesFor(Bytes limit) const;

    /// Null if the least schedule must do.
    [[nodiscard]] std::shared_ptr<const MeasuredSchedule> forLimit(Bytes limit) const;

    /// Those of the fixed sizes, of which some may beat others.
    [[nodiscard]] Frontier schedules() const;

private:
    Prober m_probe;
    Bytes m_ampleLimit;
};

} // namespace weir::schedule
