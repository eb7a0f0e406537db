#include "lower/tflite/manual.h"

#include "lower/manual_text.h"
#include "lower/tflite/rule.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

namespace weir::lower::tflite {
namespace {

constexpr const char* manualOpening = R"(# Operators

Weir runs an operator on the NPU when it can give the bits of TensorFlow Lite's reference kernels. Any other stays on
the CPU, unchanged, and the reports say which condition it broke, the offending value and a remedy. Operators are
ordered so that the NPU is called as few times as possible.

[TOSA's operators](#tosa-operators) have rules of their own, further down.

This page is generated from the rules in `core/lower`. To refresh it, run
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

} // namespace

std::string operatorManual(const std::vector<npu::Family>& families)
{
    std::set<std::string> pointwise;
    std::string sections;
    for (const RuleGroup& group : ruleGroups()) {
        sections += fmt::format("\n## {}\n", group.title);
        for (const OperatorRule& rule : group.rules) {
            std::vector<std::string> names;
            names.reserve(rule.codes.size());
            for (const OpCode code : rule.codes) {
                names.push_back(nameOf(code));
            }
            const std::string section =
                sectionOf({names, rule.isPointwise ? " It can also be part of a [table](#tables)." : "",
                           wordsOf(rule.conditions), wordsOfForms(rule.forms)},
                          families);
            sections += section;
            for (const std::string& name : rule.isPointwise ? names : std::vector<std::string>()) {
                pointwise.insert(name + (section.empty() ? "\\*" : ""));
            }
        }
    }
    return fmt::format(manualOpening, fmt::join(pointwise, ", ")) + tableOf(wordsOf(commonConditions()), families) +
           sections;
}

} // namespace weir::lower::tflite
