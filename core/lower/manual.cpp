#include "lower/manual.h"

#include "lower/rule.h"

#include <fmt/ranges.h>

#include <fmt/core.h>

namespace weir::lower {
namespace {

constexpr const char* manualOpening = R"(# Operators

Weir runs an operator on the NPU when it can give the bits of TensorFlow Lite's reference kernels. Any other stays on
the CPU, unchanged, and the reports say which condition it broke, the offending value and a remedy. Operators are
ordered so that the NPU is called as few times as possible.

This page is generated from the rules in `core/lower/operators`. To refresh it, run
`WEIR_REFRESH=1 build/release/tests/bin/test_lower manual`. The mathematics is in [hardware/lowering.md](hardware/lowering.md).

## What stays on the CPU

- Types of operator that this page does not list, custom operators, IF, WHILE and CALL_ONCE themselves, and
  resource variables. What a call runs is compiled like the rest.
- Types named by `--ignore-ops`, and operators pinned to the CPU.
- All of a float model.

Whatever does not depend on the model's inputs is worked out at compile time, unless it is an output of the model or
would add more than 16 KiB of constants. That removes the arithmetic on shapes that an open batch brings.

## Tables

Any function from one 8-bit tensor to another, element by element, becomes a table of 256 entries. It may span several
operators, as x * sigmoid(x) does, and may pass through float between DEQUANTIZE and QUANTIZE. Its other operands must
be constants with a single value. The table rides on the kernel that makes its input, unless something else reads that.
Operators that only move data, such as RESHAPE, TRANSPOSE, PAD or CONCATENATION, may lie among the floats: they then
move the table's bytes.

These operators can be part of a table, whatever the conditions further down say: {}.

Those marked \* run on the NPU in no other way.

## Conditions for all other forms

| Condition | Remedy |
|---|---|
)";

std::string conditionRows(const std::vector<Condition>& conditions)
{
    std::string rows;
    for (const Condition& condition : conditions) {
        rows += fmt::format("| {} | {} |\n", condition.rule, condition.remedy);
    }
    return rows;
}

std::string sectionOf(const Rule& rule)
{
    std::vector<std::string> names;
    names.reserve(rule.codes.size());
    for (const OpCode code : rule.codes) {
        names.push_back(nameOf(code));
    }
    std::string text = fmt::format("\n### {}\n\n{}{}\n", fmt::join(names, ", "), rule.form,
                                   rule.isPointwise ? " It can also be part of a [table](#tables)." : "");
    if (!rule.conditions.empty()) {
        text += "\n| Condition | Remedy |\n|---|---|\n" + conditionRows(rule.conditions);
    }
    return text;
}

} // namespace

std::string operatorManual()
{
    std::set<std::string> pointwise;
    std::string sections;
    for (const Family& family : families()) {
        sections += fmt::format("\n## {}\n", family.title);
        for (const Rule& rule : family.rules) {
            sections += rule.lower ? sectionOf(rule) : "";
            for (const OpCode code : rule.isPointwise ? rule.codes : std::vector<OpCode>()) {
                pointwise.insert(nameOf(code) + (rule.lower ? "" : "\\*"));
            }
        }
    }
    return fmt::format(manualOpening, fmt::join(pointwise, ", ")) + conditionRows(commonConditions()) + sections;
}

} // namespace weir::lower
