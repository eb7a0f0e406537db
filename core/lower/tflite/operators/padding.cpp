#include "lower/kernels/padding.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"

namespace weir::lower::tflite {
namespace {

void lowerPad(TensorBuilder& builder, const OperatorContext& context)
{
    const std::int64_t fill =
        context.has(2) ? integersOf(context.input(2)).front() : formatOf(context.output()).zeroPoint;
    builder.define(context.op.outputs[0],
                   padded(builder, builder.arrayOf(context.op.input(0)), context.integers(1), fill));
}

/// Each border is read from the part of the result that is complete, so that the corners come out right.
void lowerMirrorPad(TensorBuilder& builder, const OperatorContext& context)
{
    const std::vector<int> amounts = context.integers(1);
    const int skip = context.op.options.symmetricMirror ? 0 : 1;
    const Array input = builder.arrayOf(context.op.input(0));
    const Array whole = builder.produce(context.op.outputs[0], memoryOrderOf(input));
    const auto middleOfFirst = [&](int dimensions) {
        Array part = whole;
        for (int dimension = 0; dimension < dimensions; ++dimension) {
            part = sliced(part, dimension, {amounts[2 * dimension], input.shape[dimension]});
        }
        return part;
    };
    builder.move(input, middleOfFirst(input.rank()));
    for (int dimension = input.rank() - 1; dimension >= 0; --dimension) {
        const Array part = middleOfFirst(dimension);
        const auto mirror = [&](int lastSource, Slice border) {
            if (border.count > 0) {
                builder.move(sliced(part, dimension, {lastSource, border.count, -1}), sliced(part, dimension, border));
            }
        };
        const int before = amounts[2 * dimension];
        const int end = before + input.shape[dimension];
        mirror(2 * before - 1 + skip, {0, before});
        mirror(end - 1 - skip, {end, amounts[2 * dimension + 1]});
    }
}

} // namespace

std::vector<OperatorRule> paddingRules()
{
    return {
        {.codes = {OpCode::Pad, OpCode::Padv2},
         .forms = {{"The padding of the convolution or pool that reads it, where that is exact. A border of channels "
                    "merges into "
                    "an ADD, SUB or MUL. Otherwise its producer writes the middle, and the border is filled.",
                    {constantInputs("The amounts and the value", {1, 2})},
                    lowerPad}}},
        {.codes = {OpCode::MirrorPad},
         .forms = {{"Copies, some of them backwards.", {constantInputs("The amounts", {1})}, lowerMirrorPad}}},
    };
}

} // namespace weir::lower::tflite
