#include "schedule/variants/run_sketch.h"

#include "schedule/variants/least_inner_bytes.h"

#include <algorithm>

namespace weir::schedule {
namespace {

/// For each of the run's buffers.
std::vector<Bytes> bytesTouchedIn(const Workload& workload, const Run& run)
{
    std::vector<Bytes> touched(run.buffers.size());
    for (const Node& node : std::span(workload.nodes).subspan(run.nodes.begin, run.nodes.size())) {
        for (int role = 0; role <= node.outputRole() && node.kind == NodeKind::Kernel; ++role) {
            const Operand& operand = node.operand(role);
            if (const int buffer = run.indexOfBuffer(operand.storage); buffer >= 0) {
                touched[buffer] =
                    std::min(touched[buffer] + operand.view.size.elements() * program::bytesOf(operand.view.type),
                             workload.storages[operand.storage].bytes);
            }
        }
    }
    return touched;
}

} // namespace

void RunSketch::End::keepInSram(EndBytes& ends) const
{
    ends.in += bytesIn;
    ends.out += bytesOut;
    ends.throughout += std::min(bytesIn, bytesOut);
}

RunSketch::RunSketch(const Workload& workload, const NodeCosts& costs, const Run& run,
                     std::span<const Cycles> wholeCosts)
    : m_isLone(run.nodes.size() == 1), m_leastInnerBytes(m_isLone ? 0 : leastInnerBytes(workload, run)),
      m_cyclesPerByte(costs.fetchCycles(1))
{
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        const Node& node = workload.nodes[position];
        m_wholeCost += wholeCosts[position];
        if (node.kind == NodeKind::Kernel) {
            const Bytes weights = node.weightRule == WeightRule::Direct ? 0 : costs.weightBytes(position);
            m_weightBytes += weights;
            m_heightOfWeights += static_cast<double>(weights * node.height());
            m_meanHeight += static_cast<double>(node.height()) / run.nodes.size();
            m_tallest = std::max(m_tallest, node.height());
            m_costPerRound += costs.words().otherKernel * (4 * tuning::flashByteWorth + costs.buses().wordCycles());
        }
    }
    m_heightOfWeights /= static_cast<double>(std::max<Bytes>(m_weightBytes, 1));
    sumBuffers(workload, run);

    Bytes largestEnd = 0;
    for (const End& end : m_ends) {
        largestEnd = std::max(largestEnd, workload.hasCache() ? 0 : end.bytes);
    }
    const Bytes negligible = std::max(largestEnd / tuning::negligibleRowsDivisor, tuning::negligibleRowBytes);
    m_mostRounds = static_cast<int>(
        std::clamp<Bytes>(m_innerBytes / negligible, tuning::usualMostRounds, tuning::roundsToTry.back()));
}

void RunSketch::sumBuffers(const Workload& workload, const Run& run)
{
    std::vector<int> haloRows(run.buffers.size());
    const std::vector<Bytes> touched = bytesTouchedIn(workload, run);
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        const Node& node = workload.nodes[position];
        Bytes inner = 0;
        for (const StorageId id : node.touched) {
            inner += run.isAtAnEnd(workload.storages[id]) ? 0 : workload.storages[id].bytes;
        }
        m_innerBytes = std::max(m_innerBytes, inner);
        if (const int buffer = run.indexOfBuffer(node.inputs[0].storage);
            buffer >= 0 && node.window.upscale == program::Upscale::None) {
            haloRows[buffer] = std::max(haloRows[buffer], node.window.y.extent() - node.window.y.stride);
        }
    }
    for (int buffer = 0; buffer < std::ssize(run.buffers); ++buffer) {
        const Storage& storage = workload.storages[run.buffers[buffer]];
        const int rows = std::min(haloRows[buffer], storage.shape.height - 1);
        m_lead += static_cast<double>(rows) / storage.shape.height;
        if (workload.alwaysSpills(storage)) {
            m_alwaysSpilledBytes += workload.hasCache() ? touched[buffer] : 0;
        } else if (run.isAtAnEnd(storage)) {
            m_ends.push_back({buffer, storage.bytes, run.isLiveIn(storage), run.isLiveOut(storage),
                              run.isLiveIn(storage) ? storage.liveBefore(run.nodes.begin).size() : 0,
                              run.isLiveOut(storage) ? storage.liveBefore(run.nodes.end).size() : 0, touched[buffer]});
        } else {
            m_haloBytes += rows * storage.rowBytes;
        }
    }
    std::ranges::stable_sort(
        m_ends, {}, [&](const End& end) { return workload.storages[run.buffers[end.buffer]].liveRange.begin; });
    // In so deep a cascade, the first nodes are done before the last begin.
    m_haloBytes = static_cast<Bytes>(static_cast<double>(m_haloBytes) / std::max(m_lead, 1.0));
}

Bytes RunSketch::leastBytes(EndBytes ends) const
{
    const Bytes largerEnd = std::max(ends.in, ends.out);
    const Bytes rolling = m_haloBytes + m_innerBytes / m_tallest;
    const double underWay = static_cast<double>(largerEnd) * std::max(1 - m_lead, 0.0) + static_cast<double>(rolling);
    return std::max(
        {largerEnd, ends.throughout + m_leastInnerBytes, static_cast<Bytes>(underWay * tuning::sketchedBytesMargin)});
}

double RunSketch::leastRounds(EndBytes ends, Bytes room) const
{
    const Bytes spare = std::max<Bytes>(room - std::min(ends.in, ends.out) / 2, 1);
    return tuning::sketchedRoundsMargin * static_cast<double>(m_innerBytes) / static_cast<double>(spare);
}

Cycles RunSketch::cost(EndBytes ends, Bytes room) const
{
    const auto weights = static_cast<double>(m_weightBytes);
    const double readOnce = weights + static_cast<double>(m_alwaysSpilledBytes + ends.spilled);
    const Cycles unstriped = std::max(m_wholeCost, readOnce * m_cyclesPerByte);
    if (m_isLone) {
        return unstriped;
    }
    const auto inner = static_cast<double>(m_innerBytes);
    const double spare =
        std::max(static_cast<double>(room - std::max(ends.in, ends.out) - m_haloBytes), inner / m_tallest + 1);
    Cycles striped = std::numeric_limits<Cycles>::infinity();
    for (const double buffered : {0.0, std::min(weights, spare / 2), weights}) {
        if (buffered < spare) {
            const double rounds = std::max(2.0, inner / (spare - buffered));
            const double readAgain = (weights - buffered) * (std::min(rounds, m_heightOfWeights) - 1);
            striped = std::min(striped, std::max(m_wholeCost, (readOnce + readAgain) * m_cyclesPerByte) +
                                            std::min(rounds, m_meanHeight) * m_costPerRound);
        }
    }
    return unstriped * (1 + tuning::stripingTieBreakPercent / 100) +
           tuning::sketchedStripingShare * (striped - unstriped);
}

} // namespace weir::schedule
