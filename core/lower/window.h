#pragma once

#include "lower/conditions.h"

/// Kernels that slide a window, for any batch, size, stride and dilation (docs/hardware/lowering.md, section 3.2).
namespace weir::lower {

/// The window of a convolution or pool with these taps. `padAfter` is left for slide() to work out.
[[nodiscard]] program::Window windowOf(const Options& options, int height, int width, const Shape& input);

/// Why the hardware cannot slide a window from one NHWC shape to another, if it cannot.
[[nodiscard]] Finding windowFault(program::KernelKind kind, const program::Window& window, const Shape& input,
                                  const Shape& output);

/// What the hardware's limits say about one kernel's window, if it is beyond them.
[[nodiscard]] Finding extentFault(program::KernelKind kind, const program::Window& window);

/// Whether any window reaches beyond the input.
[[nodiscard]] bool reachesPadding(const program::Window& window, const Shape& input, const Shape& output);

/// Emits `prototype`, in as many parts as it takes. Both arrays are NHWC, and the output is addressable.
void slide(Builder& builder, const Compute& prototype, const Array& input, const Array& output);

/// Reads the inside of a padded input, with the border as the window's own padding, if the border is of height and
/// width only and `accepts` its value. Says whether it did.
bool foldBorder(Builder& builder, Compute& prototype, Array& input, const Shape& output,
                const std::function<bool(int)>& accepts);

/// Emits `prototype` over an NHWC input that the hardware doubles in height and width. Strides and dilations are 1.
void slideDoubled(Builder& builder, Compute prototype, const Array& input, const Array& output);

/// An array whose channels are scattered over a stretch of bytes, seen as that stretch.
struct Scattered {
    Array stretch;
    std::vector<int> places; ///< Of each channel, in the stretch.
    Axes depth;              ///< The axes of the original's last dimension.
};

/// Nothing if the channels are in order already, or the stretch would be longer than `longest`.
[[nodiscard]] std::optional<Scattered> scatteredChannelsOf(const Array& array, int longest);

/// Emits a kernel that works channel by channel and defines its result, which keeps any shuffle that the input has.
void slideChannelwise(Builder& builder, Compute prototype, const Array& input, TensorId output, const Shape& shape);

} // namespace weir::lower
