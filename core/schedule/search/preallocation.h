#pragma once

#include "allocate/live_ranges.h"
#include "schedule/search/cut_graph.h"

namespace weir::schedule {

/// Addresses that are settled before the search, with the whole network in view. The search places each run knowing
/// only the past, and so can strand a long-lived tensor in the middle of a space that is needed later.
class Preallocation {
public:
    struct Entry {
        StorageId storage = none<StorageId>;
        int birth = 0; ///< The node that first writes it.
        ByteRange bytes;
    };

    Preallocation() = default;

    /// Places storages whole, each for the live range that it is given. Those with an empty one are left out.
    /// `reserved` is room that is kept free beside them.
    Preallocation(const Workload& workload, const IdVector<StorageId, Range>& lives,
                  std::vector<allocate::LiveRange> reserved = {});

    [[nodiscard]] std::optional<Bytes> addressOf(StorageId storage) const
    {
        return m_addresses.has(storage) ? m_addresses[storage] : std::nullopt;
    }

    [[nodiscard]] const std::vector<Entry>& entries() const { return m_entries; }
    [[nodiscard]] std::span<const Entry> bornDuring(Range nodes) const;
    [[nodiscard]] Bytes end() const { return m_end; }

private:
    std::vector<Entry> m_entries; ///< In the order of birth.
    IdVector<StorageId, std::optional<Bytes>> m_addresses;
    Bytes m_end = 0;
};

/// Which of the tensors that are whole on a path get their addresses in advance.
enum class Preallocated { Nothing, UsedByCpu, LongLived, All };

/// For the cheapest path of the graph. Nothing if there is no such tensor.
[[nodiscard]] std::optional<Preallocation> preallocate(const RunTable& runs, const CutGraph& graph, Preallocated which);

} // namespace weir::schedule
