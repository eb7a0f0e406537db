#include "lower/kernels/reduction_layout.h"

#include <algorithm>
#include <numeric>

namespace weir::lower {

ReductionLayout::ReductionLayout(Builder& builder, const Array& input, const std::vector<bool>& isReduced,
                                 int tallestWindow)
{
    const Array source = stridesOf(input) && !input.repeats() ? input : builder.packed(input);
    std::vector<int> dimensions = memoryOrderOf(source);
    std::erase_if(dimensions, [&](int dimension) { return source.shape[dimension] == 1; });
    isInnermost = !dimensions.empty() && isReduced[dimensions.back()];

    // Kept dimensions go first, but for an innermost one, which stays the depth.
    const auto end = dimensions.end() - (isInnermost || dimensions.empty() ? 0 : 1);
    const auto firstReduced = std::stable_partition(dimensions.begin(), end, [&](int d) { return !isReduced[d]; });
    const int pixels = static_cast<int>(firstReduced - dimensions.begin());
    const int rank = static_cast<int>(end - dimensions.begin());
    const std::vector<Axes> axes = *dimensionsOf(source);
    std::vector<Axes> arranged;
    std::vector<int> keptDimensions;
    for (const int dimension : dimensions) {
        arranged.push_back(axes[dimension]);
        if (!isReduced[dimension]) {
            kept.push_back(source.shape[dimension]);
            keptDimensions.push_back(dimension);
        }
    }
    order.resize(kept.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int position) { return keptDimensions[position]; });

    const Array array = withDimensions(source, arranged);
    const int outer = productOf(array.shape, 0, pixels);
    const int values = productOf(array.shape, pixels, rank);
    const int depth = productOf(array.shape, rank, array.rank());
    const int width = rank > pixels ? array.shape[rank - 1] : 1;
    spansHeight = !isInnermost && outer == 1 && values > width && values / width <= tallestWindow;
    const int height = pixels > 0 ? array.shape[pixels - 1] : 1;
    image = array.reshaped(spansHeight ? Shape{1, values / width, width, depth} : Shape{1, outer, values, depth});
    if (!spansHeight && !stridesOf(image) && outer / height <= 4) {
        image = image.reshaped({outer / height, height, values, depth});
    }
    if (!isInnermost) {
        image = builder.addressable(image);
    }
}

void ReductionLayout::deepen(int deepest)
{
    const Shape shape = image.shape;
    const auto strides = stridesOf(image);
    if (spansHeight || !strides || (*strides)[1].stride != shape[3] * image.elementBytes) {
        return;
    }
    const int merged = largestDivisor(shape[1], deepest / shape[3]);
    const std::vector exchanged{0, 2, 1, 3};
    image = transposed(
        transposed(image, exchanged).reshaped({shape[0], shape[2], shape[1] / merged, merged * shape[3]}), exchanged);
}

program::Window ReductionLayout::window() const
{
    return {{.taps = spansHeight ? image.shape[1] : 1}, {.taps = image.shape[2]}};
}

Shape ReductionLayout::resultShape() const
{
    return {image.shape[0], spansHeight ? 1 : image.shape[1], 1, image.shape[3]};
}

} // namespace weir::lower
