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
    RunTable(const Workload& workload, const NodeCosts& costs, SearchWork& work, const Task& task);

    [[nodiscard]] const Workload& workload() const { return m_workload; }
    [[nodiscard]] const NodeCosts& costs() const { return m_costs; }
    [[nodiscard]] SearchWork& work() const { return m_work; }

    /// The storages that are live before a node, or after the last; and the bytes of those that need not lie in DRAM.
    [[nodiscard]] const std::vector<StorageId>& liveAt(int position) const { return m_liveAtCut[position]; }
    [[nodiscard]] Bytes bytesAt(int position) const { return m_bytesAtCut[position]; }

    /// The runs that begin at a node, the lone one first.
    [[nodiscard]] Range runsFrom(int position) const { return {m_firstRuns[position], m_firstRuns[position + 1]}; }

    [[nodiscard]] const Run& run(int index) const { return m_runs[index]; }
    [[nodiscard]] const RunSketch& sketch(int index) const { return m_entries[m_classes[index].sameCost].sketch; }
    [[nodiscard]] const RunVariants& variants(int index, SpillMask spills) const;

    /// Of all nodes, if each runs alone with all the SRAM that it wants.
    [[nodiscard]] Cycles costWhenFastest() const { return m_costWhenFastest; }

    /// What is live during a node then; and the most of that over a
    /// storage's life.
    [[nodiscard]] Bytes bytesWhenFastest(int position) const { return m_bytesWhenFastest[position]; }
    [[nodiscard]] Bytes peakDuring(StorageId storage) const { return m_peaks[storage]; }

private:
    /// Only the first run of each class fills one in.
    struct Entry {
        RunSketch sketch;
        Lazy<Stripings> stripings;
        mutable std::mutex mutex;
        mutable std::forward_list<std::pair<SpillMask, std::unique_ptr<const RunVariants>>> bySpills;
    };

    [[nodiscard]] std::vector<Cycles> costLoneRuns(const Task& task);

    const Workload& m_workload;
    const NodeCosts& m_costs;
    SearchWork& m_work;
    std::vector<std::vector<StorageId>> m_liveAtCut;
    std::vector<Bytes> m_bytesAtCut;
    std::vector<Run> m_runs;
    std::vector<int> m_firstRuns;
    std::vector<RunClass> m_classes;
    std::vector<Entry> m_entries;
    Cycles m_costWhenFastest = 0;
    std::vector<Bytes> m_bytesWhenFastest;
    IdVector<StorageId, Bytes> m_peaks;
};

} // namespace weir::schedule
