#include "lower/tflite/conditions.h"

#include "base/text.h"
#include "model/validate.h"
#include "settings/text.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

/// "int8, uint8 or int16"
std::string listOf(const TypeChoices& types)
{
    std::vector<std::string> names(types.size());
    std::ranges::transform(types, names.begin(), [](DataType type) { return nameOf(type); });
    return listOfChoices(names);
}

Finding wrongInputType(const OperatorContext& context, const TypeChoices& types, const InputPositions& inputs)
{
    const DataType first = context.input(inputs.front()).type;
    for (const std::size_t position : inputs) {
        if (context.input(position).type != first) {
            return fmt::format("Its inputs are {} and {}.", nameOf(first), nameOf(context.input(position).type));
        }
    }
    return findingIf(std::ranges::find(types, first) == types.end(), "Its input is {}.", nameOf(first));
}

Finding wrongScales(const Tensor& tensor)
{
    if (tensor.type == DataType::Int32 || tensor.type == DataType::Bool) {
        return std::nullopt;
    }
    if (tensor.quantisation.scales.size() != 1) {
        return fmt::format("The operand {} has {} scales.", inQuotes(tensor.name), tensor.quantisation.scales.size());
    }
    return findingIf(tensor.type == DataType::Int16 && tensor.zeroPoint() != 0, "The operand {} has the zero point {}.",
                     inQuotes(tensor.name), tensor.zeroPoint());
}

} // namespace

bool hasSideEffects(const Operator& op)
{
    using enum OpCode;
    static const std::set<OpCode> codes{Custom,         Call,          Delegate,           If,
                                        While,          CallOnce,      VarHandle,          ReadVariable,
                                        AssignVariable, Hashtable,     HashtableFind,      HashtableImport,
                                        HashtableSize,  RandomUniform, Multinomial,        RandomStandardNormal,
                                        StablehloWhile, StablehloCase, StablehloComposite, StablehloCustomCall};
    return op.outputs.empty() || op.code > StablehloCase || codes.contains(op.code);
}

bool isIndispensable(const Model& model, const Operator& op)
{
    const auto isVariable = [&](TensorId id) { return exists(id) && model.tensors[id].isVariable; };
    return hasSideEffects(op) || std::ranges::any_of(op.inputs, isVariable) ||
           std::ranges::any_of(op.outputs, isVariable);
}

Condition sharedType(const TypeChoices& types, const InputPositions& inputs)
{
    return {fmt::format("{} and output must {} be {}.", inputs.size() > 1 ? "Inputs" : "Input",
                        inputs.size() > 1 ? "all" : "both", listOf(types)),
            "Quantise the operator to one of these types.", [=](const OperatorContext& context) {
                const DataType input = context.input(inputs.front()).type;
                const Finding finding = wrongInputType(context, types, inputs);
                return finding ? finding
                               : findingIf(context.output().type != input, "It turns {} into {}.", nameOf(input),
                                           nameOf(context.output().type));
            }};
}

Condition inputType(const TypeChoices& types, const InputPositions& inputs)
{
    return {fmt::format("{} be {}.", inputs.size() > 1 ? "Inputs must both" : "The input must", listOf(types)),
            "Quantise the operator to one of these types.",
            [=](const OperatorContext& context) { return wrongInputType(context, types, inputs); }};
}

Condition singleScales(const InputPositions& inputs)
{
    return {"Each feature map must have one scale, and a zero point of 0 if it is int16.",
            "Quantise feature maps per tensor, and symmetrically if they are int16.",
            [=](const OperatorContext& context) {
                for (const std::size_t position : inputs) {
                    if (Finding finding = wrongScales(context.input(position))) {
                        return finding;
                    }
                }
                return wrongScales(context.output());
            }};
}

Condition constantInputs(const std::string& what, const InputPositions& inputs)
{
    return {what + " must be constant.", "Export the model with fixed shapes and frozen parameters.",
            [=](const OperatorContext& context) -> Finding {
                for (const std::size_t position : inputs) {
                    if (context.has(position) && !context.input(position).isConstant()) {
                        return fmt::format("Input {}, {}, is known only at run time.", position,
                                           inQuotes(context.input(position).name));
                    }
                }
                return std::nullopt;
            }};
}

Condition clampingActivation()
{
    return {"A fused activation must be a ReLU, and an int32 result can have none.",
            "Make the activation an operator of its own.", [](const OperatorContext& context) {
                const FusedActivation activation = context.op.options.activation;
                if (activation > FusedActivation::Relu6) {
                    return Finding(activation == FusedActivation::Tanh ? "It is TANH." : "It is SIGN_BIT.");
                }
                return findingIf(activation != FusedActivation::None && context.output().type == DataType::Int32,
                                 "Its int32 result has one.");
            }};
}

Condition moderateFactor(const std::function<double(const OperatorContext&)>& factorOf)
{
    return {"It must not rescale by 16,384 or more.", "Calibrate the quantisation again: the output's range is tiny.",
            [=](const OperatorContext& context) {
                const double factor = factorOf(context);
                return findingIf(!(std::abs(factor) < 16384), "Its factor is {:g}.", factor);
            }};
}

double reachOf(const Tensor& tensor)
{
    return bitsOf(tensor.type) > 8 ? 32768 : 255;
}

Condition staysWithinInt32(const std::function<double(const OperatorContext&)>& largest)
{
    return {"No result may be able to exceed 32 bits before it is clamped.",
            "Calibrate the quantisation again: the output's range is tiny.",
            [=](const OperatorContext& context) {
                constexpr double roomForZeroPoint = 1024;
                const double value = largest(context);
                return findingIf(!(value < 0x1p31 - roomForZeroPoint), "One could reach {:g}.", value);
            },
            [](const Capabilities& capabilities) { return !capabilities.saturates; }};
}

Condition windowFits(program::KernelKind kind, std::string remedy, std::function<Finding(const OperatorContext&)> fault)
{
    return {windowRule(kind), std::move(remedy), std::move(fault)};
}

} // namespace weir::lower::tflite
