#include "lower/kernels/reduction.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "model/shapes.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

using program::KernelKind;
using program::Rounding;

std::int64_t reducedCount(const OperatorContext& context)
{
    return context.input().elements() / context.output().elements();
}

double sumFactorOf(const OperatorContext& context)
{
    return double{context.input().scale()} / context.output().scale();
}

double largestSum(const OperatorContext& context)
{
    return reachOf(context.input()) * sumFactorOf(context) *
           (context.op.code == OpCode::Mean ? 1 : static_cast<double>(reducedCount(context)));
}

Requantisation requantisationOf(const OperatorContext& context)
{
    const reference::Multiplier factor = reference::quantiseMultiplier(sumFactorOf(context));
    return context.op.code == OpCode::Mean
               ? Requantisation{scaleOf(reference::meanMultiplier(factor, reducedCount(context))), Rounding::Double,
                                formatOf(context.output())}
               : Requantisation{scaleOf(factor), Rounding::Natural, formatOf(context.output())};
}

void lowerSum(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    builder.define(context.op.outputs[0],
                   reduceSum(builder, input, reducedAxes(context.operands()), requantisationOf(context)));
}

void lowerExtreme(TensorBuilder& builder, const OperatorContext& context)
{
    const bool isLeast = context.op.code == OpCode::ReduceMin || context.op.code == OpCode::ReduceAll;
    const Array input = builder.arrayOf(context.op.input(0)).raw();
    builder.define(context.op.outputs[0], reduceExtreme(builder, input, reducedAxes(context.operands()), isLeast));
}

template <auto Search>
void lowerSearch(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0)).raw();
    builder.define(context.op.outputs[0], Search(builder, input, reducedAxes(context.operands()),
                                                 context.op.code == OpCode::ArgMin, bitsOf(context.output().type) / 8));
}

/// Adds that axes are constant, and that at most `most` values go into each result.
std::vector<Condition> reductionConditions(std::vector<Condition> first,
                                           const std::function<int(const Capabilities&)>& most)
{
    const auto check = [most](const OperatorContext& context) {
        const int longest = std::ranges::max(withRank(context.output().shape, 1));
        return findingIf(
            reducedCount(context) > most(context.capabilities()) || longest > context.capabilities().maxSize,
            "It reduces {} to {}.", formatShape(context.input().shape), formatShape(context.output().shape));
    };
    first.push_back(constantInputs("Axes", {1}));
    first.push_back({Sentence("At most {} values may go into one result, and no axis that stays may be longer than {}.",
                              most, &Capabilities::maxSize),
                     "Reduce in two steps.", check});
    return first;
}

} // namespace

std::vector<OperatorRule> reductionRules()
{
    using enum OpCode;
    const Condition narrowSums{
        "An int16 sum must have at most 65,536 values.", "Reduce in two steps.", [](const OperatorContext& context) {
            return findingIf(context.input().type == DataType::Int16 && reducedCount(context) > 65536, "It has {}.",
                             formatCount(reducedCount(context)));
        }};
    const Condition wideIndices{
        "The output must be int32 or int64.", "Ask for int32 indices.", [](const OperatorContext& context) {
            const DataType type = context.output().type;
            return findingIf(type != DataType::Int32 && type != DataType::Int64, "It is {}.", nameOf(type));
        }};
    return {
        {.codes = {Mean, Sum},
         .forms =
             {{"A depthwise convolution with weights of 1, over any axes; over the last axis, a 1x1 convolution. "
               "A large window is summed in steps and rounded once. A U85 has pools that do the same without weights.",
               reductionConditions({sharedType(quantisedTypes()), singleScales(), moderateFactor(sumFactorOf),
                                    narrowSums, staysWithinInt32(largestSum)},
                                   [](const Capabilities&) { return 1 << 23; }),
               lowerSum, needsKernels({KernelKind::ReduceSum})}}},
        {.codes = {ReduceMax, ReduceMin, ReduceAny, ReduceAll},
         .forms = {{"For int32, a max or min pool, over any axes.",
                    reductionConditions({sharedType({DataType::Int32})}, &Capabilities::maxPoolArea), lowerExtreme,
                    hasInt32Kernels, hasInt32Input},
                   {"A max pool, over any axes. For a minimum, a min pool on a U85; otherwise the values are "
                    "complemented before and after.",
                    reductionConditions(
                        {sharedType({DataType::Int8, DataType::UInt8, DataType::Int16, DataType::Bool})},
                        &Capabilities::maxPoolArea),
                    lowerExtreme}}},
        {.codes = {ArgMax, ArgMin},
         .conditions =
             reductionConditions({inputType(quantisedTypes()), wideIndices}, [](const Capabilities&) { return 32767; }),
         .forms =
             {{"One pool that finds the position, along any axis. For a minimum, the values are complemented first.",
               {},
               lowerSearch<indexByPool>,
               needsKernels({KernelKind::ArgMaxX})},
              {"A max pool over keys that join value and position, along any axis.",
               {},
               lowerSearch<indexOfExtreme>,
               std::not_fn(needsKernels({KernelKind::ArgMaxX}))}}},
    };
}

} // namespace weir::lower::tflite
