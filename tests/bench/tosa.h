#pragma once

#include "figures.h"

namespace weir::bench {

/// Compares Weir with the installed Vela on the named TOSA cases of the corpus, or else on all that are whole networks.
void compareOnTosa(const std::filesystem::path& corpus, const Target& target, const std::set<std::string>& names,
                   const std::filesystem::path& scratch);

} // namespace weir::bench
