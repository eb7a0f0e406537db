#include "lower/operators/padding.h"

#include "lower/conditions.h"
#include "lower/operators/families.h"
#include "lower/strands.h"

#include <algorithm>

namespace weir::lower {
namespace {

void lowerPad(Builder& builder, const Site& site)
{
    const std::int64_t fill = site.has(2) ? integersOf(site.input(2)).front() : formatOf(site.output()).zeroPoint;
    builder.define(site.op.outputs[0], padded(builder, builder.arrayOf(site.op.input(0)), site.integers(1), fill));
}

void lowerMirrorPad(Builder& builder, const Site& site)
{
    const std::vector<int> amounts = site.integers(1);
    const int edge = site.op.options.symmetricMirror ? 1 : 0;
    Array array = builder.arrayOf(site.op.input(0));
    for (int dimension = array.rank() - 1; dimension >= 0; --dimension) {
        const int last = array.shape[dimension] - 1;
        std::vector<int> positions;
        for (int position = -amounts[2 * dimension]; position <= last + amounts[2 * dimension + 1]; ++position) {
            positions.push_back(position < 0      ? -position - edge
                                : position > last ? 2 * last - position + edge
                                                  : position);
        }
        array = gathered(builder, array, dimension, positions);
    }
    builder.define(site.op.outputs[0], array);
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
