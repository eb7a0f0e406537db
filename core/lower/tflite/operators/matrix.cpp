#include "lower/kernels/convolution.h"
#include "lower/kernels/matrix_product.h"
#include "lower/tflite/attributes.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "lower/tflite/operators/weighted.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

using program::KernelKind;

constexpr WeightedOperands matrixOperands{.isMatrixProduct = true};
/// BATCH_MATMUL has no bias, whatever else a file lists.
constexpr WeightedOperands batchOperands{.bias = SIZE_MAX, .isMatrixProduct = true};

double productFactor(const OperatorContext& context)
{
    return mixedFactor(context.input(0).scale(), context.input(1).scale(), context.output().scale());
}

bool hasConstantWeights(const OperatorContext& context)
{
    return context.input(1).isConstant();
}

/// A FULLY_CONNECTED's input, as rows of the length that its weights have.
Array inputRowsOf(TensorBuilder& builder, const OperatorContext& context)
{
    const int inputs = context.input(1).shape[1];
    const Array input = builder.arrayOf(context.op.input(0));
    const bool keepsShape = hasConstantWeights(context) && !input.shape.empty() && input.shape.back() == inputs;
    return input.reshaped(keepsShape ? input.shape : Shape{static_cast<int>(input.elements() / inputs), inputs});
}

Array outputRowsOf(TensorBuilder& builder, const OperatorContext& context, Shape inputShape)
{
    inputShape.back() = context.input(1).shape[0];
    return builder.produce(context.op.outputs[0]).reshaped(std::move(inputShape));
}

void lowerConstantFullyConnected(TensorBuilder& builder, const OperatorContext& context)
{
    const Shape& weights = context.input(1).shape;
    const Array input = inputRowsOf(builder, context);
    const Array output = outputRowsOf(builder, context, input.shape);
    multiplyRows(builder, matrixOperands.kernel(context, weights[0]),
                 {weights[0], 1, 1, weights[1], centredValuesOf(context.input(1))}, input, output);
}

void lowerComputedFullyConnected(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = inputRowsOf(builder, context);
    const Array output = outputRowsOf(builder, context, input.shape);
    const Array weights = builder.arrayOf(context.op.input(1));
    const ValueRange clamp = clampOf(context.op.options.activation, context.output());
    if (!context.has(2)) {
        multiplyVariables(builder, KernelSpec(KernelKind::ReduceSum, scaleOf(productFactor(context))).clampedTo(clamp),
                          input, weights, output);
        return;
    }
    const Array sums = builder.allocate(output.shape, plainInt32);
    multiplyVariables(builder, KernelSpec(KernelKind::ReduceSum), input, weights, sums);
    const Array bias = builder.arrayOf(context.op.input(2)).reshaped({output.shape.back()});
    scaleInto(builder, apply(builder, KernelSpec(KernelKind::Add), sums, bias), scaleOf(productFactor(context)),
              program::Rounding::Double, output, clamp);
}

/// `right` is [..., N, K], over a constant. Each of its matrices is the filter of the rows that meet it.
void multiplyByConstant(TensorBuilder& builder, const OperatorContext& context, const Array& left, const Array& right,
                        const Array& output)
{
    for (int axis = 0; axis < right.rank() - 2; ++axis) {
        if (right.shape[axis] > 1) {
            for (int i = 0; i < right.shape[axis]; ++i) {
                multiplyByConstant(builder, context, sliced(left, axis, {left.shape[axis] > 1 ? i : 0}),
                                   sliced(right, axis, {i}), sliced(output, axis, {i}));
            }
            return;
        }
    }
    weights::Filter filter{output.shape.back(), 1, 1, right.shape.back(), {}};
    const Blob& bytes = *context.input(1).data;
    for (const Bytes offset : offsetsAlong(right.axes)) {
        filter.values.push_back(static_cast<std::int8_t>(bytes[right.offset + offset]) - right.format.zeroPoint);
    }
    Compute kernel = batchOperands.kernel(context, filter.outputs);
    multiplyRows(builder, std::move(kernel), std::move(filter), left, output);
}

bool hasConstantMatrix(const OperatorContext& context)
{
    return context.input(1).isConstant() && context.input(1).type == DataType::Int8;
}

/// A BATCH_MATMUL's operand, with the axis that is summed over last.
Array matricesOf(TensorBuilder& builder, const OperatorContext& context, std::size_t position)
{
    const bool isSwapped = position == 0 ? context.op.options.adjointLeft : !context.op.options.adjointRight;
    const Array array = builder.arrayOf(context.op.input(position));
    const Array ranked = array.reshaped(withRank(array.shape, static_cast<int>(context.output().shape.size())));
    return isSwapped ? withLastTwoSwapped(builder, ranked) : ranked;
}

void lowerConstantMatmul(TensorBuilder& builder, const OperatorContext& context)
{
    const Array output = builder.produce(context.op.outputs[0]);
    const Array left = matricesOf(builder, context, 0);
    const Array right = matricesOf(builder, context, 1);
    multiplyByConstant(builder, context, stridesOf(left) ? left : builder.packed(left), right, output);
}

