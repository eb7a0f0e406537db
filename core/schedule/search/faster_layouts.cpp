#include "schedule/search/faster_layouts.h"

#include "base/parallel.h"
#include "schedule/prepare/prepare.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <numeric>

namespace weir::schedule {
namespace {

/// What each node takes if it runs whole.
std::vector<Cycles> wholeCycles(const Workload& workload, const NodeCosts& costs, bool spilled = false)
{
    std::vector<Cycles> cycles(workload.nodes.size());
    parallelFor(workload.nodeCount(), [&](int node) {
        if (workload.nodes[node].kind == NodeKind::Kernel) {
            cycles[node] = costs.whenWhole(node, true, spilled).score;
        }
    });
    return cycles;
}

Cycles sumOf(const std::vector<Cycles>& cycles)
{
    return std::accumulate(cycles.begin(), cycles.end(), Cycles{0});
}

/// With bricks for the storages that are NHWC to save padding, and whose kernels would run faster with them. Nothing,
/// unless that makes the whole network clearly faster, or it is small.
std::optional<Workload> fasterInBricks(const Workload& dense, const NodeCosts& costs)
{
    std::vector<StorageId> candidates = storagesWithoutBricks(dense);
    if (candidates.empty()) {
        return std::nullopt;
    }
    const Workload padded = withBricks(dense, candidates);
    const std::vector<Cycles> before = wholeCycles(dense, costs);
    const std::vector<Cycles> after = wholeCycles(padded, NodeCosts(padded, costs));
    IdVector<StorageId, Cycles> gains(dense.storages.size());
    for (int position = 0; position < dense.nodeCount(); ++position) {
        std::vector<StorageId> changed = dense.nodes[position].touched;
        std::erase_if(changed, [&](StorageId storage) { return !dense.storages[storage].couldUseBricks; });
        for (const StorageId storage : changed) {
            gains[storage] += (before[position] - after[position]) / static_cast<double>(changed.size());
        }
    }
    std::erase_if(candidates, [&](StorageId storage) { return gains[storage] <= 0; });
    Cycles gain = 0;
    for (const StorageId storage : candidates) {
        gain += gains[storage];
    }
    const bool isSmall = dense.nodeCount() <= tuning::nodesInSmallNetwork;
    return gain > (isSmall ? 0 : tuning::gainWorthAnotherLayout * sumOf(before))
               ? std::optional(withBricks(dense, candidates))
               : std::nullopt;
}

/// With sequences left as rows, if that is clearly faster: they cannot be striped then, but they can use bricks.
std::optional<Workload> fasterUnswapped(const Workload& swapped, const NodeCosts& costs)
{
    if (std::none_of(swapped.nodes.begin(), swapped.nodes.end(), [](const Node& node) { return node.axesSwapped; })) {
        return std::nullopt;
    }
    Workload rows = withoutAxisSwaps(swapped);
    const NodeCosts rowCosts(rows, costs);
    const auto isFasterWhen = [&](bool spilled) {
        return sumOf(wholeCycles(rows, rowCosts, spilled)) <
               (1 - tuning::gainWorthAnotherLayout) * sumOf(wholeCycles(swapped, costs, spilled));
    };
    const bool isFaster = isFasterWhen(false) || (swapped.hasCache() && isFasterWhen(true));
    return isFaster && rows.pinFailures.size() == swapped.pinFailures.size() ? std::optional(std::move(rows))
                                                                             : std::nullopt;
}

} // namespace

Cycles cyclesWhenWhole(const Workload& workload, const NodeCosts& costs)
{
    return sumOf(wholeCycles(workload, costs));
}

std::vector<StorageId> storagesWithoutBricks(const Workload& dense)
{
    std::vector<StorageId> storages;
    for (const StorageId storage : dense.storages.ids()) {
        if (dense.storages[storage].couldUseBricks) {
            storages.push_back(storage);
        }
    }
    return storages;
}

std::vector<Workload> fasterLayouts(const Workload& densest, const NodeCosts& costs)
{
    std::vector<Workload> layouts;
    for (const auto alternative : {fasterInBricks, fasterUnswapped}) {
        if (std::optional<Workload> other = alternative(densest, costs)) {
            layouts.push_back(std::move(*other));
        }
    }
    return layouts;
}

} // namespace weir::schedule
