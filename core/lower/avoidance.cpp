// Rules and passes take an exact alternative to an avoided behaviour where they have one. What is left is found in the
// lowered graph, whatever its dialect, and the model is lowered again without those operators.

#include "lower/avoidance.h"

#include "base/require.h"
#include "graph/verifier.h"
#include "lower/arrays/filters.h"
#include "model/validate.h"

namespace weir::lower {
namespace {

/// Those that no choice of the scheduler's can take away.
Behaviours behavioursOfKernel(const graph::Compute& kernel, const npu::Capabilities& capabilities)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const std::int64_t sharers = kernel.output.size.elements() / kernel.inputs.back().size.elements();
    const bool filters16Bits = kernel.filter && kernel.input().type == program::ElementType::Int16;
    const auto hasLongShift = [](const weights::ScaleRecord& record) { return record.scale.shift > 31; };
    Behaviours used;
    if (const auto unnamed = npu::unnamedBehaviourOf(arithmetic, kernel.window, sharers, capabilities)) {
        used.insert(*unnamed);
    }
    if (!graph::hasSupportedTypes(capabilities, kernel, Avoidance(true))) {
        used.insert(graph::inferredTypesOf(capabilities, kernel));
    }
    if (filters16Bits && arithmetic.rounding == program::Rounding::Double &&
        std::ranges::any_of(kernel.records, hasLongShift)) {
        used.insert(Behaviour::Int16DoubleRounding);
    }
    if (filters16Bits && !arithmetic.wideAccumulators) {
        used.insert(Behaviour::Int16NarrowAccumulators);
        if (mayOverflowNarrowSums(*kernel.filter)) {
            used.insert(Behaviour::AccumulatorHeadroom);
        }
    }
    if (kernel.filter && capabilities.widestKnownFilter > 0 &&
        std::max(kernel.window.y.extent(), kernel.window.x.extent()) > capabilities.widestKnownFilter) {
        used.insert(Behaviour::LargeWindow);
    }
    return used;
}

void findAvoidedUses(const std::vector<graph::Operation>& operations, const LoweringSettings& settings,
                     std::map<OperatorId, Behaviour>& found)
{
    for (const graph::Operation& operation : operations) {
        const auto* kernel = std::get_if<graph::Compute>(&operation.work);
        for (const Behaviour used : kernel ? behavioursOfKernel(*kernel, *settings.capabilities) : Behaviours()) {
            if (settings.avoided.contains(used)) {
                found.emplace(operation.operators.front(), used);
            }
        }
        findAvoidedUses(operation.links, settings, found);
    }
}

std::map<OperatorId, Behaviour> avoidedUsesOf(const Model& model, const graph::Graph& graph, LoweringSettings settings)
{
    // TOSA gives such a shift no result.
    if (model.dialect == Dialect::Tosa) {
        settings.avoided.erase(Behaviour::ShiftOutOfRange);
    }
    std::map<OperatorId, Behaviour> found;
    findAvoidedUses(graph.operations, settings, found);
    return found;
}

npu::Capabilities capabilitiesLeftBy(const LoweringSettings& settings)
{
    npu::Capabilities capabilities = *settings.capabilities;
    if (settings.avoided.contains(Behaviour::MatrixLayout)) {
        capabilities.kernels.erase(program::KernelKind::MatrixProduct);
    }
    return capabilities;
}

} // namespace

graph::Graph lowerAvoiding(const Model& model, LoweringSettings settings, const Task& task)
{
    if (settings.avoided.empty()) {
        return lowerModel(model, settings, task);
    }
    const npu::Capabilities capabilities = capabilitiesLeftBy(settings);
    settings.capabilities = &capabilities;
    while (true) {
        graph::Graph graph = lowerModel(model, settings, task);
        const std::map<OperatorId, Behaviour> found = avoidedUsesOf(model, graph, settings);
        if (found.empty()) {
            std::erase_if(graph.alternatives,
                          [&](const auto& other) { return !avoidedUsesOf(model, *other, settings).empty(); });
            return graph;
        }
        for (const auto& [id, behaviour] : found) {
            const bool isNew = settings.cannotAvoid.emplace(id, behaviour).second;
            require(isNew, "{}: every exact form of it relies on {}, which is avoided", describe(model, id),
                    nameOf(behaviour));
        }
    }
}

std::map<OperatorId, graph::CpuReason> refusalsAvoiding(const Model& model, LoweringSettings settings, const Task& task)
{
    const npu::Capabilities capabilities = capabilitiesLeftBy(settings);
    settings.capabilities = &capabilities;
    std::map<OperatorId, graph::CpuReason> refusals = refusalsOf(model, settings, task);
    if (!refusals.empty() || settings.avoided.empty() || model.dialect != Dialect::Tosa) {
        return refusals;
    }
    settings.cannotAvoid = avoidedUsesOf(model, lowerModel(model, settings, task), settings);
    return refusalsOf(model, settings, task);
}

} // namespace weir::lower