void lowerComputedMatmul(TensorBuilder& builder, const OperatorContext& context)
{
    const Array output = builder.produce(context.op.outputs[0]);
    const Array left = matricesOf(builder, context, 0);
    const Array right = matricesOf(builder, context, 1);
    multiplyVariables(builder, KernelSpec(KernelKind::ReduceSum, scaleOf(productFactor(context))), left, right, output);
}

/// The number of products in each sum.
int productDepthOf(const OperatorContext& context)
{
    return context.op.code == OpCode::BatchMatmul
               ? context.input().shape.end()[context.op.options.adjointLeft ? -2 : -1]
               : context.input(1).shape[1];
}

Finding variableProductFault(const OperatorContext& context)
{
    const int depth = productDepthOf(context);
    const std::int64_t columns = context.output().shape.back();
    const std::int64_t rows = context.op.code == OpCode::BatchMatmul ? context.output().shape.end()[-2]
                                                                     : context.output().elements() / columns;
    if (context.input(0).type != DataType::Int8 || context.input(1).type != DataType::Int8) {
        return fmt::format("They are {} and {}.", nameOf(context.input(0).type), nameOf(context.input(1).type));
    }
    if (context.has(2) && context.input(2).type != DataType::Int32) {
        return fmt::format("The bias is {}.", nameOf(context.input(2).type));
    }
    return findingIf(2 * std::min(rows, columns) > mostKernelsPerOperator || depth > 32768,
                     "The product is {}x{}, over {} values.", rows, columns, depth);
}

Condition variableProduct()
{
    return {"If the second operand is computed, both must be int8, the result at most 2,048 on its shorter side, and "
            "each sum over at most 32,768 values.",
            "Quantise the product to int8, or split it.", variableProductFault};
}

Condition shortRows()
{
    return {Sentence("Rows of the operands and of the result must have at most {} values.", &Capabilities::maxSize),
            "Split the layer.", [](const OperatorContext& context) {
                const int longest = std::max(productDepthOf(context), context.output().shape.back());
                return findingIf(longest > context.capabilities().maxSize, "One has {}.", longest);
            }};
}

OperatorRule fullyConnectedRule()
{
    std::vector<Condition> ifConstant = matrixOperands.numericConditions();
    ifConstant.insert(ifConstant.begin(),
                      Condition{"If the weights are constant, the bias must be too.",
                                "Add the bias with an operator of its own.", constantInputs("", {2}).check});
    ifConstant.push_back(matrixOperands.factorCondition());
    const Condition oneScale{"Computed weights must have one scale.", "Quantise them per tensor.",
                             singleScales({1}).check};
    const Condition defaultOrder{"Weights must be in the default order.", "Convert the model without shuffled weights.",
                                 [](const OperatorContext& context) {
                                     return findingIf(context.op.options.shuffledWeights, "They are shuffled.");
                                 }};
    return {
        .codes = {OpCode::FullyConnected},
        .conditions = {sharedType(quantisedTypes()), singleScales(), clampingActivation(), defaultOrder, shortRows()},
        .forms = {{.description = "With constant weights, a 1x1 convolution.",
                   .conditions = ifConstant,
                   .lower = lowerConstantFullyConnected,
                   .appliesTo = hasConstantWeights},
                  {.description = "With computed weights, as BATCH_MATMUL.",
                   .conditions = {variableProduct(), oneScale, matrixOperands.factorCondition()},
                   .lower = lowerComputedFullyConnected,
                   .needs = needsKernels({KernelKind::ReduceSum}),
                   .appliesTo = std::not_fn(hasConstantWeights)}}};
}

std::int64_t deepestProduct(const Capabilities& capabilities)
{
    return capabilities.maxWeightSum / capabilities.maxWeight;
}

OperatorRule batchMatmulRule()
{
    const Condition shortSums{Sentence("Each sum must be over at most {} values.", deepestProduct),
                              "Split the product.", [](const OperatorContext& context) {
                                  return findingIf(productDepthOf(context) > deepestProduct(context.capabilities()),
                                                   "It has {}.", productDepthOf(context));
                              }};
    return {
        .codes = {OpCode::BatchMatmul},
        .conditions = {sharedType({DataType::Int8, DataType::Int16}), singleScales({0, 1}), shortRows(), shortSums,
                       moderateFactor(productFactor)},
        .forms = {{.description = "A 1x1 convolution for each matrix of a constant int8 right operand.",
                   .lower = lowerConstantMatmul,
                   .appliesTo = hasConstantMatrix},
                  {.description = "A multiplication and a sum for each row or column of the result, whichever are "
                                  "fewer. Attention goes from its first product to its second in tiles of one head's "
                                  "rows, if only a SOFTMAX, tables, additions and multiplications lie between.",
                   .conditions = {variableProduct()},
                   .lower = lowerComputedMatmul,
                   .needs = needsKernels({KernelKind::ReduceSum})}}};
}

} // namespace

std::vector<OperatorRule> matrixRules()
{
    return {fullyConnectedRule(), batchMatmulRule()};
}

} // namespace weir::lower::tflite
