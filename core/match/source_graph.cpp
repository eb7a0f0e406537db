#include "match/source_graph.h"

#include <algorithm>
#include <set>

namespace weir::match {
namespace {

Family familyOf(OpCode code)
{
    using enum OpCode;
    static const std::vector<std::pair<Family, std::set<OpCode>>> families = {
        {Family::Filter, {Conv2D, DepthwiseConv2D, TransposeConv, FullyConnected, BatchMatmul}},
        {Family::Lstm, {UnidirectionalSequenceLstm}},
        {Family::Pool, {AveragePool2D, MaxPool2D}},
        {Family::Arithmetic, {Add, Sub, Mul, Minimum, Maximum}},
        {Family::Formula, {Prelu, SquaredDifference, Div, Pow, FloorDiv, FloorMod, Equal, NotEqual, Less, LessEqual,
                           Greater, GreaterEqual, LogicalAnd, LogicalOr, Select, SelectV2, AddN}},
        {Family::Function, {Relu, Relu6, ReluN1To1, Relu0To1, LeakyRelu, Logistic, Tanh, HardSwish, Elu, Gelu, Exp, Log,
                            Sqrt, Rsqrt, Square, Abs, Neg, Sign, Floor, Ceil, Round, Sin, Cos, LogicalNot, Cast,
                            Quantize, Dequantize}},
        {Family::Sum, {Mean, Sum}},
        {Family::Extremum, {ReduceMax, ReduceMin, ReduceAny, ReduceAll, ArgMax, ArgMin}},
        {Family::Softmax, {Softmax}},
        {Family::Resize, {ResizeBilinear, ResizeNearestNeighbor}},
        {Family::Movement, {Concatenation, Pack, Unpack, Split, SplitV, Slice, StridedSlice, Pad, Padv2, MirrorPad,
                            Transpose, Tile, BroadcastTo, Gather, GatherNd, ReverseV2, DepthToSpace, SpaceToDepth,
                            BatchToSpaceNd, SpaceToBatchNd}},
        {Family::Reshape, {Reshape, Squeeze, ExpandDims}},
    };
    const auto found = std::ranges::find_if(families, [&](const auto& each) { return each.second.contains(code); });
    return found == families.end() ? Family::Other : found->first;
}

bool hasOneValue(const Tensor& constant)
{
    const Blob& bytes = *constant.data;
    const std::size_t step = std::max(bitsOf(constant.type) / 8, 1);
    return bytes.size() <= step || std::equal(bytes.begin() + step, bytes.end(), bytes.begin());
}

/// Such a convolution can be folded into its neighbours' weights.
bool onlyPicksChannels(const Model& model, const Operator& op)
{
    if (op.code != OpCode::Conv2D || !exists(op.input(1))) {
        return false;
    }
    const Tensor& weights = model.tensors[op.input(1)];
    return weights.isConstant() && !weights.shape.empty() &&
           std::ranges::count_if(*weights.data, [&](std::uint8_t byte) { return byte != weights.zeroPoint(); }) <=
               weights.shape.front();
}

bool mayVanish(const Model& model, const Operator& op, const SourceOperator& traits)
{
    if (!exists(op.input(0)) || op.outputs.empty()) {
        return false;
    }
    const Tensor& input = model.tensors[op.input(0)];
    const bool keepsSize = input.elements() == model.tensors[op.outputs.front()].elements();
    switch (traits.family) {
    case Family::Movement:
    case Family::Reshape: return true;
    case Family::Resize:
        return op.code == OpCode::ResizeNearestNeighbor || keepsSize || input.elements() == input.shape.back();
    case Family::Pool: return op.options.filterHeight == 1 && op.options.filterWidth == 1;
    case Family::Sum:
    case Family::Extremum: return keepsSize;
    case Family::Filter: return onlyPicksChannels(model, op);
    default: return traits.isPointwise;
    }
}

} // namespace

SourceGraph::SourceGraph(const Model& model)
    : m_model(model), m_operators(model.operators.size()), m_next(model.operators.size() + model.tensors.size()),
      m_previous(m_next.size())
{
    m_roots.reserve(model.tensors.size());
    for (const TensorId id : model.tensors.ids()) {
        m_roots.push_back(model.tensors[id].isConstant() && !model.tensors[id].isVariable ? none<TensorId> : id);
    }
    for (const OperatorId id : model.operators.ids()) {
        addOperator(id);
    }
}

void SourceGraph::addOperator(OperatorId id)
{
    const Operator& op = m_model.operators[id];
    const auto link = [this](VertexId from, VertexId to) {
        m_next[from].push_back(to);
        m_previous[to].push_back(from);
    };
    SourceOperator& traits = m_operators[id];
    traits.family = familyOf(op.code);
    traits.subgraph = m_model.subgraphOf(id);
    traits.isPointwise =
        traits.family == Family::Arithmetic || traits.family == Family::Formula || traits.family == Family::Function;
    std::set<TensorId> roots;
    for (const TensorId input : op.inputs) {
        if (!exists(input)) {
            continue;
        }
        link(vertexOf(input), vertexOf(id));
        if (exists(m_roots[input])) {
            roots.insert(m_roots[input]);
        } else if (m_model.tensors[input].isConstant()) {
            traits.isPointwise = traits.isPointwise && hasOneValue(m_model.tensors[input]);
        }
    }
    traits.isConstant = op.code == OpCode::Shape || op.code == OpCode::Rank || op.code == OpCode::ZerosLike ||
                        (roots.empty() && !op.inputs.empty());
    traits.isPointwise = traits.isPointwise && roots.size() == 1;
    traits.mayVanish = mayVanish(m_model, op, traits);
    for (const TensorId output : op.outputs) {
        link(vertexOf(id), vertexOf(output));
        m_roots[output] = traits.isConstant ? none<TensorId> : traits.isPointwise ? *roots.begin() : output;
    }
}

OperatorId SourceGraph::operatorAt(VertexId vertex) const
{
    return indexOf(vertex) < m_operators.count() ? OperatorId{indexOf(vertex)} : none<OperatorId>;
}

TensorId SourceGraph::tensorAt(VertexId vertex) const
{
    return indexOf(vertex) < m_operators.count() ? none<TensorId> : TensorId{indexOf(vertex) - m_operators.count()};
}

IdVector<VertexId, bool> SourceGraph::neighboursOf(std::span<const VertexId> starts, Direction direction) const
{
    const auto& edges = direction == Direction::Downstream ? m_next : m_previous;
    IdVector<VertexId, bool> isReached(edges.size());
    std::vector<VertexId> pending(starts.begin(), starts.end());
    while (!pending.empty()) {
        const VertexId from = pending.back();
        pending.pop_back();
        for (const VertexId to : edges[from]) {
            const OperatorId op = operatorAt(to);
            if (!isReached[to] && (!exists(op) || m_operators[op].mayVanish)) {
                pending.push_back(to);
            }
            isReached[to] = true;
        }
    }
    return isReached;
}

std::vector<OperatorId> SourceGraph::operatorsBetween(const std::vector<TensorId>& inputs,
                                                      const std::vector<TensorId>& outputs) const
{
    const std::set<TensorId> given(inputs.begin(), inputs.end());
    std::set<TensorId> needed(outputs.begin(), outputs.end());
    std::vector<OperatorId> operators;
    for (int index = m_operators.count() - 1; index >= 0; --index) {
        const OperatorId id{index};
        const Operator& op = m_model.operators[id];
        const auto isNeeded = [&](TensorId output) { return needed.contains(output) && !given.contains(output); };
        if (!m_operators[id].isConstant && std::ranges::any_of(op.outputs, isNeeded)) {
            needed.insert(op.inputs.begin(), op.inputs.end());
            operators.push_back(id);
        }
    }
    std::ranges::reverse(operators);
    return operators;
}

} // namespace weir::match
