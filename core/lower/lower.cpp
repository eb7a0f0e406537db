#include "lower/lower.h"

#include "base/invariant.h"
#include "lower/conditions.h"
#include "lower/constants.h"
#include "lower/finish.h"
#include "lower/formula.h"
#include "lower/rewrites/rewrites.h"
#include "lower/tables.h"
#include "lower/verifier.h"
#include "model/shapes.h"
#include "model/validate.h"

#include <algorithm>

namespace weir::lower {
namespace {

using Kind = Outcome::Kind;
using Outcomes = IdVector<OperatorId, Outcome>;

/// Marks what was folded, and what nothing needs.
Outcomes outcomesBeforeLowering(const Subgraph& graph, const IdVector<OperatorId, bool>& isFolded)
{
    Outcomes outcomes(graph.operators.size());
    std::set<TensorId> needed(graph.outputs.begin(), graph.outputs.end());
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

void lowerFunction(Builder& builder, const Site& site, const ByteFunction& function)
{
    builder.begin(function.operators);
    const Array input = builder.arrayOf(function.source).reshaped(site.output().shape);
    const Array output = builder.produce(site.op.outputs[0], memoryOrderOf(input));
    Move& move = builder.move(input, output);
    move.map = function.map;
    if (const Rule* rule = ruleFor(site.op.code); rule->kernel && function.operators.size() == 1 && !ruleReason(site)) {
        move.kernel = rule->kernel(site);
    }
}

/// Lowers an operator for the NPU, or says why it cannot.
std::optional<CpuReason> tryNpu(Builder& builder, const Site& site, OperatorId id, const FunctionFinder& functions)
{
    // Folding may have revealed sizes and positions that the model's validation could not see.
    const Result<> agreement = checkOperands(site.operands());
    const auto isDynamic = [&](TensorId output) { return site.graph.tensors[output].isDynamic; };
    if (!agreement && !site.operands().hasOpaqueTensor() && std::ranges::none_of(site.op.outputs, isDynamic)) {
        refuse("{}", agreement.error().message);
    }
    if (auto reason = userReason(site.op, id, site.request)) {
        return reason;
    }
    if (!agreement) {
        return CpuReason{"Operands must agree with each other.", "Here " + agreement.error().message + ".",
                         "Export the model with fixed shapes."};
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

Draft draftOf(const Subgraph& graph, const Request& request, bool isFloat, Outcomes& outcomes, const Task& task)
{
    Builder builder(graph, request);
    const FunctionFinder functions(graph, request);
    exposeInterface(builder, graph.inputs, &Value::isInput);
    for (const OperatorId id : graph.operators.ids()) {
        task.checkpoint();
        if (outcomes[id].kind == Kind::Folded) {
            continue;
        }
        const Site site{graph, graph.operators[id], request};
        builder.begin({id});
        auto reason =
            attempt([&] { return isFloat ? floatModelReason(site.op) : tryNpu(builder, site, id, functions); });
        if (!reason) {
            refuse("{}: {}", describe(graph, id), reason.error().message);
        }
        if (*reason) {
            outcomes[id] = {.kind = Kind::Cpu, .reason = std::move(**reason)};
            builder.callCpu(site.op);
        }
    }
    exposeInterface(builder, graph.outputs, &Value::isOutput);
    return std::move(builder.draft());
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

void listFoldedOperands(Graph& graph, const Model& model, const Subgraph& folded)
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

bool isFloatModel(const Subgraph& graph)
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

Graph lowerModel(const Model& model, const Request& request, const Task& task)
{
    Subgraph source = static_cast<const Subgraph&>(model);
    const bool isFloat = isFloatModel(source);
    Outcomes outcomes = isFloat ? Outcomes(source.operators.size())
                                : outcomesBeforeLowering(source, foldConstants(source, request, task));
    Draft draft = draftOf(source, request, isFloat, outcomes, task);
    if (!isFloat) {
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
    listFoldedOperands(graph, model, source);
    if (const auto fault = kernelFaultOf(graph, request)) {
        breakInvariant(*fault);
    }
    return graph;
}

} // namespace weir::lower
