#pragma once

#include "lower/tosa/rule.h"

/// Each is defined in a file of its own. The forms are those of docs/hardware/tosa.md.
namespace weir::lower::tosa {

using program::ElementType;
using program::KernelKind;
using program::Rounding;

[[nodiscard]] std::vector<OperatorRule> convolutionRules();
[[nodiscard]] std::vector<OperatorRule> productRules();
[[nodiscard]] std::vector<OperatorRule> poolingRules();
[[nodiscard]] std::vector<OperatorRule> reductionRules();
[[nodiscard]] std::vector<OperatorRule> conversionRules();
[[nodiscard]] std::vector<OperatorRule> arithmeticRules();
[[nodiscard]] std::vector<OperatorRule> bitRules();
[[nodiscard]] std::vector<OperatorRule> logicRules();
[[nodiscard]] std::vector<OperatorRule> resizeRules();
[[nodiscard]] std::vector<OperatorRule> movementRules();
[[nodiscard]] std::vector<OperatorRule> indexingRules();

} // namespace weir::lower::tosa
