#pragma once

#include "reference/tosa/kernels.h"

#include <array>

namespace weir::reference::tosa {

/// What an elementwise node makes of one element of each of its data.
class ElementFunction {
public:
    using Operands = std::array<std::int64_t, 3>;

    /// `parameters` are the values of the inputs after its data.
    ElementFunction(const Model& model, const Node& node, std::vector<Values> parameters);

    /// The result always fits its type, even where a rule is broken. Only a RESCALE for each channel needs `channel`.
    [[nodiscard]] std::int64_t operator()(const Operands& operands, std::size_t channel = 0);

    /// The first of the rules about values that any call has broken, as a clause. Null if none has.
    [[nodiscard]] const char* brokenRule() const { return m_brokenRule; }

private:
    void expect(bool holds, const char* otherwise);
    [[nodiscard]] std::int64_t exactly(const Operands& operands, std::size_t channel);
    [[nodiscard]] std::int64_t rescaled(std::int64_t value, std::size_t channel);
    [[nodiscard]] std::int64_t product(std::int64_t left, std::int64_t right);
    [[nodiscard]] std::int64_t shifted(std::int64_t value, std::int64_t count);
    [[nodiscard]] std::int64_t lookedUp(std::int64_t value);
    [[nodiscard]] std::int64_t wrapped(std::int64_t value) const;

    const Node& m_node;
    std::vector<Values> m_parameters;
    int m_inputBits;
    int m_outputBits;
    ValueRange m_range;
    const char* m_brokenRule = nullptr;
};

/// TOSA's apply_scale: value * multiplier / 2^shift with halves going up, after a nudge away from zero if it rounds
/// twice. A result beyond 2^61 saturates.
[[nodiscard]] std::int64_t applyScale(std::int64_t value, std::int64_t multiplier, int shift, bool roundsTwice = false);

} // namespace weir::reference::tosa
