#include "lower/formula.h"
#include "lower/hardware.h"
#include "lower/operators/families.h"
#include "lower/operators/weighted.h"
#include "lower/scales.h"

#include <algorithm>
#include <numeric>

namespace weir::lower {
namespace {

using program::KernelKind;

constexpr Weighted matrixOperands{.isMatrixProduct = true};
/// BATCH_MATMUL has no bias, whatever else a file lists.
constexpr Weighted batchOperands{.bias = SIZE_MAX, .isMatrixProduct = true};

Array withLastTwoSwapped(Builder& builder, const Array& array)
{
    std::vector<int> order(array.rank());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[array.rank() - 1], order[array.rank() - 2]);
    return transposed(builder.separable(array), order);
}

/// output[..., r, n] = the sum over k of left[..., r, k] * right[..., n, k], one column at a time.
void multiplyVariables(Builder& builder, const Formula& sum, Array left, Array right, Array output)
{
    const int rows = output.rank() - 2;
    if (output.shape[rows] < output.shape[rows + 1]) {
        std::swap(left, right);
        output = withLastTwoSwapped(builder, output);
    }
    Shape shape = output.shape;
    shape.back() = left.shape.back();
    left = builder.addressable(broadcast(builder.separable(left), shape));
    right = builder.addressable(right);
    for (int column = 0; column < output.shape.back(); ++column) {
        const Array products = builder.allocate(shape, plainInt32);
        applyInto(builder, Formula(KernelKind::Mul), left, sliced(right, right.rank() - 2, {column}), products);
        applyPerPixel(builder, sum.kernel(plainInt32, output.format), products, sliced(output, rows + 1, {column}));
    }
}

double productFactor(const Site& site)
{
    return mixedFactor(site.input(0).scale(), site.input(1).scale(), site.output().scale());
}

void lowerFullyConnected(Builder& builder, const Site& site)
{
    const int outputs = site.input(1).shape[0];
    const int inputs = site.input(1).shape[1];
    Array input = builder.arrayOf(site.op.input(0));
    const bool isConstant = site.input(1).isConstant();
    if (!isConstant || input.shape.empty() || input.shape.back() != inputs) {
        input = input.reshaped({static_cast<int>(input.elements() / inputs), inputs});
    }
    Shape shape = input.shape;
    shape.back() = outputs;
    const Array output = builder.produce(site.op.outputs[0]).reshaped(shape);
    if (isConstant) {
        multiplyRows(builder, matrixOperands.kernel(site, outputs),
                     {outputs, 1, 1, inputs, centredValuesOf(site.input(1))}, input, output);
        return;
    }
    const Array weights = builder.arrayOf(site.op.input(1));
    const ValueRange clamp = clampOf(site.op.options.activation, site.output());
    if (!site.has(2)) {
        multiplyVariables(builder, Formula(KernelKind::ReduceSum, scaleOf(productFactor(site))).clampedTo(clamp), input,
                          weights, output);
        return;
    }
    const Array sums = builder.allocate(shape, plainInt32);
    multiplyVariables(builder, Formula(KernelKind::ReduceSum), input, weights, sums);
    const Array bias = builder.arrayOf(site.op.input(2)).reshaped({outputs});
    scaleInto(builder, apply(builder, Formula(KernelKind::Add), sums, bias), scaleOf(productFactor(site)),
              program::Rounding::Double, output, clamp);
}

/// `right` is [..., N, K], over a constant. Each of its matrices is the filter of the rows that meet it.
void multiplyByConstant(Builder& builder, const Site& site, const Array& left, const Array& right, const Array& output)
{
    for (int axis = 0; axis < right.rank() - 2; ++axis) {
        if (right.shape[axis] > 1) {
            for (int i = 0; i < right.shape[axis]; ++i) {
                multiplyByConstant(builder, site, sliced(left, axis, {left.shape[axis] > 1 ? i : 0}),
                                   sliced(right, axis, {i}), sliced(output, axis, {i}));
            }
            return;
        }
    }
    weights::Filter filter{output.shape.back(), 1, 1, right.shape.back(), {}};
    const Blob& bytes = *site.input(1).data;
    for (const Bytes offset : offsetsAlong(right.axes)) {
        filter.values.push_back(static_cast<std::int8_t>(bytes[right.offset + offset]) - right.format.zeroPoint);
    }
    Compute kernel = batchOperands.kernel(site, filter.outputs);
    multiplyRows(builder, std::move(kernel), std::move(filter), left, output);
}

bool hasConstantMatrix(const Site& site)
{
    return site.input(1).isConstant() && site.input(1).type == DataType::Int8;
}

void lowerBatchMatmul(Builder& builder, const Site& site)
{
    const Array output = builder.produce(site.op.outputs[0]);
    const auto operand = [&](std::size_t position, bool isSwapped) {
        const Array array = builder.arrayOf(site.op.input(position));
        const Array ranked = array.reshaped(withRank(array.shape, output.rank()));
        return isSwapped ? withLastTwoSwapped(builder, ranked) : ranked;
    };
    const Array left = operand(0, site.op.options.adjointLeft);
    const Array right = operand(1, !site.op.options.adjointRight);
    if (hasConstantMatrix(site)) {
        multiplyByConstant(builder, site, stridesOf(left) ? left : builder.packed(left), right, output);
    } else {
        multiplyVariables(builder, Formula(KernelKind::ReduceSum, scaleOf(productFactor(site))), left, right, output);
    }
}

Finding variableProductFault(const Site& site, int depth)
{
    const std::int64_t columns = site.output().shape.back();
    const std::int64_t rows =
        site.op.code == OpCode::BatchMatmul ? site.output().shape.end()[-2] : site.output().elements() / columns;
    if (site.input(0).type != DataType::Int8 || site.input(1).type != DataType::Int8) {
        return fmt::format("They are {} and {}.", nameOf(site.input(0).type), nameOf(site.input(1).type));
    }
    if (site.has(2) && site.input(2).type != DataType::Int32) {
        return fmt::format("The bias is {}.", nameOf(site.input(2).type));
    }
    return findingIf(2 * std::min(rows, columns) > mostKernelsPerOperator || depth > 32768,
                     "The product is {}x{}, over {} values.", rows, columns, depth);
}

Condition variableProduct(bool (*isConstant)(const Site&), int (*depthOf)(const Site&))
{
    return {"If the second operand is computed, both must be int8, the result at most 2,048 on its shorter side, and "
            "each sum over at most 32,768 values.",
            "Quantise the product to int8, or split it.", [=](const Site& site) {
                return isConstant(site) ? std::nullopt : variableProductFault(site, depthOf(site));
            }};
}

Condition productDepth(int (*depthOf)(const Site&))
{
    return {"Rows of the operands and of the result must have at most 65,536 values.", "Split the layer.",
            [=](const Site& site) {
                const int longest = std::max(depthOf(site), site.output().shape.back());
                return findingIf(longest > hardware::maxSize, "One has {}.", longest);
            }};
}

std::vector<Condition> fullyConnectedConditions()
{
    const auto isConstant = [](const Site& site) { return site.input(1).isConstant(); };
    const auto depthOf = [](const Site& site) { return site.input(1).shape[1]; };
    std::vector<Condition> conditions = {
        sharedType(quantisedTypes()),
        singleScales(),
        clampingActivation(),
        {"Weights must be in the default order.", "Convert the model without shuffled weights.",
         [](const Site& site) { return findingIf(site.op.options.shuffledWeights, "They are shuffled."); }},
        productDepth(depthOf),
        variableProduct(isConstant, depthOf),
        {"Computed weights must have one scale.", "Quantise them per tensor.",
         [=](const Site& site) { return isConstant(site) ? std::nullopt : singleScales({1}).check(site); }},
        {"If the weights are constant, the bias must be too.", "Add the bias with an operator of its own.",
         [=](const Site& site) { return isConstant(site) ? constantInputs("", {2}).check(site) : std::nullopt; }},
    };
    for (Condition& condition : matrixOperands.numericConditions()) {
        condition.check = [=, check = condition.check](const Site& site) {
            return isConstant(site) ? check(site) : std::nullopt;
        };
        conditions.push_back(condition);
    }
    conditions.push_back(matrixOperands.factorCondition());
    return conditions;
}

std::vector<Condition> batchMatmulConditions()
{
    const auto depthOf = [](const Site& site) {
        return site.input().shape.end()[site.op.options.adjointLeft ? -2 : -1];
    };
    return {sharedType({DataType::Int8, DataType::Int16}),
            singleScales({0, 1}),
            productDepth(depthOf),
            variableProduct(hasConstantMatrix, depthOf),
            {"A constant operand must have at most 32,639 rows.", "Split the product.",
             [=](const Site& site) {
                 return findingIf(std::int64_t{depthOf(site)} * hardware::maxWeight > hardware::maxWeightSum,
                                  "It has {}.", depthOf(site));
             }},
            moderateFactor(productFactor)};
}

} // namespace

std::vector<Rule> matrixRules()
{
    return {
        {{OpCode::FullyConnected},
         "A 1x1 convolution. With computed weights, as BATCH_MATMUL.",
         fullyConnectedConditions(),
         lowerFullyConnected},
        {{OpCode::BatchMatmul},
         "A 1x1 convolution for each matrix of a constant int8 right operand. Otherwise a multiplication and a sum "
         "for each row or column of the result, whichever are fewer.",
         batchMatmulConditions(),
         lowerBatchMatmul},
    };
}

} // namespace weir::lower
