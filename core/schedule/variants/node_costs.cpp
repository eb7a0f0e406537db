#include "schedule/variants/node_costs.h"

#include "base/parallel.h"
#include "schedule/stripe_kernel.h"
#include "schedule/tuning.h"
#include "weights/records.h"

#include <cmath>

namespace weir::schedule {
namespace {

/// From the entropy of a sample of the weights.
Bytes estimateWeightBytes(const weights::Filter& filter)
{
    constexpr int largestWeight = 255;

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
    const double bits =
        (entropy * tuning::codingLoss + tuning::paddingBitsPerWeight) * static_cast<double>(filter.values.size());
    return roundUp(static_cast<Bytes>(bits / 8) + tuning::streamHeaderBytes + filter.outputs * weights::recordBytes,
                   alignment);
}

} // namespace

NodeCosts::NodeCosts(const Workload& workload) : NodeCosts(workload, std::make_shared<Shared>()) {}

NodeCosts::NodeCosts(const Workload& workload, const NodeCosts& other) : NodeCosts(workload, other.m_shared) {}

NodeCosts::NodeCosts(const Workload& workload, std::shared_ptr<Shared> shared)
    : m_workload(workload), m_buses(workload.npu->buses()), m_words(workload.npu->traits().words),
      m_shared(std::move(shared)), m_nodes(workload.nodes.size())
{
    if (const Bytes buffer = workload.npu->traits().dmaBufferBytes; buffer > 0) {
        m_dmaCyclesPerByte = m_buses.reads(program::constantsRegion).latency() / static_cast<double>(buffer);
    }
    estimateWeights();
    agreeOnSharedFilters();
    findClasses();
}

void NodeCosts::estimateWeights()
{
    auto& known = m_shared->filters;
    std::vector<const weights::Filter*> unknown;
    for (const Node& node : m_workload.nodes) {
        if (node.hasWeights() && known.try_emplace(node.compute->filter.get()).second) {
            unknown.push_back(node.compute->filter.get());
        }
    }
    parallelFor(static_cast<int>(unknown.size()), [&](int index) {
        known.at(unknown[index]) = {estimateWeightBytes(*unknown[index]),
                                    m_workload.npu->weightOptionsOf(*unknown[index])};
    });
    for (int position = 0; position < m_workload.nodeCount(); ++position) {
        const Node& node = m_workload.nodes[position];
        if (!node.hasWeights()) {
            continue;
        }
        auto [bytes, options] = known.at(node.compute->filter.get());
        options.fastBits = m_workload.settings.allows(Technique::FastWeights) ? options.fastBits : 0;
        m_nodes[position].weightBytes = bytes;
        if (node.compute->arithmetic.kind == program::KernelKind::Convolution) {
            m_nodes[position].weightOptions = options;
        }
    }
}

void NodeCosts::findClasses()
{
    for (int position = 0; position < m_workload.nodeCount(); ++position) {
        const Node& node = m_workload.nodes[position];
        if (node.kind != NodeKind::Kernel) {
            continue;
        }
        const auto geometryOf = [](const Operand& operand) {
            return Geometry(operand.view.size, operand.view.strideY, operand.view.strideX);
        };
        std::vector<Entry>& classes =
            m_shared->classesByShape[{queryFor(position, {.rows = node.height()}, 0),
                                      {geometryOf(node.inputs[0]), geometryOf(node.inputs[1]), geometryOf(node.output)},
                                      node.weightRule}];
        Entry& entry = m_nodes[position];
        const auto like = std::ranges::find_if(classes, [&](const Entry& first) {
            return std::abs(first.weightBytes - entry.weightBytes) * tuning::weightClassDivisor <= entry.weightBytes;
        });
        if (like != classes.end()) {
            entry = *like;
        } else {
            entry.kernelClass = static_cast<int>(m_shared->classes.size());
            m_shared->classes.emplace_back();
            classes.push_back(entry);
        }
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
        npu::WeightFormat format = {.blockDepth = std::numeric_limits<int>::max()};
        for (const int node : nodes) {
            // A block that suits DRAM does little harm in the cache, but not the other way round.
            const Node& user = m_workload.nodes[node];
            const auto maySpill = [&](const Operand&) { return m_workload.hasCache(); };
            const StripeContext whole = {
                .rows = user.height(), .spilled = spilledOperandsOf(user, maySpill), .buffered = true};
            const npu::WeightFormat own =
                answer(queryFor(node, whole, m_nodes[node].weightBytes)).front().setup.weightFormat();
            format = own.blockDepth < format.blockDepth ? own : format;
        }
        for (const int node : nodes) {
            m_nodes[node].sharedDepth = format.blockDepth;
            m_nodes[node].sharedMode = format.mode;
        }
    }
}

std::vector<bool> NodeCosts::findExposedLoads() const
{
    std::vector<Cycles> idle(m_nodes.size());
    parallelFor(m_workload.nodeCount(), [&](int node) {
        if (m_workload.nodes[node].kind == NodeKind::Kernel) {
            const npu::KernelCost& cost = whenWhole(node, true).cost;
            idle[node] = cost.steady + tuning::stallPerNode * cost.latency - slowPortCycles(cost);
        }
    });
    std::vector<bool> exposed;
    Cycles spare = 0;
    for (int node = 0; node < m_workload.nodeCount(); ++node) {
        spare = m_workload.startsRegion(node) ? 0 : spare;
        const Cycles load = fetchCycles(static_cast<double>(weightBytes(node)));
        exposed.push_back(spare <= tuning::idleToHideLoad * load);
        spare = std::max(spare + idle[node] - load, 0.0);
    }
    return exposed;
}

const std::vector<npu::KernelPlan>& NodeCosts::plans(int node, const StripeContext& context) const
{
    KnownPlans& known = m_shared->classes[classOf(node)];
    const std::scoped_lock lock(known.mutex);
    for (const auto& [asked, plans] : known.byContext) {
        if (asked == context) {
            return *plans;
        }
    }
    return *known.byContext.emplace_back(context, &answer(queryFor(node, context, weightBytes(node)))).second;
}

const std::vector<npu::KernelPlan>& NodeCosts::answer(const npu::KernelQuery& query) const
{
    std::unique_lock lock(m_shared->mutex);
    const Lazy<Plans>& plans = m_shared->answers[query];
    lock.unlock();
    return plans.get([&] { return m_workload.npu->plans(query); });
}

const npu::KernelPlan& NodeCosts::whenWhole(int node, bool buffered, bool spilled) const
{
    const Node& kernel = m_workload.nodes[node];
    return plans(node, {kernel.height(), kernel.canEmitAsRow,
                        spilledOperandsOf(kernel, [=](const Operand&) { return spilled; }), buffered})
        .front();
}

npu::KernelQuery NodeCosts::queryFor(int position, const StripeContext& context, Bytes weightBytes) const
{
    const Node& node = m_workload.nodes[position];
    Locations locations;
    for (int role = 0; role <= node.outputRole(); ++role) {
        const bool isConstant = role < node.outputRole() && !exists(node.inputs[role].storage);
        const int home = context.spilled[role] ? program::arenaRegion : m_workload.fastRegion();
        locations[role].region = isConstant ? program::constantsRegion : home;
    }
    const int firstRow = roundDown((node.height() - context.rows) / 2, 2);
    const OutputBox middle = {{firstRow, firstRow + context.rows}, {0, node.depth()}};
    npu::KernelQuery query = npu::queryOf(kernelFor(m_workload, node, 0, middle, context.emittedAsRow, locations));
    for (int member = 1; member < node.memberCount(); ++member) {
        npu::addLink(query, kernelFor(m_workload, node, member, middle, context.emittedAsRow, locations));
    }
    query.avoidsSingleBuffering = m_workload.settings.avoids(Behaviour::SingleBufferedConvolution);
    if (node.hasWeights()) {
        query.weightsRegion = context.buffered ? m_workload.fastRegion() : program::constantsRegion;
        query.weightBytes = weightBytes - node.depth() * weights::recordBytes;
        query.blockDepth = m_nodes[position].sharedDepth;
        query.weightMode = sharesFilter(position) ? m_nodes[position].sharedMode : node.weightMode;
        query.weightOptions = m_nodes[position].weightOptions;
    }
    query.tableBytes = node.compute->table ? std::ssize(*node.compute->table) : 0;
    return query;
}

Cycles NodeCosts::slowPortCycles(const npu::KernelCost& cost) const
{
    const Target& target = m_workload.settings.target;
    return target.constantsPort == target.cachePort ? 0 : cost.ports[target.constantsPort];
}

Cycles NodeCosts::sliceOverhead() const
{
    return m_words.depthSlice * m_buses.wordCycles() + m_buses.reads(program::constantsRegion).latency();
}

} // namespace weir::schedule
