#include "edit/ends.h"

#include "base/require.h"
#include "edit/wiring.h"
#include "model/operands.h"
#include "model/validate.h"

#include <algorithm>

namespace weir::edit {
namespace {

/// Whether it makes one activation of another, both with one scale at most.
bool isPlainStep(const Model& model, const Operator& op)
{
    const auto isPlain = [&](TensorId id) {
        const Tensor& tensor = model.tensors[id];
        return !tensor.isConstant() && !tensor.isVariable && !tensor.isOpaque && tensor.hasKnownShape() &&
               tensor.quantisation.scales.size() <= 1;
    };
    return exists(op.input(0)) && op.outputs.size() == 1 && std::ranges::count(op.inputs, op.input(0)) == 1 &&
           isPlain(op.inputs[0]) && isPlain(op.outputs[0]);
}

bool movesValues(const Model& model, const Operator& op)
{
    using enum OpCode;
    return (op.code == Transpose || op.code == Reshape || op.code == Squeeze || op.code == ExpandDims) &&
           isPlainStep(model, op) && formatOf(model.tensors[op.inputs[0]]) == formatOf(model.tensors[op.outputs[0]]);
}

bool convertsValues(const Model& model, const Operator& op)
{
    using enum OpCode;
    return (op.code == Quantize || op.code == Dequantize || op.code == Cast) && isPlainStep(model, op) &&
           model.tensors[op.inputs[0]].shape == model.tensors[op.outputs[0]].shape;
}

bool commutesWith(EndStep step, const Model& model, const Operator& op)
{
    return step == EndStep::Conversion ? movesValues(model, op) : convertsValues(model, op);
}

bool isQuantised(const Tensor& tensor)
{
    return isInteger(tensor.type) && !tensor.quantisation.empty();
}

/// Empty unless it is constant, and moves an axis.
std::vector<int> permutationOf(const Model& model, const Operator& transpose)
{
    const Operands operands(model, transpose);
    if (operands.hasOpaqueTensor() || !operands.knows(1)) {
        return {};
    }
    std::vector<int> order = operands.parameters(1);
    for (int& axis : order) {
        axis = Operands::resolveAxis(axis, order.size());
    }
    return std::ranges::is_sorted(order) ? std::vector<int>() : order;
}

std::vector<int> inverseOf(const std::vector<int>& order)
{
    std::vector<int> inverse(order.size());
    for (int axis = 0; axis < std::ssize(order); ++axis) {
        inverse[order[axis]] = axis;
    }
    return inverse;
}

std::vector<EditedEnd> uneditedEnds(const std::vector<TensorId>& tensors)
{
    std::vector<EditedEnd> ends(tensors.size());
    std::ranges::transform(tensors, ends.begin(), [](TensorId id) { return EditedEnd{.original = id}; });
    return ends;
}

void replaceReads(Model& model, TensorId from, TensorId to)
{
    for (const OperatorId reader : readersOf(model, from)) {
        std::ranges::replace(model.operators[reader].inputs, from, to);
    }
    std::ranges::replace(model.outputs, from, to);
}

std::ptrdiff_t usesOf(const Model& model, TensorId id)
{
    return std::ssize(readersOf(model, id)) + std::ranges::count(model.outputs, id);
}

} // namespace

EndEditor::EndEditor(Model& model)
    : m_model(model), m_inputs(uneditedEnds(model.inputs)), m_outputs(uneditedEnds(model.outputs))
{
}

std::vector<EditedEnd> EndEditor::outputs() const
{
    std::vector<EditedEnd> ends = m_outputs;
    for (std::size_t i = 0; i < ends.size(); ++i) {
        ends[i].twin = m_rewritten.contains(m_model.outputs[i]) ? none<TensorId> : m_model.outputs[i];
    }
    return ends;
}

EndEditor::Outcome EndEditor::drop(EndStep step)
{
    Outcome outcome;
    for (const Side side : {Side::Input, Side::Output}) {
        const bool isInput = side == Side::Input;
        for (std::size_t position = 0; position < (isInput ? m_inputs : m_outputs).size(); ++position) {
            const auto dropOne = [&] { return isInput ? dropAtInput(position, step) : dropAtOutput(position, step); };
            Result<bool> isDropped = attempt(dropOne);
            if (!isDropped) {
                outcome.obstacles.push_back(fmt::format("{} {} stays as it is, since {}", isInput ? "input" : "output",
                                                        position, isDropped.error().message));
            }
            outcome.changedEnds += isDropped == true ? 1 : 0;
            // Such as from float32 to uint8, and on to int8.
            while (step == EndStep::Conversion && isDropped == true) {
                isDropped = attempt(dropOne);
            }
        }
    }
    return outcome;
}

std::optional<EndEditor::Change> EndEditor::changeWithout(const Operator& op, EndStep step, Side side) const
{
    if (step == EndStep::Transpose) {
        const std::vector<int> order =
            op.code == OpCode::Transpose && movesValues(m_model, op) ? permutationOf(m_model, op) : std::vector<int>();
        return order.empty() ? std::nullopt
                             : std::optional(Change{.order = side == Side::Input ? order : inverseOf(order)});
    }
    if (op.code == OpCode::Cast || !convertsValues(m_model, op)) {
        return std::nullopt;
    }
    const Tensor& inner = m_model.tensors[side == Side::Input ? op.outputs[0] : op.inputs[0]];
    const Tensor& outer = m_model.tensors[side == Side::Input ? op.inputs[0] : op.outputs[0]];
    const bool isInterface =
        isQuantised(inner) && outer.type != inner.type && (isQuantised(outer) || outer.type == DataType::Float32);
    return isInterface ? std::optional(Change{.format = formatOf(inner)}) : std::nullopt;
}

bool EndEditor::dropAtInput(std::size_t position, EndStep step)
{
    std::vector<TensorId> outer = {m_model.inputs[position]};
    std::vector<OperatorId> steps;
    std::optional<Change> change;
    std::string obstacle;
    for (std::size_t next = 0; next < outer.size(); ++next) {
        const TensorId id = outer[next];
        obstacle = std::ranges::count(m_model.outputs, id) > 0 ? "the model also gives its values back" : obstacle;
        for (const OperatorId reader : readersOf(m_model, id)) {
            const Operator& op = m_model.operators[reader];
            const std::optional<Change> own = op.input(0) == id ? changeWithout(op, step, Side::Input) : std::nullopt;
            if (own && own == change.value_or(*own)) {
                change = own;
                steps.push_back(reader);
            } else if (op.input(0) == id && commutesWith(step, m_model, op)) {
                outer.push_back(op.outputs[0]);
            } else if (op.code != OpCode::Shape || step != EndStep::Conversion) {
                obstacle = fmt::format("{} reads it {}", describe(m_model, reader), own ? "in another way" : "too");
            }
        }
    }
    if (!change) {
        return false;
    }
    require(obstacle.empty(), "{}", obstacle);
    note(m_inputs[position], outer.front(), *change);
    for (const TensorId id : outer) {
        rewrite(id, *change);
    }
    for (const OperatorId id : steps) {
        Operator& op = m_model.operators[id];
        op.isDropped = true;
        replaceReads(m_model, op.outputs[0], op.inputs[0]);
    }
    return true;
}

bool EndEditor::dropAtOutput(std::size_t position, EndStep step)
{
    TensorId& output = m_model.outputs[position];
    std::vector<OperatorId> between;
    OperatorId writer = writerOf(m_model, output);
    while (exists(writer) && commutesWith(step, m_model, m_model.operators[writer])) {
        between.push_back(writer);
        writer = writerOf(m_model, m_model.operators[writer].inputs[0]);
    }
    const std::optional<Change> change =
        exists(writer) ? changeWithout(m_model.operators[writer], step, Side::Output) : std::nullopt;
    if (!change) {
        return false;
    }
    for (const OperatorId id : between) {
        require(usesOf(m_model, m_model.operators[id].outputs[0]) == 1, "what {} makes has another use",
                describe(m_model, id));
    }
    note(m_outputs[position], output, *change);
    for (const OperatorId id : between) {
        rewrite(m_model.operators[id].outputs[0], *change);
    }
    Operator& op = m_model.operators[writer];
    (between.empty() ? output : m_model.operators[between.back()].inputs[0]) = op.inputs[0];
    op.isDropped = usesOf(m_model, op.outputs[0]) == 0;
    return true;
}

void EndEditor::note(EditedEnd& end, TensorId outer, const Change& change) const
{
    if (change.format) {
        end.formats.push_back(formatOf(m_model.tensors[outer]));
    } else {
        end.order = change.order;
    }
}

void EndEditor::rewrite(TensorId id, const Change& change)
{
    Tensor& tensor = m_model.tensors[id];
    m_rewritten.insert(id);
    if (change.format) {
        tensor.type = change.format->type;
        tensor.quantisation = change.format->quantisation;
        return;
    }
    Shape shape(change.order.size());
    std::ranges::transform(change.order, shape.begin(), [&](int axis) { return tensor.shape[axis]; });
    setShape(tensor, std::move(shape));
}

} // namespace weir::edit
