#include "lower/kernels/padding.h"

namespace weir::lower {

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
        for (const Slice border : {Slice{0, before[dimension]}, Slice{end, shape[dimension] - end}}) {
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

} // namespace weir::lower
