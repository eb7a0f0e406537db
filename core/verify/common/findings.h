#pragma once

#include "settings/behaviours.h"

#include <string>
#include <vector>

namespace weir::verify {

/// A broken rule of docs/hardware/legality.md, or a fault that the simulator met (docs/verification.md).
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
    int segment = 0; ///< Of the first use.
    int word = 0;
    /// False for what Weir never emits, with or without `conservative`.
    bool isAllowed = true;
};

struct Findings {
    std::vector<Violation> violations; ///< In the order of the file; of each rule, only the first hundred.
    std::vector<UnconfirmedUse> unconfirmed;
    std::vector<UnconfirmedUse> confirmed; ///< Those that a board has confirmed since.
};

/// Moves the uses of these from `unconfirmed` to `confirmed`.
void setAsideConfirmed(Findings& findings, const Behaviours& confirmed);

} // namespace weir::verify
