#pragma once

#include "lower/arrays/builder.h"
#include "lower/kernels/finding.h"

/// Kernels that slide a window, for any batch, size, stride and dilation (docs/hardware/lowering.md,
/// section 3.2).
namespace weir::lower {

/// Why the hardware cannot slide a window from one NHWC shape to another, if it cannot.
[[nodiscard]] Finding windowFault(const Capabilities& capabilities, program::KernelKind kind,
                                  const program::Window& window, const Shape& input, const Shape& output);

/// Whether a conservative compile must do without a filter of this size.
[[nodiscard]] bool isWiderThanKnown(const Capabilities& capabilities, bool conservative, const program::Window& window);

/// Whether any window reaches beyond the input.
[[nodiscard]] bool reachesPadding(const program::Window& window, const Shape& input, const Shape& output);

/// Emits `prototype`, in as many parts as it takes. Both arrays are NHWC, and the output is addressable.
void slideWindow(Builder& builder, const Compute& prototype, const Array& input, const Array& output);

/// The layout for the result of a window over this NHWC input. A batch of interleaved sequences, which is how the
/// converter writes a dilation, stays interleaved.
[[nodiscard]] std::vector<int> resultOrderOfWindow(const Array& input);

/// Reads the inside of a padded input, with the border as the window's own padding, if the border is of height and
/// width only and `accepts` its value. Says whether it did.
bool foldBorder(Builder& builder, Compute& prototype, Array& input, const Shape& output,
                const std::function<bool(int)>& accepts);

/// Emits `prototype` over an NHWC input that the hardware doubles in height and width. Strides and dilations are 1.
void slideDoubled(Builder& builder, Compute prototype, const Array& input, const Array& output,
                  program::Upscale upscale = program::Upscale::Nearest);

/// An NHWC array with each pixel repeated along height and width. Its readers may do the doubling themselves.
[[nodiscard]] Array doubled(Builder& builder, const Array& input);

/// An array whose channels are scattered over a stretch of bytes, seen as that stretch.
struct ScatteredChannels {
    Array stretch;
    std::vector<int> places; ///< Of each channel, in the stretch.
    Axes depth;              ///< The axes of the original's last dimension.
};

/// Nothing if the channels are in order already, or the stretch would be longer than `longest`.
[[nodiscard]] std::optional<ScatteredChannels> scatteredChannelsOf(const Capabilities& capabilities, const Array& array,
                                                                   int longest);

/// Emits a kernel that works channel by channel and returns its result, which keeps any shuffle that the input has.
[[nodiscard]] Array slideChannelwise(Builder& builder, Compute prototype, const Array& input, const Shape& shape);

} // namespace weir::lower
