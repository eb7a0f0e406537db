#pragma once

#include "base/result.h"
#include "base/task.h"
#include "model/model.h"

namespace weir::verify {

/// A broken rule of docs/hardware/legality.md.
struct Violation {
    std::string rule; ///< Such as "blockdep".
    int segment = 0;  ///< The operator of the compiled file.
    int word = 0;     ///< Of the offending operation, from the start of that operator's stream.
    std::string detail;
};

/// Behaviour that a file relies on and that no stream of Vela's confirms.
struct UnconfirmedUse {
    std::string name;
    std::string description;
    int count = 0;
};

struct Findings {
    std::vector<Violation> violations;
    std::vector<UnconfirmedUse> unconfirmed;
};

/// Checks every stream of a compiled model. Fails only if the file holds no stream that can be found.
[[nodiscard]] Result<Findings> checkStreams(const Model& compiled, const Task& task = {});

} // namespace weir::verify
