#include "lower/rule.h"

#include "base/text.h"
#include "lower/conditions.h"
#include "lower/operators/families.h"
#include "model/calls.h"
#include "model/validate.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::lower {
namespace {

/// Words the first operand for which `fault` has something to say.
Finding anyOperand(const Site& site, const std::function<std::string(const Tensor&)>& fault)
{
    for (const auto* operands : {&site.op.inputs, &site.op.outputs}) {
        for (const TensorId id : *operands) {
            if (const std::string text = exists(id) ? fault(site.graph.tensors[id]) : ""; !text.empty()) {
                return fmt::format("The operand {} {}.", inQuotes(site.graph.tensors[id].name), text);
            }
        }
    }
    return std::nullopt;
}

Finding nonIntegerOperand(const Site& site)
{
    return anyOperand(site, [](const Tensor& tensor) {
        return isInteger(tensor.type) ? std::string() : "is " + nameOf(tensor.type);
    });
}

/// A list of axes or sizes may be empty, and so may a part of a concatenation.
Finding emptyData(const Site& site)
{
    const OpCode code = site.op.code;
    for (std::size_t position = 0; position < site.op.inputs.size() && code != OpCode::Concatenation; ++position) {
        if (!site.has(position) || site.input(position).elements() > 0) {
            continue;
        }
        const Tensor& empty = site.input(position);
        if (bitsOf(empty.type) < 32 || (position == 0 && code != OpCode::Fill)) {
            return fmt::format("The operand {} has no elements.", inQuotes(empty.name));
        }
    }
    return std::nullopt;
}

Finding unreadableOperand(const Site& site)
{
    const Finding finding = anyOperand(site, [&](const Tensor& tensor) {
        const bool mayBeWeights = tensor.isConstant() && !(site.has(0) && &tensor == &site.input(0));
        return tensor.isOpaque                                  ? "is sparse or has a custom quantisation"
               : tensor.elements() == 0 && !tensor.isConstant() ? "has no elements"
               : bitsOf(tensor.type) < 8 && !mayBeWeights       ? "has elements smaller than a byte"
                                                                : "";
    });
    return finding ? finding : emptyData(site);
}

Finding variableOperand(const Site& site)
{
    if (site.op.code == OpCode::UnidirectionalSequenceLstm) {
        return std::nullopt;
    }
    return anyOperand(site, [](const Tensor& tensor) { return tensor.isVariable ? "is a variable" : ""; });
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

CpuReason reasonWithoutTable(const Site& site)
{
    return {"It runs only as a table: a function from one 8-bit tensor to another, with scalar constants.",
            fmt::format("It turns {} into {}, and is not part of such a function.",
                        site.has(0) ? nameOf(site.input().type) : "nothing", nameOf(site.output().type)),
            "Quantise it to 8 bits, or do this step in the application."};
}

} // namespace

const std::vector<Family>& families()
{
    static const std::vector<Family> all = {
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
        {"Softmax", softmaxRules()},
        {"Resizing", resizeRules()},
        {"Padding", paddingRules()},
        {"Joining", joiningRules()},
        {"Slicing", slicingRules()},
        {"Rearranging", rearrangingRules()},
    };
    return all;
}

const Rule* ruleFor(OpCode code)
{
    static const std::map<OpCode, const Rule*> index = [] {
        std::map<OpCode, const Rule*> rules;
        for (const Family& family : families()) {
            for (const Rule& rule : family.rules) {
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
        {"Operands must be integers or booleans.",
         "Convert the model with full integer quantisation, its inputs and outputs included.", nonIntegerOperand},
        {"Operands must be plain, dense and not empty.", "Convert the model without sparsity or custom quantisation.",
         unreadableOperand},
        {"Only an LSTM may use variable tensors.", "Make the state an input and an output of the model.",
         variableOperand},
    };
    return all;
}

std::optional<CpuReason> userReason(const Operator& op, OperatorId id, const Request& request)
{
    if (request.keptOnCpu.contains(id)) {
        return CpuReason{"Operators that are pinned to the CPU stay there.",
                         fmt::format("Operator #{} is pinned.", indexOf(id)), "Remove the pin."};
    }
    if (request.ignoredOps.contains(op.code)) {
        return CpuReason{"Types of operator that are ignored stay on the CPU.",
                         fmt::format("{} is ignored.", op.typeName()), "Take it out of --ignore-ops."};
    }
    return std::nullopt;
}

std::optional<CpuReason> ruleReason(const Site& site)
{
    const Rule* rule = ruleFor(site.op.code);
    if (!rule || site.op.outputs.empty()) {
        return reasonWithoutRule(site.op);
    }
    for (const auto* conditions : {&commonConditions(), &rule->conditions}) {
        for (const Condition& condition : *conditions) {
            if (Finding finding = condition.check(site)) {
                return CpuReason{condition.rule, std::move(*finding), condition.remedy};
            }
        }
    }
    return rule->lower ? std::nullopt : std::optional(reasonWithoutTable(site));
}

} // namespace weir::lower
