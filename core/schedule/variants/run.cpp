// From each node, a run is lengthened until it meets a barrier. It is proposed if it has a tensor that can roll, and
// more bytes are live at every cut inside it than at its ends. Short runs that only come close to that are proposed
// too, unless they would do as well in two. So are nodes that share an input, and can overlay it only by taking turns.

#include "schedule/variants/run.h"

#include "schedule/tuning.h"

#include <algorithm>
#include <limits>
#include <span>

namespace weir::schedule {
namespace {

void lengthen(const Workload& workload, Run& run)
{
    for (const StorageId storage : workload.nodes[run.nodes.end++].touched) {
        if (run.indexOfBuffer(storage) < 0) {
            run.buffers.push_back(storage);
        }
    }
}

/// Whether the node reads only what the one before it wrote, and is the last to do so.
bool continuesChain(const Workload& workload, int position)
{
    const Node& node = workload.nodes[position];
    const Node& before = workload.nodes[position - 1];
    const StorageId handedOn = before.kind == NodeKind::Kernel ? before.output.storage : before.touched.back();
    return std::all_of(node.inputs.begin(), node.inputs.end(), [&](const Operand& input) {
        return !exists(input.storage) ||
               (input.storage == handedOn && (input.storage == node.output.storage ||
                                              workload.storages[input.storage].liveRange.end == position + 1));
    });
}

bool hasRollingBuffer(const Workload& workload, const Run& run)
{
    return std::ranges::any_of(run.buffers, [&](StorageId id) { return run.canRoll(workload.storages[id]); });
}

/// Whether several nodes are the last to read a large input. Only if they take turns can their results overlay it.
bool sharesDyingInput(const Workload& workload, const Run& run, Bytes bytesAtStart)
{
    return std::ranges::any_of(run.buffers, [&](StorageId id) {
        const Storage& storage = workload.storages[id];
        const auto readsInStripes = [&](const Node& node) {
            return node.canStripe && std::ranges::count(node.touched, id) > 0;
        };
        // If they read it in parts, those are freed one by one anyway.
        return run.isLiveIn(storage) && !run.isLiveOut(storage) &&
               storage.bytes * tuning::negligibleAtCutDivisor >= bytesAtStart &&
               2 * storage.liveBefore(storage.liveRange.end - 1).size() > storage.bytes &&
               std::ranges::count_if(std::span(workload.nodes).subspan(run.nodes.begin, run.nodes.size()),
                                     readsInStripes) > 1;
    });
}

/// Whether some cut inside is no larger than an end, and has next to nothing that could roll. Two runs that meet there
/// do as well, and each holds fewer buffers.
bool splitsWithoutLoss(const Workload& workload, const Run& run, const std::vector<Bytes>& cutBytes)
{
    const Bytes largerEnd = std::max(cutBytes[run.nodes.begin], cutBytes[run.nodes.end]);
    for (int cut = run.nodes.begin + 1; cut < run.nodes.end; ++cut) {
        Bytes rolling = 0;
        for (const StorageId id : run.buffers) {
            const Storage& storage = workload.storages[id];
            const bool crosses = storage.liveRange.begin < cut && cut < storage.liveRange.end;
            rolling += crosses && run.canRoll(storage) ? storage.bytes : 0;
        }
        if (cutBytes[cut] <= largerEnd && rolling * tuning::negligibleAtCutDivisor < cutBytes[cut]) {
            return true;
        }
    }
    return false;
}

} // namespace

int Run::indexOfBuffer(StorageId storage) const
{
    const auto found = std::find(buffers.begin(), buffers.end(), storage);
    return found == buffers.end() ? -1 : static_cast<int>(found - buffers.begin());
}

Spills spillsOf(const Workload& workload, const Run& run, SpillMask chosen)
{
    Spills spills;
    spills.reserve(run.buffers.size());
    for (const StorageId storage : run.buffers) {
        spills.push_back((chosen & 1) != 0 || workload.alwaysSpills(workload.storages[storage]));
        chosen >>= 1;
    }
    return spills;
}

std::vector<std::vector<StorageId>> liveAtCuts(const Workload& workload)
{
    std::vector<std::vector<StorageId>> live(workload.nodes.size() + 1);
    for (const StorageId storage : workload.storages.ids()) {
        const Range range = workload.storages[storage].liveRange;
        for (int cut = range.begin + 1; cut < range.end; ++cut) {
            live[cut].push_back(storage);
        }
    }
    return live;
}

Barrier barrierAfter(const Workload& workload, Range nodes)
{
    const Node& last = workload.nodes[nodes.end - 1];
    const Node& next = workload.nodes[nodes.end];
    if (last.kind == NodeKind::Cpu || next.kind == NodeKind::Cpu) {
        return Barrier::Cpu;
    }
    if (last.kind == NodeKind::Copy || next.kind == NodeKind::Copy) {
        return Barrier::Copy;
    }
    if (last.endsRun) {
        return Barrier::Pin;
    }
    if (!workload.settings.allows(Technique::Cascades)) {
        return Barrier::Disabled;
    }
    if (!workload.settings.allows(Technique::Forks) && !continuesChain(workload, nodes.end)) {
        return Barrier::Fork;
    }
    if (next.earliestRunStart > nodes.begin) {
        return Barrier::Overwrite;
    }
    return nodes.size() >= tuning::longestRun ? Barrier::Length : Barrier::None;
}

std::vector<Bytes> bytesAtCuts(const Workload& workload, const std::vector<std::vector<StorageId>>& liveAtCut)
{
    std::vector<Bytes> cutBytes;
    for (const std::vector<StorageId>& live : liveAtCut) {
        const int cut = static_cast<int>(cutBytes.size());
        Bytes& bytes = cutBytes.emplace_back(0);
        for (const StorageId id : live) {
            const Storage& storage = workload.storages[id];
            bytes += workload.alwaysSpills(storage) ? 0 : storage.liveBefore(cut).size();
        }
    }
    return cutBytes;
}

std::vector<Run> proposeRuns(const Workload& workload, const std::vector<Bytes>& cutBytes)
{
    // A run holds its ends whole. With overlays the larger end is all that it needs of them, so a cut inside that is
    // no larger would do as well. Without them, or where an end can spill, only a cut below both ends is as good.
    const bool endsOverlap = workload.settings.allows(Technique::Overlay) && !workload.hasCache() &&
                             !workload.settings.deployment.separateIo;

    std::vector<Run> runs;
    for (int begin = 0; begin < workload.nodeCount(); ++begin) {
        Run run = {{begin, begin}};
        lengthen(workload, run);
        runs.push_back(run);
        Bytes narrowest = std::numeric_limits<Bytes>::max();
        for (int end = begin + 2; end <= workload.nodeCount(); ++end) {
            if (workload.nodes[begin].kind != NodeKind::Kernel ||
                barrierAfter(workload, {begin, end - 1}) != Barrier::None) {
                break;
            }
            lengthen(workload, run);
            if (std::ssize(run.buffers) > mostBuffersInCascade) {
                break;
            }
            narrowest = std::min(narrowest, cutBytes[end - 1]);
            const auto [smallerEnd, largerEnd] = std::minmax(cutBytes[begin], cutBytes[end]);
            const bool doubtful = endsOverlap
                                      ? narrowest > smallerEnd && narrowest * 3 > largerEnd * tuning::doubtfulCutThirds
                                      : narrowest >= smallerEnd;
            const auto isPromising = [&] {
                if (narrowest > largerEnd) {
                    return hasRollingBuffer(workload, run) ||
                           (endsOverlap && sharesDyingInput(workload, run, cutBytes[begin]));
                }
                return doubtful && end - begin <= tuning::longestDoubtfulRun && hasRollingBuffer(workload, run) &&
                       !splitsWithoutLoss(workload, run, cutBytes);
            };
            if (workload.nodes[end - 1].kind == NodeKind::Kernel && isPromising()) {
                runs.push_back(run);
            }
        }
    }
    return runs;
}

} // namespace weir::schedule
