#include "schedule/variants/striped_run.h"

#include "schedule/tuning.h"

#include <algorithm>
#include <numeric>

namespace weir::schedule {
namespace {

std::vector<StripeCount> countStripes(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes)
{
    std::vector<StripeCount> counts(run.nodes.size());
    graph::ValueId justMade = none<graph::ValueId>;
    for (const Stripe& stripe : stripes) {
        const Node& node = workload.nodes[stripe.node];
        StripeCount& count = counts[stripe.node - run.nodes.begin];
        ++count.stripes;
        count.rows += stripe.rows.size();
        count.tallest = std::max(count.tallest, stripe.rows.size());
        const auto wasJustMade = [&](const Operand& input) { return input.view.value == justMade; };
        if (exists(justMade) && std::ranges::any_of(node.inputs, wasJustMade)) {
            ++count.afterProducer;
        }
        justMade = node.output.view.value;
    }
    return counts;
}

} // namespace

StripedRun::StripedRun(const Workload& workload, const Run& run, Striping striping)
    : m_workload(workload), m_run(run), m_striping(striping)
{
    const std::vector<Stripe> stripes = stripesOf(workload, run, striping);
    const Liveness liveness(workload, run, stripes);
    m_counts = countStripes(workload, run, stripes);
    m_slots = liveness.slotCounts();
    m_sizes = liveness.sizes();
    m_nodeSteps = liveness.nodeSteps();

    enum class Home : std::uint8_t { Sram, Dram, Either };
    std::vector<Home> homes;
    homes.reserve(run.buffers.size());
    for (const StorageId id : run.buffers) {
        const Storage& storage = workload.storages[id];
        const Home ifFree = workload.hasCache() && run.isAtAnEnd(storage) ? Home::Either : Home::Sram;
        homes.push_back(workload.alwaysSpills(storage) ? Home::Dram : ifFree);
    }
    m_changes.resize(stripes.size() + 1);
    std::vector<Range> changing(run.buffers.size());
    liveness.forEachSizeChange([&](const Liveness::SizeChange& change) {
        m_changes[change.step] += homes[change.buffer] == Home::Dram ? 0 : change.bytes;
        if (homes[change.buffer] == Home::Either && change.bytes != 0) {
            m_endChanges.push_back(change);
        }
        if (change.bytes != 0 && change.step > 0) {
            changing[change.buffer] = changing[change.buffer].hull({change.step, change.step + 1});
        }
    });
    m_endChanges.shrink_to_fit();
    for (int buffer = 0; buffer < std::ssize(run.buffers); ++buffer) {
        const Storage& storage = workload.storages[run.buffers[buffer]];
        if (homes[buffer] != Home::Dram && run.isLiveIn(storage) != run.isLiveOut(storage) &&
            storage.liveParts.empty() &&
            changing[buffer].size() > tuning::slidingShare * static_cast<double>(stripes.size())) {
            m_slidingEnds.push_back({buffer, run.isLiveIn(storage)});
        }
    }
    std::ranges::stable_sort(m_slidingEnds, std::greater(), [&](SlidingEnd end) { return m_sizes[end.buffer]; });
}

/// An output can follow only one input through the memory, so at best they pair off by size.
Bytes StripedRun::bytesBeyondOverlay(SpillMask spills) const
{
    if (m_slidingEnds.size() < 3) {
        return 0;
    }
    std::array<std::vector<Bytes>, 2> sides;
    for (const SlidingEnd& end : m_slidingEnds) {
        if ((spills >> end.buffer & 1) == 0) {
            sides.at(end.isInput ? 0 : 1).push_back(m_sizes[end.buffer]);
        }
    }
    auto& [inputs, outputs] = sides;
    Bytes overlaid = 0;
    for (std::size_t pair = 0; pair < std::min(inputs.size(), outputs.size()); ++pair) {
        overlaid += std::min(inputs[pair], outputs[pair]);
    }
    return std::min(std::reduce(inputs.begin(), inputs.end()), std::reduce(outputs.begin(), outputs.end())) - overlaid;
}

bool StripedRun::honoursPins() const
{
    for (int index = 0; index < m_run.nodes.size(); ++index) {
        const int rows = m_workload.nodes[m_run.nodes.begin + index].pinnedRows;
        if (rows > 0 && m_counts[index].tallest != rows) {
            return false;
        }
    }
    return true;
}

std::vector<Bytes> StripedRun::liveBytes(SpillMask spills) const
{
    std::vector<Bytes> live = m_changes;
    for (const Liveness::SizeChange& change : m_endChanges) {
        live[change.step] -= (spills >> change.buffer & 1) != 0 ? change.bytes : 0;
    }
    live.front() += bytesBeyondOverlay(spills);
    std::partial_sum(live.begin(), live.end(), live.begin());
    return live;
}

const StripedRun::Detail& StripedRun::detail() const
{
    return m_detail.get([&] {
        std::vector<Stripe> stripes = stripesOf(m_workload, m_run, m_striping);
        const Liveness liveness(m_workload, m_run, stripes);
        for (Stripe& stripe : stripes) {
            stripe.node -= m_run.nodes.begin;
        }
        return Detail{std::move(stripes), liveness.gaps(), liveness.outline()};
    });
}

} // namespace weir::schedule
