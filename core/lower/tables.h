#pragma once

#include "lower/rule.h"
#include "reference/curves.h"

/// Lookup tables (docs/hardware/lowering.md, section 6).
namespace weir::lower {

/// What some operators, listed in the order in which they run, make of each byte of `source`. Their other inputs are
/// constants with one value throughout.
[[nodiscard]] std::shared_ptr<const ByteMap> tabulate(const Model& graph, const std::vector<Operator>& operators,
                                                      TensorId source);

/// The same for some values of `source`, of any type. Nothing if the reference kernels refuse.
[[nodiscard]] std::optional<Blob> evaluate(const Model& graph, const std::vector<Operator>& operators, TensorId source,
                                           const Blob& values);

/// The byte that a kernel with an 8-bit output stores for each one that it would without its clamp and table.
[[nodiscard]] ByteMap outputMapOf(const Compute& kernel);

/// The clamp that has the effect of a map on this type, if there is one.
[[nodiscard]] std::optional<ValueRange> clampLike(const ByteMap& map, program::ElementType type);

/// Gives a kernel this map in place of its clamp and table: as a clamp if it is one.
void setOutputMap(Compute& kernel, const ByteMap& map);

[[nodiscard]] ByteMap composed(const ByteMap& first, const ByteMap& then);

/// The hardware's form of a function of int16.
[[nodiscard]] SharedBlob interpolatingTable(const reference::Knots& knots);

/// Whether every step between neighbouring knots fits the table's 16 bits.
[[nodiscard]] bool hasGentleSlopes(const reference::Knots& knots);

} // namespace weir::lower
