#include "lower/conditions.h"
#include "lower/operators/families.h"
#include "lower/operators/padding.h"
#include "lower/strands.h"

namespace weir::lower {
namespace {

/// docs/hardware/lowering.md, section 11.
void lowerReshape(Builder& builder, const Site& site)
{
    const Array input = builder.arrayOf(site.op.input(0));
    if (builder.isPassedOn(site.op.input(0)) || !builder.isWholeValue(input) || builder.constantOf(input) ||
        builder.borderOf(input)) {
        builder.define(site.op.outputs[0], input);
    } else {
        const Array output = builder.produce(site.op.outputs[0]);
        builder.move(input, output).isKept = true;
    }
}

Array permuted(Builder& builder, const Array& array, const Shape& shape, const std::vector<int>& order)
{
    return transposed(builder.separable(array.reshaped(shape)), order);
}

std::vector<int> permutationOf(const Site& site)
{
    std::vector<int> order = site.integers(1);
    for (int& axis : order) {
        axis = Operands::resolveAxis(axis, order.size());
    }
    return order;
}

void lowerTranspose(Builder& builder, const Site& site)
{
    const Array input = builder.arrayOf(site.op.input(0));
    builder.define(site.op.outputs[0], permuted(builder, input, input.shape, permutationOf(site)));
}

Finding tangledPermutation(const Site& site)
{
    const Array input{.axes = merged({{site.input().elements(), 1}}), .shape = site.input().shape};
    const Lattice lattice = *latticeOf({input.reshaped(site.output().shape), transposed(input, permutationOf(site))});
    const std::int64_t copies = tilingOf(lattice, {1, 1, 1}).kernels();
    return findingIf(copies > mostKernelsPerOperator, "It would take {}.", copies);
}

void lowerReverse(Builder& builder, const Site& site)
{
    Array array = builder.arrayOf(site.op.input(0));
    std::set<int> dimensions;
    for (const int axis : site.integers(1)) {
        dimensions.insert(Operands::resolveAxis(axis, array.shape.size()));
    }
    for (const int dimension : dimensions) {
        array = taken(builder, array, dimension, {array.shape[dimension] - 1, array.shape[dimension], -1});
    }
    builder.define(site.op.outputs[0], array);
}

void lowerDepthBlocks(Builder& builder, const Site& site)
{
    const bool toSpace = site.op.code == OpCode::DepthToSpace;
    const Shape& deep = toSpace ? site.input().shape : site.output().shape;
    const int block = site.op.options.blockSize;
    const Shape shape{deep[0], deep[1], toSpace ? deep[2] : block, toSpace ? block : deep[2], deep[3] / block};
    builder.define(site.op.outputs[0], permuted(builder, builder.arrayOf(site.op.input(0)), shape, {0, 1, 3, 2, 4}));
}

/// The operands of SPACE_TO_BATCH_ND or its inverse, with two spatial axes even if it has one.
struct BatchBlocks {
    Shape spatial;
    Shape batched;
    std::vector<int> blocks;
    std::vector<int> margins;

    BatchBlocks(const Site& site, const Tensor& spatialSide, const Tensor& batchedSide)
        : spatial(spatialSide.shape), batched(batchedSide.shape), blocks(site.integers(1)), margins(site.integers(2))
    {
        if (blocks.size() == 1) {
            spatial.insert(spatial.begin() + 2, 1);
            batched.insert(batched.begin() + 2, 1);
            blocks.push_back(1);
            margins.resize(4);
        }
    }
};

void lowerSpaceToBatch(Builder& builder, const Site& site)
{
    const auto [spatial, batched, blocks, margins] = BatchBlocks(site, site.input(), site.output());
    const Array whole =
        padded(builder, builder.arrayOf(site.op.input(0)).reshaped(spatial),
               {0, 0, margins[0], margins[1], margins[2], margins[3], 0, 0}, formatOf(site.output()).zeroPoint);
    builder.define(site.op.outputs[0],
                   permuted(builder, whole, {spatial[0], batched[1], blocks[0], batched[2], blocks[1], spatial[3]},
                            {2, 4, 0, 1, 3, 5}));
}

void lowerBatchToSpace(Builder& builder, const Site& site)
{
    const auto [spatial, batched, blocks, margins] = BatchBlocks(site, site.output(), site.input());
    const Array whole =
        permuted(builder, builder.arrayOf(site.op.input(0)),
                 {blocks[0], blocks[1], spatial[0], batched[1], batched[2], spatial[3]}, {2, 3, 0, 4, 1, 5})
            .reshaped({spatial[0], batched[1] * blocks[0], batched[2] * blocks[1], spatial[3]});
    const Array rows = taken(builder, whole, 1, {margins[0], spatial[1]});
    builder.define(site.op.outputs[0], taken(builder, rows, 2, {margins[2], spatial[2]}));
}

} // namespace

std::vector<Rule> rearrangingRules()
{
    using enum OpCode;
    const std::string likeTranspose = "As the TRANSPOSE that it is.";
    const Condition constantBlocks = constantInputs("Blocks and margins", {1, 2});
    return {
        {{Reshape, Squeeze, ExpandDims},
         "Bypassed if the NPU makes its source and nothing else reads that. Otherwise a DMA copy, which is a NOP if "
         "both ends can share an address.",
         {},
         lowerReshape},
        {{Transpose},
         "A view. Elementwise operators, reductions, pads and concatenations keep its layout, so pairs cancel; a "
         "shuffle of channels goes into its reader's weights. What is left is written by its producer, or copied.",
         {constantInputs("The permutation", {1}),
          {"As a copy, it must take at most 4,096 kernels.", "Move fewer axes at once.", tangledPermutation}},
         lowerTranspose},
        {{ReverseV2}, "A copy that writes backwards.", {constantInputs("Axes", {1})}, lowerReverse},
        {{DepthToSpace, SpaceToDepth}, likeTranspose, {}, lowerDepthBlocks},
        {{SpaceToBatchNd}, "A PAD and a TRANSPOSE.", {constantBlocks}, lowerSpaceToBatch},
        {{BatchToSpaceNd}, "A TRANSPOSE and a SLICE.", {constantBlocks}, lowerBatchToSpace},
    };
}

} // namespace weir::lower
