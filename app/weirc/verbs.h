#pragma once

#include <string>
#include <vector>

/// Each takes the arguments after its name, and returns the exit status.
namespace weir::app {

using Arguments = std::vector<std::string>;

[[nodiscard]] int compileVerb(const Arguments& arguments);
[[nodiscard]] int inspectVerb(const Arguments& arguments);
[[nodiscard]] int runVerb(const Arguments& arguments);
[[nodiscard]] int verifyVerb(const Arguments& arguments);
[[nodiscard]] int sweepVerb(const Arguments& arguments);
[[nodiscard]] int adviseVerb(const Arguments& arguments);
[[nodiscard]] int compareVerb(const Arguments& arguments);
[[nodiscard]] int boardTestVerb(const Arguments& arguments);

} // namespace weir::app
