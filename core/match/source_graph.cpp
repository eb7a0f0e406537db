#include "match/source_graph.h"

#include <algorithm>
#include <set>

namespace weir::match {
namespace {

/// A window with a wider stride is laid out anew, or cut into parts.
constexpr int usualStride = 3;

Family familyOf(OpCode code)
{
    using enum OpCode;
    static const std::vector<std::pair<Family, std::set<OpCode>>> families = {
        {Family::Filter, {Conv2D, DepthwiseConv2D, TransposeConv, FullyConnected, BatchMatmul}},
        {Family::Lstm, {UnidirectionalSequenceLstm}},
        {Family::Pool, {AveragePool2D, MaxPool2D}},
        {Family::Arithmetic, {Add, Sub, Mul, Minimum, Maximum}},
        {Family::Formula,
         {Prelu, SquaredDifference, Div, Pow, FloorDiv, FloorMod, Equal, NotEqual, Less, LessEqual, Greater,
          GreaterEqual, LogicalAnd, LogicalOr, Select, SelectV2, AddN}},
        {Family::Function, {Relu,  Relu6, ReluN1To1, Relu0To1, LeakyRelu, Logistic,   Tanh, HardSwish, Elu,
                            Gelu,  Exp,   Log,       Sqrt,     Rsqrt,     Square,     Abs,  Neg,       Sign,
                            Floor, Ceil,  Round,     Sin,      Cos,       LogicalNot, Cast, Quantize,  Dequantize}},
        {Family::Sum, {Mean, Sum}},
        {Family::Extremum, {ReduceMax, ReduceMin, ReduceAny, ReduceAll, ArgMax, ArgMin}},
        {Family::Softmax, {Softmax}},
        {Family::Resize, {ResizeBilinear, ResizeNearestNeighbor}},
        {Family::Movement,
         {Concatenation, Pack,      Unpack,       Split,        SplitV,         Slice,         StridedSlice,
          Pad,           Padv2,     MirrorPad,    Transpose,    Tile,           BroadcastTo,   Gather,
          GatherNd,      ReverseV2, DepthToSpace, SpaceToDepth, BatchToSpaceNd, SpaceToBatchNd}},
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

/// Any function of bytes can be a table. One of wider values can at most be a clamp, a rescale or a smooth curve.
bool fitsOutputStage(const Operator& op, const SourceOperator& traits)
{
    if (traits.widestElement > 2) {
        return op.code == OpCode::Cast || op.code == OpCode::Quantize;
    }
    const bool takesKernels =
        isBySigns(op.code) || op.code == OpCode::Neg || (op.code == OpCode::Mul && !traits.hasConstantOperand);
    return traits.widestElement == 1 || !takesKernels;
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
    default: return traits.isPointwise && fitsOutputStage(op, traits);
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
        markInsidesOfTables(id);
    }
    for (const OperatorId id : model.operators.ids()) {
        m_operators[id].needsCopies = needsCopies(id);
    }
    // Vela may give the readers of a tensor the copy that it made to reshape it.
    for (const OperatorId id : model.operators.ids()) {
        if (m_operators[id].family == Family::Reshape && m_operators[id].needsCopies) {
            const VertexId input = vertexOf(model.operators[id].input(0));
            m_next[vertexOf(id)].push_back(input);
            m_previous[input].push_back(vertexOf(id));
        }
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
    const auto noteSize = [&](TensorId tensor) {
        const DataType type = m_model.tensors[tensor].type;
        traits.mostElements = std::max(traits.mostElements, m_model.tensors[tensor].elements());
        traits.widestElement = std::max(traits.widestElement, isInteger(type) ? bitsOf(type) / 8 : 1);
    };
    std::set<TensorId> roots;
    for (const TensorId input : op.inputs) {
        if (!exists(input)) {
            continue;
        }
        link(vertexOf(input), vertexOf(id));
        if (exists(m_roots[input])) {
            roots.insert(m_roots[input]);
            noteSize(input);
        } else if (m_model.tensors[input].isConstant()) {
            traits.hasConstantOperand = true;
            traits.isPointwise = traits.isPointwise && hasOneValue(m_model.tensors[input]);
        }
    }
    traits.isConstant = op.code == OpCode::Shape || op.code == OpCode::Rank || op.code == OpCode::ZerosLike ||
                        (roots.empty() && !op.inputs.empty());
    traits.isPointwise = traits.isPointwise && roots.size() == 1;
    for (const TensorId output : op.outputs) {
        link(vertexOf(id), vertexOf(output));
        noteSize(output);
        traits.isInsideTable = !isInteger(m_model.tensors[output].type);
        m_roots[output] = traits.isConstant ? none<TensorId> : traits.isPointwise ? *roots.begin() : output;
    }
    traits.mayVanish = mayVanish(m_model, op, traits);
}

void SourceGraph::markInsidesOfTables(OperatorId id)
{
    const Operator& op = m_model.operators[id];
    if (!m_operators[id].isPointwise || m_operators[id].hasConstantOperand || op.inputs.size() < 2 ||
        op.inputs[0] == op.inputs[1]) {
        return;
    }
    for (const TensorId input : op.inputs) {
        if (exists(input) && m_roots[input] != input) {
            for (const VertexId producer : m_previous[vertexOf(input)]) {
                m_operators[operatorAt(producer)].isInsideTable = true;
            }
        }
    }
}

bool SourceGraph::needsCopies(OperatorId id) const
{
    const Operator& op = m_model.operators[id];
    if (!exists(op.input(0)) || op.outputs.empty()) {
        return false;
    }
    const auto isRepeated = [&](TensorId input) {
        return exists(input) && m_model.tensors[input].elements() < m_model.tensors[op.outputs.front()].elements();
    };
    switch (m_operators[id].family) {
    case Family::Reshape: return !exists(soleProducerOf(op.input(0)));
    case Family::Arithmetic:
    case Family::Formula: return std::ranges::all_of(op.inputs, isRepeated);
    case Family::Pool:
    case Family::Filter:
        return op.code == OpCode::BatchMatmul ||
               std::max(op.options.strideHeight, op.options.strideWidth) > usualStride;
    default: return false;
    }
}

OperatorId SourceGraph::soleProducerOf(TensorId id) const
{
    const VertexId vertex = vertexOf(id);
    return m_next[vertex].size() == 1 && !m_previous[vertex].empty() ? operatorAt(m_previous[vertex].front())
                                                                     : none<OperatorId>;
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
        if (!m_operators[id].isConstant && (op.outputs.empty() || std::ranges::any_of(op.outputs, isNeeded))) {
            needed.insert(op.inputs.begin(), op.inputs.end());
            operators.push_back(id);
        }
    }
    std::ranges::reverse(operators);
    return operators;
}

} // namespace weir::match
