#include "lower/tflite/byte_functions.h"

#include "lower/tflite/rule.h"
#include "lower/tflite/tabulate.h"

#include <algorithm>

// From an elementwise operator with an 8-bit result, walk back through elementwise operators until all that they read
// is one 8-bit tensor, and run them on its 256 values. Where the walk meets an operator that only moves data, it goes
// on into each of that one's inputs, so that the tables come first and the movement works on their bytes.
namespace weir::lower::tflite {
namespace {

/// These keep the search from each operator short, and so lowering linear.
constexpr std::size_t longestFunction = 24;
constexpr int mostOperatorsInAllParts = 512;

bool holdsOneValue(const Tensor& tensor)
{
    const int bytes = bitsOf(tensor.type) / 8;
    return bytes > 0 && tensor.elements() > 0 &&
           std::equal(tensor.data->begin() + bytes, tensor.data->begin() + tensor.bytes(), tensor.data->begin());
}

bool holdsBytes(const Tensor& tensor)
{
    return tensor.type == DataType::Int8 || tensor.type == DataType::UInt8 || tensor.type == DataType::Bool;
}

/// Whether an operator only moves the values of this input, as opposed to taking sizes or positions from it.
bool movesInput(const Operator& op, std::size_t position)
{
    using enum OpCode;
    // clang-format off
    switch (op.code) {
    case Concatenation: case Pack: return true;
    case Split: return position == 1;
    case Padv2: return position != 1;
    case BatchToSpaceNd: case BroadcastTo: case DepthToSpace: case ExpandDims: case Gather: case GatherNd:
    case MirrorPad: case Pad: case Reshape: case ResizeNearestNeighbor: case ReverseV2: case Slice: case SpaceToBatchNd:
    case SpaceToDepth: case SplitV: case Squeeze: case StridedSlice: case Tile: case Transpose: case Unpack:
        return position == 0;
    default: return false;
    }
    // clang-format on
}

/// What an operator pads with where it is given no value.
Blob realZeroOf(const Tensor& tensor)
{
    return isInteger(tensor.type) ? bytesOf(std::array{std::int64_t{tensor.zeroPoint()}}, tensor.type)
                                  : Blob(bitsOf(tensor.type) / 8);
}

Array resultOf(TensorBuilder& builder, const LoweringSettings& settings, const ByteFunction& function)
{
    if (!function.movement) {
        const Array input = builder.arrayOf(function.source);
        Array output = builder.allocateLike(input, input.shape, memoryOrderOf(input));
        builder.move(input, output).map = function.map;
        return output;
    }
    const Model& model = *function.movement;
    TensorBuilder inner = builder.over(model);
    for (std::size_t part = 0; part < function.parts.size(); ++part) {
        inner.define(model.inputs[part], resultOf(builder, settings, function.parts[part]));
    }
    function.form->lower(inner, {model, model.operators.front(), settings});
    return inner.arrayOf(model.outputs.front());
}

} // namespace

FunctionFinder::FunctionFinder(const Model& model, const LoweringSettings& settings)
    : m_model(model), m_settings(settings), m_producers(model.tensors.size(), none<OperatorId>)
{
    for (const OperatorId id : model.operators.ids()) {
        for (const TensorId output : model.operators[id].outputs) {
            m_producers[output] = id;
        }
    }
}

bool FunctionFinder::isPointwise(OperatorId id) const
{
    const Operator& op = m_model.operators[id];
    const OperatorRule* rule = ruleFor(op.code);
    if (!rule || !rule->isPointwise || op.outputs.size() != 1 || userReason(op, id, m_settings)) {
        return false;
    }
    const Tensor& output = m_model.tensors[op.outputs[0]];
    const auto suits = [&](TensorId operand) {
        if (!exists(operand)) {
            return false;
        }
        const Tensor& tensor = m_model.tensors[operand];
        return !tensor.isOpaque && !tensor.isVariable && tensor.quantisation.scales.size() <= 1 &&
               (tensor.isConstant() ? holdsOneValue(tensor) : tensor.elements() == output.elements());
    };
    return output.elements() > 0 && suits(op.outputs[0]) && std::ranges::all_of(op.inputs, suits);
}

std::optional<ByteFunction> FunctionFinder::endingIn(OperatorId id) const
{
    if (!isPointwise(id) || !holdsBytes(m_model.tensors[m_model.operators[id].outputs[0]])) {
        return std::nullopt;
    }
    int operatorsLeft = mostOperatorsInAllParts;
    return grow(m_model.operators[id].outputs[0], {}, operatorsLeft);
}

/// Grows backwards, latest operator first, until all that it reads is one 8-bit tensor, or one that was only moved.
std::optional<ByteFunction> FunctionFinder::grow(TensorId from, Tail tail, int& operatorsLeft) const
{
    std::vector<OperatorId> operators;
    std::set<std::pair<OperatorId, TensorId>> read = {{m_producers[from], from}};
    while (!read.empty() && tail.size() < longestFunction && --operatorsLeft >= 0) {
        const auto [producer, tensor] = read.extract(std::prev(read.end())).value();
        if (!exists(producer)) {
            break;
        }
        if (!isPointwise(producer)) {
            auto function = read.empty() ? growThroughMovement(tensor, tail, operatorsLeft) : std::nullopt;
            if (function) {
                function->operators.insert(function->operators.begin(), operators.begin(), operators.end());
            }
            return function;
        }
        operators.push_back(producer);
        tail.insert(tail.begin(), m_model.operators[producer]);
        for (const TensorId input : tail.front().inputs) {
            if (!m_model.tensors[input].isConstant()) {
                read.emplace(m_producers[input], input);
            }
        }
        if (read.size() == 1 && holdsBytes(m_model.tensors[read.begin()->second])) {
            const TensorId source = read.begin()->second;
            auto map = tabulate(m_model, tail, source);
            return map ? std::optional(ByteFunction{operators, source, std::move(map)}) : std::nullopt;
        }
    }
    return std::nullopt;
}

std::optional<ByteFunction> FunctionFinder::growThroughMovement(TensorId from, const Tail& tail,
                                                                int& operatorsLeft) const
{
    const OperatorId id = m_producers[from];
    const Operator& op = m_model.operators[id];
    const Tensor& moved = m_model.tensors[from];
    if ((!movesInput(op, 0) && !movesInput(op, 1)) || userReason(op, id, m_settings) ||
        Operands(m_model, op).hasOpaqueTensor() || bitsOf(moved.type) < 8) {
        return std::nullopt;
    }
    // With this as their zero point, the bytes are padded with what the tail makes of the real padding.
    const bool pads = op.code == OpCode::Pad || op.code == OpCode::Padv2 || op.code == OpCode::SpaceToBatchNd;
    const std::optional<Blob> zero = pads ? evaluate(m_model, tail, from, realZeroOf(moved)) : Blob(1);
    if (!zero) {
        return std::nullopt;
    }
    auto model = std::make_shared<Model>();
    const auto addBytes = [&](TensorId like, SharedBlob data) {
        return model->tensors.add({.shape = m_model.tensors[like].shape,
                                   .type = DataType::Int8,
                                   .quantisation = {{1.0F}, {static_cast<std::int8_t>(zero->front())}},
                                   .data = std::move(data)});
    };
    ByteFunction function{{id}};
    Operator& copy = model->operators.emplace_back(op);
    for (std::size_t position = 0; position < op.inputs.size(); ++position) {
        const TensorId input = op.inputs[position];
        if (!exists(input) || !movesInput(op, position)) {
            copy.inputs[position] = exists(input) ? model->tensors.add(m_model.tensors[input]) : input;
        } else if (const SharedBlob& constant = m_model.tensors[input].data) {
            std::optional<Blob> bytes = evaluate(m_model, tail, from, *constant);
            if (!bytes) {
                return std::nullopt;
            }
            copy.inputs[position] = addBytes(input, share(std::move(*bytes)));
        } else {
            Tail longer = tail;
            longer.insert(longer.begin(), {OpCode::Reshape, {input}, {from}});
            std::optional<ByteFunction> part = grow(input, std::move(longer), operatorsLeft);
            if (!part) {
                return std::nullopt;
            }
            function.operators.insert(function.operators.end(), part->operators.begin(), part->operators.end());
            function.parts.push_back(std::move(*part));
            copy.inputs[position] = model->inputs.emplace_back(addBytes(input, nullptr));
        }
    }
    for (TensorId& output : copy.outputs) {
        const bool isWanted = output == from;
        output = addBytes(output, nullptr);
        model->outputs = isWanted ? std::vector{output} : model->outputs;
    }
    function.movement = model;
    function.form = formFor({*model, copy, m_settings}).value_or(nullptr);
    return function.form ? std::optional(std::move(function)) : std::nullopt;
}

void lowerFunction(TensorBuilder& builder, const OperatorContext& context, const ByteFunction& function)
{
    builder.begin(function.operators);
    if (function.movement) {
        builder.define(context.op.outputs[0], resultOf(builder, context.settings, function));
        return;
    }
    const Array input = builder.arrayOf(function.source).reshaped(context.output().shape);
    const Array output = builder.produce(context.op.outputs[0], memoryOrderOf(input));
    Move& move = builder.move(input, output);
    move.map = function.map;
    if (const OperatorRule* rule = ruleFor(context.op.code);
        rule->kernel && function.operators.size() == 1 && formFor(context)) {
        move.kernel = rule->kernel(context);
    }
    if (const TileRecipe* before = builder.tileRecipeOf(input)) {
        auto compute = [=, map = move.map, kernel = move.kernel](Builder& into, int matrix, Slice rows) {
            const Array tile = before->compute(into, matrix, rows).as(input.format);
            Array mapped = into.allocateLike(output, tile.shape);
            Move& same = into.move(tile, mapped);
            same.map = map;
            same.kernel = kernel;
            return mapped;
        };
        builder.noteTileRecipe(output, {before->rows, before->columns, std::move(compute)});
    }
}

} // namespace weir::lower::tflite
