#pragma once

#include "lower/builder.h"
#include "model/operands.h"

#include <functional>

namespace weir::lower {

/// An operator in its model, where constants include those that have been folded.
struct Site {
    const Model& graph;
    const Operator& op;
    const Request& request;

    [[nodiscard]] bool has(std::size_t position) const { return exists(op.input(position)); }
    [[nodiscard]] const Tensor& input(std::size_t position = 0) const { return graph.tensors[op.input(position)]; }
    [[nodiscard]] const Tensor& output(std::size_t position = 0) const { return graph.tensors[op.outputs[position]]; }
    [[nodiscard]] Operands operands() const { return {graph, op}; }
    /// The elements of a constant input, such as axes or sizes.
    [[nodiscard]] std::vector<int> integers(int position) const { return operands().parameters(position); }
};

/// What breaks a condition, as a sentence; nothing if it holds.
using Finding = std::optional<std::string>;

struct Condition {
    std::string rule;
    std::string remedy;
    std::function<Finding(const Site&)> check; ///< May rely on the conditions before it.
};

/// Decides whether some types of operator run on the NPU, lowers them, and describes both in the manual.
struct Rule {
    std::vector<OpCode> codes;
    std::string form; ///< What it becomes, for the manual.
    std::vector<Condition> conditions;
    void (*lower)(Builder&, const Site&) = nullptr; ///< Null if it runs only as a table.
    /// Each output element depends on the input elements in its place alone, so it can be part of a table.
    bool isPointwise = false;
    /// One kernel that does without the table, for when the table finds no producer to ride on.
    std::optional<Compute> (*kernel)(const Site&) = nullptr;
};

struct Family {
    std::string title;
    std::vector<Rule> rules;
};

/// Every rule, in the order of the manual.
[[nodiscard]] const std::vector<Family>& families();
[[nodiscard]] const Rule* ruleFor(OpCode code);

/// What every operator must meet before its own rule is asked.
[[nodiscard]] const std::vector<Condition>& commonConditions();

/// Why the user wants an operator on the CPU, if so.
[[nodiscard]] std::optional<CpuReason> userReason(const Operator& op, OperatorId id, const Request& request);

/// The first condition that an operator breaks, leaving aside that it might be part of a table.
[[nodiscard]] std::optional<CpuReason> ruleReason(const Site& site);

} // namespace weir::lower
