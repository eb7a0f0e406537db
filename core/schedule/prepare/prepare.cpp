#include "schedule/prepare/prepare.h"

#include "base/invariant.h"
#include "schedule/prepare/live_parts.h"
#include "schedule/prepare/ordering.h"
#include "schedule/prepare/pins.h"
#include "schedule/prepare/row_layout.h"
#include "schedule/prepare/separate_io.h"
#include "schedule/prepare/storage_sharing.h"

#include <algorithm>

namespace weir::schedule {
namespace {

Node nodeOf(const Workload& workload, graph::OperationId id)
{
    const SearchSettings& settings = workload.settings;
    const auto& work = workload.graph->operations[id].work;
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
    for (const graph::Operation& operation : workload.graph->operations[id].links) {
        const auto& link = std::get<graph::Compute>(operation.work);
        const int handed = graph::handedInputOf(link, node.member(node.memberCount() - 1));
        node.links.push_back(&link);
        node.inputs.push_back({link.inputs.size() > 1 ? link.inputs[1 - handed] : graph::View{}});
        node.output.view = link.output;
    }
    ensure(node.outputRole() < mostOperands, "a chain is no longer than any NPU's");
    if (workload.npu->capabilities().rearrangesOutputs()) {
        node.outputOrder = graph::storedOrderOf(node.output.view, settings.avoids(Behaviour::TransposingStrides));
    }
    const npu::Capabilities& capabilities = workload.npu->capabilities();
    if (std::max(compute.window.y.stride, compute.window.x.stride) > capabilities.maxStride) {
        node.isTakenApart = capabilities.phasedKernels.contains(compute.arithmetic.kind) &&
                            !settings.avoids(Behaviour::KeptSumsOfWindows) && node.links.empty() &&
                            graph::isStoredInOrder(node.output.view, settings.avoids(Behaviour::TransposingStrides));
        ensure(node.isTakenApart || compute.window.x.stride <= capabilities.maxStride, "only phases skip columns");
        node.makesSingleRows = !node.isTakenApart;
        node.pinnedRows = node.makesSingleRows ? 1 : 0;
    }
    node.needsRoomForDriver = workload.npu->driverMisjudgesWraps(compute.arithmetic, compute.window);
    if (settings.target.mode() == MemoryMode::SramOnly || !settings.allows(Technique::WeightBuffering)) {
        node.weightRule = WeightRule::Direct;
    }
    return node;
}

/// Stripes reorder accesses, which is safe where every byte is written once before it is read: in all but state.
void findWhatCanStripe(Workload& workload)
{
    for (int position = 0; position < workload.nodeCount(); ++position) {
        Node& node = workload.nodes[position];
        if (node.kind != NodeKind::Kernel) {
            continue;
        }
        const bool writesState = workload.storages[node.output.storage].isState;
        node.earliestRunStart = writesState ? position : node.earliestRunStart;
        // An upscaled stripe must begin on a stored row and on an even output row, which odd padding rules out.
        const bool alignsRows = node.window.upscale == program::Upscale::None || node.window.y.padBefore % 2 == 0;
        node.canStripe = node.height() > 1 && !writesState && alignsRows && !staysWhole(workload, node);
    }
}

void findWhatCanEmitAsRow(Workload& workload)
{
    for (Node& node : workload.nodes) {
        const bool usesBricks = std::any_of(node.touched.begin(), node.touched.end(), [&](StorageId storage) {
            return workload.storages[storage].layout == program::Layout::Bricks;
        });
        // Columns are reversed at half the speed.
        const bool reversesRows = workload.npu->capabilities().rearrangesOutputs() && node.output.view.strideY < 0;
        node.canEmitAsRow = node.kind == NodeKind::Kernel && node.height() > 1 && node.output.view.size.width == 1 &&
                            node.window.x == program::WindowAxis{} && canExchangeAxes(node) && !usesBricks &&
                            !reversesRows;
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

std::vector<graph::OperationId> orderOf(const Workload& workload)
{
    std::vector<graph::OperationId> order;
    std::ranges::transform(workload.nodes, std::back_inserter(order), &Node::operation);
    return order;
}

Workload workloadOf(std::shared_ptr<const graph::Graph> graph, const SearchSettings& settings,
                    const std::vector<graph::OperationId>& order)
{
    Workload workload{.graph = std::move(graph), .settings = settings, .npu = npu::makeNpu(settings.target)};
    workload.nodes.reserve(order.size());
    int operations = 0;
    for (const graph::OperationId id : order) {
        Node& node = workload.nodes.emplace_back(nodeOf(workload, id));
        node.number = std::exchange(operations, operations + node.memberCount());
    }
    assignStorage(workload); // Needs the order, to know which reader is the last.
    if (settings.allows(Technique::WidthStripes)) {
        swapSequenceAxes(workload);
    }
    findRowsAndLayouts(workload);
    findWhatCanStripe(workload);
    findWhatCanEmitAsRow(workload);
    findLiveParts(workload);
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

std::optional<Workload> withShortcutsFirst(const Workload& usual)
{
    // Outputs in regions of their own were staged for the one order.
    if (!usual.settings.allows(Technique::Reordering) || usual.settings.deployment.separateIo) {
        return std::nullopt;
    }
    const std::vector<graph::OperationId> order = withShortcutsFirst(*usual.graph, orderOf(usual));
    if (order == orderOf(usual)) {
        return std::nullopt;
    }
    Workload other = workloadOf(usual.graph, usual.settings, order);
    return other.pinFailures.size() <= usual.pinFailures.size() ? std::optional(std::move(other)) : std::nullopt;
}

Workload withoutAxisSwaps(const Workload& swapped)
{
    SearchSettings settings = swapped.settings;
    settings.disabled.insert(Technique::WidthStripes);
    return workloadOf(swapped.graph, settings, orderOf(swapped));
}

Workload withBricks(Workload workload, const std::vector<StorageId>& storages)
{
    switchToBricks(workload, storages);
    findLiveParts(workload);
    findWhatCanEmitAsRow(workload);
    return workload;
}

} // namespace weir::schedule
