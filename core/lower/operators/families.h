#pragma once

#include "lower/rule.h"

/// The rules of each family of operators. Each is defined in the file of its name.
namespace weir::lower {

[[nodiscard]] std::vector<Rule> convolutionRules();
[[nodiscard]] std::vector<Rule> transposeConvRules();
[[nodiscard]] std::vector<Rule> matrixRules();
[[nodiscard]] std::vector<Rule> lstmRules();
[[nodiscard]] std::vector<Rule> poolingRules();
[[nodiscard]] std::vector<Rule> reductionRules();
[[nodiscard]] std::vector<Rule> elementwiseRules();
[[nodiscard]] std::vector<Rule> divisionRules();
[[nodiscard]] std::vector<Rule> activationRules();
[[nodiscard]] std::vector<Rule> logicRules();
[[nodiscard]] std::vector<Rule> softmaxRules();
[[nodiscard]] std::vector<Rule> resizeRules();
[[nodiscard]] std::vector<Rule> paddingRules();
[[nodiscard]] std::vector<Rule> joiningRules();
[[nodiscard]] std::vector<Rule> slicingRules();
[[nodiscard]] std::vector<Rule> rearrangingRules();

} // namespace weir::lower
