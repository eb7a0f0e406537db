#include "schedule/workload.h"

#include "npu/u55/blocks.h"
#include "schedule/ordering.h"
#include "schedule/pins.h"
#include "schedule/rows.h"
#include "schedule/separate_io.h"
#include "schedule/sharing.h"

#include <algorithm>

namespace weir::schedule {
namespace {

Node nodeOf(const graph::Graph& graph, graph::OperationId id, const SearchSettings& settings)
{
    const auto& work = graph.operations[id].work;
    Node node;
    node.operation = id;
    node.compute = std::get_if<graph::Compute>(&work);
    if (node.compute == nullptr) {
        node.kind = std::holds_alternative<graph::Copy>(work) ? NodeKind::Copy : NodeKind::Cpu;
        return node;
    }
    const graph::Compute& compute = *node.compute;
    node.window = compute.window;
    for (std::size_t input = 0; input < compute.inputs.size(); ++input) {
        node.inputs.at(input).view = compute.inputs[input];
    }
    node.output.view = compute.output;
    node.partKernelFirst =
        compute.arithmetic.kind == program::KernelKind::Convolution &&
        npu::u55::prefersPartKernel(compute.window, compute.input().size.depth, compute.input().type);
    if (settings.target.mode() == MemoryMode::SramOnly || !settings.allows(Technique::WeightBuffering)) {
        node.weightRule = WeightRule::Direct;
    }
    return node;
}

/// Stripes reorder accesses, which is safe only where every byte is written once before it is read.
void findWhatCanStripe(Workload& workload)
{
    IdVector<graph::ValueId, int> lastReader(workload.graph->values.size(), -1);
    for (int position = 0; position < workload.nodeCount(); ++position) {
        Node& node = workload.nodes[position];
        if (node.kind != NodeKind::Kernel) {
            continue;
        }
        for (const Operand& input : node.inputs) {
            if (exists(input.storage)) {
                lastReader[input.view.value] = position;
            }
        }
        const int earlierReader = lastReader[node.output.view.value];
        const bool writesState = workload.storages[node.output.storage].isState;
        node.firstCompanion = std::max(node.firstCompanion, writesState ? position : earlierReader + 1);
        node.firstCompanion = std::min(node.firstCompanion, position);

        // An upscaled stripe must begin on a stored row and on an even output row, which odd padding rules out.
        const bool alignsRows = node.window.upscale == program::Upscale::None || node.window.y.padBefore % 2 == 0;
        node.canStripe = node.height() > 1 && earlierReader != position && !writesState && alignsRows;
    }
}

void findWhatCanLieFlat(Workload& workload)
{
    for (Node& node : workload.nodes) {
        const bool usesBricks = std::any_of(node.touched.begin(), node.touched.end(), [&](StorageId storage) {
            return workload.storages[storage].layout == program::Layout::Bricks;
        });
        node.canLieFlat = node.kind == NodeKind::Kernel && node.height() > 1 && node.output.view.size.width == 1 &&
                          node.window.x == program::WindowAxis{} && node.window.upscale == program::Upscale::None &&
                          !usesBricks;
    }
}

std::vector<graph::OperationId> orderAsLowered(const graph::Graph& graph)
{
    std::vector<graph::OperationId> order;
    for (const graph::OperationId id : graph.operations.ids()) {
        order.push_back(id);
    }
    return order;
}

Workload workloadOf(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings,
                    const std::vector<graph::OperationId>& order)
{
    Workload workload{.graph = std::move(graph), .settings = settings};
    workload.nodes.reserve(order.size());
    for (const graph::OperationId id : order) {
        workload.nodes.push_back(nodeOf(*workload.graph, id, settings));
    }
    assignStorage(workload); // Needs the order, to know which reader is the last.
    if (settings.allows(Technique::WidthStripes)) {
        turnSequences(workload);
    }
    findRowsAndLayouts(workload);
    findWhatCanStripe(workload);
    findWhatCanLieFlat(workload);
    applyPins(workload);
    return workload;
}

} // namespace

Workload prepareWorkload(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings)
{
    const auto isCall = [](const graph::Operation& each) { return std::holds_alternative<graph::CpuCall>(each.work); };
    if (settings.deployment.separateIo && std::ranges::all_of(graph->operations, isCall)) {
        // Only an NPU operator can tell the runtime of the regions. Without one, it takes the plan as the arena's.
        SearchSettings inArena = settings;
        inArena.deployment.separateIo = false;
        return prepareWorkload(std::move(graph), inArena);
    }
    std::vector<graph::OperationId> order =
        settings.allows(Technique::Reordering) ? orderForMemory(*graph) : orderAsLowered(*graph);
    if (settings.deployment.separateIo) {
        graph = withStagedOutputs(*graph, order);
        order = orderAsLowered(*graph);
    }
    return workloadOf(std::move(graph), settings, order);
}

Workload withoutTurns(const Workload& turned)
{
    SearchSettings settings = turned.settings;
    settings.disabled.insert(Technique::WidthStripes);
    std::vector<graph::OperationId> order;
    std::ranges::transform(turned.nodes, std::back_inserter(order), &Node::operation);
    return workloadOf(turned.graph, settings, order);
}

Workload withBricks(Workload workload, const std::vector<StorageId>& storages)
{
    switchToBricks(workload, storages);
    findWhatCanLieFlat(workload);
    return workload;
}

} // namespace weir::schedule
