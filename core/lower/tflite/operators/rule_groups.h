#pragma once

#include "lower/tflite/rule.h"

/// The rules of each group of operators. Each is defined in the file of its name.
namespace weir::lower::tflite {

[[nodiscard]] std::vector<OperatorRule> convolutionRules();
[[nodiscard]] std::vector<OperatorRule> transposeConvRules();
[[nodiscard]] std::vector<OperatorRule> matrixRules();
[[nodiscard]] std::vector<OperatorRule> lstmRules();
[[nodiscard]] std::vector<OperatorRule> poolingRules();
[[nodiscard]] std::vector<OperatorRule> reductionRules();
[[nodiscard]] std::vector<OperatorRule> elementwiseRules();
[[nodiscard]] std::vector<OperatorRule> divisionRules();
[[nodiscard]] std::vector<OperatorRule> activationRules();
[[nodiscard]] std::vector<OperatorRule> logicRules();
[[nodiscard]] std::vector<OperatorRule> castRules();
[[nodiscard]] std::vector<OperatorRule> softmaxRules();
[[nodiscard]] std::vector<OperatorRule> resizeRules();
[[nodiscard]] std::vector<OperatorRule> paddingRules();
[[nodiscard]] std::vector<OperatorRule> joiningRules();
[[nodiscard]] std::vector<OperatorRule> slicingRules();
[[nodiscard]] std::vector<OperatorRule> rearrangingRules();

} // namespace weir::lower::tflite
