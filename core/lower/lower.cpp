#include "lower/lower.h"

#include "base/invariant.h"
#include "base/require.h"
#include "graph/verifier.h"
#include "lower/passes/chains.h"
#include "lower/passes/passes.h"
#include "lower/passes/to_graph.h"
#include "lower/tflite/manual.h"
#include "lower/tflite/subgraphs.h"
#include "lower/tflite/translate.h"
#include "lower/tosa/translate.h"
#include "model/validate.h"

#include <algorithm>

// The model's dialect translates each operator alone into kernels and moves. The passes, which know no dialect, then
// improve those across operators. What became of each operator is read off the operations that are left.
namespace weir::lower {
namespace {

using Kind = Outcome::Kind;

/// A TRANSPOSE only changes how its input is viewed, and leaves the copy to a reader that cannot follow the view. Where
/// one kernel does just that transposition, it is the TRANSPOSE's.
void creditTransposes(Graph& graph, const Model& model, bool avoidsCrossedStrides)
{
    std::map<TensorId, OperatorId> transposes;
    for (const OperatorId id : model.operators.ids()) {
        if (model.operators[id].code == OpCode::Transpose && graph.outcomes[id].kind == Kind::Npu) {
            transposes[model.operators[id].outputs.front()] = id;
        }
    }
    for (Operation& operation : graph.operations) {
        const auto* kernel = std::get_if<Compute>(&operation.work);
        if (kernel == nullptr || kernel->arithmetic.kind != program::KernelKind::SumPool ||
            kernel->window != program::Window{} ||
            graph::storedOrderOf(kernel->output, avoidsCrossedStrides) == program::AxisOrder::Hwc) {
            continue;
        }
        const Operator& reader = model.operators[operation.operators.front()];
        const auto isTransposed = [&](TensorId input) { return transposes.contains(input); };
        if (reader.code != OpCode::Transpose && std::ranges::count_if(reader.inputs, isTransposed) == 1) {
            const OperatorId transpose = transposes.at(*std::ranges::find_if(reader.inputs, isTransposed));
            operation.operators.insert(operation.operators.begin(), transpose);
        }
    }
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

void listFoldedOperands(Graph& graph, const Model& model, const std::map<TensorId, SharedBlob>& folded)
{
    for (const OperatorId id : graph.outcomes.ids()) {
        for (const TensorId input : model.operators[id].inputs) {
            if (graph.outcomes[id].kind == Kind::Cpu && folded.contains(input)) {
                graph.folded[input] = folded.at(input);
            }
        }
    }
}

void runPasses(WorkingGraph& graph, const Task& task)
{
    for (const Pass& pass : passes()) {
        pass.run(graph, task);
    }
}

Graph finished(WorkingGraph working, const Translation& translation, const Model& model)
{
    const Capabilities& capabilities = working.capabilities;
    const bool conservative = working.conservative;
    const bool avoidsCrossedStrides = working.avoids(Behaviour::TransposingStrides);
    Graph graph = toGraph(std::move(working));
    requireUncrowded(graph, [&](TensorId id) { return describe(model, id); });
    graph.outcomes = translation.outcomes;
    graph.bytesOfTallerTiles = translation.graph.bytesOfTallerTiles;
    creditTransposes(graph, model, avoidsCrossedStrides);
    settleOutcomes(graph);
    listFoldedOperands(graph, model, translation.folded);
    if (const auto fault = graph::kernelFaultOf(graph, capabilities, conservative)) {
        breakInvariant(*fault);
    }
    return tflite::flattenSubgraphs(std::move(graph), model);
}

bool needsIncompleteValue(WorkingGraph& graph, const Task& task)
{
    if (graph.incomplete.empty()) {
        return false;
    }
    dropDeadOperations(graph, task);
    return std::ranges::any_of(graph.operations, [&](const WorkingOperation& operation) {
        return std::ranges::any_of(writesOf(operation), [&](ValueId id) { return graph.incomplete.contains(id); });
    });
}

Translation translated(const Model& model, const LoweringSettings& settings, const Task& task)
{
    if (model.dialect == Dialect::Tosa) {
        return tosa::translate(model, settings, task);
    }
    // Attention's whole matrix of scores takes more operations than all else, and only its reader shows that it is
    // dead.
    LoweringSettings inTiles = settings;
    inTiles.expectsTiles = true;
    Translation translation = tflite::translate(model, inTiles, task);
    return needsIncompleteValue(translation.graph, task) ? tflite::translate(model, settings, task)
                                                         : std::move(translation);
}

std::optional<Graph> chained(const Graph& graph, const LoweringSettings& settings)
{
    return settings.chains ? withChains(graph, *settings.capabilities, settings.avoidance()) : std::nullopt;
}

bool isSmall(const Graph& graph)
{
    constexpr std::size_t mostOperations = 12;
    constexpr int mostOperators = 6;
    const auto hasOperations = [](const Outcome& outcome) {
        return outcome.kind == Kind::Npu || outcome.kind == Kind::Cpu;
    };
    return graph.operations.size() <= mostOperations &&
           std::ranges::count_if(graph.outcomes, hasOperations) <= mostOperators;
}

/// Each that concerns enough of the network to be worth a search of its own, and then those together.
std::vector<Alternatives> alternativesWorthTrying(const std::map<Alternative, Bytes>& offered, const Graph& graph)
{
    constexpr Bytes leastShareDivisor = 25;
    Bytes all = 0;
    for (const Value& value : graph.values) {
        all += value.constant ? 0 : value.bytes;
    }
    std::vector<Alternatives> worthwhile;
    Alternatives together;
    for (const auto& [alternative, concerned] : offered) {
        if (isForSmallNetworks(alternative) ? isSmall(graph) : concerned * leastShareDivisor >= all) {
            worthwhile.push_back({alternative});
            together.insert(alternative);
        }
    }
    if (together.contains(Alternative::WholeRows)) {
        together.erase(Alternative::OneKernel); // It would take its place.
    }
    // These would undo others.
    for (const Alternative undoing : {Alternative::AsStated, Alternative::UnfusedTables}) {
        if (together.erase(undoing) > 0) {
            worthwhile.push_back({undoing, Alternative::FlatGrids}); // It leaves kernels that may have that choice.
        }
    }
    if (together.size() > 1) {
        worthwhile.push_back(together);
    }
    return worthwhile;
}

} // namespace

bool isFloatModel(const Model& model)
{
    bool hasFloats = false;
    for (const Operator& op : model.operators) {
        for (const auto* operands : {&op.inputs, &op.outputs}) {
            for (const TensorId id : *operands) {
                if (op.isDropped || !exists(id) || model.tensors[id].isConstant()) {
                    continue;
                }
                const Tensor& tensor = model.tensors[id];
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
    return model.dialect == Dialect::Tflite && !model.edits && isFloatModel(model) &&
           std::ranges::none_of(model.tensors, [](const Tensor& tensor) { return tensor.statedShape.has_value(); });
}

std::map<OperatorId, CpuReason> refusalsOf(const Model& model, const LoweringSettings& settings, const Task& task)
{
    return model.dialect == Dialect::Tosa ? tosa::refusalsOf(model, settings, task) : std::map<OperatorId, CpuReason>();
}

std::string operatorManual()
{
    return tflite::operatorManual() + tosa::operatorManual(npu::families());
}

Graph lowerModel(const Model& model, const LoweringSettings& settings, const Task& task)
{
    const Translation translation = translated(model, settings, task);
    WorkingGraph usual = translation.graph;
    if (!translation.isUnchanged) {
        runPasses(usual, task);
    }
    const bool hasCopies = usual.hasCopiedToSaveMemory;
    const std::map<Alternative, Bytes> offered = usual.offered;
    Graph graph = finished(std::move(usual), translation, model);
    if (std::optional<Graph> other = chained(graph, settings)) {
        if (mayLoseByChains(*other, settings.avoidance())) {
            other->alternatives.push_back(std::make_shared<const Graph>(std::move(graph)));
        }
        graph = std::move(*other);
    }
    // One may be too large or too crowded to schedule, and the model is then none the worse.
    const auto addAlternative = [&](const std::function<Translation()>& translate) {
        Result<Graph> other = attempt([&] {
            Translation changed = translate();
            runPasses(changed.graph, task);
            return finished(std::move(changed.graph), changed, model);
        });
        if (other) {
            shareFilters(*other, graph);
            std::optional<Graph> inChains = chained(*other, settings);
            if (!inChains || isSmall(*other)) {
                graph.alternatives.push_back(std::make_shared<const Graph>(std::move(*other)));
            }
            if (inChains) {
                graph.alternatives.push_back(std::make_shared<const Graph>(std::move(*inChains)));
            }
        }
    };
    if (settings.unfoldsColumns && chainsUnfoldedColumns(graph)) {
        LoweringSettings plain = settings;
        plain.unfoldsColumns = false;
        addAlternative([&] { return translated(model, plain, task); });
    }
    if (hasCopies) {
        addAlternative([&] {
            Translation faster = translation;
            faster.graph.mayCopyToSaveMemory = false;
            return faster;
        });
    }
    for (const Alternatives& alternatives : alternativesWorthTrying(offered, graph)) {
        LoweringSettings other = settings;
        other.alternatives = alternatives;
        addAlternative([&] { return translated(model, other, task); });
    }
    return graph;
}

} // namespace weir::lower
