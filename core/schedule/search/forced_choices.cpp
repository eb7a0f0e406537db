#include "schedule/search/forced_choices.h"

#include "schedule/prepare/prepare.h"
#include "schedule/search/faster_layouts.h"
#include "schedule/stripe_kernel.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <set>

namespace weir::schedule {
namespace {

bool mayChooseForWeights(const Node& node)
{
    return node.hasWeights() && node.weightRule == WeightRule::Free;
}

bool mayChooseStripes(const Node& node)
{
    return node.canStripe && node.pinnedRows == 0;
}

/// The search's own choice, which is -1. A lone layer tries the others too, since their streams may be a little
/// smaller.
std::set<int> modesToTry(const Workload& workload, const NodeCosts& costs, int position)
{
    std::set<int> modes = {-1};
    if (workload.nodeCount() == 1) {
        const Node& node = workload.nodes[position];
        const npu::KernelSetup& own = costs.whenWhole(position, true).setup;
        const program::Kernel kernel = kernelFor(workload, node, 0, {{0, node.height()}, {0, node.depth()}}, false, {});
        for (const npu::KernelSetup& nearby : workload.npu->nearbySetups(own, kernel)) {
            modes.insert(nearby.mode == own.mode ? -1 : nearby.mode);
        }
    }
    return modes;
}

/// Nothing hides their load. A thin first slice lets the first kernel start sooner, but takes another kernel.
void addChoicesForFirstWeights(const Workload& workload, const NodeCosts& costs, std::vector<Workload>& all)
{
    const auto first = std::ranges::find_if(workload.nodes, &Node::hasWeights);
    if (first == workload.nodes.end() || !mayChooseForWeights(*first)) {
        return;
    }
    const auto position = static_cast<int>(first - workload.nodes.begin());
    for (const WeightRule rule : {WeightRule::Direct, WeightRule::Buffered}) {
        all.emplace_back(workload).nodes[position].weightRule = rule;
    }
    if (first->depth() > program::brickDepth && first->depth() <= tuning::deepestToSliceThinly &&
        costs.weightBytes(position) <= tuning::mostBytesToSliceThinly && !costs.sharesFilter(position) &&
        first->pinnedRows == 0) {
        for (const int mode : modesToTry(workload, costs, position)) {
            Node& thin = all.emplace_back(workload).nodes[position];
            thin.weightRule = WeightRule::Buffered;
            thin.startsWithThinSlice = true;
            thin.canStripe = false;
            thin.weightMode = mode;
        }
    }
}

/// The first one or two nodes, or all, read their weights in place, and the rest have buffers.
void addChoicesForLaterWeights(const Workload& workload, std::vector<Workload>& all)
{
    const auto count = std::ranges::count_if(workload.nodes, mayChooseForWeights);
    for (int direct = 1; direct <= count && count > 1; ++direct) {
        if (direct > 2 && direct < count) {
            continue;
        }
        int seen = 0;
        for (Node& node : all.emplace_back(workload).nodes) {
            if (mayChooseForWeights(node)) {
                node.weightRule = seen++ < direct ? WeightRule::Direct : WeightRule::Buffered;
            }
        }
    }
}

/// In either layout.
void addWithoutStripes(Workload workload, std::vector<Workload>& all)
{
    if (std::ranges::none_of(workload.nodes, mayChooseStripes)) {
        return;
    }
    for (Node& node : workload.nodes) {
        node.canStripe &= !mayChooseStripes(node);
    }
    all.push_back(workload);
    if (const std::vector<StorageId> storages = storagesWithoutBricks(workload); !storages.empty()) {
        all.push_back(withBricks(std::move(workload), storages));
    }
}

} // namespace

std::vector<Workload> withForcedChoices(const Workload& densest, const NodeCosts& costs)
{
    std::vector<Workload> all;
    if (densest.nodeCount() > tuning::nodesInSmallNetwork) {
        return all;
    }
    addChoicesForFirstWeights(densest, costs, all);
    if (cyclesWhenWhole(densest, costs) <= tuning::cyclesInBriefNetwork) {
        addChoicesForLaterWeights(densest, all);
        addWithoutStripes(densest, all);
    }
    return all;
}

} // namespace weir::schedule
