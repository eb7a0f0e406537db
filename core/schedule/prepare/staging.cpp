#include "schedule/prepare/staging.h"

#include "schedule/accesses.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <utility>

namespace weir::schedule {
namespace {

void replaceValue(graph::Operation& operation, graph::ValueId from, graph::ValueId to)
{
    auto& kernel = std::get<graph::Compute>(operation.work);
    for (graph::View& input : kernel.inputs) {
        input.value = input.value == from ? to : input.value;
    }
    kernel.output.value = kernel.output.value == from ? to : kernel.output.value;
    for (graph::Operation& link : operation.links) {
        replaceValue(link, from, to);
    }
}

/// False, with nothing changed, if it could gain nothing.
bool stage(graph::Graph& graph, graph::ValueId end)
{
    const auto touchesEnd = [&](const graph::Operation& operation) {
        return std::ranges::count(valuesRead(graph, operation), end) +
                   std::ranges::count(valuesWritten(operation), end) >
               0;
    };
    std::vector<graph::Operation*> users;
    for (graph::Operation& operation : graph.operations) {
        if (touchesEnd(operation)) {
            users.push_back(&operation);
        }
    }
    const bool isSmall = graph.operations.count() <= tuning::nodesInSmallNetwork &&
                         graph.values[end].bytes <= tuning::mostBytesToStageForOne;
    if (users.size() < (isSmall ? 1 : 2)) {
        return false;
    }
    if (auto* reshape = std::get_if<graph::Copy>(&users.front()->work); reshape != nullptr && users.size() == 1) {
        return reshape->changesMemory = !reshape->lookup;
    }
    const auto isKernel = [](const graph::Operation* user) {
        return std::holds_alternative<graph::Compute>(user->work);
    };
    if (!std::ranges::all_of(users, isKernel)) {
        return false;
    }
    const graph::Value value = graph.values[end];
    const graph::ValueId staged = graph.values.add({.bytes = value.bytes, .tensors = value.tensors});
    for (graph::Operation* user : users) {
        replaceValue(*user, end, staged);
    }
    const graph::Copy copy = {
        .source = value.isInput ? end : staged, .destination = value.isInput ? staged : end, .changesMemory = true};
    graph::Operation dma = {copy, (value.isInput ? users.front() : users.back())->operators};
    graph.operations.insert(value.isInput ? graph.operations.begin() : graph.operations.end(), std::move(dma));
    return true;
}

} // namespace

std::vector<std::shared_ptr<const graph::Graph>> withEndsStagedInCache(const graph::Graph& original)
{
    const auto isCall = [](const graph::Operation& each) { return std::holds_alternative<graph::CpuCall>(each.work); };
    if (std::ranges::any_of(original.operations, isCall)) {
        return {};
    }
    std::vector<std::shared_ptr<const graph::Graph>> graphs;
    graph::Graph graph = original;
    graph.alternatives.clear();
    for (const bool stagesInputs : {true, false}) {
        bool isChanged = false;
        for (const graph::ValueId id : original.values.ids()) {
            const graph::Value& value = original.values[id];
            if (value.isInput == stagesInputs && value.isOutput != stagesInputs && !value.isState && !value.constant) {
                isChanged |= stage(graph, id);
            }
        }
        if (isChanged) {
            graphs.push_back(std::make_shared<const graph::Graph>(graph));
        }
    }
    return graphs;
}

} // namespace weir::schedule
