#include "lower/lower.h"

#include "base/invariant.h"
#include "lower/byte_functions.h"
#include "lower/conditions.h"
#include "lower/constants.h"
#include "lower/finish.h"
#include "lower/float_parts.h"
#include "lower/nesting.h"
#include "lower/rewrites/rewrites.h"
#include "lower/verifier.h"
#include "model/shapes.h"
#include "model/validate.h"
#include "model/work.h"

#include <algorithm>

namespace weir::lower {
namespace {

using Kind = Outcome::Kind;
using Outcomes = IdVector<OperatorId, Outcome>;

/// Marks what was folded, and what nothing needs.
Outcomes outcomesBeforeLowering(const Model& graph, const IdVector<OperatorId, bool>& isFolded)
{
    Outcomes outcomes(graph.operators.size());
    const std::vector<TensorId> ends = graph.allOutputs();
    std::set<TensorId> needed(ends.begin(), ends.end());
    for (int index = graph.operators.count() - 1; index >= 0; --index) {
        const auto id = static_cast<OperatorId>(index);
        const Operator& op = graph.operators[id];
        if (!isFolded[id] && (isIndispensable(graph, op) || std::ranges::any_of(op.outputs, [&](TensorId output) {
                                  return needed.contains(output);
                              }))) {
            needed.insert(op.inputs.begin(), op.inputs.end());
        } else {
            outcomes[id].kind = Kind::Folded;
        }
    }
    return outcomes;
}

/// TFLite Micro fixes every shape as it loads a model, so it would compute with the file's placeholder.
void requireKnownShapes(const Model& model, const Outcomes& outcomes)
{
    const auto check = [&](const std::vector<TensorId>& ids) {
        for (const TensorId id : ids) {
            if (exists(id) && !model.tensors[id].hasKnownShape()) {
                refuse("a shape is not known, and TFLite Micro needs each before it runs. {} Export the model with "
                       "fixed sizes, or do that step in the application",
                       model.tensors[id].whyShapeIsUnknown);
            }
        }
    };
    check(model.allInputs());
    for (const OperatorId id : model.operators.ids()) {
        if (outcomes[id].kind != Kind::Folded) {
            check(model.operators[id].outputs);
        }
    }
}

/// Lowers an operator for the NPU, or says why it cannot.
std::optional<CpuReason> tryNpu(Builder& builder, const Site& site, OperatorId id, const FunctionFinder& functions)
{
    // Folding may have revealed sizes and positions that the model's validation could not see.
    if (const Result<> agreement = site.operands().hasOpaqueTensor() ? Result<>() : checkOperands(site.operands());
        !agreement) {
        refuse("{}", agreement.error().message);
    }
    if (auto reason = userReason(site.op, id, site.request)) {
        return reason;
    }
    if (const auto function = functions.endingIn(id)) {
        lowerFunction(builder, site, *function);
        return std::nullopt;
    }
    auto reason = ruleReason(site);
    if (!reason) {
        ruleFor(site.op.code)->lower(builder, site);
    }
    return reason;
}

CpuReason floatModelReason(const Operator& op)
{
    return {"A float model is written through unchanged.",
            fmt::format("This {} is in a model without any quantised feature map.", op.typeName()),
            "Convert the model with full integer quantisation."};
}

void exposeInterface(Builder& builder, const std::vector<TensorId>& tensors, bool Value::* flag)
{
    for (const TensorId id : tensors) {
        if (const ValueId value = builder.expose(id); exists(value)) {
            builder.draft().values[value].*flag = true;
        }
    }
}

void lowerOperator(Builder& builder, const Site& site, OperatorId id, const FunctionFinder* functions, Outcome& outcome)
{
    builder.begin({id});
    auto reason =
        attempt([&] { return functions ? tryNpu(builder, site, id, *functions) : floatModelReason(site.op); });
    if (!reason) {
        refuse("{}: {}", describe(site.graph, id), reason.error().message);
    }
    if (*reason) {
        outcome = {.kind = Kind::Cpu, .reason = std::move(**reason)};
        builder.callCpu(site.op);
    }
}

Draft draftOf(const Model& model, const Request& request, bool isUnchanged, Outcomes& outcomes, const Task& task)
{
    Draft draft{.allowance = Allowance(constantBytesOf(model))};
    Builder builder(model, request, draft);
    const FunctionFinder functions(model, request);
    for (int index = 0; index < model.subgraphCount(); ++index) {
        const Subgraph subgraph = model.subgraph(index);
        exposeInterface(builder, subgraph.inputs, &Value::isInput);
        for (const OperatorId id : subgraph.operators) {
            task.checkpoint();
            if (outcomes[id].kind != Kind::Folded) {
                const Site site{model, model.operators[id], request};
                lowerOperator(builder, site, id, isUnchanged ? nullptr : &functions, outcomes[id]);
            }
        }
        exposeInterface(builder, subgraph.outputs, &Value::isOutput);
    }
    return draft;
}

/// Reads off the operations what became of each operator that was lowered.
void settleOutcomes(Graph& graph)
{
    IdVector<OperatorId, bool> hasOwn(graph.outcomes.size());
    for (const Operation& operation : graph.operations) {
        hasOwn[operation.operators.front()] = true;
    }
    for (const OperatorId id : graph.outcomes.ids()) {
        if (Outcome& outcome = graph.outcomes[id]; !hasOwn[id]) {
            outcome = {.kind = outcome.kind == Kind::Npu ? Kind::Bypassed : Kind::Folded};
        }
    }
    for (Operation& operation : graph.operations) {
        const OperatorId host = operation.operators.front();
        std::set<OperatorId> fused(operation.operators.begin(), operation.operators.end());
        std::erase_if(fused, [&](OperatorId id) -> bool { return hasOwn[id]; });
        operation.operators = {host};
        for (const OperatorId id : fused) {
            operation.operators.push_back(id);
            if (graph.outcomes[id].kind != Kind::Fused) {
                graph.outcomes[id] = {.kind = Kind::Fused, .host = host};
            }
        }
    }
}

void listFoldedOperands(Graph& graph, const Model& model, const Model& folded)
{
    for (const OperatorId id : graph.outcomes.ids()) {
        for (const TensorId input : model.operators[id].inputs) {
            if (graph.outcomes[id].kind == Kind::Cpu && exists(input) && folded.tensors[input].isConstant() &&
                !model.tensors[input].isConstant()) {
                graph.folded[input] = folded.tensors[input].data;
            }
        }
    }
}

} // namespace

bool isFloatModel(const Model& graph)
{
    bool hasFloats = false;
    for (const Operator& op : graph.operators) {
        for (const auto* operands : {&op.inputs, &op.outputs}) {
            for (const TensorId id : *operands) {
                if (!exists(id) || graph.tensors[id].isConstant()) {
                    continue;
                }
                const Tensor& tensor = graph.tensors[id];
                if (isInteger(tensor.type) && !tensor.quantisation.empty()) {
                    return false;
                }
                hasFloats |= !isInteger(tensor.type) && bitsOf(tensor.type) > 0;
            }
        }
    }
    return hasFloats;
}

bool isExportedUnchanged(const Model& model)
{
    return isFloatModel(model) &&
           std::ranges::none_of(model.tensors, [](const Tensor& tensor) { return tensor.statedShape.has_value(); });
}

Graph lowerModel(const Model& model, const Request& request, const Task& task)
{
    Model source = model;
    const bool isUnchanged = isExportedUnchanged(source);
    Outcomes outcomes = isUnchanged ? Outcomes(source.operators.size())
                                    : outcomesBeforeLowering(source, foldConstants(source, request, task));
    requireKnownShapes(source, outcomes);
    Draft draft = draftOf(source, request, isUnchanged, outcomes, task);
    if (!isUnchanged) {
        // What was folded into its readers must be gone before readers are counted.
        dropDeadSteps(draft, source);
        removeMoves(draft, request, task);
        movesToKernels(draft, task);
        foldChannelPicks(draft);
        orderForFewRegions(draft, source);
        choosePlanes(draft);
        deepenShallowKernels(draft);
    }
    Graph graph = finish(std::move(draft));
    requireUncrowded(graph, source);
    graph.outcomes = std::move(outcomes);
    settleOutcomes(graph);
    if (!isFloatModel(model)) {
        explainFloatParts(source, graph.outcomes);
    }
    listFoldedOperands(graph, model, source);
    if (const auto fault = kernelFaultOf(graph, request)) {
        breakInvariant(*fault);
    }
    return nestSubgraphs(std::move(graph), model);
}

} // namespace weir::lower
