#pragma once

#include "match/ends.h"
#include "match/forms.h"

namespace weir::match {

/// What one node may be, in the source.
struct Candidates {
    std::vector<VertexId> vertices;
    /// False if it, or a doubtful node beside it, suits nothing in the source. `vertices` is then only a hint.
    bool isConsistent = true;

    [[nodiscard]] bool isCertain() const { return isConsistent && vertices.size() == 1; }
};

/// Rules out for each node all that it can. A node that is left with one candidate is tied.
[[nodiscard]] IdVector<NodeId, Candidates> findCandidates(const FileGraph& file, const SourceGraph& source,
                                                          const Forms& forms, const TensorTies& ends, const Task& task);

} // namespace weir::match
