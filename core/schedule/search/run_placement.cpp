#include "schedule/search/run_placement.h"

#include "allocate/holes.h"

#include <algorithm>

namespace weir::schedule {

using allocate::End;

namespace {

/// How far above one storage another must begin, and the first above the second.
struct PairGaps {
    Bytes firstBelow = 0;
    Bytes secondBelow = 0;
};

/// From a node on. Nothing if the two are never live together.
std::optional<PairGaps> gapsFrom(int node, const Storage& first, const Storage& second)
{
    constexpr Bytes unrelated = allocate::Gaps::unrelated;
    PairGaps gaps = {unrelated, unrelated};
    const auto keepApart = [&](ByteRange ofFirst, ByteRange ofSecond) {
        if (!ofFirst.empty() && !ofSecond.empty()) {
            gaps = {std::max(gaps.firstBelow, ofFirst.end - ofSecond.begin),
                    std::max(gaps.secondBelow, ofSecond.end - ofFirst.begin)};
        }
    };
    keepApart(first.liveDuring(node), second.liveDuring(node));
    const int end = std::min(first.liveRange.end, second.liveRange.end);
    for (const auto& [storage, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
        for (auto part = std::ranges::upper_bound(storage->liveParts, node, {}, &LivePart::node);
             part != storage->liveParts.end() && part->node < end; ++part) {
            const ByteRange ofOther = other->liveDuring(part->node);
            storage == &first ? keepApart(part->during, ofOther) : keepApart(ofOther, part->during);
        }
    }
    return gaps.firstBelow != unrelated ? std::optional(gaps) : std::nullopt;
}

/// Storages that are live in parts may share addresses, which serves whole nodes in their order but not every cascade.
bool residentsClash(const allocate::PlacementProblem& problem)
{
    const auto& addresses = problem.addresses;
    for (int item = 0; item < std::ssize(addresses); ++item) {
        for (int other = 0; other < item && addresses[item]; ++other) {
            if (addresses[other] && problem.gaps(item, other) > *addresses[other] - *addresses[item] &&
                problem.gaps(other, item) > *addresses[item] - *addresses[other]) {
                return true;
            }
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

bool RunPlacer::place(PlacedRun& placed, const Residents& before, End end)
{
    const Run& run = *placed.run;
    ++m_runs.work().placements;
    placed.weightBytes.resize(run.nodes.size());
    for (int index = 0; index < run.nodes.size(); ++index) {
        placed.weightBytes[index] =
            m_encodings.bufferBytes(run.nodes.begin + index, placed.variant->node(index), m_task);
    }
    poseProblem(m_problem, placed, before);
    const auto isLiveInParts = [&](StorageId id) { return !m_workload.storages[id].liveParts.empty(); };
    if (std::ranges::any_of(run.buffers, isLiveInParts) && residentsClash(m_problem)) {
        return false;
    }
    auto addresses = allocate::place(m_problem, end);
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

void RunPlacer::poseProblem(allocate::PlacementProblem& problem, const PlacedRun& placed, const Residents& before) const
{
    const Run& run = *placed.run;
    const StripedRun& striped = *placed.variant->striped;
    problem.clear();
    problem.gaps = striped.detail().gaps;
    problem.capacity = m_limit;
    problem.sizes = striped.sizes();
    problem.addresses.resize(run.buffers.size() + run.nodes.size());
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
            if (const std::optional<PairGaps> gaps = gapsFrom(from, storage, other)) {
                problem.itemObstacles.emplace_back(
                    buffer, ByteRange{address - gaps->firstBelow + storage.bytes, address + gaps->secondBelow});
            }
        }
    }
    for (int earlier = 0; earlier < buffer; ++earlier) {
        if (const Storage& other = m_workload.storages[run.buffers[earlier]]; !run.isLiveIn(other) && matters(other)) {
            if (const std::optional<PairGaps> gaps = gapsFrom(run.nodes.end, storage, other)) {
                problem.gaps.keepApart(buffer, {0, gaps->firstBelow}, earlier, {0, gaps->secondBelow});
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
