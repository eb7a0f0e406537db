#pragma once

#include "model/model.h"
#include "verify/common/npu_judge.h"

#include <set>
#include <unordered_map>

namespace weir::match {

/// A hash of one output channel's bias and of its weights other than zero, in any order. So it outlasts what compilers
/// do to a filter: they flip it, fold columns into channels, spread it out with zeros, and cut it between channels.
using Fingerprint = std::uint64_t;

/// What the weights of some kernels say of them.
struct WeightFacts {
    std::set<OperatorId> owners; ///< The source's operators that have every one of their channels.
    /// Trained weights have both signs. Those that a compiler makes up, for a mean or a resize, do not.
    bool hasBothSigns = false;
    bool mixesInputs = false; ///< Some channel has several weights other than zero, so it is not a mere copy.

    /// Takes in those of more kernels, unless one operator cannot have both.
    bool join(const WeightFacts& other);
};

/// Finds the operators of a model by their weights.
class WeightIndex {
public:
    WeightIndex(const Model& model, const Task& task);

    [[nodiscard]] WeightFacts identify(const std::vector<verify::ChannelWeights>& channels) const;

    /// False if it has no weights, or if they or its bias are not plain constants.
    [[nodiscard]] bool knows(OperatorId id) const { return m_known.contains(id); }

private:
    [[nodiscard]] std::set<OperatorId> ownersOf(const std::set<Fingerprint>& channels) const;

    std::unordered_map<Fingerprint, std::set<OperatorId>> m_owners;
    std::set<OperatorId> m_known;
};

} // namespace weir::match
