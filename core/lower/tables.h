#pragma once

#include "lower/rule.h"
#include "reference/curves.h"

/// Lookup tables (docs/hardware/lowering.md, section 6).
namespace weir::lower {

/// A function of one 8-bit tensor, element by element.
struct ByteFunction {
    TensorId source = none<TensorId>;
    std::vector<OperatorId> operators; ///< The last one first.
    std::shared_ptr<const ByteMap> map;
};

/// Finds the operators that only map bytes to bytes, alone or with a few before them: x * sigmoid(x), for example,
/// or float operators between DEQUANTIZE and QUANTIZE. The reference kernels work out what they do.
class FunctionFinder {
public:
    FunctionFinder(const Subgraph& graph, const Request& request);

    /// The shortest such function that ends in this operator.
    [[nodiscard]] std::optional<ByteFunction> endingIn(OperatorId id) const;

private:
    [[nodiscard]] bool isPointwise(OperatorId id) const;

    const Subgraph& m_graph;
    const Request& m_request;
    IdVector<TensorId, OperatorId> m_producers;
};

/// What some operators, listed in the order in which they run, make of each byte of `source`. Their other inputs are
/// constants with one value throughout.
[[nodiscard]] std::shared_ptr<const ByteMap> tabulate(const Subgraph& graph, const std::vector<Operator>& operators,
                                                      TensorId source);

/// The byte that a kernel with an 8-bit output stores for each one that it would without its clamp and table.
[[nodiscard]] ByteMap outputMapOf(const Compute& kernel);

/// The clamp that has the effect of a map on this type, if there is one.
[[nodiscard]] std::optional<ValueRange> clampLike(const ByteMap& map, isa::ElementType type);

/// Gives a kernel this map in place of its clamp and table: as a clamp if it is one.
void setOutputMap(Compute& kernel, const ByteMap& map);

[[nodiscard]] ByteMap composed(const ByteMap& first, const ByteMap& then);

/// The hardware's form of a function of int16.
[[nodiscard]] SharedBlob interpolatingTable(const reference::Knots& knots);

/// Whether every step between neighbouring knots fits the table's 16 bits.
[[nodiscard]] bool hasGentleSlopes(const reference::Knots& knots);

} // namespace weir::lower
