#pragma once

#include "base/units.h"
#include "weights/bits.h"

namespace weir::weights {

/// Ordered weights as whole slices that depend on nothing before them, so that pieces join bit to bit.
[[nodiscard]] BitString compress(std::span<const std::int16_t> weights, bool conservative);

/// The size of a stream whose pieces have this many bits in all. Without any, there is no stream.
[[nodiscard]] Bytes streamBytesFor(std::int64_t bits);

/// Appends the pieces, the end marker and its padding.
void appendStreamOf(std::span<const BitString> pieces, Blob& out);

/// Into how many pieces `weights` can be cut before their headers and palettes add more than `share` to its size.
/// An estimate from a sample; at least 1.
[[nodiscard]] std::int64_t affordablePieces(std::span<const std::int16_t> weights, double share, bool conservative);

} // namespace weir::weights
