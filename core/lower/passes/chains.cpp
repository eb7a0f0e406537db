#include "lower/passes/chains.h"

#include "lower/passes/pixel_grids.h"

#include <algorithm>
#include <set>

namespace weir::lower {
namespace {

bool isStoredPlainly(const View& output, const Avoidance& avoidance)
{
    return output.strideY > 0 && output.strideX > 0 && output.strideC == 0 &&
           graph::storedOrderOf(output, avoidance.covers(Behaviour::TransposingStrides)) == program::AxisOrder::Hwc;
}

/// How long the MACs take over each element, in units of the output stage's time over one.
double macTimeOf(const Compute& head, const Capabilities& capabilities)
{
    const int inputs = program::sumsOverDepth(head.arithmetic.kind) ? head.input().size.depth : 1;
    const double products =
        1.0 * head.window.y.taps * head.window.x.taps * roundUp(inputs, capabilities.granularity.fewestChannels);
    return products * program::bytesOf(head.input().type) / capabilities.chains.productsPerLink;
}

class Chainer {
public:
    Chainer(Graph graph, const Capabilities& capabilities, const Avoidance& avoidance)
        : m_graph(std::move(graph)), m_capabilities(capabilities), m_avoidance(avoidance),
          m_accesses(m_graph.values.size()), m_writer(m_graph.values.size(), -1)
    {
        for (const Operation& operation : m_graph.operations) {
            for (const auto& values : {graph::readsOf(operation), graph::writesOf(operation)}) {
                std::ranges::for_each(values, [&](ValueId value) { ++m_accesses[value]; });
            }
        }
    }

    std::optional<Graph> run()
    {
        std::vector<Operation>& operations = m_graph.operations;
        std::vector<bool> hasMoved(operations.size());
        for (int index = 0; index < std::ssize(operations); ++index) {
            int head = -1;
            if (auto* link = std::get_if<Compute>(&operations[index].work); link != nullptr && mayBeLink(*link)) {
                takeShapeOfHead(*link);
                head = headFor(*link);
            }
            if (head >= 0) {
                operations[head].links.push_back(std::move(operations[index]));
                operations[index] = std::move(operations[head]);
                hasMoved[head] = true;
            }
            noteWrites(index);
        }
        if (std::ranges::count(hasMoved, true) == 0) {
            return std::nullopt;
        }
        std::vector<Operation> all = std::exchange(operations, {});
        for (std::size_t index = 0; index < all.size(); ++index) {
            if (!hasMoved[index]) {
                operations.push_back(std::move(all[index]));
            }
        }
        return std::move(m_graph);
    }

private:
    [[nodiscard]] const Operation& operationAt(int index) const { return m_graph.operations[OperationId{index}]; }

    void noteWrites(int index)
    {
        const Operation& operation = operationAt(index);
        m_lastCall = std::holds_alternative<CpuCall>(operation.work) ? index : m_lastCall;
        for (const ValueId value : graph::writesOf(operation)) {
            m_writer[value] = index;
            m_lastChangeOfState = m_graph.values[value].isState ? index : m_lastChangeOfState;
        }
    }

    [[nodiscard]] bool mayBeLink(const Compute& kernel) const
    {
        return program::isElementwise(kernel.arithmetic.kind) && !m_graph.values[kernel.output.value].isState &&
               isStoredPlainly(kernel.output, m_avoidance) &&
               (!m_avoidance.covers(Behaviour::InferredLink) ||
                m_capabilities.chains.confirmedLinks.contains(kernel.arithmetic.kind));
    }

    /// The share of one more link's time that a chain's MACs would not hide.
    [[nodiscard]] double exposedShareOfLink(int position) const
    {
        const Operation& chain = operationAt(position);
        const double members = 2 + static_cast<double>(chain.links.size());
        return std::clamp(members - macTimeOf(std::get<Compute>(chain.work), m_capabilities), 0.0, 1.0);
    }

    /// The operation that it can be the next link of, or -1. Of two, the one that hides more of it; and of equals the
    /// later, which has the shorter way to go.
    [[nodiscard]] int headFor(const Compute& link) const
    {
        const auto rankOf = [&](int position) { return std::pair(-exposedShareOfLink(position), position); };
        int head = -1;
        for (const View& input : link.inputs) {
            const int writer = exists(input.value) ? m_writer[input.value] : -1;
            if (writer > m_lastCall && input.size == link.output.size && isHandedOn(input) &&
                hasRoomFor(writer, link) && (head < 0 || rankOf(writer) > rankOf(head))) {
                head = writer;
            }
        }
        return head;
    }

