#include "lower/tflite/rule.h"

#include "base/text.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "model/calls.h"
#include "model/validate.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::lower::tflite {
namespace {

/// Words the first operand for which `fault` has something to say.
Finding anyOperand(const OperatorContext& context, const std::function<std::string(const Tensor&)>& fault)
{
    for (const auto* operands : {&context.op.inputs, &context.op.outputs}) {
        for (const TensorId id : *operands) {
            if (const std::string text = exists(id) ? fault(context.model.tensors[id]) : ""; !text.empty()) {
                return fmt::format("The operand {} {}.", inQuotes(context.model.tensors[id].name), text);
            }
        }
    }
    return std::nullopt;
}

Finding nonIntegerOperand(const OperatorContext& context)
{
    return anyOperand(context, [](const Tensor& tensor) {
        return isInteger(tensor.type) ? std::string() : "is " + nameOf(tensor.type);
    });
}

/// A list of axes or sizes may be empty, and so may a part of a concatenation.
Finding emptyData(const OperatorContext& context)
{
    const OpCode code = context.op.code;
    for (std::size_t position = 0; position < context.op.inputs.size() && code != OpCode::Concatenation; ++position) {
        if (!context.has(position) || context.input(position).elements() > 0) {
            continue;
        }
        const Tensor& empty = context.input(position);
        if (bitsOf(empty.type) < 32 || (position == 0 && code != OpCode::Fill)) {
            return fmt::format("The operand {} has no elements.", inQuotes(empty.name));
        }
    }
    return std::nullopt;
}

Finding unreadableOperand(const OperatorContext& context)
{
    const Finding finding = anyOperand(context, [&](const Tensor& tensor) {
        const bool mayBeWeights = tensor.isConstant() && !(context.has(0) && &tensor == &context.input(0));
        return tensor.isOpaque                                  ? "is sparse or has a custom quantisation"
               : tensor.elements() == 0 && !tensor.isConstant() ? "has no elements"
               : bitsOf(tensor.type) < 8 && !mayBeWeights       ? "has elements smaller than a byte"
                                                                : "";
    });
    return finding ? finding : emptyData(context);
}

Finding variableOperand(const OperatorContext& context)
{
    if (context.op.code == OpCode::UnidirectionalSequenceLstm) {
        return std::nullopt;
    }
    return anyOperand(context, [](const Tensor& tensor) { return tensor.isVariable ? "is a variable" : ""; });
}

CpuReason reasonWithoutRule(const Operator& op)
{
    if (op.code == OpCode::Custom) {
        return {"Custom operators run on the CPU.", fmt::format("Its code is {}.", inQuotes(op.customCode)),
                "Replace it with builtin operators, or register its kernel in the application."};
    }
    if (!calleesOf(op).empty()) {
        return {"The runtime makes each call. The subgraphs that it calls are compiled.",
                fmt::format("It is {}.", op.typeName()), "Unroll a short loop, to spare the NPU its restarts."};
    }
    if (hasSideEffects(op)) {
        return {"Resources and random numbers belong to the runtime.", fmt::format("It is {}.", op.typeName()),
                "To keep state on the NPU, make it an input and an output of the model."};
    }
    return {"The NPU has no exact form for this type of operator.", fmt::format("It is {}.", op.typeName()),
            "Build it from the operators that the manual lists, or move it to an end of the model."};
}

CpuReason reasonWithoutTable(const OperatorContext& context)
{
    return {"The NPU can run it only as a lookup table, from one 8-bit tensor to another, with scalar constants.",
            fmt::format("It turns {} into {}, so no lookup table can replace it.",
                        context.has(0) ? nameOf(context.input().type) : "nothing", nameOf(context.output().type)),
            "Quantise it to 8 bits, or do this step in the application."};
}

} // namespace

const std::vector<RuleGroup>& ruleGroups()
{
    static const std::vector<RuleGroup> all = {
        {"Convolutions", convolutionRules()},
        {"Transposed convolution", transposeConvRules()},
        {"Matrix products", matrixRules()},
        {"LSTM", lstmRules()},
        {"Pools", poolingRules()},
        {"Reductions", reductionRules()},
        {"Elementwise arithmetic", elementwiseRules()},
        {"Integer division", divisionRules()},
        {"Activations and other functions", activationRules()},
        {"Comparisons and logic", logicRules()},
        {"Casts", castRules()},
        {"Softmax", softmaxRules()},
        {"Resizing", resizeRules()},
        {"Padding", paddingRules()},
        {"Joining", joiningRules()},
        {"Slicing", slicingRules()},
        {"Rearranging", rearrangingRules()},
    };
    return all;
}

const OperatorRule* ruleFor(OpCode code)
{
    static const std::map<OpCode, const OperatorRule*> index = [] {
        std::map<OpCode, const OperatorRule*> rules;
        for (const RuleGroup& group : ruleGroups()) {
            for (const OperatorRule& rule : group.rules) {
                for (const OpCode each : rule.codes) {
                    rules.emplace(each, &rule);
                }
            }
        }
        return rules;
    }();
    const auto found = index.find(code);
    return found == index.end() ? nullptr : found->second;
}

const std::vector<Condition>& commonConditions()
{
    static const std::vector<Condition> all = {
        {integerOperandsRule, "Convert the model with full integer quantisation, its inputs and outputs included.",
         nonIntegerOperand},
        {"Operands must be plain, dense and not empty.", "Convert the model without sparsity or custom quantisation.",
         unreadableOperand},
        {"Only an LSTM may use variable tensors.", "Make the state an input and an output of the model.",
         variableOperand},
    };
    return all;
}

std::optional<CpuReason> userReason(const Operator& op, OperatorId id, const LoweringSettings& settings)
{
    if (settings.keptOnCpu.contains(id)) {
        return CpuReason{"Operators that are pinned to the CPU stay there.",
                         fmt::format("Operator #{} is pinned.", indexOf(id)), "Remove the pin."};
    }
    if (settings.ignoredOps.contains(op.code)) {
        return CpuReason{"Types of operator that are ignored stay on the CPU.",
                         fmt::format("{} is ignored.", op.typeName()), "Take it out of --ignore-ops."};
    }
    if (const auto needed = settings.cannotAvoid.find(id); needed != settings.cannotAvoid.end()) {
        return reasonToAvoid(needed->second, "Replace the operator, or leave it on the CPU.");
    }
    return std::nullopt;
}

FormChoice formFor(const OperatorContext& context)
{
    const OperatorRule* rule = ruleFor(context.op.code);
    if (!rule || context.op.outputs.empty()) {
        return tl::unexpected(reasonWithoutRule(context.op));
    }
    for (const auto* conditions : {&commonConditions(), &rule->conditions}) {
        if (auto reason = firstBroken(*conditions, context)) {
            return tl::unexpected(std::move(*reason));
        }
    }
    const auto isAllowed = [&](const Form& form) { return form.isAllowedBy(context.capabilities()); };
    if (rule->isPointwise && std::ranges::none_of(rule->forms, isAllowed)) {
        return tl::unexpected(reasonWithoutTable(context));
    }
    return chooseForm(rule->forms, context);
}

} // namespace weir::lower::tflite
