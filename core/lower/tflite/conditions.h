#pragma once

#include "lower/form.h"

/// Conditions that several rules share.
namespace weir::lower::tflite {

/// Whether it does more than compute its outputs from its inputs, so that it must stay and keep its order.
[[nodiscard]] bool hasSideEffects(const Operator& op);

/// Whether it must run even if nothing reads its outputs: for a side effect, or to update a variable tensor.
[[nodiscard]] bool isIndispensable(const Model& model, const Operator& op);

using TypeChoices = std::vector<DataType>;
using InputPositions = std::vector<std::size_t>;

[[nodiscard]] inline TypeChoices quantisedTypes()
{
    return {DataType::Int8, DataType::UInt8, DataType::Int16};
}

/// These inputs and the output have one type, which is among `types`.
[[nodiscard]] Condition sharedType(const TypeChoices& types, const InputPositions& inputs = {0});

/// These inputs have one type, which is among `types`.
[[nodiscard]] Condition inputType(const TypeChoices& types, const InputPositions& inputs = {0});

/// These inputs and the output have one scale each, and int16 a zero point of 0. int32 and bool need none.
[[nodiscard]] Condition singleScales(const InputPositions& inputs = {0});

/// `what` is the subject of the rule's sentence: "Axes". An omitted input passes.
[[nodiscard]] Condition constantInputs(const std::string& what, const InputPositions& inputs);

/// The fused activation is a clamp.
[[nodiscard]] Condition clampingActivation();

/// The largest factor that the operator rescales by is one that the hardware can hold.
[[nodiscard]] Condition moderateFactor(const std::function<double(const OperatorContext&)>& factorOf);

/// The furthest that an element of a quantised tensor can lie from its zero point.
[[nodiscard]] double reachOf(const Tensor& tensor);

/// For an NPU that wraps: `largest` bounds what the operator's kernels could scale a value to, before the clamp.
[[nodiscard]] Condition staysWithinInt32(const std::function<double(const OperatorContext&)>& largest);

[[nodiscard]] inline bool hasInt32Input(const OperatorContext& context)
{
    return context.input().type == DataType::Int32;
}

/// Whether the NPU has the kernels of whole 32-bit arithmetic, and not only the few that a softmax needs.
[[nodiscard]] inline bool hasInt32Kernels(const Capabilities& capabilities)
{
    return capabilities.has(program::KernelKind::Div);
}

/// The limits on the window of such a kernel, which `fault` applies.
[[nodiscard]] Condition windowFits(program::KernelKind kind, std::string remedy,
                                   std::function<Finding(const OperatorContext&)> fault);

} // namespace weir::lower::tflite
