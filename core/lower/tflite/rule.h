#pragma once

#include "lower/form.h"

namespace weir::lower::tflite {

/// Decides whether some types of operator run on the NPU, lowers them, and describes both in the manual.
struct OperatorRule {
    std::vector<OpCode> codes;
    std::vector<Condition> conditions; ///< For all its forms, which may rely on them.
    std::vector<Form> forms;           ///< The best first. None if it runs only as a table.
    /// Each output element depends on the input elements in its place alone, so it can be part of a table.
    bool isPointwise = false;
    /// One kernel that does without the table, for when the table cannot be fused into a producer.
    std::optional<Compute> (*kernel)(const OperatorContext&) = nullptr;
};

struct RuleGroup {
    std::string title;
    std::vector<OperatorRule> rules;
};

/// Every rule, in the order of the manual.
[[nodiscard]] const std::vector<RuleGroup>& ruleGroups();
[[nodiscard]] const OperatorRule* ruleFor(OpCode code);

inline constexpr const char* integerOperandsRule = "Operands must be integers or booleans.";

/// What every operator must meet before its own rule is asked.
[[nodiscard]] const std::vector<Condition>& commonConditions();

/// Why the user wants an operator on the CPU, if so.
[[nodiscard]] std::optional<CpuReason> userReason(const Operator& op, OperatorId id, const LoweringSettings& settings);

/// How its rule lowers an operator, or why it does not, leaving aside that it might be part of a table.
[[nodiscard]] FormChoice formFor(const OperatorContext& context);

} // namespace weir::lower::tflite
