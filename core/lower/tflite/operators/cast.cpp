#include "lower/kernels/gather.h"
#include "lower/kernels/logic.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"

#include <set>

// A cast ignores quantisation, and cuts a value that does not fit.

namespace weir::lower::tflite {
namespace {

using program::KernelKind;

void widenToInt64(Builder& builder, const Array& input, const Array& output)
{
    const Array low = input.elementBytes == 4 ? input : apply(builder, rescale(), input, plainInt32);
    Array half = lowPartsOf(output, plainInt32);
    builder.move(low, half);
    half.offset += half.elementBytes;
    if (program::isUnsigned(input.format.type)) {
        builder.fill(half, 0);
    } else {
        builder.move(
            apply(builder, KernelSpec(KernelKind::ShiftRight, {}, program::Rounding::Floor), low, scalar(builder, 31)),
            half);
    }
}

void lowerCast(TensorBuilder& builder, const OperatorContext& context)
{
    // Its output may be stated with other axes of size 1.
    const Array input = builder.arrayOf(context.op.input(0)).raw().reshaped(context.output().shape);
    const Array output = builder.produce(context.op.outputs[0], memoryOrderOf(input)).raw();
    if (context.output().type == DataType::Bool) {
        compareInto(builder, KernelSpec(KernelKind::NotEqual), input, scalar(builder, 0, input.format), output);
    } else if (output.elementBytes == input.elementBytes) {
        builder.move(input, output);
    } else if (output.elementBytes < input.elementBytes) {
        builder.move(lowPartsOf(input, output.format), output);
    } else if (output.elementBytes <= 4) {
        applyInto(builder, rescale(), input, output);
    } else {
        widenToInt64(builder, input, output);
    }
}

Finding unusableCast(const OperatorContext& context)
{
    using enum DataType;
    const std::set types = {Bool, Int8, UInt8, Int16, Int32, Int64};
    const DataType from = context.input().type;
    const DataType to = context.output().type;
    return findingIf(!types.contains(from) || !types.contains(to) || (from == Int64 && to == Bool),
                     "It turns {} into {}.", nameOf(from), nameOf(to));
}

} // namespace

std::vector<OperatorRule> castRules()
{
    return {
        {.codes = {OpCode::Cast},
         .forms = {{"A copy that widens, or of the low bytes; to bool, a comparison with 0.",
                    {{"It must convert between bool, int8, uint8, int16, int32 and int64, but not from int64 to bool.",
                      "Use one of these types.", unusableCast}},
                    lowerCast,
                    hasInt32Kernels}},
         .isPointwise = true}};
}

} // namespace weir::lower::tflite
