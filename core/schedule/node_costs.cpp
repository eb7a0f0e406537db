#include "schedule/node_costs.h"

#include "base/parallel.h"
#include "schedule/stripe_kernel.h"
#include "weights/records.h"

#include <cmath>

namespace weir::schedule {
namespace {

/// From the entropy of a sample of the weights.
Bytes estimateWeightBytes(const weights::Filter& filter)
{
    constexpr int largestWeight = 255;
    constexpr double codingLoss = 1.04;
    constexpr double bitsForPadding = 0.15;
    constexpr Bytes headerBytes = 32;

    std::array<int, 2 * largestWeight + 1> counts{};
    double samples = 0;
    for (const std::int16_t weight : filter.values.sample()) {
        ++counts[weight + largestWeight];
        ++samples;
    }
    double entropy = 0;
    for (const int count : counts) {
        entropy -= count > 0 ? count / samples * std::log2(count / samples) : 0;
    }
    const double bits = (entropy * codingLoss + bitsForPadding) * static_cast<double>(filter.values.size());
    return roundUp(static_cast<Bytes>(bits / 8) + headerBytes + filter.outputs * weights::recordBytes, alignment);
}

/// All that a kernel's blocks and time depend on, its weights aside.
std::vector<std::int64_t> traitsOf(const Workload& workload, const Node& node)
{
    const program::Arithmetic& arithmetic = node.compute->arithmetic;
    std::vector<std::int64_t> traits = {static_cast<int>(arithmetic.kind),
                                        static_cast<int>(arithmetic.activation.function),
                                        arithmetic.operandScaling == program::OperandScaling::Factors,
                                        arithmetic.scalar.has_value(),
                                        arithmetic.wideAccumulators,
                                        node.partKernelFirst,
                                        static_cast<int>(node.window.upscale)};
    for (const program::WindowAxis& axis : {node.window.y, node.window.x}) {
        traits.insert(traits.end(), {axis.taps, axis.stride, axis.dilation, axis.padBefore, axis.padAfter});
    }
    for (const Operand* operand : {&node.inputs[0], &node.inputs[1], &node.output}) {
        const graph::View& view = operand->view;
        const int layout = exists(operand->storage) ? static_cast<int>(workload.storages[operand->storage].layout) : -1;
        traits.insert(traits.end(), {view.size.height, view.size.width, view.size.depth, view.strideY, view.strideX,
                                     program::bytesOf(view.type), layout});
    }
    return traits;
}

} // namespace

NodeCosts::NodeCosts(const Workload& workload) : NodeCosts(workload, std::make_shared<Catalogue>()) {}

NodeCosts::NodeCosts(const Workload& workload, const NodeCosts& other) : NodeCosts(workload, other.m_catalogue) {}

NodeCosts::NodeCosts(const Workload& workload, std::shared_ptr<Catalogue> catalogue)
    : m_workload(workload), m_hardware(workload.settings.target), m_catalogue(std::move(catalogue)),
      m_nodes(workload.nodes.size())
{
    estimateWeights();
    agreeOnSharedFilters();
    findKinds();
}

void NodeCosts::estimateWeights()
{
    auto& known = m_catalogue->weightBytes;
    std::vector<const weights::Filter*> unknown;
    for (const Node& node : m_workload.nodes) {
        if (node.hasWeights() && known.try_emplace(node.compute->filter.get()).second) {
            unknown.push_back(node.compute->filter.get());
        }
    }
    parallelFor(static_cast<int>(unknown.size()),
                [&](int index) { known.at(unknown[index]) = estimateWeightBytes(*unknown[index]); });
    for (int position = 0; position < m_workload.nodeCount(); ++position) {
        const Node& node = m_workload.nodes[position];
        m_nodes[position].weightBytes = node.hasWeights() ? known.at(node.compute->filter.get()) : 0;
    }
}

void NodeCosts::findKinds()
{
    for (int position = 0; position < m_workload.nodeCount(); ++position) {
        const Node& node = m_workload.nodes[position];
        if (node.kind != NodeKind::Kernel) {
            continue;
        }
        std::vector<std::int64_t> key = traitsOf(m_workload, node);
        // Weights within about 3% of each other in size.
        key.push_back(std::lround(32 * std::log(static_cast<double>(m_nodes[position].weightBytes + 1))));
        key.push_back(m_nodes[position].sharedDepth);
        const auto [entry, isNew] = m_catalogue->kinds.try_emplace(std::move(key));
        if (isNew) {
            entry->second.weightBytes = m_nodes[position].weightBytes;
        }
        m_nodes[position].kind = &entry->second;
    }
}

void NodeCosts::agreeOnSharedFilters()
{
    std::map<const weights::Filter*, std::vector<int>> users;
    for (int node = 0; node < m_workload.nodeCount(); ++node) {
        if (m_workload.nodes[node].hasWeights()) {
            users[m_workload.nodes[node].compute->filter.get()].push_back(node);
        }
    }
    for (const auto& [filter, nodes] : users) {
        if (nodes.size() < 2) {
            continue;
        }
        int depth = std::numeric_limits<int>::max();
        std::set<std::vector<std::int64_t>> seen;
        for (const int node : nodes) {
            if (seen.insert(traitsOf(m_workload, m_workload.nodes[node])).second) {
                const Situation whole = {.rows = m_workload.nodes[node].height(), .buffered = true};
                depth = std::min(depth, search(node, whole, m_nodes[node].weightBytes).front().block.depth);
            }
        }
        for (const int node : nodes) {
            m_nodes[node].sharedDepth = depth;
        }
    }
}

const std::vector<npu::u55::BlockOption>& NodeCosts::options(int node, const Situation& situation) const
{
    const Entry& entry = m_nodes[node];
    const std::scoped_lock lock(entry.kind->mutex);
    std::vector<npu::u55::BlockOption>& options = entry.kind->options[situation];
    if (options.empty()) {
        options = search(node, situation, entry.kind->weightBytes);
        const auto disagrees = [&](const npu::u55::BlockOption& option) {
            return option.block.depth != entry.sharedDepth;
        };
        if (!std::all_of(options.begin(), options.end(), disagrees)) {
            std::erase_if(options, disagrees);
        }
    }
    return options;
}

const npu::u55::BlockOption& NodeCosts::whenWhole(int node, bool buffered, bool spilled) const
{
    const Node& kernel = m_workload.nodes[node];
    return options(node, {kernel.height(), kernel.canLieFlat, {spilled, spilled, spilled}, buffered}).front();
}

std::vector<npu::u55::BlockOption> NodeCosts::search(int position, const Situation& situation, Bytes weightBytes) const
{
    const Node& node = m_workload.nodes[position];
    std::array<Location, 3> locations;
    for (std::size_t role = 0; role < locations.size(); ++role) {
        const bool isConstant = role < 2 && !exists(node.inputs[role].storage);
        const int home = situation.spilled[role] ? program::arenaRegion : m_workload.fastRegion();
        locations[role].region = isConstant ? program::constantsRegion : home;
    }
    const int firstRow = roundDown((node.height() - situation.rows) / 2, 2);
    program::Kernel kernel = kernelFor(m_workload, node, {{firstRow, firstRow + situation.rows}, {0, node.depth()}},
                                       situation.liesFlat, locations);
    if (node.hasWeights()) {
        kernel.weights.region = situation.buffered ? m_workload.fastRegion() : program::constantsRegion;
        kernel.scales.region = kernel.weights.region;
        kernel.weights.cores[0] = {0, weightBytes - node.depth() * weights::recordBytes};
    }
    return npu::u55::searchBlocks(kernel, m_hardware);
}

Cycles NodeCosts::slowPortCycles(const npu::u55::KernelCost& cost) const
{
    const Target& target = m_workload.settings.target;
    return target.constantsPort == target.cachePort ? 0 : cost.ports[target.constantsPort];
}

Cycles NodeCosts::sliceOverhead() const
{
    return wordsPerSlice * m_hardware.wordCycles() + m_hardware.reads(program::constantsRegion).latency();
}

} // namespace weir::schedule
