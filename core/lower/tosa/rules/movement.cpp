#include "lower/kernels/concatenation.h"
#include "lower/kernels/gather.h"
#include "lower/kernels/padding.h"
#include "lower/tosa/rules/rule_groups.h"

namespace weir::lower::tosa {
namespace {

void lowerRenaming(NetworkBuilder& builder, const Pattern& pattern)
{
    builder.define(pattern.result, builder.operand(pattern.node.inputs[0]));
}

void lowerTranspose(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array input = builder.separable(builder.operand(pattern.node.inputs[0]));
    builder.define(pattern.result,
                   builder.forAllReaders(pattern.result, transposed(input, pattern.attributes().perms)));
}

void lowerSlice(NetworkBuilder& builder, const Pattern& pattern)
{
    const std::vector<int> starts = pattern.integers(1);
    Array array = builder.operand(pattern.node.inputs[0]);
    for (int axis = 0; axis < array.rank(); ++axis) {
        array = slicedOrCopied(builder, array, axis, {starts[axis], pattern.output().shape[axis]});
    }
    builder.define(pattern.result, array);
}

void lowerConcat(NetworkBuilder& builder, const Pattern& pattern)
{
    const int axis = pattern.attributes().axis;
    std::vector<Array> given;
    given.reserve(pattern.node.inputs.size());
    for (const TensorId id : pattern.node.inputs) {
        given.push_back(builder.operand(id));
    }
    const std::vector<Array> parts = fewestParts(builder, given, axis);
    const Array whole = builder.produce(pattern.result, builder.orderFor(pattern.result, parts));
    int first = 0;
    for (const Array& part : parts) {
        builder.move(part, sliced(whole, axis, {first, part.shape[axis]}));
        first += part.shape[axis];
    }
    builder.noteConcatenation({whole, std::move(given), axis});
}

void lowerPad(NetworkBuilder& builder, const Pattern& pattern)
{
    builder.define(pattern.result,
                   padded(builder, builder.operand(pattern.node.inputs[0]), pattern.integers(1), pattern.integer(2)));
}

void lowerTile(NetworkBuilder& builder, const Pattern& pattern)
{
    builder.define(pattern.result, tiledCopies(builder, builder.operand(pattern.node.inputs[0]), pattern.integers(1)));
}

void lowerReverse(NetworkBuilder& builder, const Pattern& pattern)
{
    const int axis = pattern.attributes().axis;
    const int size = pattern.input().shape[axis];
    builder.define(pattern.result,
                   slicedOrCopied(builder, builder.operand(pattern.node.inputs[0]), axis, {size - 1, size, -1}));
}

} // namespace

std::vector<OperatorRule> movementRules()
{
    return {
        {.ops = {Op::Reshape, Op::Identity}, .forms = {{"Another name for the same bytes.", {}, lowerRenaming}}},
        {.ops = {Op::Transpose},
         .forms =
             {{"A view. Elementwise operators, reductions, slices, pads and concatenations keep its layout, or take "
               "the one in which the fewest bytes are transposed, so pairs cancel. What is left is written by its "
               "producer, or copied: by the hardware's transposition where there is one, and otherwise in tiles, by "
               "convolutions.",
               {},
               lowerTranspose}}},
        {.ops = {Op::Slice}, .forms = {{"A view that its readers take.", {}, lowerSlice}}},
        {.ops = {Op::Concat},
         .forms = {{"Each producer writes into its part. An input or a constant is copied.", {}, lowerConcat}}},
        {.ops = {Op::Pad},
         .forms = {{"The padding of the convolution or pool that reads it, where that is exact. Otherwise its producer "
                    "writes the middle, and the border is filled.",
                    {},
                    lowerPad}}},
        {.ops = {Op::Tile},
         .forms = {{"A view that elementwise readers broadcast, and copies for other readers.", {}, lowerTile}}},
        {.ops = {Op::Reverse}, .forms = {{"A copy that writes backwards, along any axis.", {}, lowerReverse}}},
    };
}

} // namespace weir::lower::tosa
