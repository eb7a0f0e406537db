#pragma once

#include "base/lazy.h"
#include "schedule/workload.h"

#include <deque>
#include <mutex>

namespace weir::schedule {

/// What varies between the stripes of one node that the search costs.
struct StripeContext {
    int rows = 1;
    bool emittedAsRow = false;
    std::array<bool, mostOperands> spilled{}; ///< Of the operands, by role: in DRAM, not in the cache.
    bool buffered = false;

    friend bool operator==(const StripeContext&, const StripeContext&) = default;
};

/// For StripeContext::spilled.
template <typename IsSpilled>
[[nodiscard]] std::array<bool, mostOperands> spilledOperandsOf(const Node& node, const IsSpilled& isSpilled)
{
    std::array<bool, mostOperands> spilled{};
    for (int role = 0; role <= node.outputRole(); ++role) {
        spilled[role] = isSpilled(node.operand(role));
    }
    return spilled;
}

/// The plans for each node in each context. The NPU is asked each query once. Thread-safe.
class NodeCosts {
public:
    explicit NodeCosts(const Workload& workload);

    /// For another lowering or layout, on the same target. What either finds out serves both, and so do their classes.
    NodeCosts(const Workload& workload, const NodeCosts& other);

    [[nodiscard]] const npu::Buses& buses() const { return m_buses; }
    [[nodiscard]] const npu::CommandWords& words() const { return m_words; }

    /// Best first.
    [[nodiscard]] const std::vector<npu::KernelPlan>& plans(int node, const StripeContext& context) const;

    /// The best for a kernel that runs whole, with its tensors all in SRAM or all spilled.
    [[nodiscard]] const npu::KernelPlan& whenWhole(int node, bool buffered, bool spilled = false) const;

    /// The same for kernels that differ only in the size of their weights, and little in that. -1 for other nodes.
    [[nodiscard]] int classOf(int node) const { return m_nodes[node].kernelClass; }

    /// An estimate of a node's streams and records that needs no encoding. It is the same throughout a class.
    [[nodiscard]] Bytes weightBytes(int node) const { return m_nodes[node].weightBytes; }

    /// Whether another node has the same filter. They then use one block depth and no slices, and so one stream.
    [[nodiscard]] bool sharesFilter(int node) const { return m_nodes[node].sharedDepth > 0; }

    /// Whether the nodes before it leave the slow port too little idle time to load its weights early.
    [[nodiscard]] bool isLoadExposed(int node) const
    {
        return m_exposedLoads.get([&] { return findExposedLoads(); })[node];
    }

    /// How long the port of the constants takes over this many bytes.
    [[nodiscard]] Cycles fetchCycles(double bytes) const
    {
        return m_buses.reads(program::constantsRegion).stream(bytes).time;
    }

    /// How long a DMA takes over them, which may not be able to ask for them so fast.
    [[nodiscard]] Cycles dmaCycles(double bytes) const
    {
        return std::max(fetchCycles(bytes), bytes * m_dmaCyclesPerByte);
    }

    /// What a kernel's traffic takes of the slower port; 0 if all memory is SRAM.
    [[nodiscard]] Cycles slowPortCycles(const npu::KernelCost& cost) const;

    /// What one more depth slice costs: a DMA's latency, and its words.
    [[nodiscard]] Cycles sliceOverhead() const;

private:
    using Plans = std::vector<npu::KernelPlan>;

    struct Entry {
        Bytes weightBytes = 0;
        int sharedDepth = 0;
        int sharedMode = -1;
        npu::WeightOptions weightOptions;
        int kernelClass = -1;
    };

    /// What a class has been asked, which spares making the query.
    struct KnownPlans {
        std::mutex mutex;
        std::vector<std::pair<StripeContext, const Plans*>> byContext;
    };

    using Geometry = std::tuple<Extent, Bytes, Bytes>;
    using Shape = std::tuple<npu::KernelQuery, std::array<Geometry, 3>, WeightRule>;

    /// What serves every lowering and layout of the network.
    struct Shared {
        std::map<const weights::Filter*, std::pair<Bytes, npu::WeightOptions>> filters;
        std::map<Shape, std::vector<Entry>> classesByShape;
        std::deque<KnownPlans> classes;
        std::mutex mutex;
        std::map<npu::KernelQuery, Lazy<Plans>> answers;
    };

    NodeCosts(const Workload& workload, std::shared_ptr<Shared> shared);

    [[nodiscard]] npu::KernelQuery queryFor(int position, const StripeContext& context, Bytes weightBytes) const;
    [[nodiscard]] const Plans& answer(const npu::KernelQuery& query) const;
    void estimateWeights();
    void agreeOnSharedFilters();
    void findClasses();
    [[nodiscard]] std::vector<bool> findExposedLoads() const;

    const Workload& m_workload;
    const npu::Buses& m_buses;
    npu::CommandWords m_words;
    Cycles m_dmaCyclesPerByte = 0;
    std::shared_ptr<Shared> m_shared;
    std::vector<Entry> m_nodes;
    Lazy<std::vector<bool>> m_exposedLoads;
};

} // namespace weir::schedule
