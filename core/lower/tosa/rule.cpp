#include "lower/tosa/rule.h"

#include "base/invariant.h"
#include "base/text.h"
#include "lower/manual_text.h"
#include "lower/tosa/rules/rule_groups.h"
#include "lower/tosa/translate.h"

#include <algorithm>

namespace weir::lower::tosa {
namespace {

constexpr const char* manualOpening = R"(
# TOSA operators

A [TOSA graph](tosa.md) has no CPU to fall back on. Weir compiles it if it can give the specification's bits for every
operator, and otherwise names the layer, the condition that it broke, the offending value and a remedy.

Patterns are found by data flow, whatever the order in the file and however many readers a part has. A RESCALE is part
of the kernel before it wherever a form below says so, and a RESCALE that widens is part of each kernel that reads it.
Equal operators with equal inputs are worked out once, and those that read only constants at compile time. The
mathematics is in [hardware/tosa.md](hardware/tosa.md).

Any chain of elementwise operators from one 8-bit tensor to another, with scalar constants, is one table of 256 entries
before any form below is tried. It is fused into the kernel that makes its input, if nothing else reads that.

## Conditions for all TOSA operators
)";

Finding floatOperand(const NodeContext& context)
{
    for (const auto* operands : {&context.node.inputs, &context.node.outputs}) {
        for (const TensorId id : *operands) {
            if (const Tensor& tensor = context.model.tensors[id]; !isInteger(tensor.type)) {
                return fmt::format("The operand {} is {}.", inQuotes(tensor.name), weir::nameOf(tensor.type));
            }
        }
    }
    return std::nullopt;
}

Finding computedParameter(const NodeContext& context)
{
    for (const TensorId id : std::span(context.node.inputs).subspan(context.node.data().size())) {
        if (const Tensor& tensor = context.model.tensors[id]; !tensor.isConstant()) {
            return fmt::format("The operand {} is computed.", inQuotes(tensor.name));
        }
    }
    return std::nullopt;
}

Finding unreadableOperand(const NodeContext& context)
{
    for (const TensorId id : context.node.data()) {
        const Tensor& tensor = context.model.tensors[id];
        const bool isWeights = isConvolution(context.node.op) && tensor.isConstant();
        if (tensor.isVariable || (tensor.type == DataType::Int4 && !isWeights)) {
            return fmt::format("The operand {} is {}.", inQuotes(tensor.name),
                               tensor.isVariable ? "a variable" : "int4");
        }
    }
    return std::nullopt;
}

Finding oddScale(const NodeContext& context)
{
    const auto outside = [&](std::size_t position, const char* name, int most) -> Finding {
        const std::vector<int> values = context.integers(position);
        const auto odd = std::ranges::find_if(values, [most](int value) { return value < 0 || value > most; });
        return odd == values.end() ? Finding() : fmt::format("One {} is {}.", name, *odd);
    };
    if (context.node.op != Op::Rescale && context.node.op != Op::Mul) {
        return std::nullopt;
    }
    const Finding shift = outside(2, "shift", context.capabilities().maxShift);
    return shift || context.node.op == Op::Mul ? shift : outside(1, "multiplier", INT32_MAX);
}

} // namespace

std::vector<int> NodeContext::integers(std::size_t position) const
{
    const std::vector<std::int64_t> values = integersOf(input(position));
    return {values.begin(), values.end()};
}

const std::vector<OperatorRule>& rules()
{
    static const std::vector<OperatorRule> all = [] {
        std::vector<OperatorRule> joined;
        for (const auto group : {convolutionRules, productRules, poolingRules, reductionRules, conversionRules,
                                 arithmeticRules, bitRules, logicRules, resizeRules, movementRules, indexingRules}) {
            std::ranges::move(group(), std::back_inserter(joined));
        }
        return joined;
    }();
    return all;
}

const OperatorRule& ruleFor(Op op)
{
    const auto found =
        std::ranges::find_if(rules(), [op](const OperatorRule& rule) { return std::ranges::count(rule.ops, op) > 0; });
    ensure(found != rules().end(), "each operator of the integer profile has a rule");
    return *found;
}

const std::vector<BasicCondition<NodeContext>>& commonConditions()
{
    static const std::vector<BasicCondition<NodeContext>> all = {
        {"Operands must be integers or booleans, since an Ethos-U has no floats.",
         "Quantise the model, and export it for TOSA's integer profile.", floatOperand},
        {"It must be of the integer profile, which has no control flow, variables or custom operators.",
         "Unroll the loop or branch, make state an input and an output, or leave this step to the CPU.",
         [](const NodeContext& context) {
             return findingIf(!isIntegerOp(context.node.op), "It is {}.", context.typeName());
         }},
        {"Zero points, multipliers, shifts and tables must be constants.", "Quantise the model statically.",
         computedParameter},
        {"Only constant weights may be int4, and no operand a variable.",
         "Use int8, and make state an input and an output.", unreadableOperand},
        {Sentence("Shifts must be from 0 to {}, and multipliers not negative.", &Capabilities::maxShift),
         "Calibrate the quantisation again: a scale is extreme.", oddScale},
    };
    return all;
}

const BasicCondition<NodeContext>& narrowResultCondition()
{
    static const BasicCondition<NodeContext> condition{
        "An int48 tensor must be the result of a convolution, MATMUL or RESIZE that only RESCALEs read.",
        "Rescale it to 32 bits or fewer first.", [](const NodeContext& context) {
            const bool isRead = context.node.op == Op::Rescale && context.input().type == weir::tosa::int48;
            return findingIf(isRead || context.output().type == weir::tosa::int48, "{} is needed whole.",
                             inQuotes(isRead ? context.input().name : context.output().name));
        }};
    return condition;
}

std::string operatorManual(const std::vector<npu::Family>& families)
{
    std::vector<BasicCondition<NodeContext>> conditions = commonConditions();
    conditions.push_back(narrowResultCondition());
    std::string text = manualOpening + tableOf(wordsOf(conditions), families) + "\n## TOSA's forms\n";
    for (const OperatorRule& rule : rules()) {
        RuleWords words{.forms = wordsOfForms(rule.forms)};
        for (const Op op : rule.ops) {
            words.names.push_back((words.names.empty() ? "TOSA " : "") + std::string(nameOf(op)));
        }
        text += sectionOf(words, families);
    }
    return text;
}

} // namespace weir::lower::tosa
