#pragma once

#include "base/task.h"
#include "schedule/variants/run_classes.h"
#include "schedule/variants/run_sketch.h"
#include "schedule/variants/run_variants.h"

#include <forward_list>

namespace weir::schedule {

/// The runs that are worth trying, and all that is known of them whatever the limit. Thread-safe.
class RunTable {
public:
    /// With `other`, which must outlive it, the two work out only once the runs that they have in common.
    RunTable(const Workload& workload, const NodeCosts& costs, const RunTable* other, SearchWork& work,
             const Task& task);

    [[nodiscard]] const Workload& workload() const { return m_workload; }
    [[nodiscard]] const NodeCosts& costs() const { return m_costs; }
    [[nodiscard]] SearchWork& work() const { return m_work; }

    /// The storages that are live before a node, or after the last; and the bytes of those that need not lie in DRAM.
    [[nodiscard]] const std::vector<StorageId>& liveAt(int position) const { return m_liveAtCut[position]; }
    [[nodiscard]] Bytes bytesAt(int position) const { return m_bytesAtCut[position]; }

    /// The runs that begin at a node, the lone one first.
    [[nodiscard]] Range runsFrom(int position) const { return {m_firstRuns[position], m_firstRuns[position + 1]}; }

    [[nodiscard]] const Run& run(int index) const { return m_runs[index]; }
    [[nodiscard]] const RunSketch& sketch(int index) const { return m_costClasses[index]->sketch; }
    [[nodiscard]] const RunVariants& variants(int index, SpillMask spills) const;

    /// Of all nodes, if each runs alone with all the SRAM that it wants.
    [[nodiscard]] Cycles costWhenFastest() const { return m_costWhenFastest; }

    /// What is live during a node then; and the most of that over a
    /// storage's life.
    [[nodiscard]] Bytes bytesWhenFastest(int position) const { return m_bytesWhenFastest[position]; }
    [[nodiscard]] Bytes peakDuring(StorageId storage) const { return m_peaks[storage]; }

    /// With a cache: the time that its accesses would take in DRAM, as a share of its life.
    [[nodiscard]] double spillShare(StorageId storage) const { return m_spillShares[storage]; }

private:
    /// What is known of like runs, through the first of them.
    struct CostClass {
        const RunTable* table = nullptr;
        int run = 0;
        const CostClass* firstOfShape = nullptr;
        RunSketch sketch;
        Lazy<Stripings> stripings; ///< Only the first of a shape has them.
        mutable std::mutex mutex;
        mutable std::forward_list<std::pair<SpillMask, std::unique_ptr<const RunVariants>>> bySpills;
    };

    struct Shared {
        RunClassifier classifier;
        std::deque<CostClass> classes;
        std::vector<const CostClass*> firstOfShapes;
    };

    void findClasses();
    [[nodiscard]] std::vector<Cycles> costLoneRuns(const Task& task);

    const Workload& m_workload;
    const NodeCosts& m_costs;
    SearchWork& m_work;
    std::vector<std::vector<StorageId>> m_liveAtCut;
    std::vector<Bytes> m_bytesAtCut;
    std::vector<Run> m_runs;
    std::vector<int> m_firstRuns;
    std::shared_ptr<Shared> m_shared;
    std::vector<CostClass*> m_costClasses; ///< Of each run.
    Cycles m_costWhenFastest = 0;
    std::vector<Bytes> m_bytesWhenFastest;
    IdVector<StorageId, Bytes> m_peaks;
    IdVector<StorageId, double> m_spillShares;
};

} // namespace weir::schedule
