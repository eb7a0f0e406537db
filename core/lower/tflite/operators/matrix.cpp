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

void addBiasAndScale(TensorBuilder& builder, const OperatorContext& context, const Array& sums, const Array& output)
{
    const Array bias = builder.arrayOf(context.op.input(2)).reshaped({output.shape.back()});
    scaleInto(builder, apply(builder, KernelSpec(KernelKind::Add), sums, bias), scaleOf(productFactor(context)),
              program::Rounding::Double, output, clampOf(context.op.options.activation, context.output()));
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
    addBiasAndScale(builder, context, sums, output);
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

void lowerComputedMatmul(TensorBuilder& builder, const OperatorContext& context)
{
    const Array output = builder.produce(context.op.outputs[0]);
    const Array left = matricesOf(builder, context, 0);
    const Array right = matricesOf(builder, context, 1);
    multiplyVariables(builder, KernelSpec(KernelKind::ReduceSum, scaleOf(productFactor(context))), left, right, output);
}

/// The reference scales sums of int16 by a multiplier of 15 bits.
KernelSpec nativeProductOf(const OperatorContext& context)
{
    const double factor = productFactor(context);
    return context.input().type == DataType::Int16
               ? KernelSpec(KernelKind::MatrixProduct, scaleOf(reference::quantiseMultiplier16(factor)),
                            program::Rounding::Natural)
               : KernelSpec(KernelKind::MatrixProduct, scaleOf(factor));
}

void lowerNativeMatmul(TensorBuilder& builder, const OperatorContext& context)
{
    const Array left = matricesOf(builder, context, 0);
    const Array right = matricesOf(builder, context, 1);
    builder.define(context.op.outputs[0], multiplyNatively(builder, nativeProductOf(context), left, right,
                                                           context.output().shape, formatOf(context.output())));
}

/// The number of products in each sum.
int productDepthOf(const OperatorContext& context)
{
    return context.op.code == OpCode::BatchMatmul
               ? context.input().shape.end()[context.op.options.adjointLeft ? -2 : -1]
               : context.input(1).shape[1];
}

Finding nativeProductFault(const OperatorContext& context)
{
    const bool isBatched = context.op.code == OpCode::BatchMatmul;
    const DataType type = context.input().type;
    if (type != context.input(1).type || (type != DataType::Int8 && !isBatched)) {
        return fmt::format("They are {} and {}.", nameOf(type), nameOf(context.input(1).type));
    }
    if (!isBatched && context.has(2) && context.input(2).type != DataType::Int32) {
        return fmt::format("The bias is {}.", nameOf(context.input(2).type));
    }
    const Shape& shape = context.output().shape;
    const int matrices = isBatched ? productOf(shape, 0, static_cast<int>(shape.size()) - 2) : 1;
    return findingIf(matrices > mostKernelsPerOperator || productDepthOf(context) > 32768,
                     "It has {} matrices, with sums over {} values.", matrices, productDepthOf(context));
}

void lowerConstantMatmul(TensorBuilder& builder, const OperatorContext& context)
{
    if (builder.capabilities().has(KernelKind::MatrixProduct) && !nativeProductFault(context) &&
        builder.takes(Alternative::ConstantProduct, context.output().bytes())) {
        lowerNativeMatmul(builder, context);
        return;
    }
    const Array output = builder.produce(context.op.outputs[0]);
    const Array left = matricesOf(builder, context, 0);
    const Array right = matricesOf(builder, context, 1);
    multiplyByConstant(builder, context, stridesOf(left) ? left : builder.packed(left), right, output);
}

void lowerNativeFullyConnected(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = inputRowsOf(builder, context);
    const Array weights = builder.arrayOf(context.op.input(1));
    const Shape shape = {input.shape[0], weights.shape[0]};
    const ValueRange clamp = clampOf(context.op.options.activation, context.output());
    if (!context.has(2)) {
        builder.define(context.op.outputs[0], multiplyNatively(builder, nativeProductOf(context).clampedTo(clamp),
                                                               input, weights, shape, formatOf(context.output())));
        return;
    }
    addBiasAndScale(builder, context,
                    multiplyNatively(builder, KernelSpec(KernelKind::MatrixProduct), input, weights, shape, plainInt32),
                    outputRowsOf(builder, context, input.shape));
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

double largestProduct(const OperatorContext& context)
{
    return reachOf(context.input(0)) * reachOf(context.input(1)) * productDepthOf(context) * productFactor(context);
}

Condition nativeProduct()
{
    return {"The operands must both be int8, or int16 in a BATCH_MATMUL, in at most 4,096 matrices, and each sum over "
            "at most 32,768 values.",
            "Quantise the product to int8, or split it.", nativeProductFault};
}

bool expandsProducts(const Capabilities& capabilities)
{
    return capabilities.has(KernelKind::ReduceSum) && !capabilities.has(KernelKind::MatrixProduct);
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
                  {.description = "With computed weights, the NPU's own matrix product. A bias is added in 32 bits.",
                   .conditions = {nativeProduct(), oneScale, matrixOperands.factorCondition(),
                                  staysWithinInt32(largestProduct)},
                   .lower = lowerNativeFullyConnected,
                   .needs = needsKernels({KernelKind::MatrixProduct}),
                   .appliesTo = std::not_fn(hasConstantWeights)},
                  {.description = "With computed weights, as BATCH_MATMUL.",
                   .conditions = {variableProduct(), oneScale, matrixOperands.factorCondition()},
                   .lower = lowerComputedFullyConnected,
                   .needs = expandsProducts,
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
                       moderateFactor(productFactor), staysWithinInt32(largestProduct)},
        .forms = {{.description = "A 1x1 convolution for each matrix of a constant int8 right operand.",
                   .lower = lowerConstantMatmul,
                   .appliesTo = hasConstantMatrix},
                  {.description = "The NPU's own matrix product, for each matrix. An operand's producer transposes it "
                                  "if need be, and attention is made a few rows at a time, for all its heads.",
                   .conditions = {nativeProduct()},
                   .lower = lowerNativeMatmul,
                   .needs = needsKernels({KernelKind::MatrixProduct})},
                  {.description = "A multiplication and a sum for each row or column of the result, whichever are "
                                  "fewer. Attention goes from its first product to its second in tiles of one head's "
                                  "rows, if only a SOFTMAX, tables, additions and multiplications lie between.",
                   .conditions = {variableProduct()},
                   .lower = lowerComputedMatmul,
                   .needs = expandsProducts}}};
}

} // namespace

std::vector<OperatorRule> matrixRules()
{
    return {fullyConnectedRule(), batchMatmulRule()};
}

} // namespace weir::lower::tflite
