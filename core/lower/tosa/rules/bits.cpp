#include "lower/kernels/gather.h"
#include "lower/tosa/rules/operands.h"

#include <algorithm>
#include <bit>

// Bitwise operators, shifts, CLZ and INTDIV.
namespace weir::lower::tosa {
namespace {

KernelKind bitKindOf(Op op)
{
    switch (op) {
    case Op::BitwiseAnd: return KernelKind::And;
    case Op::BitwiseOr: return KernelKind::Or;
    case Op::BitwiseXor: return KernelKind::Xor;
    case Op::IntDiv: return KernelKind::Div;
    case Op::LogicalLeftShift: return KernelKind::ShiftLeft;
    case Op::LogicalRightShift: return KernelKind::LogicalShiftRight;
    default: return KernelKind::ShiftRight;
    }
}

void lowerOwnKernel(NetworkBuilder& builder, const Pattern& pattern)
{
    const bool floors = pattern.node.op == Op::ArithmeticRightShift && !pattern.attributes().rounds;
    const std::vector<Array> operands = storedOperandsOf(builder, pattern);
    builder.define(pattern.result,
                   apply(builder,
                         KernelSpec(bitKindOf(pattern.node.op), {}, floors ? Rounding::Floor : Rounding::Natural),
                         operands[0], operands[1], operands[0].format));
}

void lowerByTables(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Array> operands = storedOperandsOf(builder, pattern);
    builder.define(pattern.result, bitwiseByTables(builder, bitKindOf(pattern.node.op), operands[0], operands[1],
                                                   pattern.output().shape));
}

void lowerComplement(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0]);
    builder.define(pattern.result,
                   apply(builder, KernelSpec(KernelKind::Sub), scalar(builder, -1, input.format), input, input.format));
}

void lowerArithmeticShift(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Words> operands = wordsOfOperands(builder, pattern);
    const Words result =
        pattern.attributes().rounds ? operands[0].roundedOff(operands[1]) : flooredShift(operands[0], operands[1]);
    builder.define(pattern.result, result.saturatedTo(formatOf(pattern.output())));
}

Words shiftedBits(const Pattern& pattern, const Words& value, const Words& bits)
{
    const int width = bitsOf(pattern.input().type);
    if (pattern.node.op == Op::LogicalRightShift) {
        return width == 32 ? logicalRightShift(value, bits)
                           : flooredShift(value.minus(value.signs().times(1 << width)), bits);
    }
    const int most = static_cast<int>(ValueRange{0, width - 1}.clamp(pattern.range(1).highest));
    const bool fits = pattern.range(0).lowest << most >= INT32_MIN && pattern.range(0).highest << most <= INT32_MAX;
    return fits ? value.shiftedLeft(bits) : wrappedLeftShift(value, bits);
}

void lowerLogicalShift(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Words> operands = wordsOfOperands(builder, pattern);
    const Array words = shiftedBits(pattern, operands[0], operands[1]).array();
    builder.define(pattern.result, hasWideInput(pattern) ? words
                                                         : builder.packed(lowPartsOf(words, formatOf(pattern.output())),
                                                                          memoryOrderOf(words)));
}

void lowerClz(NetworkBuilder& builder, const Pattern& pattern)
{
    const Words value = wordsOfOperands(builder, pattern).front();
    builder.define(pattern.result, pattern.capabilities().saturates && pattern.range(0).lowest < 1
                                       ? leadingZeros(value).array()
                                       : apply(builder, KernelSpec(KernelKind::Clz), value.array(), plainInt32));
}

void lowerLongDivision(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Words> operands = wordsOfOperands(builder, pattern);
    const ValueRange divisors = pattern.range(1);
    const std::int64_t least = std::max({std::int64_t{1}, divisors.lowest, -divisors.highest});
    const std::uint64_t largest = std::max(-pattern.range(0).lowest, pattern.range(0).highest) / least;
    builder.define(pattern.result,
                   quotientOf(operands[0], operands[1], static_cast<int>(std::bit_width(largest))).array());
}

} // namespace

std::vector<OperatorRule> bitRules()
{
    const Form ownKernel{"One kernel.", {}, lowerOwnKernel, needsKernels({KernelKind::Xor, KernelKind::Div})};
    return {
        {.ops = {Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor},
         .forms = {ownKernel, {"Tables of the results for each pair of half bytes.", {}, lowerByTables, saturates}}},
        {.ops = {Op::BitwiseNot}, .forms = {{"A subtraction from -1.", {}, lowerComplement}}},
        {.ops = {Op::ArithmeticRightShift},
         .forms = {ownKernel,
                   {"A shift in 32 bits. The hardware's rounds, so without `round` half a step is subtracted first.",
                    {},
                    lowerArithmeticShift,
                    saturates}}},
        {.ops = {Op::LogicalLeftShift, Op::LogicalRightShift},
         .forms = {{"For int32, one kernel.",
                    {},
                    lowerOwnKernel,
                    needsKernels({KernelKind::LogicalShiftRight}),
                    hasWideInput},
                   {"Arithmetic in 32 bits. If bits may leave those, a product of halves.", {}, lowerLogicalShift}}},
        {.ops = {Op::Clz},
         .forms = {{"One kernel. On a U55 or U65, the counts of values below 1 are then mended.", {}, lowerClz}}},
        {.ops = {Op::IntDiv},
         .forms = {ownKernel,
                   {"Long division, with nine kernels for each bit that the quotient may have.",
                    {},
                    lowerLongDivision,
                    saturates}}},
    };
}

} // namespace weir::lower::tosa
