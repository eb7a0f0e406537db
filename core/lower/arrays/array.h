#pragma once

#include "lower/arrays/graph_names.h"

namespace weir::lower {

/// Steps through bytes. A stride of 0 repeats them.
struct Axis {
    std::int64_t size = 1;
    Bytes stride = 0;

    friend constexpr bool operator==(const Axis&, const Axis&) = default;
};

/// Outermost first.
using Axes = std::vector<Axis>;

/// How the NPU reads an element.
struct ElementFormat {
    program::ElementType type = program::ElementType::Int8;
    int zeroPoint = 0;

    [[nodiscard]] constexpr ElementFormat raw() const { return {type, 0}; }
    friend constexpr bool operator==(const ElementFormat&, const ElementFormat&) = default;
};

inline constexpr ElementFormat plainInt16{program::ElementType::Int16, 0};
inline constexpr ElementFormat plainInt32{program::ElementType::Int32, 0};

/// Where the elements of a tensor lie. `axes` lists them in row-major order and need not agree with `shape`, so
/// reshapes, slices, transposes and broadcasts only make another Array over the same bytes.
struct Array {
    ValueId value = none<ValueId>;
    Bytes offset = 0;
    Axes axes; ///< None has size 1, and no two neighbours could be merged.
    Shape shape;
    int elementBytes = 1; ///< May be 8, for data that are only moved.
    ElementFormat format;

    [[nodiscard]] std::int64_t elements() const { return elementsOf(shape); }
    [[nodiscard]] Bytes bytes() const { return elements() * elementBytes; }
    [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
    [[nodiscard]] bool isDense() const;
    [[nodiscard]] bool repeats() const;
    [[nodiscard]] Array reshaped(Shape newShape) const;
    [[nodiscard]] Array as(ElementFormat newFormat) const;
    [[nodiscard]] Array raw() const { return as(format.raw()); }
};

/// `count` positions from `first`, `step` apart.
struct Slice {
    int first = 0;
    int count = 1;
    int step = 1;
};

/// All of a value, with its dimensions in row-major order or in this one.
[[nodiscard]] Array denseArray(ValueId value, const Shape& shape, int elementBytes, ElementFormat format,
                               const std::vector<int>& order = {});

/// Drops axes of size 1, and merges neighbours that step through memory as one.
[[nodiscard]] Axes merged(Axes axes);

/// The axes that make up each dimension, unless one of them straddles two dimensions.
[[nodiscard]] std::optional<std::vector<Axes>> dimensionsOf(const Array& array);

/// One axis for each dimension, if that describes the array.
[[nodiscard]] std::optional<Axes> stridesOf(const Array& array);

/// An array over the same bytes, with these dimensions.
[[nodiscard]] Array withDimensions(Array array, const std::vector<Axes>& dimensions);

/// The dimensions from the outermost in memory to the innermost.
[[nodiscard]] std::vector<int> memoryOrderOf(const Array& array);

/// These three need dimensionsOf() to succeed. Dimension i of the result is dimension `order[i]` of the array.
[[nodiscard]] Array transposed(const Array& array, const std::vector<int>& order);
[[nodiscard]] Array broadcast(const Array& array, const Shape& shape);
/// Fails if the slice cuts across the axes of its dimension. It cannot if stridesOf() succeeds.
[[nodiscard]] std::optional<Array> trySlice(const Array& array, int dimension, Slice slice);

[[nodiscard]] Array sliced(const Array& array, int dimension, Slice slice);

/// The offset of each position along some axes.
[[nodiscard]] std::vector<Bytes> offsetsAlong(const Axes& axes);

/// The hardware's view of an array of height, width and depth, if it has one.
[[nodiscard]] std::optional<View> tryView(const Array& array);
[[nodiscard]] View viewOf(const Array& array);

/// The shape with leading sizes of 1, up to `rank`.
[[nodiscard]] Shape withRank(Shape shape, int rank);

/// Of a positive number, that is at most `most`; 1 if there is none.
[[nodiscard]] int largestDivisor(int number, int most);

/// The product of the sizes from `begin` up to `end`.
[[nodiscard]] int productOf(const Shape& shape, int begin, int end);

} // namespace weir::lower
