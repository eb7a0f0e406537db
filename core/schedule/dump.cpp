#include "schedule/dump.h"

#include "graph/dump.h"

#include <fmt/core.h>

namespace weir::schedule {
namespace {

template <typename T>
std::string rangeText(Interval<T> range)
{
    return fmt::format("{}..{}", range.begin, range.end);
}

std::string extentText(Extent extent)
{
    return fmt::format("{}x{}x{}", extent.height, extent.width, extent.depth);
}

std::string placeText(int region, ByteRange bytes)
{
    constexpr std::array regions{"constants", "arena", "cache", "inputs", "outputs"};
    return fmt::format("{} {}", regions.at(region), rangeText(bytes));
}

std::string storageText(const Storage& storage, const Location& location)
{
    std::string text;
    for (const graph::ValueId value : storage.values) {
        text += fmt::format("v{} ", indexOf(value));
    }
    const bool rolls = location.slots > 0;
    const Bytes bytes = rolls ? roundUp(location.slots * storage.rowBytes, alignment) : storage.bytes;
    return text + fmt::format("{} {} in {}{}", extentText(storage.shape),
                              storage.layout == program::Layout::Bricks ? "bricks" : "nhwc",
                              placeText(location.region, {location.address, location.address + bytes}),
                              rolls ? fmt::format(" rolling {} rows", location.slots) : "");
}

std::string nodeText(const Workload& workload, const Node& node, const ScheduledNode& scheduled)
{
    const std::string operation = graph::dump(workload.graph->operations[node.operation]);
    if (node.kind != NodeKind::Kernel) {
        return operation + (node.kind == NodeKind::Nop ? ", nop" : "");
    }
    return fmt::format("{}, block {} mode {}{}{}", operation, extentText(scheduled.setup.block), scheduled.setup.mode,
                       node.axesSwapped ? ", axes swapped" : "", scheduled.emittedAsRow ? ", emitted as a row" : "");
}

std::string stepText(const Workload& workload, const ScheduleStep& step)
{
    if (step.startsLoad) {
        return fmt::format("load w{}", step.load);
    }
    if (workload.nodes[step.node].kind != NodeKind::Kernel) {
        return fmt::format("run n{}", step.node);
    }
    return fmt::format("run n{} rows {} channels {}{}", step.node, rangeText(step.box.rows),
                       rangeText(step.box.channels), step.load >= 0 ? fmt::format(" with w{}", step.load) : "");
}

} // namespace

std::string dump(const Schedule& schedule)
{
    const Workload& workload = *schedule.workload;
    std::string text = fmt::format("arena {} bytes, cache {} bytes\n", schedule.arenaBytes, schedule.cacheBytes);
    for (const StorageId id : workload.storages.ids()) {
        text += fmt::format("s{} {}\n", indexOf(id), storageText(workload.storages[id], schedule.locations[id]));
    }
    for (int node = 0; node < workload.nodeCount(); ++node) {
        text += fmt::format("n{} {}\n", node, nodeText(workload, workload.nodes[node], schedule.nodes[node]));
    }
    for (const CascadeSummary& cascade : schedule.cascades) {
        text += fmt::format("cascade of nodes {}{}{}\n", rangeText(cascade.nodes),
                            cascade.bottomUp ? ", bottom up" : "", cascade.lastNodeFirst ? ", last node first" : "");
    }
    for (int index = 0; index < std::ssize(schedule.loads); ++index) {
        const WeightLoad& load = schedule.loads[index];
        text += fmt::format("w{} n{} channels {} in {}\n", index, load.node, rangeText(load.channels),
                            placeText(workload.fastRegion(), load.bytes));
    }
    for (const ScheduleStep& step : schedule.steps) {
        text += stepText(workload, step) + "\n";
    }
    return text;
}

} // namespace weir::schedule
