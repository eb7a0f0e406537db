#pragma once

#include "compiler/compilation.h"

namespace weir::report {

/// One way in which two compilations run a layer differently.
struct Cause {
    std::string kind; ///< In JSON; docs/exports.md lists them.
    std::string text; ///< From before to after: "1 to 12 stripes".
};

/// A layer of one side.
struct LayerIn {
    const Compilation& compilation;
    analyse::LayerId id;
};

/// From the commands of both sides, with what usually matters most first. Not empty if the cycles differ.
[[nodiscard]] std::vector<Cause> causesOfChange(const LayerIn& before, const LayerIn& after);

} // namespace weir::report
