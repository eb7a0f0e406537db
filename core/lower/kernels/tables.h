#pragma once

#include "lower/arrays/working_graph.h"

#include <span>

/// Lookup tables (docs/hardware/lowering.md, section 6).
namespace weir::lower {

/// The byte that a kernel with an 8-bit output stores for each one that it would without its clamp and table.
[[nodiscard]] ByteMap outputMapOf(const Compute& kernel);

/// The clamp that has the effect of a map on this type, if there is one.
[[nodiscard]] std::optional<ValueRange> clampLike(const ByteMap& map, program::ElementType type);

/// Gives a kernel this map in place of its clamp and table: as a clamp if it is one.
void setOutputMap(Compute& kernel, const ByteMap& map);

[[nodiscard]] ByteMap composed(const ByteMap& first, const ByteMap& then);

/// The hardware's form of a function of int16, which is given at every 128th input.
[[nodiscard]] SharedBlob interpolatingTable(std::span<const std::int16_t> knots);

/// Whether every step between neighbouring knots fits the table's 16 bits.
[[nodiscard]] bool hasGentleSlopes(std::span<const std::int16_t> knots);

} // namespace weir::lower
