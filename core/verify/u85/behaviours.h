#pragma once

#include "verify/rules/behaviours.h"

/// The settings of a U85 that no known stream confirms.
namespace weir::verify::u85::behaviour {

using namespace shared_behaviour;

// Inferred: untested combinations of confirmed parts.

inline constexpr UnconfirmedBehaviour narrowAccumulators{
    "int16-narrow-accumulators", "A convolution of 16-bit values has 32-bit accumulators.", true};
inline constexpr UnconfirmedBehaviour inferredTypes{
    "inferred-types", "An operation has input and output types that known streams give only to others.", true};
inline constexpr UnconfirmedBehaviour inferredOffset{"inferred-rounding-offset",
                                                     "An operand has a double-rounding offset of 7 or 8.", true};
inline constexpr UnconfirmedBehaviour loadedBlocks{
    "sums-loaded-in-blocks", "A convolution of several blocks starts its sums from a feature map.", true};
inline constexpr UnconfirmedBehaviour keptWindowSums{
    "kept-sums-of-windows", "A kernel with a window of several taps keeps its sums, or starts from kept ones.", true};
inline constexpr UnconfirmedBehaviour wrappedIfm2{"wrapped-second-input",
                                                  "A second input wraps around the end of a rolling buffer.", true};
inline constexpr UnconfirmedBehaviour wrappedLink{
    "wrapped-in-chain", "A link's operand, or a chain's output, wraps around the end of a rolling buffer.", true};
inline constexpr UnconfirmedBehaviour transposingStrides{"transposing-strides",
                                                         "A feature map's STRIDE_X is above its STRIDE_Y.", true};
inline constexpr UnconfirmedBehaviour inferredOutputStage{
    "inferred-output-stage", "A table or a zero point follows an operation that no known stream gives one.", true};
inline constexpr UnconfirmedBehaviour inferredLink{
    "inferred-link", "An elementwise mode follows another kernel in a chain, as it does in no known stream.", true};
inline constexpr UnconfirmedBehaviour sumZeroPoint{"reduce-sum-zero-point", "A REDUCE_SUM's input has a zero point.",
                                                   true};
inline constexpr UnconfirmedBehaviour largeWindow{"large-window",
                                                  "A convolution's window is larger than any known stream's.", true};
inline constexpr UnconfirmedBehaviour emptyFastTable{
    "fast-weights-empty-table", "Raw weights in the fast format have only zeros in their unused table.", true};
inline constexpr UnconfirmedBehaviour singleBuffered{
    "single-buffered-convolution",
    "A convolution's block leaves no room for a second in the input buffer or the accumulators.", true};
inline constexpr UnconfirmedBehaviour overwritesMacInput{
    "elementwise-overwrites-input",
    "An elementwise kernel overlaps in time with a convolution or a pool, and overwrites its input.", true};

// Only read of, in simulators or in register definitions.

inline constexpr UnconfirmedBehaviour operation{"untested-operation",
                                                "The kernel is an ARGMAX_Y, or a RESIZE that replicates."};
inline constexpr UnconfirmedBehaviour tiles{
    "untested-tiles", "A feature map is split into columns, or has several tiles and is transposed or reversed."};
inline constexpr UnconfirmedBehaviour stride{
    "untested-stride", "A stride is zero or negative, or does not step from one NHCWB16 pixel to the next."};
inline constexpr UnconfirmedBehaviour layout{
    "untested-layout", "64-bit elements or reversed channels are in NHCWB16, or a chained value is not."};
inline constexpr UnconfirmedBehaviour types{
    "untested-types", "An elementwise kernel writes 64 bits, an ARGMAX under 32, or two operands differ in sign."};
inline constexpr UnconfirmedBehaviour accumulators{
    "untested-accumulators", "A kernel has accumulators of a width, or with a start, that no known stream gives it."};
inline constexpr UnconfirmedBehaviour rounding{
    "untested-rounding", "A kernel has a rounding mode, or a double-rounding offset, that no known stream gives it."};
inline constexpr UnconfirmedBehaviour upscaling{"untested-upscaling", "A kernel upscales its input."};
inline constexpr UnconfirmedBehaviour scale{
    "untested-scale", "A kernel has a scale, or a global scale bit, that no known stream gives its operation."};
inline constexpr UnconfirmedBehaviour operandScales{"untested-operand-scales",
                                                    "An operand has a scale that the hardware is only said to ignore."};
inline constexpr UnconfirmedBehaviour zeroPoints{
    "untested-zero-points", "A zero point is outside what its type or its operation is known to take."};
inline constexpr UnconfirmedBehaviour clamp{
    "untested-clamp",
    "The clamp is on for an output of 32 bits or more, reaches outside the type, or narrows a table's input."};
inline constexpr UnconfirmedBehaviour table{"untested-table", "A table has a type that no known stream gives it."};
inline constexpr UnconfirmedBehaviour reversedRecords{
    "reversed-scale-records",
    "A kernel with scale records reverses its channels, on whose order the sources disagree."};
inline constexpr UnconfirmedBehaviour wideResize{"untested-resize", "A RESIZE is given more columns than it reaches."};
inline constexpr UnconfirmedBehaviour dma{
    "untested-dma",
    "A DMA is empty, has a negative stride, or has no index and is unaligned or has several dimensions."};
inline constexpr UnconfirmedBehaviour partialDmaWait{"partial-dma-wait", "A DMA_WAIT lets two or three DMAs run on."};

} // namespace weir::verify::u85::behaviour
