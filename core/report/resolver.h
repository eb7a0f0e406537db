#pragma once

#include "compiler/compilation.h"

namespace weir::report {

/// What an application must register with TFLite Micro's `MicroMutableOpResolver`.
struct ResolverNeeds {
    std::set<std::string> methods; ///< Such as "AddEthosU".
    std::set<std::string> missing; ///< Operator types for which TFLite Micro has no kernel.
};

[[nodiscard]] ResolverNeeds resolverNeeds(const Compilation& compilation);

} // namespace weir::report