    /// A kernel whose shallow pixels were merged can be a link only if they are parted again. That leaves channels
    /// idle, so it is done if the head hides enough of the time.
    void takeShapeOfHead(Compute& link) const
    {
        if (headFor(link) >= 0 || !mayReshape(link)) {
            return;
        }
        for (const ValueId value : graph::valuesOf(link.inputs)) {
            const Compute* writer = m_writer[value] >= 0 ? graph::lastKernelOf(operationAt(m_writer[value])) : nullptr;
            if (writer == nullptr || writer->output.size.elements() != link.output.size.elements()) {
                continue;
            }
            const int depth = writer->output.size.depth;
            Compute reshaped = link;
            reshape(reshaped, writer->output.size);
            if (const int head = headFor(reshaped);
                head >= 0 &&
                exposedShareOfLink(head) * roundUp(depth, m_capabilities.granularity.fewestChannels) <= depth) {
                link = std::move(reshaped);
                return;
            }
        }
    }

    /// Whether an input is just what one kernel writes, and nothing else knows of it.
    [[nodiscard]] bool isHandedOn(const View& input) const
    {
        const Value& value = m_graph.values[input.value];
        const Compute* writer = graph::lastKernelOf(operationAt(m_writer[input.value]));
        if (writer == nullptr || m_accesses[input.value] != 2 || exists(value.exposedAs)) {
            return false;
        }
        View written = writer->output;
        if (program::bytesOf(written.type) == program::bytesOf(input.type)) {
            written.type = input.type;
            written.zeroPoint = input.zeroPoint;
        }
        return written == input;
    }

    [[nodiscard]] bool hasRoomFor(int position, const Compute& link) const
    {
        const Operation& chain = operationAt(position);
        const auto& head = std::get<Compute>(chain.work);
        const std::vector<ValueId> inputs = graph::readsOf(chain);
        const auto hasTable = [](const Operation& member) { return std::get<Compute>(member.work).table != nullptr; };
        const auto isState = [&](ValueId value) { return m_graph.values[value].isState; };
        const npu::ChainLimits& limits = m_capabilities.chains;
        const bool isCutIntoRows = head.window.y.stride > m_capabilities.maxStride;
        return !program::isResize(head.arithmetic.kind) && head.window.x.stride <= m_capabilities.maxStride &&
               std::ssize(chain.links) + 2 <= limits.members &&
               std::ssize(inputs) + std::ssize(graph::valuesOf(link.inputs)) - 1 <= limits.inputs &&
               !(link.table && (hasTable(chain) || std::ranges::any_of(chain.links, hasTable))) &&
               !(m_avoidance.covers(Behaviour::StripedChain) && isCutIntoRows) &&
               (position > m_lastChangeOfState || std::ranges::none_of(inputs, isState));
    }

    Graph m_graph;
    const Capabilities& m_capabilities;
    const Avoidance& m_avoidance;
    IdVector<ValueId, int> m_accesses; ///< The views that read or write each value.
    IdVector<ValueId, int> m_writer;   ///< The last so far.
    int m_lastCall = -1;
    int m_lastChangeOfState = -1;
};

} // namespace

std::optional<Graph> withChains(const Graph& graph, const Capabilities& capabilities, const Avoidance& avoidance)
{
    return capabilities.chains.members > 1 ? Chainer(graph, capabilities, avoidance).run() : std::nullopt;
}

bool mayLoseByChains(const Graph& chained, const Avoidance& avoidance)
{
    // Smaller tensors than this share of the largest are seldom in a cascade.
    constexpr Bytes smallShareDivisor = 16;
    Bytes largest = 0;
    for (const Value& value : chained.values) {
        largest = std::max(largest, value.constant ? 0 : value.bytes);
    }
    return std::ranges::any_of(chained.operations, [&](const Operation& operation) {
        if (operation.links.empty()) {
            return false;
        }
        const View& handed = std::get<Compute>(operation.work).output;
        return avoidance.covers(Behaviour::StripedChain) ||
               (handed.size.height * Bytes{handed.size.width} > 1 &&
                chained.values[handed.value].bytes * smallShareDivisor >= largest);
    });
}

bool chainsUnfoldedColumns(const Graph& chained)
{
    const auto convolution = [](const Operation& operation) {
        const auto* kernel = std::get_if<Compute>(&operation.work);
        return kernel != nullptr && kernel->arithmetic.kind == program::KernelKind::Convolution ? kernel : nullptr;
    };
    std::set<std::pair<OperatorId, ValueId>> convolved;
    for (const Operation& operation : chained.operations) {
        if (const Compute* kernel = convolution(operation)) {
            if (operation.links.size() > 1 &&
                convolved.contains({operation.operators.front(), kernel->input().value})) {
                return true;
            }
            convolved.emplace(operation.operators.front(), kernel->output.value);
        }
    }
    return false;
}

} // namespace weir::lower
