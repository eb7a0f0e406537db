#pragma once

#include "lower/arrays/builder.h"

/// The MAC array takes several input channels at a time, so it idles on an image or a spectrogram. These trade columns
/// for channels (docs/hardware/timing.md, section 1).
namespace weir::lower {

/// A convolution that is about to be emitted. The input is addressable.
struct ConvolutionOperands {
    program::Window window;
    weights::Filter filter;
    Array input;
    Shape output;
};

/// Sees neighbouring columns as the channels of one, if that is faster or brings the stride within the hardware's.
void foldWidthIntoDepth(const Capabilities& capabilities, ConvolutionOperands& operands);

/// If it saves much, first copies each window's columns into channels, which leaves a filter one column wide.
void unfoldColumns(Builder& builder, ConvolutionOperands& operands);

} // namespace weir::lower
