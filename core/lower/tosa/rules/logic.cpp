#include "lower/kernels/logic.h"

#include "lower/tosa/rules/operands.h"

namespace weir::lower::tosa {
namespace {

KernelKind comparisonOf(Op op)
{
    return op == Op::Equal ? KernelKind::Equal : op == Op::Greater ? KernelKind::Greater : KernelKind::GreaterEqual;
}

bool comparesAsItWidens(const Pattern& pattern)
{
    return hasNarrowOperands(pattern) &&
           pattern.narrowOperand(0)->widening.rounding == pattern.narrowOperand(1)->widening.rounding;
}

void lowerScaledComparison(NetworkBuilder& builder, const Pattern& pattern)
{
    KernelSpec spec(comparisonOf(pattern.node.op));
    scaleBothOperands(spec.arithmetic, pattern);
    const std::vector<Array> operands = narrowOperandsOf(builder, pattern);
    compareInto(builder, spec, operands[0], operands[1],
                builder.produce(pattern.result, resultOrder(builder, operands[0], operands[1])));
}

void lowerComparison(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Words> operands = wordsOfOperands(builder, pattern);
    builder.define(pattern.result,
                   flagsWhere(builder, comparisonOf(pattern.node.op), operands[0].array(), operands[1].array()));
}

void lowerConnective(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Array> flags = storedOperandsOf(builder, pattern);
    const Op op = pattern.node.op;
    if (op == Op::LogicalNot) {
        builder.define(pattern.result, mapped(builder, flags[0], {1}));
        return;
    }
    const KernelSpec spec(op == Op::LogicalAnd  ? KernelKind::Min
                          : op == Op::LogicalOr ? KernelKind::Max
                                                : KernelKind::Add);
    const Array result = apply(builder, spec, flags[0], flags[1], flagFormat);
    builder.define(pattern.result, op == Op::LogicalXor ? mapped(builder, result, {0, 1}) : result);
}

void lowerSelection(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<Array> operands = storedOperandsOf(builder, pattern);
    builder.define(pattern.result, selected(builder, operands[0], operands[1], operands[2]));
}

} // namespace

std::vector<OperatorRule> logicRules()
{
    return {
        {.ops = {Op::Equal, Op::Greater, Op::GreaterEqual},
         .forms = {{.description = "One comparison with the RESCALEs before it, for operands of one narrow type.",
                    .lower = lowerScaledComparison,
                    .needs = needsKernels({KernelKind::Greater}),
                    .appliesTo = comparesAsItWidens},
                   {.description =
                        "In 32 bits: a comparison, or where the NPU has none, a subtraction and a table of its "
                        "sign.",
                    .lower = lowerComparison}}},
        {.ops = {Op::LogicalAnd, Op::LogicalOr, Op::LogicalXor, Op::LogicalNot},
         .forms = {{"A minimum, a maximum, a sum with a table, or a table.", {}, lowerConnective}}},
        {.ops = {Op::Select},
         .forms =
             {{"Each side under a mask, and the two joined: by bitwise kernels where the NPU has them, and otherwise "
               "by minima and a maximum.",
               {},
               lowerSelection}}},
    };
}

} // namespace weir::lower::tosa
