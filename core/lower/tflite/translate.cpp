#include "lower/tflite/translate.h"

#include "lower/tflite/byte_functions.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/constants.h"
#include "lower/tflite/float_parts.h"
#include "lower/tflite/rule.h"
#include "lower/tflite/tile_bound.h"
#include "model/shapes.h"
#include "model/validate.h"
#include "model/work.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

using Kind = Outcome::Kind;
using Outcomes = IdVector<OperatorId, Outcome>;

/// Marks what was folded, and what nothing needs.
Outcomes outcomesBeforeLowering(const Model& model, const IdVector<OperatorId, bool>& isFolded)
{
    Outcomes outcomes(model.operators.size());
    const std::vector<TensorId> ends = model.allOutputs();
    std::set<TensorId> needed(ends.begin(), ends.end());
    for (int index = model.operators.count() - 1; index >= 0; --index) {
        const auto id = static_cast<OperatorId>(index);
        const Operator& op = model.operators[id];
        const bool isRead = std::ranges::any_of(op.outputs, [&](TensorId output) { return needed.contains(output); });
        if (!isFolded[id] && !op.isDropped && (isRead || isIndispensable(model, op))) {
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

/// A few elements are added or multiplied sooner than a table is loaded.
bool doesWithoutTable(TensorBuilder& builder, const OperatorContext& context)
{
    const OpCode code = context.op.code;
    return (code == OpCode::Add || code == OpCode::Sub || code == OpCode::Mul) && formFor(context) &&
           builder.takes(Alternative::AsStated, context.output().bytes());
}

/// Lowers an operator for the NPU, or says why it cannot.
std::optional<CpuReason> tryNpu(TensorBuilder& builder, const OperatorContext& context, OperatorId id,
                                const FunctionFinder& functions)
{
    // Folding may have revealed sizes and positions that the model's validation could not see.
    if (const Result<> agreement =
            context.operands().hasOpaqueTensor() ? Result<>() : checkOperands(context.operands());
        !agreement) {
        refuse("{}", agreement.error().message);
    }
    if (auto reason = userReason(context.op, id, context.settings)) {
        return reason;
    }
    if (const auto function = functions.endingIn(id); function && !doesWithoutTable(builder, context)) {
        lowerFunction(builder, context, *function);
        return std::nullopt;
    }
    const FormChoice form = formFor(context);
    if (!form) {
        return form.error();
    }
    (*form)->lower(builder, context);
    return std::nullopt;
}

CpuReason floatModelReason(const Operator& op)
{
    return {"A float model is written through unchanged.",
            fmt::format("This {} is in a model without any quantised feature map.", op.typeName()),
            "Convert the model with full integer quantisation."};
}

void lowerOperator(TensorBuilder& builder, const OperatorContext& context, OperatorId id,
                   const FunctionFinder* functions, Outcome& outcome)
{
    builder.begin({id});
    auto reason =
        attempt([&] { return functions ? tryNpu(builder, context, id, *functions) : floatModelReason(context.op); });
    if (!reason) {
        refuse("{}: {}", describe(context.model, id), reason.error().message);
    }
    if (*reason) {
        outcome = {.kind = Kind::Cpu, .reason = std::move(**reason)};
        builder.callCpu(context.op);
    }
}

SourceOperator sourceOf(const Model& model, const Operator& op, int subgraph, const Outcome& outcome)
{
    if (outcome.kind != Kind::Cpu) {
        return {subgraph};
    }
    const auto hasNoValue = [&](TensorId id) { return model.tensors[id].bytes() == 0; };
    return {subgraph, op.inputs, op.outputs, isIndispensable(model, op) || std::ranges::any_of(op.outputs, hasNoValue),
            hasSideEffects(op)};
}

WorkingGraph lowerOperators(const Model& model, const LoweringSettings& settings, bool isUnchanged, Outcomes& outcomes,
                            const Task& task)
{
    WorkingGraph graph{.capabilities = *settings.capabilities,
                       .conservative = settings.conservative,
                       .avoided = settings.avoided,
                       .sizeGuard = SizeGuard(constantBytesOf(model)),
                       .tensorCount = model.tensors.count(),
                       .subgraphCount = model.subgraphCount(),
                       .unfoldsColumns = settings.unfoldsColumns,
                       .expectsTiles = settings.expectsTiles,
                       .shareOfTiles = shareOfTilesIn(model, settings.tileBound),
                       .taken = settings.alternatives};
    graph.sources.resize(model.operators.size());
    TensorBuilder builder(model, graph);
    const FunctionFinder functions(model, settings);
    for (int index = 0; index < model.subgraphCount(); ++index) {
        const Subgraph subgraph = model.subgraph(index);
        builder.exposeInterface(subgraph.inputs, &Value::isInput);
        for (const OperatorId id : subgraph.operators) {
            task.checkpoint();
            if (outcomes[id].kind != Kind::Folded) {
                const OperatorContext context{model, model.operators[id], settings};
                lowerOperator(builder, context, id, isUnchanged ? nullptr : &functions, outcomes[id]);
            }
            graph.sources[id] = sourceOf(model, model.operators[id], index, outcomes[id]);
        }
        builder.exposeInterface(subgraph.outputs, &Value::isOutput);
    }
    return graph;
}

} // namespace

Translation translate(const Model& original, const LoweringSettings& settings, const Task& task)
{
    Model model = original;
    // Without operands, a dropped operator cannot be taken for a tensor's reader or writer.
    std::ranges::replace_if(model.operators, &Operator::isDropped, Operator{.isDropped = true});
    const bool isUnchanged = isExportedUnchanged(model);
    Outcomes outcomes = isUnchanged ? Outcomes(model.operators.size())
                                    : outcomesBeforeLowering(model, foldConstants(model, settings, task));
    requireKnownShapes(model, outcomes);
    WorkingGraph working = lowerOperators(model, settings, isUnchanged, outcomes, task);
    if (!isFloatModel(original)) {
        explainFloatParts(model, outcomes);
    }
    std::map<TensorId, SharedBlob> folded;
    for (const TensorId id : model.tensors.ids()) {
        if (model.tensors[id].isConstant() && !original.tensors[id].isConstant()) {
            folded[id] = model.tensors[id].data;
        }
    }
    return {std::move(working), std::move(outcomes), std::move(folded), isUnchanged};
}

} // namespace weir::lower::tflite
