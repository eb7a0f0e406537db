#include "lower/kernels/logic.h"
#include "lower/kernels/elementwise.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

using program::KernelKind;

/// The reference compares 8-bit data in units of 1/256, and int16 as it is stored.
Array comparable(TensorBuilder& builder, const OperatorContext& context, std::size_t position)
{
    Array input = builder.arrayOf(context.op.input(position));
    if (input.elementBytes == 2) {
        return input;
    }
    return scaledCopy(builder, widened(builder, input, 256), scaleOf(context.input(position).scale()));
}

void lowerComparison(TensorBuilder& builder, const OperatorContext& context)
{
    const Array left = comparable(builder, context, 0);
    const Array difference = apply(builder, KernelSpec(KernelKind::Sub), left, comparable(builder, context, 1));
    const OpCode code = context.op.code;
    const bool ifBelow = code == OpCode::Less || code == OpCode::LessEqual || code == OpCode::NotEqual;
    const bool ifAbove = code == OpCode::Greater || code == OpCode::GreaterEqual || code == OpCode::NotEqual;
    const bool ifEqual = code == OpCode::Equal || code == OpCode::LessEqual || code == OpCode::GreaterEqual;
    builder.define(context.op.outputs[0], flagsOfSign(builder, difference, {ifBelow, ifEqual, ifAbove}));
}

void lowerNativeComparison(TensorBuilder& builder, const OperatorContext& context)
{
    const OpCode code = context.op.code;
    const std::size_t first = code == OpCode::Less || code == OpCode::LessEqual ? 1 : 0;
    KernelSpec spec(code == OpCode::Equal                             ? KernelKind::Equal
                    : code == OpCode::NotEqual                        ? KernelKind::NotEqual
                    : code == OpCode::Less || code == OpCode::Greater ? KernelKind::Greater
                                                                      : KernelKind::GreaterEqual);
    Array left = builder.arrayOf(context.op.input(first));
    Array right = builder.arrayOf(context.op.input(1 - first));
    if (left.elementBytes == 1) {
        setOperandScales(spec.arithmetic, context.input(first).scale(), context.input(1 - first).scale(), 8);
    } else {
        left = left.raw();
        right = right.raw();
    }
    compareInto(builder, spec, left, right, builder.produce(context.op.outputs[0], resultOrder(builder, left, right)));
}

void lowerConnective(TensorBuilder& builder, const OperatorContext& context)
{
    const Array left = builder.arrayOf(context.op.input(0));
    const Array right = builder.arrayOf(context.op.input(1));
    const KernelSpec spec(context.op.code == OpCode::LogicalOr ? KernelKind::Max : KernelKind::Min);
    builder.define(context.op.outputs[0], apply(builder, spec, left, right, left.format));
}

/// SELECT takes a list of conditions to be for the first axis.
Shape shapeOfCondition(const OperatorContext& context)
{
    Shape shape = context.input(0).shape;
    if (context.op.code == OpCode::Select && shape.size() == 1) {
        shape.resize(std::max<std::size_t>(context.output().shape.size(), 1), 1);
    }
    return shape;
}

void lowerSelection(TensorBuilder& builder, const OperatorContext& context)
{
    const Array flags = builder.arrayOf(context.op.input(0)).reshaped(shapeOfCondition(context));
    const Array ifSet = builder.arrayOf(context.op.input(1));
    builder.define(context.op.outputs[0], selected(builder, flags, ifSet, builder.arrayOf(context.op.input(2))));
}

} // namespace

std::vector<OperatorRule> logicRules()
{
    using enum OpCode;
    const std::vector scaledBytes = {inputType(quantisedTypes(), {0, 1}), singleScales({0, 1}),
                                     moderateFactor([](const OperatorContext& context) {
                                         return 2.0 * std::max(context.input(0).scale(), context.input(1).scale());
                                     })};
    const auto hasWideInputs = [](const OperatorContext& context) { return bitsOf(context.input().type) > 8; };
    return {
        {.codes = {Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual},
         .forms = {{"For int16 and int32, one comparison of the stored values.",
                    {inputType({DataType::Int16, DataType::Int32}, {0, 1})},
                    lowerNativeComparison,
                    needsKernels({KernelKind::Greater}),
                    hasWideInputs},
                   {"For 8-bit data, unless `--conservative`, one comparison that scales both operands.", scaledBytes,
                    lowerNativeComparison, needsKernels({KernelKind::Greater}),
                    [](const OperatorContext& context) {
                        return !context.settings.avoids(Behaviour::InferredRoundingOffset);
                    }},
                   {"A subtraction in 32 bits, and a table of its sign.", scaledBytes, lowerComparison}},
         .isPointwise = true},
        {.codes = {LogicalAnd, LogicalOr},
         .forms = {{"A minimum or maximum of bytes.", {sharedType({DataType::Bool}, {0, 1})}, lowerConnective}},
         .isPointwise = true},
        {.codes = {Select, SelectV2},
         .forms = {{"Each side's bits under a mask, and the two joined.",
                    {sharedType({DataType::Int8, DataType::UInt8, DataType::Int16, DataType::Int32, DataType::Bool},
                                {1, 2})},
                    lowerSelection,
                    needsKernels({KernelKind::AndNot})},
                   {"Each side's minimum with a mask, and the maximum of the two. If one side is the lowest value, the "
                    "other's minimum alone.",
                    {sharedType({DataType::Int8, DataType::UInt8, DataType::Int16, DataType::Bool}, {1, 2})},
                    lowerSelection,
                    std::not_fn(needsKernels({KernelKind::AndNot}))}},
         .isPointwise = true},
    };
}

} // namespace weir::lower::tflite
