#include "schedule/search/run_placement.h"

#include "allocate/holes.h"

#include <algorithm>

namespace weir::schedule {

using allocate::End;

namespace {

/// The gaps between two storages, as items 0 and 1, from a node on.
allocate::Gaps gapsFrom(int node, const Storage& first, const Storage& second)
{
    allocate::Gaps gaps(2);
    const auto keepApart = [&](ByteRange ofFirst, ByteRange ofSecond) {
        if (!ofFirst.empty() && !ofSecond.empty()) {
            gaps.keepApart(0, ofFirst, 1, ofSecond);
        }
    };
    keepApart(first.liveDuring(node), second.liveDuring(node));
    const int end = std::min(first.liveRange.end, second.liveRange.end);
    for (const Storage* storage : {&first, &second}) {
        for (auto part = std::ranges::upper_bound(storage->liveParts, node, {}, &LivePart::node);
             part != storage->liveParts.end() && part->node < end; ++part) {
            keepApart(first.liveDuring(part->node), second.liveDuring(part->node));
        }
    }
    return gaps;
}

/// Storages that are live in parts may share addresses, which serves whole nodes in their order but not every cascade.
bool residentsClash(const allocate::PlacementProblem& problem)
{
    std::vector<std::pair<int, Bytes>> fixed;
    for (int item = 0; item < std::ssize(problem.addresses); ++item) {
        if (const std::optional<Bytes> address = problem.addresses[item]) {
            for (const auto& [other, otherAddress] : fixed) {
                if (problem.gaps(item, other) > otherAddress - *address &&
                    problem.gaps(other, item) > *address - otherAddress) {
                    return true;
                }
            }
            fixed.emplace_back(item, *address);
        }
    }
    return false;
}

} // namespace

std::optional<Residents> RunPlacer::stackInputs(End end) const
{
    std::vector<StorageId> inputs = m_runs.liveAt(0);
    std::erase_if(inputs, [&](StorageId id) { return m_workload.hasCache() || m_workload.storages[id].isSeparate; });
    std::ranges::stable_sort(inputs, std::greater(),
                             [&](StorageId id) { return m_workload.storages[id].liveRange.end; });
    Residents residents;
    ByteRange free = {0, m_limit};
    for (const StorageId id : inputs) {
        const Storage& storage = m_workload.storages[id];
        if (const std::optional<Bytes> assigned = m_preallocation.addressOf(id)) {
            residents.emplace_back(id, *assigned); // Then so is every input.
        } else if (end == End::Bottom || storage.isState) {
            free.begin = residents.emplace_back(id, roundUp(free.begin, storage.addressStep)).second + storage.bytes;
        } else {
            residents.emplace_back(id, free.end = (free.end - storage.bytes) & -storage.addressStep);
        }
    }
    std::ranges::sort(residents);
    return free.size() >= 0 ? std::optional(residents) : std::nullopt;
}

End RunPlacer::endFor(const Run& run, const Residents& before) const
{
    if (m_workload.nodes[run.nodes.begin].kind == NodeKind::Cpu) {
        return End::Bottom; // The runtime puts an operator's work buffers above what is live.
    }
    int lastUse = 0;
    for (const StorageId id : run.buffers) {
        const Range life = m_workload.storages[id].liveRange;
        lastUse = life.begin >= run.nodes.begin ? std::max(lastUse, life.end) : lastUse;
    }
    Bytes moreBelow = 0;
    for (const auto& [id, address] : before) {
        if (const Storage& storage = m_workload.storages[id]; storage.liveRange.end < lastUse) {
            moreBelow += 2 * address + storage.bytes <= m_limit ? storage.bytes : -storage.bytes;
        }
    }
    return moreBelow > 0 ? End::Top : End::Bottom;
}

bool RunPlacer::place(PlacedRun& placed, const Residents& before, End end) const
{
    const Run& run = *placed.run;
    ++m_runs.work().placements;
    placed.weightBytes.resize(run.nodes.size());
    for (int index = 0; index < run.nodes.size(); ++index) {
        placed.weightBytes[index] =
            m_encodings.bufferBytes(run.nodes.begin + index, placed.variant->node(index), m_task);
    }
    const allocate::PlacementProblem problem = problemOf(placed, before);
    const auto isLiveInParts = [&](StorageId id) { return !m_workload.storages[id].liveParts.empty(); };
    if (std::ranges::any_of(run.buffers, isLiveInParts) && residentsClash(problem)) {
        return false;
    }
    auto addresses = allocate::place(problem, end);
    if (!addresses) {
        return false;
    }
    placed.addresses = std::move(*addresses);
    placed.residents.reserve(m_runs.liveAt(run.nodes.end).size());
    std::ranges::copy_if(before, std::back_inserter(placed.residents),
                         [&](const auto& resident) { return run.isLiveOut(m_workload.storages[resident.first]); });
    for (std::size_t buffer = 0; buffer < run.buffers.size(); ++buffer) {
        const Storage& storage = m_workload.storages[run.buffers[buffer]];
        if (const auto address = placed.addresses[buffer];
            address && !run.isLiveIn(storage) && run.isLiveOut(storage)) {
            const std::pair resident = {run.buffers[buffer], *address};
            placed.residents.insert(std::ranges::upper_bound(placed.residents, resident), resident);
        }
    }
    return true;
}

bool RunPlacer::leavesRoom(const PlacedRun& first, const PlacedRun& second, Bytes bytes) const
{
    allocate::Holes holes(m_limit, bytes);
    for (const auto& [storage, address] : first.residents) {
        holes.take({address, address + m_workload.storages[storage].bytes});
    }
    for (const PlacedRun* placed : {&first, &second}) {
        const std::vector<Bytes>& sizes = placed->variant->striped->sizes();
        for (std::size_t buffer = 0; buffer < sizes.size(); ++buffer) {
            if (const std::optional<Bytes> address = placed->addresses[buffer]) {
                holes.take({*address, *address + sizes[buffer]});
            }
        }
    }
    return !holes.empty();
}

allocate::PlacementProblem RunPlacer::problemOf(const PlacedRun& placed, const Residents& before) const
{
    const Run& run = *placed.run;
    const StripedRun& striped = *placed.variant->striped;
    allocate::PlacementProblem problem = {.gaps = striped.detail().gaps, .capacity = m_limit};
    const std::size_t items = run.buffers.size() + run.nodes.size();
    problem.sizes.reserve(items);
    problem.sizes = striped.sizes();
    problem.temporaries.reserve(items);
    problem.addresses.resize(items);
    for (const auto& [id, address] : before) {
        if (const int buffer = run.indexOfBuffer(id); buffer >= 0) {
            problem.addresses[buffer] = address;
        } else if (const Storage& storage = m_workload.storages[id]; run.isLiveOut(storage)) {
            if (const ByteRange live = storage.liveBefore(run.nodes.end); !live.empty()) {
                problem.obstacles.push_back({address + live.begin, address + live.end});
            }
        }
    }
    std::ranges::sort(problem.obstacles);
    for (int buffer = 0; buffer < std::ssize(run.buffers); ++buffer) {
        if (!problem.addresses[buffer] && !(*placed.spills)[buffer]) {
            addNewBuffer(problem, run, buffer);
            keepApartLater(problem, run, buffer, before);
        }
    }
    std::ranges::sort(problem.liveOuts, {}, [&](int buffer) {
        return std::pair(-m_workload.storages[run.buffers[buffer]].liveRange.end, buffer);
    });
    for (const Bytes bytes : placed.weightBytes) {
        const int item = static_cast<int>(problem.sizes.size());
        problem.sizes.push_back(bytes);
        if (bytes > 0) {
            problem.gaps.grow(item, bytes);
            problem.temporaries.push_back(item);
        }
    }
    std::ranges::sort(problem.temporaries, {}, [&](int item) { return std::pair(-problem.sizes[item], item); });
    return problem;
}

/// A storage that is live in parts can grow, so what is placed beside it now must be out of its way by then.
void RunPlacer::keepApartLater(allocate::PlacementProblem& problem, const Run& run, int buffer,
                               const Residents& before) const
{
    const Storage& storage = m_workload.storages[run.buffers[buffer]];
    if (!run.isLiveOut(storage)) {
        return;
    }
    const auto matters = [&](const Storage& other) {
        return run.isLiveOut(other) && (!storage.liveParts.empty() || !other.liveParts.empty());
    };
    if (!storage.liveParts.empty()) {
        problem.ignoreObstacles.push_back(buffer);
    }
    for (const auto& [id, address] : before) {
        if (const Storage& other = m_workload.storages[id]; matters(other)) {
            // The run's own gaps see to what it touches.
            const int from = run.indexOfBuffer(id) >= 0 ? run.nodes.end : storage.liveRange.begin;
            if (const allocate::Gaps gaps = gapsFrom(from, storage, other); gaps(0, 1) != allocate::Gaps::unrelated) {
                problem.itemObstacles.emplace_back(
                    buffer, ByteRange{address - gaps(0, 1) + storage.bytes, address + gaps(1, 0)});
            }
        }
    }
    for (int earlier = 0; earlier < buffer; ++earlier) {
        if (const Storage& other = m_workload.storages[run.buffers[earlier]]; !run.isLiveIn(other) && matters(other)) {
            if (const allocate::Gaps gaps = gapsFrom(run.nodes.end, storage, other);
                gaps(0, 1) != allocate::Gaps::unrelated) {
                problem.gaps.keepApart(buffer, {0, gaps(0, 1)}, earlier, {0, gaps(1, 0)});
            }
        }
    }
}

void RunPlacer::addNewBuffer(allocate::PlacementProblem& problem, const Run& run, int buffer) const
{
    const Storage& storage = m_workload.storages[run.buffers[buffer]];
    if (storage.addressStep > alignment) {
        problem.alignments.emplace_back(buffer, storage.addressStep);
    }
    if (!run.isLiveOut(storage)) {
        problem.temporaries.push_back(buffer);
    } else if (const std::optional<Bytes> assigned = m_preallocation.addressOf(run.buffers[buffer])) {
        problem.preassigned.emplace_back(buffer, *assigned);
    } else {
        problem.liveOuts.push_back(buffer);
        // One that is born as this one dies may be able to overlay it.
        for (const Preallocation::Entry& later :
             m_preallocation.bornDuring({run.nodes.end, storage.liveRange.end - 1})) {
            problem.itemObstacles.emplace_back(buffer, later.bytes);
        }
    }
}

} // namespace weir::schedule
