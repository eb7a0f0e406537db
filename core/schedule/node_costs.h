#pragma once

#include "npu/block_search.h"
#include "schedule/workload.h"

#include <deque>
#include <mutex>

namespace weir::schedule {

/// All that decides what one stripe of a node costs.
struct Situation {
    int rows = 1;
    bool liesFlat = false;
    std::array<bool, 3> spilled{}; ///< The inputs and the output: in DRAM, not in the cache.
    bool buffered = false;

    friend auto operator<=>(const Situation&, const Situation&) = default;
};

/// The blocks that suit each node in each situation, found once. Thread-safe.
class NodeCosts {
public:
    explicit NodeCosts(const Workload& workload);

    [[nodiscard]] const npu::Hardware& hardware() const { return m_hardware; }

    /// Best first.
    [[nodiscard]] const std::vector<npu::BlockOption>& options(int node, const Situation& situation) const;

    /// An estimate of a node's streams and records that needs no encoding.
    [[nodiscard]] Bytes weightBytes(int node) const { return m_nodes[node].weightBytes; }

    /// Whether another node has the same filter. They then use one block depth and no slices, and so one stream.
    [[nodiscard]] bool sharesFilter(int node) const { return m_nodes[node].sharedDepth > 0; }

    /// How long the port of the constants takes over this many bytes.
    [[nodiscard]] Cycles fetchCycles(double bytes) const
    {
        return m_hardware.reads(isa::constantsRegion).stream(bytes).time;
    }

    /// What a kernel's traffic takes of the slower port; 0 if all memory is SRAM.
    [[nodiscard]] Cycles slowPortCycles(const npu::KernelCost& cost) const;

    /// What one more depth slice costs: a DMA's latency, and the words of the DMA and the kernel.
    [[nodiscard]] Cycles sliceOverhead() const;

private:
    struct Entry {
        Bytes weightBytes = 0;
        int sharedDepth = 0;
        int twin = 0; ///< The first node that costs the same, whose options serve for both.
        mutable std::mutex mutex;
        mutable std::map<Situation, std::vector<npu::BlockOption>> options;
    };

    [[nodiscard]] std::vector<npu::BlockOption> search(int position, const Situation& situation) const;
    void agreeOnSharedFilters();
    void findTwins();

    const Workload& m_workload;
    npu::Hardware m_hardware;
    std::deque<Entry> m_nodes;
};

} // namespace weir::schedule
