#include "schedule/variants/run_table.h"

#include "base/parallel.h"

#include <algorithm>
#include <numeric>

namespace weir::schedule {
namespace {

IdVector<StorageId, double> spillSharesOf(const Workload& workload, const NodeCosts& costs,
                                          const std::vector<Cycles>& wholeCosts)
{
    IdVector<StorageId, double> shares(workload.storages.size());
    const npu::Channel& dram = costs.buses().reads(program::arenaRegion);
    for (const Node& node : workload.nodes) {
        for (int role = 0; role <= node.outputRole(); ++role) {
            if (const Operand& operand = node.operand(role); exists(operand.storage)) {
                const Bytes bytes = operand.view.size.elements() * program::bytesOf(operand.view.type);
                shares[operand.storage] += dram.stream(static_cast<double>(bytes)).time + dram.latency();
            }
        }
    }
    std::vector<Cycles> before = {0};
    std::partial_sum(wholeCosts.begin(), wholeCosts.end(), std::back_inserter(before));
    for (const StorageId id : workload.storages.ids()) {
        const Range life = workload.storages[id].liveRange.intersection({0, workload.nodeCount()});
        shares[id] /= life.empty() ? 1 : before[life.end] - before[life.begin] + 1;
    }
    return shares;
}

} // namespace

RunTable::RunTable(const Workload& workload, const NodeCosts& costs, const RunTable* other, SearchWork& work,
                   const Task& task)
    : m_workload(workload), m_costs(costs), m_work(work), m_liveAtCut(liveAtCuts(workload)),
      m_bytesAtCut(bytesAtCuts(workload, m_liveAtCut)), m_runs(proposeRuns(workload, m_bytesAtCut)),
      m_shared(other != nullptr ? other->m_shared : std::make_shared<Shared>()),
      m_bytesWhenFastest(workload.nodes.size()), m_peaks(workload.storages.size())
{
    work.runs += std::ssize(m_runs);
    for (int index = 0; index < std::ssize(m_runs); ++index) {
        if (m_runs[index].nodes.size() == 1) {
            m_firstRuns.push_back(index);
        }
    }
    m_firstRuns.push_back(static_cast<int>(m_runs.size()));
    findClasses();

    const std::vector<Cycles> wholeCosts = costLoneRuns(task);
    m_costWhenFastest = std::accumulate(wholeCosts.begin(), wholeCosts.end(), Cycles{0});
    if (workload.hasCache()) {
        m_spillShares = spillSharesOf(workload, costs, wholeCosts);
    }
    for (int index = 0; index < std::ssize(m_runs); ++index) {
        if (CostClass& costClass = *m_costClasses[index]; costClass.table == this && costClass.run == index) {
            costClass.sketch = RunSketch(workload, costs, m_runs[index], wholeCosts);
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

void RunTable::findClasses()
{
    auto& [classifier, classes, firstOfShapes] = *m_shared;
    for (const auto [shape, cost] : classifier.classify(m_workload, m_costs, m_runs)) {
        if (cost == std::ssize(classes)) {
            CostClass& added = classes.emplace_back();
            added.table = this;
            added.run = static_cast<int>(m_costClasses.size());
            added.firstOfShape =
                shape < std::ssize(firstOfShapes) ? firstOfShapes[shape] : firstOfShapes.emplace_back(&added);
        }
        m_costClasses.push_back(&classes[cost]);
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
    const CostClass& like = *m_costClasses[index];
    const std::scoped_lock lock(like.mutex);
    for (const auto& [mask, known] : like.bySpills) {
        if (mask == spills) {
            return *known;
        }
    }
    const CostClass& first = *like.firstOfShape;
    const Stripings& stripings = first.stripings.get([&] {
        return Stripings(first.table->workload(), first.table->run(first.run), first.sketch.mostRounds(), m_work);
    });
    const RunTable& table = *like.table;
    auto added = std::make_unique<const RunVariants>(table.workload(), table.costs(), table.run(like.run), stripings,
                                                     spills, m_work);
    return *like.bySpills.emplace_front(spills, std::move(added)).second;
}

} // namespace weir::schedule
