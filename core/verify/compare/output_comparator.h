#pragma once

#include "verify/compare/differences.h"
#include "verify/compare/stand_ins.h"

namespace weir::verify {

/// Fails unless `source` could be what `compiled` was made from.
[[nodiscard]] Result<> checkSameInterface(const Model& source, const Model& compiled);

/// Adds up how a compiled model's results differ from its source's, over several inferences.
class OutputComparator {
public:
    explicit OutputComparator(const Model& source);

    /// Adds one inference of a subgraph, and returns the source's tensors that are wrong in it.
    std::vector<TensorId> add(int subgraph, const std::vector<Blob>& expected, const StandIns& sourceCalls,
                              const std::vector<Blob>& actual, StandIns& compiledCalls);

    /// The first subgraph's; then, as they were met, those of other subgraphs and the inputs of stand-ins.
    [[nodiscard]] std::vector<OutputComparison> outputs() const;

    /// A sentence for each operator that could not be run.
    [[nodiscard]] std::vector<std::string> leftOut() const;

private:
    bool compare(std::size_t position, const Blob& expected, const Blob& actual);
    std::size_t addOutput(TensorId id);
    std::size_t positionOf(TensorId id);

    const Model& m_source;
    std::vector<OutputComparison> m_outputs;
    std::vector<TensorId> m_ids;                      ///< Of those.
    std::map<TensorId, std::size_t> m_innerPositions; ///< Among them, of all but the first subgraph's outputs.
    std::vector<bool> m_isTolerant;                   ///< For each tensor.
    std::map<OperatorId, std::string> m_paired;       ///< Stand-ins that both models call, with why each cannot be run.
    std::map<OperatorId, std::string> m_unpaired;     ///< Those that only the source calls.
};

} // namespace weir::verify
