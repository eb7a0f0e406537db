#include "compiler/source_match.h"

#include "base/invariant.h"
#include "formats/formats.h"
#include "match/renumber.h"
#include "model/pte.h"
#include "verify/delegates.h"

namespace weir {
namespace {

/// The analysis takes a layer without commands for one that was removed, and the unmatched commands for an operator.
void markUnmatched(Compilation& result, const match::Ties& ties, OperatorId unmatched)
{
    analyse::Analysis& analysis = result.analysis;
    SourceMatch& match = *result.match;
    for (const OperatorId op : ties.unmatched) {
        const analyse::LayerId id{indexOf(op)};
        analysis.layers[id].placement = analyse::Placement::Npu;
        match.unmatchedLayers.push_back(id);
    }
    std::ranges::transform(ties.incomplete, std::back_inserter(match.incompleteLayers),
                           [](OperatorId op) { return analyse::LayerId{indexOf(op)}; });
    if (exists(unmatched)) {
        match.unmatched = analyse::LayerId{indexOf(unmatched)};
        analyse::Layer& layer = analysis.layers[match.unmatched];
        layer.name = layer.fullName = layer.type;
        match.tiedShare = analysis.cycles > 0 ? 1 - layer.cycles / analysis.cycles : 1;
        --analysis.totals.npuOperators;
        --analysis.subgraphs[layer.subgraph].npuOperators;
    }
}

} // namespace

Result<SharedCompilation> matchToSource(const Compilation& inspection, const std::shared_ptr<const Model>& source,
                                        const Task& task)
{
    ensure(!inspection.hasSourceLayers(), "only a compiled file is tied to a source, and only once");
    if (inspection.isPte()) {
        return fail(
            "a .pte names no layers, and Weir does not tie its commands to any; Verify compares a delegate with "
            "its .tosa");
    }
    if (formats::isCompiled(*source)) {
        return fail("the model is compiled too; give the one that the file was made from");
    }
    if (source->dialect == Dialect::Tosa) {
        return fail("Weir ties commands only to the layers of a .tflite, not to those of a TOSA graph");
    }
    task.report("Matching layers");
    const Model& compiled = *inspection.model;
    const Result<match::Ties> ties = match::findTies(compiled, inspection.program, inspection.analysis, *source, task);
    if (!ties) {
        return fail(ties.error());
    }
    match::Renumbered renumbered = match::renumber(compiled, inspection.program, inspection.analysis, *source, *ties);
    auto result = std::make_shared<Compilation>(inspection);
    result->model = std::make_shared<const Model>(std::move(renumbered.model));
    result->program = std::move(renumbered.program);
    result->analysis = analyse::analyseProgram(result->program, *result->model, result->settings.target,
                                               result->settings.effectiveCpu());
    // Its buffers and cascades still come from the addresses.
    result->analysis.isInferred = true;
    result->match = SourceMatch{.source = source};
    markUnmatched(*result, *ties, renumbered.unmatched);
    return result;
}

std::shared_ptr<const Model> counterpartIn(std::shared_ptr<const Model> model,
                                           const std::shared_ptr<const Model>& other, const Task& task)
{
    std::optional<Model> part;
    if (model->ptePart && other->dialect == Dialect::Tosa) {
        part = verify::delegateCompiledFrom(*model, other, task);
    } else if (model->ptePart && other->ptePart) {
        if (auto same = pte::partNamed(*model, {other->ptePart->method().name, other->ptePart->delegateIndex()})) {
            part = std::move(*same);
        }
    }
    return part ? std::make_shared<const Model>(std::move(*part)) : std::move(model);
}

SharedCompilation matchedIfPossible(SharedCompilation compilation,
                                    const std::vector<std::shared_ptr<const Model>>& sources, const Task& task)
{
    std::optional<Error> firstError;
    for (const std::shared_ptr<const Model>& source : sources) {
        if (source && !compilation->hasSourceLayers() && !compilation->isPte() &&
            (!firstError || source != sources.front())) {
            const Result<SharedCompilation> matched = matchToSource(*compilation, source, task);
            if (matched) {
                return *matched;
            }
            firstError = firstError.value_or(matched.error());
        }
    }
    if (!firstError) {
        return compilation;
    }
    auto warned = std::make_shared<Compilation>(*compilation);
    warned->warnings = {fmt::format("The layers cannot be matched: {}.", firstError->message)};
    return warned;
}

} // namespace weir
