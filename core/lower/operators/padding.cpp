#include "lower/operators/padding.h"

#include "lower/conditions.h"
#include "lower/operators/families.h"

namespace weir::lower {
namespace {

void lowerPad(Builder& builder, const Site& site)
{
    const std::int64_t fill = site.has(2) ? integersOf(site.input(2)).front() : formatOf(site.output()).zeroPoint;
    builder.define(site.op.outputs[0], padded(builder, builder.arrayOf(site.op.input(0)), site.integers(1), fill));
}

/// Each border is read from the part of the result that is complete, so that the corners come out right.
void lowerMirrorPad(Builder& builder, const Site& site)
{
    const std::vector<int> amounts = site.integers(1);
    const int skip = site.op.options.symmetricMirror ? 0 : 1;
    const Array input = builder.arrayOf(site.op.input(0));
    const Array whole = builder.produce(site.op.outputs[0], memoryOrderOf(input));
    const auto middleOfFirst = [&](int dimensions) {
        Array part = whole;
        for (int dimension = 0; dimension < dimensions; ++dimension) {
            part = sliced(part, dimension, {amounts[2 * dimension], input.shape[dimension]});
        }
        return part;
    };
    builder.move(input, middleOfFirst(input.rank()));
    for (int dimension = input.rank() - 1; dimension >= 0; --dimension) {
        const Array part = middleOfFirst(dimension);
        const auto mirror = [&](int lastSource, Run border) {
            if (border.count > 0) {
                builder.move(sliced(part, dimension, {lastSource, border.count, -1}), sliced(part, dimension, border));
            }
        };
        const int before = amounts[2 * dimension];
        const int end = before + input.shape[dimension];
        mirror(2 * before - 1 + skip, {0, before});
        mirror(end - 1 - skip, {end, amounts[2 * dimension + 1]});
    }
}

} // namespace

Array padded(Builder& builder, const Array& array, const std::vector<int>& amounts, std::int64_t fill)
{
    Shape shape = array.shape;
    Shape before;
    for (int dimension = 0; dimension < array.rank(); ++dimension) {
        before.push_back(amounts[2 * dimension]);
        shape[dimension] += amounts[2 * dimension] + amounts[2 * dimension + 1];
    }
    if (shape == array.shape) {
        return array;
    }
    const std::vector<int> order = memoryOrderOf(array);
    Array whole = builder.allocateLike(array, shape, order);
    Array rest = whole;
    for (const int dimension : order) {
        const int end = before[dimension] + array.shape[dimension];
        for (const Run border : {Run{0, before[dimension]}, Run{end, shape[dimension] - end}}) {
            if (border.count > 0) {
                builder.fill(sliced(rest, dimension, border), fill);
            }
        }
        rest = sliced(rest, dimension, {before[dimension], array.shape[dimension]});
    }
    builder.move(array, rest);
    builder.noteBorder(whole, array, before, static_cast<int>(fill));
    return whole;
}

std::vector<Rule> paddingRules()
{
    return {
        {{OpCode::Pad, OpCode::Padv2},
         "The padding of the convolution or pool that reads it, where that is exact. A border of channels merges into "
         "an ADD, SUB or MUL. Otherwise its producer writes the middle, and the border is filled.",
         {constantInputs("The amounts and the value", {1, 2})},
         lowerPad},
        {{OpCode::MirrorPad}, "Copies, some of them backwards.", {constantInputs("The amounts", {1})}, lowerMirrorPad},
    };
}

} // namespace weir::lower
