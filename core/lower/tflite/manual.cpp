#include "lower/tflite/manual.h"

#include "lower/tflite/rule.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

namespace weir::lower::tflite {
namespace {

constexpr const char* manualOpening = R"(# Operators

Weir runs an operator on the NPU when it can give the bits of TensorFlow Lite's reference kernels. Any other stays on
the CPU, unchanged, and the reports say which condition it broke, the offending value and a remedy. Operators are
ordered so that the NPU is called as few times as possible.

This page is generated from the rules in `core/lower/tflite/operators`. To refresh it, run
`WEIR_REFRESH=1 build/release/tests/bin/test_lower manual`. The mathematics is in [hardware/lowering.md](hardware/lowering.md)
and [hardware/u85/lowering.md](hardware/u85/lowering.md). Whatever holds for one family alone begins with its name.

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
be constants with a single value. The table is fused into the kernel that makes its input, if nothing else reads that.
Operators that only move data, such as RESHAPE, TRANSPOSE, PAD or CONCATENATION, may lie among the floats: they then
move the table's bytes.

These operators can be part of a table, whatever the conditions further down say: {}.

Those marked \* run on the NPU in no other way.

## Conditions for all other forms
)";

constexpr const char* tableHeading = "\n| Condition | Remedy |\n|---|---|\n";

using Families = std::vector<npu::Family>;

/// A sentence once, if it is the same for all the families. Otherwise for each one that it is for, after its name.
std::string wordedFor(const Families& some, const Families& all, const Sentence& sentence, const Needs& needs = {})
{
    std::set<std::string> different;
    std::vector<std::string> named;
    for (const npu::Family& family : some) {
        if (!needs || needs(*family.capabilities)) {
            const std::string text = sentence.wordedFor(*family.capabilities);
            different.insert(text);
            named.push_back(fmt::format("**{}:** {}", family.name, text));
        }
    }
    return named.size() == all.size() && different.size() == 1 ? *different.begin()
                                                               : fmt::format("{}", fmt::join(named, " "));
}

/// Empty if the condition is for none of them.
std::string rowOf(const Condition& condition, const Families& families)
{
    const std::string rule = wordedFor(families, families, condition.rule, condition.needs);
    return rule.empty() ? "" : fmt::format("{} | {} |\n", rule, condition.remedy);
}

std::string conditionRows(const std::vector<Condition>& conditions, const Families& families)
{
    std::string rows;
    for (const Condition& condition : conditions) {
        const std::string row = rowOf(condition, families);
        rows += row.empty() ? "" : "| " + row;
    }
    return rows;
}

/// A form, and the families that have it.
using AllowedForm = std::pair<const Form*, Families>;

/// A condition that only some of the forms have is marked with their numbers.
std::string formConditionRows(const std::vector<AllowedForm>& forms)
{
    std::vector<std::string> order;
    std::map<std::string, std::vector<std::size_t>> numbers;
    for (std::size_t index = 0; index < forms.size(); ++index) {
        for (const Condition& condition : forms[index].first->conditions) {
            const std::string row = rowOf(condition, forms[index].second);
            if (!row.empty() && !numbers.contains(row)) {
                order.push_back(row);
            }
            numbers[row].push_back(index + 1);
        }
    }
    std::string rows;
    for (const std::string& row : order) {
        const std::vector<std::size_t>& own = numbers[row];
        rows += own.size() == forms.size() ? "| " + row : fmt::format("| Form {}: {}", fmt::join(own, ", "), row);
    }
    return rows;
}

std::vector<AllowedForm> allowedForms(const OperatorRule& rule, const Families& families)
{
    std::vector<AllowedForm> forms;
    for (const Form& form : rule.forms) {
        Families some = families;
        std::erase_if(some, [&](const npu::Family& family) { return !form.isAllowedBy(*family.capabilities); });
        if (!some.empty()) {
            forms.emplace_back(&form, std::move(some));
        }
    }
    return forms;
}

std::string sectionOf(const OperatorRule& rule, const std::vector<AllowedForm>& forms, const Families& families)
{
    std::vector<std::string> names;
    names.reserve(rule.codes.size());
    for (const OpCode code : rule.codes) {
        names.push_back(nameOf(code));
    }
    const auto descriptionOf = [&](const AllowedForm& form) {
        return wordedFor(form.second, families, form.first->description);
    };
    const bool isList = forms.size() > 1;
    std::string text =
        fmt::format("\n### {}\n\n{}{}\n{}", fmt::join(names, ", "),
                    isList ? "The first of these forms that suits it." : descriptionOf(forms[0]),
                    rule.isPointwise ? " It can also be part of a [table](#tables)." : "", isList ? "\n" : "");
    for (std::size_t index = 0; isList && index < forms.size(); ++index) {
        text += fmt::format("{}. {}\n", index + 1, descriptionOf(forms[index]));
    }
    const std::string rows = conditionRows(rule.conditions, families) + formConditionRows(forms);
    return rows.empty() ? text : text + tableHeading + rows;
}

} // namespace

std::string operatorManual(const std::vector<npu::Family>& families)
{
    std::set<std::string> pointwise;
    std::string sections;
    for (const RuleGroup& group : ruleGroups()) {
        sections += fmt::format("\n## {}\n", group.title);
        for (const OperatorRule& rule : group.rules) {
            const std::vector<AllowedForm> forms = allowedForms(rule, families);
            sections += forms.empty() ? "" : sectionOf(rule, forms, families);
            for (const OpCode code : rule.isPointwise ? rule.codes : std::vector<OpCode>()) {
                pointwise.insert(nameOf(code) + (forms.empty() ? "\\*" : ""));
            }
        }
    }
    return fmt::format(manualOpening, fmt::join(pointwise, ", ")) + tableHeading +
           conditionRows(commonConditions(), families) + sections;
}

} // namespace weir::lower::tflite
