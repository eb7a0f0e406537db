#include "lower/arrays/array.h"

#include "base/invariant.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace weir::lower {
namespace {

std::int64_t positionsAlong(const Axes& axes)
{
    std::int64_t count = 1;
    for (const Axis& axis : axes) {
        count *= axis.size;
    }
    return count;
}

std::vector<Axes> requireDimensions(const Array& array)
{
    auto dimensions = dimensionsOf(array);
    ensure(dimensions.has_value(), "an array's axes agree with its shape");
    return std::move(*dimensions);
}

/// Narrows one dimension to a slice, and returns the offset of the slice's start.
std::optional<Bytes> narrow(Axes& axes, Slice slice)
{
    if (slice.step == 0 && slice.count > 1) {
        const auto offset = narrow(axes, {slice.first});
        axes = {{slice.count, 0}};
        return offset;
    }
    if (axes.empty()) {
        return 0;
    }
    const Axis outer = axes.front();
    axes.erase(axes.begin());
    const auto inner = static_cast<int>(positionsAlong(axes));
    const int last = slice.first + (slice.count - 1) * slice.step;
    const Bytes offset = slice.first / inner * outer.stride;
    if (slice.first / inner == last / inner) {
        const auto rest = narrow(axes, {slice.first % inner, slice.count, slice.step});
        return rest ? std::optional(offset + *rest) : rest;
    }
    if (slice.step % inner == 0) {
        const Bytes rest = *narrow(axes, {slice.first % inner, 1});
        axes = {{slice.count, outer.stride * (slice.step / inner)}};
        return offset + rest;
    }
    if (slice.step == 1 && slice.first % inner == 0 && slice.count % inner == 0) {
        axes.insert(axes.begin(), {slice.count / inner, outer.stride});
        return offset;
    }
    return std::nullopt;
}

} // namespace

bool Array::isDense() const
{
    return axes.empty() || (axes.size() == 1 && axes.front().stride == elementBytes);
}

bool Array::repeats() const
{
    return std::ranges::any_of(axes, [](Axis axis) { return axis.stride == 0; });
}

Array Array::reshaped(Shape newShape) const
{
    ensure(elementsOf(newShape) == elements(), "a reshape keeps the number of elements");
    return {value, offset, axes, std::move(newShape), elementBytes, format};
}

Array Array::as(ElementFormat newFormat) const
{
    Array result = *this;
    result.format = newFormat;
    return result;
}

Array denseArray(ValueId value, const Shape& shape, int elementBytes, ElementFormat format,
                 const std::vector<int>& order)
{
    Axes axes(shape.size());
    Bytes stride = elementBytes;
    for (int i = static_cast<int>(shape.size()) - 1; i >= 0; --i) {
        const int dimension = order.empty() ? i : order[i];
        axes[dimension] = {shape[dimension], stride};
        stride *= shape[dimension];
    }
    return {value, 0, merged(std::move(axes)), shape, elementBytes, format};
}

Axes merged(Axes axes)
{
    std::size_t kept = 0;
    for (const Axis axis : axes) {
        if (axis.size == 1) {
            continue;
        }
        if (kept > 0 && axes[kept - 1].stride == axis.size * axis.stride) {
            axes[kept - 1] = {axes[kept - 1].size * axis.size, axis.stride};
        } else {
            axes[kept++] = axis;
        }
    }
    axes.resize(kept);
    return axes;
}

std::optional<std::vector<Axes>> dimensionsOf(const Array& array)
{
    std::vector<Axes> dimensions(array.shape.size());
    Axes rest = array.axes;
    for (int dimension = array.rank() - 1; dimension >= 0; --dimension) {
        Axes& axes = dimensions[dimension];
        for (std::int64_t size = array.shape[dimension]; size > 1;) {
            Axis& inner = rest.back();
            const std::int64_t taken = std::min(size, inner.size);
            if (size % taken != 0 || inner.size % taken != 0) {
                return std::nullopt;
            }
            axes.insert(axes.begin(), {taken, inner.stride});
            size /= taken;
            inner = {inner.size / taken, inner.stride * taken};
            if (inner.size == 1) {
                rest.pop_back();
            }
        }
    }
    return dimensions;
}

std::optional<Axes> stridesOf(const Array& array)
{
    const auto dimensions = dimensionsOf(array);
    if (!dimensions) {
        return std::nullopt;
    }
    Axes strides;
    for (const Axes& axes : *dimensions) {
        if (axes.size() > 1) {
            return std::nullopt;
        }
        strides.push_back(axes.empty() ? Axis{} : axes.front());
    }
    return strides;
}

