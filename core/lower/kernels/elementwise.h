#pragma once

#include "lower/arrays/builder.h"

/// Elementwise kernels on arrays of any rank and layout.
namespace weir::lower {

/// What a kernel computes, without its operands.
struct KernelSpec {
    program::Arithmetic arithmetic;
    std::optional<ValueRange> clamp; ///< The output's whole range if absent.
    SharedBlob table;

    explicit KernelSpec(program::KernelKind kind, program::Scale scale = {},
                        program::Rounding rounding = program::Rounding::Double);

    [[nodiscard]] KernelSpec clampedTo(ValueRange limits) const;
    [[nodiscard]] KernelSpec withTable(SharedBlob newTable) const;
    [[nodiscard]] KernelSpec withFunction(program::ActivationFunction function) const;

    /// A kernel whose views have formats but no place.
    [[nodiscard]] Compute kernel(ElementFormat input, ElementFormat output) const;
};

/// A 1x1 average, which is the hardware's copy.
[[nodiscard]] KernelSpec rescale(program::Scale scale = {}, program::Rounding rounding = program::Rounding::Double);

/// The value of a constant whose elements are all the same.
[[nodiscard]] std::optional<std::int64_t> uniformValueOf(const Builder& builder, const Array& array);

/// The stored values of a constant of up to 32 bits, in row-major order.
[[nodiscard]] std::vector<std::int64_t> constantValuesOf(const Builder& builder, const Array& array);

/// A new array in which each byte of `input` has become the one that the map gives.
[[nodiscard]] Array mapped(Builder& builder, const Array& input, const ByteMap& map, ElementFormat format = {});

[[nodiscard]] Shape broadcastShapeOf(const Array& left, const Array& right);

/// The layout that suits the result of an elementwise operation best: that of its larger, computed operand.
[[nodiscard]] std::vector<int> resultOrder(const Builder& builder, const Array& left, const Array& right);

/// Operands are broadcast to the shape of `output`.
void applyInto(Builder& builder, const KernelSpec& spec, const Array& input, const Array& output);
void applyInto(Builder& builder, const KernelSpec& spec, Array left, Array right, const Array& output);

/// The same, into a new array.
[[nodiscard]] Array apply(Builder& builder, const KernelSpec& spec, const Array& input, ElementFormat format);
[[nodiscard]] Array apply(Builder& builder, const KernelSpec& spec, const Array& left, const Array& right,
                          ElementFormat format = plainInt32);

/// Runs a kernel that has a 1x1 window and sums over depth. The arrays differ in their last dimension only.
void applyPerPixel(Builder& builder, Compute kernel, const Array& input, const Array& output);

[[nodiscard]] Array scalar(Builder& builder, std::int64_t value, ElementFormat format = plainInt32);

/// The elements less their zero point, times a whole factor, as int32.
[[nodiscard]] Array widened(Builder& builder, const Array& input, std::uint32_t factor = 1);

/// Runs a 1x1 depthwise kernel with one weight and one record for all channels, which reaches types that the
/// elementwise kernels do not.
void applyWeight(Builder& builder, const Array& input, int weight, weights::ScaleRecord record, const Array& output);

/// Multiplies int32 data by a scale. The hardware ignores the output's multiplier there, so it becomes an operand.
void scaleInto(Builder& builder, const Array& wide, program::Scale scale, program::Rounding rounding,
               const Array& output, std::optional<ValueRange> clamp = {});

/// The same with double rounding, into a new array of the same layout.
[[nodiscard]] Array scaledCopy(Builder& builder, const Array& wide, program::Scale scale,
                               ElementFormat format = plainInt32);

/// Under natural rounding, divides a sum of `count` values with halves going away from zero.
[[nodiscard]] program::Scale dividingScale(const Capabilities& capabilities, int count);

} // namespace weir::lower
