#include "lower/kernels/reduction.h"

#include "lower/kernels/gather.h"
#include "lower/tosa/rules/operands.h"

#include <algorithm>

namespace weir::lower::tosa {
namespace {

constexpr int mostCandidates = 32767;

std::vector<bool> reducedAxisOf(const Pattern& pattern)
{
    std::vector<bool> isReduced(pattern.input().shape.size());
    isReduced[pattern.attributes().axis] = true;
    return isReduced;
}

bool hasShortAxes(const Pattern& pattern)
{
    return std::ranges::max(withRank(pattern.output().shape, 1)) <= pattern.capabilities().maxSize;
}

/// REDUCE_SUMs one after another, of a tensor that is only widened.
struct Summation {
    NarrowOperand operand;
    std::vector<bool> isReduced;
    std::int64_t count = 1;
};

std::optional<Summation> summationOf(const Pattern& pattern)
{
    std::vector<bool> isReduced(pattern.input().shape.size());
    TensorId source = pattern.node.output();
    for (std::size_t step = 0; step < isReduced.size(); ++step) {
        if (const Node* node = pattern.network.producerOf(source); node && node->op == Op::ReduceSum) {
            isReduced[node->attributes.axis] = true;
            source = node->inputs[0];
        }
    }
    const std::optional<NarrowOperand> operand = narrowOperandOf(pattern.network, source);
    if (!operand || !operand->isPlain() || !hasShortAxes(pattern)) {
        return std::nullopt;
    }
    const std::int64_t count = pattern.network.tensor(source).elements() / pattern.output().elements();
    const bool fits = count <= (operand->format.type == ElementType::Int8 ? 1 << 23 : 1 << 16);
    return fits ? std::optional(Summation{*operand, isReduced, count}) : std::nullopt;
}

void lowerSummation(NetworkBuilder& builder, const Pattern& pattern)
{
    const auto [operand, isReduced, count] = summationOf(pattern).value();
    const Rescaling& rescaling = pattern.rescaling;
    const Array input = builder.operand(operand.tensor, operand.format.zeroPoint);
    if (rescaling.isUniform() && rescaling.format.type == input.format.type) {
        return builder.define(pattern.result, reduceSum(builder, input, isReduced,
                                                        {rescaling.scale(), rescaling.rounding, rescaling.format}));
    }
    // The kernel that sums to 32 bits takes no zero point.
    const Array stored = reduceSum(builder, input.raw(), isReduced, {{}, Rounding::Natural, plainInt32});
    const Words sums(builder, stored.reshaped(pattern.output().shape));
    const Words centred = input.format.zeroPoint == 0 ? sums : sums.minus(count * input.format.zeroPoint);
    builder.define(pattern.result, rescaled(builder, centred.array(), rescaling));
}

/// Combines one half of the axis with the other, until one position is left.
void lowerByHalves(NetworkBuilder& builder, const Pattern& pattern)
{
    const Op op = pattern.node.op;
    const int axis = pattern.attributes().axis;
    const KernelSpec spec(op == Op::ReduceSum                          ? KernelKind::Add
                          : op == Op::ReduceMin || op == Op::ReduceAll ? KernelKind::Min
                                                                       : KernelKind::Max);
    Array rest = builder.operand(pattern.node.inputs[0]);
    std::vector<Array> leftOver;
    while (rest.shape[axis] > 1) {
        const int half = rest.shape[axis] / 2;
        if (rest.shape[axis] % 2 == 1) {
            leftOver.push_back(slicedOrCopied(builder, rest, axis, {2 * half}));
        }
        const Array first = slicedOrCopied(builder, rest, axis, {0, half});
        rest = apply(builder, spec, first, slicedOrCopied(builder, rest, axis, {half, half}), rest.format);
    }
    for (const Array& part : leftOver) {
        rest = apply(builder, spec, rest, part, rest.format);
    }
    builder.define(pattern.result, rest);
}

bool sumsLastAxis(const Pattern& pattern)
{
    const Shape& shape = pattern.input().shape;
    return pattern.attributes().axis + 1 == std::ssize(shape) && shape.back() <= pattern.capabilities().maxSize;
}

void lowerSumOfWords(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.operand(pattern.node.inputs[0]);
    applyPerPixel(builder, KernelSpec(KernelKind::ReduceSum).kernel(plainInt32, plainInt32), input,
                  builder.produce(pattern.result));
}

bool suitsPool(const Pattern& pattern)
{
    const ElementType type = formatOf(pattern.input()).type;
    return pattern.types().writes(KernelKind::MaxPool, type, type) && hasShortAxes(pattern) &&
           pattern.input().shape[pattern.attributes().axis] <= pattern.capabilities().maxPoolArea;
}

void lowerExtreme(NetworkBuilder& builder, const Pattern& pattern)
{
    const bool isLeast = pattern.node.op == Op::ReduceMin || pattern.node.op == Op::ReduceAll;
    builder.define(pattern.result,
                   reduceExtreme(builder, builder.operand(pattern.node.inputs[0]), reducedAxisOf(pattern), isLeast));
}

void lowerArgMax(NetworkBuilder& builder, const Pattern& pattern)
{
    const auto search = pattern.capabilities().has(KernelKind::ArgMaxX) ? indexByPool : indexOfExtreme;
    builder.define(pattern.result,
                   search(builder, builder.operand(pattern.node.inputs[0]), reducedAxisOf(pattern), false, 4));
}

Finding tooManyCandidates(const Pattern& pattern)
{
    return findingIf(pattern.input().shape[pattern.attributes().axis] > mostCandidates || !hasShortAxes(pattern),
                     "It reduces {} to {}.", formatShape(pattern.input().shape), formatShape(pattern.output().shape));
}

} // namespace

std::vector<OperatorRule> reductionRules()
{
    const Form byHalves{
        "An elementwise kernel that joins the two halves of the axis, again and again.", {}, lowerByHalves};
    const Condition fewCandidates{
        Sentence("At most 32,767 values may go into one result, and no axis that stays may be longer than {}.",
                 &Capabilities::maxSize),
        "Search in two steps.", tooManyCandidates};
    return {
        {.ops = {Op::ReduceSum},
         .rescalingForms = 1,
         .forms = {{.description = "For a tensor that is only widened, one sum over all the axes of consecutive "
                                   "REDUCE_SUMs, with the RESCALEs before and after. It follows the tensor's layout.",
                    .lower = lowerSummation,
                    .appliesTo = [](const Pattern& pattern) { return summationOf(pattern).has_value(); }},
                   {.description = "Over the last axis, a sum in 32 bits.",
                    .lower = lowerSumOfWords,
                    .appliesTo = sumsLastAxis},
                   byHalves}},
        {.ops = {Op::ReduceMax, Op::ReduceMin, Op::ReduceAny, Op::ReduceAll},
         .forms = {{.description = "A max or min pool, along any axis; for int32, only on a U85.",
                    .lower = lowerExtreme,
                    .appliesTo = suitsPool},
                   byHalves}},
        {.ops = {Op::ArgMax},
         .forms =
             {{"Along any axis: a pool that finds the position where the NPU has one, and otherwise a max pool over "
               "keys that join value and position.",
               {fewCandidates},
               lowerArgMax}}},
    };
}

} // namespace weir::lower::tosa
