#pragma once

#include "verify/compare/stand_ins.h"
#include "verify/verification.h"

namespace weir::verify {

/// Fails unless `source` could be what `compiled` was made from.
[[nodiscard]] Result<> checkSameInterface(const Model& source, const Model& compiled);

/// Adds up how a compiled model's results differ from its source's, over several inferences.
class Comparison {
public:
    explicit Comparison(const Model& source);

    /// Adds one inference, and returns the source's tensors that are wrong in it.
    std::vector<TensorId> add(const std::vector<Blob>& expected, const StandIns& sourceCalls,
                              const std::vector<Blob>& actual, StandIns& compiledCalls);

    [[nodiscard]] const std::vector<OutputComparison>& outputs() const { return m_outputs; }

    /// Whether the NPU makes something of which the right values are not known.
    [[nodiscard]] bool hasGaps() const { return !m_gaps.empty(); }
    [[nodiscard]] std::vector<std::string> leftOut() const;

private:
    bool compare(std::size_t position, const Blob& expected, const Blob& actual);
    std::size_t addOutput(TensorId id);

    const Model& m_source;
    std::vector<OutputComparison> m_outputs;
    std::map<TensorId, std::size_t> m_innerPositions; ///< In m_outputs, of the inputs of stand-ins.
    std::vector<bool> m_isTolerant;                   ///< For each tensor.
    std::map<OperatorId, std::string> m_replaced;     ///< With why each cannot be run.
    std::map<OperatorId, std::string> m_gaps;
};

} // namespace weir::verify
