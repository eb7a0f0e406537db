#include "schedule/variants/run_table.h"

#include "base/parallel.h"

#include <algorithm>
#include <numeric>

namespace weir::schedule {

RunTable::RunTable(const Workload& workload, const NodeCosts& costs, SearchWork& work, const Task& task)
    : m_workload(workload), m_costs(costs), m_work(work), m_liveAtCut(liveAtCuts(workload)),
      m_bytesAtCut(bytesAtCuts(workload, m_liveAtCut)), m_runs(proposeRuns(workload, m_bytesAtCut)),
      m_classes(classifyRuns(workload, costs, m_runs)), m_entries(m_runs.size()),
      m_bytesWhenFastest(workload.nodes.size()), m_peaks(workload.storages.size())
{
    work.runs += std::ssize(m_runs);
    for (int index = 0; index < std::ssize(m_runs); ++index) {
        if (m_runs[index].nodes.size() == 1) {
            m_firstRuns.push_back(index);
        }
    }
    m_firstRuns.push_back(static_cast<int>(m_runs.size()));

    const std::vector<Cycles> wholeCosts = costLoneRuns(task);
    m_costWhenFastest = std::accumulate(wholeCosts.begin(), wholeCosts.end(), Cycles{0});
    for (int index = 0; index < std::ssize(m_runs); ++index) {
        if (m_classes[index].sameCost == index) {
            m_entries[index].sketch = RunSketch(workload, costs, m_runs[index], wholeCosts);
        }
    }
    for (int position = 0; position < workload.nodeCount(); ++position) {
        for (const auto* storages : {&liveAt(position), &workload.nodes[position].touched}) {
            for (const StorageId storage : *storages) {
                m_peaks[storage] = std::max(m_peaks[storage], m_bytesWhenFastest[position]);
            }
        }
    }
}

std::vector<Cycles> RunTable::costLoneRuns(const Task& task)
{
    std::vector<Cycles> wholeCosts(m_workload.nodes.size());
    parallelFor(m_workload.nodeCount(), [&](int position) {
        task.checkpoint();
        const int index = m_firstRuns[position];
        const Option fastest = variants(index, 0).cheapest(std::numeric_limits<Bytes>::max() >> 8);
        if (fastest.variant == nullptr) {
            return; // Only a cascade can honour its pin.
        }
        wholeCosts[position] = fastest.cost;
        m_bytesWhenFastest[position] = m_bytesAtCut[position] + fastest.variant->heldBytes;
        for (const StorageId id : m_runs[index].buffers) {
            const Storage& storage = m_workload.storages[id];
            const bool isCountedTwice = m_runs[index].isLiveIn(storage) && !m_workload.alwaysSpills(storage);
            m_bytesWhenFastest[position] -= isCountedTwice ? storage.liveBefore(position).size() : 0;
        }
    });
    return wholeCosts;
}

const RunVariants& RunTable::variants(int index, SpillMask spills) const
{
    const auto [sameShape, sameCost] = m_classes[index];
    const Entry& entry = m_entries[sameCost];
    const std::scoped_lock lock(entry.mutex);
    for (const auto& [mask, known] : entry.bySpills) {
        if (mask == spills) {
            return *known;
        }
    }
    const Stripings& stripings = m_entries[sameShape].stripings.get([&, first = sameShape] {
        return Stripings(m_workload, m_runs[first], m_entries[first].sketch.mostRounds(), m_work);
    });
    auto added = std::make_unique<const RunVariants>(m_workload, m_costs, m_runs[sameCost], stripings, spills, m_work);
    return *entry.bySpills.emplace_front(spills, std::move(added)).second;
}

} // namespace weir::schedule
