#include "lower/kernels/gather.h"
#include "lower/kernels/padding.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"

namespace weir::lower::tflite {
namespace {

/// docs/hardware/lowering.md, section 11.
void lowerReshape(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    if (builder.isPassedOn(context.op.input(0)) || !builder.isWholeValue(input) || builder.constantOf(input) ||
        builder.borderOf(input)) {
        builder.define(context.op.outputs[0], input);
    } else {
        const Array output = builder.produce(context.op.outputs[0]);
        builder.move(input, output).isKept = true;
    }
}

Array permuted(TensorBuilder& builder, const Array& array, const Shape& shape, const std::vector<int>& order)
{
    return transposed(builder.separable(array.reshaped(shape)), order);
}

std::vector<int> permutationOf(const OperatorContext& context)
{
    std::vector<int> order = context.integers(1);
    for (int& axis : order) {
        axis = Operands::resolveAxis(axis, order.size());
    }
    return order;
}

void lowerTranspose(TensorBuilder& builder, const OperatorContext& context)
{
    const Array input = builder.arrayOf(context.op.input(0));
    builder.define(context.op.outputs[0], permuted(builder, input, input.shape, permutationOf(context)));
}

Finding tangledPermutation(const OperatorContext& context)
{
    const Array input{.axes = merged({{context.input().elements(), 1}}), .shape = context.input().shape};
    const LoopNest nest =
        *loopNestOf({input.reshaped(context.output().shape), transposed(input, permutationOf(context))});
    const std::int64_t copies = tilingOf(context.capabilities(), nest, {1, 1, 1}).kernels();
    return findingIf(copies > mostKernelsPerOperator, "It would take {}.", copies);
}

void lowerReverse(TensorBuilder& builder, const OperatorContext& context)
{
    Array array = builder.arrayOf(context.op.input(0));
    std::set<int> dimensions;
    for (const int axis : context.integers(1)) {
        dimensions.insert(Operands::resolveAxis(axis, array.shape.size()));
    }
    for (const int dimension : dimensions) {
        array = slicedOrCopied(builder, array, dimension, {array.shape[dimension] - 1, array.shape[dimension], -1});
    }
    builder.define(context.op.outputs[0], array);
}

void lowerDepthBlocks(TensorBuilder& builder, const OperatorContext& context)
{
    const bool toSpace = context.op.code == OpCode::DepthToSpace;
    const Shape& deep = toSpace ? context.input().shape : context.output().shape;
    const int block = context.op.options.blockSize;
    const Shape shape{deep[0], deep[1], toSpace ? deep[2] : block, toSpace ? block : deep[2], deep[3] / block};
    builder.define(context.op.outputs[0],
                   permuted(builder, builder.arrayOf(context.op.input(0)), shape, {0, 1, 3, 2, 4}));
}

/// The operands of SPACE_TO_BATCH_ND or its inverse, with two spatial axes even if it has one.
struct BatchBlocks {
    Shape spatial;
    Shape batched;
    std::vector<int> blocks;
    std::vector<int> margins;

    BatchBlocks(const OperatorContext& context, const Tensor& spatialSide, const Tensor& batchedSide)
        : spatial(spatialSide.shape), batched(batchedSide.shape), blocks(context.integers(1)),
          margins(context.integers(2))
    {
        if (blocks.size() == 1) {
            spatial.insert(spatial.begin() + 2, 1);
            batched.insert(batched.begin() + 2, 1);
            blocks.push_back(1);
            margins.resize(4);
        }
    }
};

void lowerSpaceToBatch(TensorBuilder& builder, const OperatorContext& context)
{
    const auto [spatial, batched, blocks, margins] = BatchBlocks(context, context.input(), context.output());
    const Array whole =
        padded(builder, builder.arrayOf(context.op.input(0)).reshaped(spatial),
               {0, 0, margins[0], margins[1], margins[2], margins[3], 0, 0}, formatOf(context.output()).zeroPoint);
    builder.define(context.op.outputs[0],
                   permuted(builder, whole, {spatial[0], batched[1], blocks[0], batched[2], blocks[1], spatial[3]},
                            {2, 4, 0, 1, 3, 5}));
}

void lowerBatchToSpace(TensorBuilder& builder, const OperatorContext& context)
{
    const auto [spatial, batched, blocks, margins] = BatchBlocks(context, context.output(), context.input());
    const Array whole =
        permuted(builder, builder.arrayOf(context.op.input(0)),
                 {blocks[0], blocks[1], spatial[0], batched[1], batched[2], spatial[3]}, {2, 3, 0, 4, 1, 5})
            .reshaped({spatial[0], batched[1] * blocks[0], batched[2] * blocks[1], spatial[3]});
    const Array rows = slicedOrCopied(builder, whole, 1, {margins[0], spatial[1]});
    builder.define(context.op.outputs[0], slicedOrCopied(builder, rows, 2, {margins[2], spatial[2]}));
}

} // namespace

std::vector<OperatorRule> rearrangingRules()
{
    using enum OpCode;
    const std::string likeTranspose = "As the TRANSPOSE that it is.";
    const Condition constantBlocks = constantInputs("Blocks and margins", {1, 2});
    return {
        {.codes = {Reshape, Squeeze, ExpandDims},
         .forms = {{"Bypassed if the NPU makes its source and nothing else reads that. Otherwise a DMA copy, which is "
                    "a NOP if "
                    "both ends can share an address.",
                    {},
                    lowerReshape}}},
        {.codes = {Transpose},
         .forms =
             {{"A view. Elementwise operators, reductions, pads and concatenations keep its layout, so pairs cancel; a "
               "shuffle of channels goes into its reader's weights. What is left is written by its producer, or "
               "copied.",
               {constantInputs("The permutation", {1}),
                {"As a copy, it must take at most 4,096 kernels.", "Move fewer axes at once.", tangledPermutation}},
               lowerTranspose}}},
        {.codes = {ReverseV2},
         .forms = {{"A copy that writes backwards.", {constantInputs("Axes", {1})}, lowerReverse}}},
        {.codes = {DepthToSpace, SpaceToDepth}, .forms = {{likeTranspose, {}, lowerDepthBlocks}}},
        {.codes = {SpaceToBatchNd}, .forms = {{"A PAD and a TRANSPOSE.", {constantBlocks}, lowerSpaceToBatch}}},
        {.codes = {BatchToSpaceNd}, .forms = {{"A TRANSPOSE and a SLICE.", {constantBlocks}, lowerBatchToSpace}}},
    };
}

} // namespace weir::lower::tflite