Array withDimensions(Array array, const std::vector<Axes>& dimensions)
{
    Axes all = std::move(array.axes);
    all.clear();
    array.shape.clear();
    for (const Axes& axes : dimensions) {
        all.insert(all.end(), axes.begin(), axes.end());
        array.shape.push_back(static_cast<int>(positionsAlong(axes)));
    }
    array.axes = merged(std::move(all));
    return array;
}

std::vector<int> memoryOrderOf(const Array& array)
{
    std::vector<int> order(array.shape.size());
    std::iota(order.begin(), order.end(), 0);
    const auto dimensions = dimensionsOf(array);
    if (!dimensions) {
        return order;
    }
    // A dimension without a stride of its own stays behind the one before it.
    std::vector<Bytes> strides;
    Bytes stride = std::numeric_limits<Bytes>::max();
    for (const Axes& axes : *dimensions) {
        if (!axes.empty() && axes.back().stride != 0) {
            stride = std::abs(axes.back().stride);
        }
        strides.push_back(stride);
    }
    std::ranges::stable_sort(order, [&](int a, int b) { return strides[a] > strides[b]; });
    return order;
}

Array transposed(const Array& array, const std::vector<int>& order)
{
    const std::vector<Axes> dimensions = requireDimensions(array);
    std::vector<Axes> reordered;
    reordered.reserve(order.size());
    for (const int dimension : order) {
        reordered.push_back(dimensions[dimension]);
    }
    return withDimensions(array, reordered);
}

Array broadcast(const Array& array, const Shape& shape)
{
    if (array.elements() == elementsOf(shape)) {
        return array.reshaped(shape);
    }
    if (array.elements() == 1 && array.rank() <= std::ssize(shape)) {
        return {array.value, array.offset, {{elementsOf(shape), 0}}, shape, array.elementBytes, array.format};
    }
    std::vector<Axes> dimensions =
        requireDimensions(array.reshaped(withRank(array.shape, static_cast<int>(shape.size()))));
    for (std::size_t i = 0; i < shape.size(); ++i) {
        if (dimensions[i].empty()) {
            dimensions[i] = {{shape[i], 0}};
        }
    }
    Array result = withDimensions(array, dimensions);
    ensure(result.shape == shape, "only sizes of 1 are broadcast");
    return result;
}

std::optional<Array> trySlice(const Array& array, int dimension, Slice slice)
{
    if (slice.count == array.shape[dimension] && slice.step == 1) {
        return array;
    }
    auto dimensions = dimensionsOf(array);
    const auto offset = dimensions ? narrow((*dimensions)[dimension], slice) : std::nullopt;
    if (!offset) {
        return std::nullopt;
    }
    Array result = withDimensions(array, *dimensions);
    result.offset += *offset;
    return result;
}

Array sliced(const Array& array, int dimension, Slice slice)
{
    auto result = trySlice(array, dimension, slice);
    ensure(result.has_value(), "a slice follows the array's axes");
    return std::move(*result);
}

std::vector<Bytes> offsetsAlong(const Axes& axes)
{
    std::vector<Bytes> offsets{0};
    for (const Axis& axis : axes) {
        std::vector<Bytes> longer;
        longer.reserve(offsets.size() * axis.size);
        for (const Bytes offset : offsets) {
            for (std::int64_t i = 0; i < axis.size; ++i) {
                longer.push_back(offset + i * axis.stride);
            }
        }
        offsets = std::move(longer);
    }
    return offsets;
}

std::optional<View> tryView(const Array& array)
{
    const auto strides = stridesOf(array.reshaped(withRank(array.shape, 3)));
    if (!strides || strides->size() != 3 || array.repeats()) {
        return std::nullopt;
    }
    const Axis y = (*strides)[0];
    const Axis x = (*strides)[1];
    const Axis c = (*strides)[2];
    if (c.size > 1 && c.stride != array.elementBytes) {
        return std::nullopt;
    }
    return View{.value = array.value,
                .offset = array.offset,
                .size = {static_cast<int>(y.size), static_cast<int>(x.size), static_cast<int>(c.size)},
                .strideY = y.stride,
                .strideX = x.stride,
                .type = array.format.type,
                .zeroPoint = array.format.zeroPoint};
}

View viewOf(const Array& array)
{
    const auto view = tryView(array);
    ensure(view.has_value(), "an operand has height, width and contiguous depth");
    return *view;
}

Shape withRank(Shape shape, int rank)
{
    shape.insert(shape.begin(), std::max(0, rank - static_cast<int>(shape.size())), 1);
    return shape;
}

int largestDivisor(int number, int most)
{
    int divisor = std::max(most, 1);
    while (number % divisor != 0) {
        --divisor;
    }
    return divisor;
}

int productOf(const Shape& shape, int begin, int end)
{
    return std::accumulate(shape.begin() + begin, shape.begin() + end, 1, std::multiplies<>());
}

} // namespace weir::lower
