#pragma once

#include "npu/u55/block_search.h"
#include "schedule/workload.h"

#include <mutex>

namespace weir::schedule {

/// The command words of one more depth slice: its DMA and its kernel.
inline constexpr int wordsPerSlice = 20;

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

    /// For another layout of the same graph, on the same target. What either finds out serves both.
    NodeCosts(const Workload& workload, const NodeCosts& other);

    [[nodiscard]] const npu::Hardware& hardware() const { return m_hardware; }

    /// Best first.
    [[nodiscard]] const std::vector<npu::u55::BlockOption>& options(int node, const Situation& situation) const;

    /// The best for a kernel that runs whole, with its tensors all in SRAM or all spilled.
    [[nodiscard]] const npu::u55::BlockOption& whenWhole(int node, bool buffered, bool spilled = false) const;

    /// An estimate of a node's streams and records that needs no encoding.
    [[nodiscard]] Bytes weightBytes(int node) const { return m_nodes[node].weightBytes; }

    /// Whether another node has the same filter. They then use one block depth and no slices, and so one stream.
    [[nodiscard]] bool sharesFilter(int node) const { return m_nodes[node].sharedDepth > 0; }

    /// How long the port of the constants takes over this many bytes.
    [[nodiscard]] Cycles fetchCycles(double bytes) const
    {
        return m_hardware.reads(program::constantsRegion).stream(bytes).time;
    }

    /// What a kernel's traffic takes of the slower port; 0 if all memory is SRAM.
    [[nodiscard]] Cycles slowPortCycles(const npu::u55::KernelCost& cost) const;

    /// What one more depth slice costs: a DMA's latency, and its words.
    [[nodiscard]] Cycles sliceOverhead() const;

private:
    /// Kernels that cost alike.
    struct Kind {
        Bytes weightBytes = 0;
        std::mutex mutex;
        std::map<Situation, std::vector<npu::u55::BlockOption>> options;
    };

    struct Catalogue {
        std::map<const weights::Filter*, Bytes> weightBytes;
        std::map<std::vector<std::int64_t>, Kind> kinds;
    };

    struct Entry {
        Bytes weightBytes = 0;
        int sharedDepth = 0;
        Kind* kind = nullptr;
    };

    NodeCosts(const Workload& workload, std::shared_ptr<Catalogue> catalogue);

    [[nodiscard]] std::vector<npu::u55::BlockOption> search(int position, const Situation& situation,
                                                            Bytes weightBytes) const;
    void estimateWeights();
    void agreeOnSharedFilters();
    void findKinds();

    const Workload& m_workload;
    npu::Hardware m_hardware;
    std::shared_ptr<Catalogue> m_catalogue;
    std::vector<Entry> m_nodes;
};

} // namespace weir::schedule
