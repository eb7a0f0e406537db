#include "schedule/prepare/chains.h"

#include "schedule/accesses.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

namespace weir::schedule {
namespace {

void makeSet(std::vector<int>& numbers)
{
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

using Predecessors = std::vector<std::vector<int>>;

std::optional<Predecessors> predecessorsIn(const graph::Graph& graph, std::span<const graph::OperationId> operations)
{
    struct History {
        std::pmr::vector<int> writers;
        std::pmr::vector<int> readers;
    };
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::unordered_map<graph::ValueId, History> histories(operations.size(), &memory);
    const auto historyOf = [&](graph::ValueId value) -> History& {
        return histories.try_emplace(value, History{std::pmr::vector<int>(&memory), std::pmr::vector<int>(&memory)})
            .first->second;
    };
    Predecessors predecessors(operations.size());
    std::size_t dependences = 0;
    for (int index = 0; index < std::ssize(operations); ++index) {
        const graph::Operation& operation = graph.operations[operations[index]];
        std::vector<int>& before = predecessors[index];
        for (const graph::ValueId value : valuesRead(graph, operation)) {
            History& history = historyOf(value);
            before.insert(before.end(), history.writers.begin(), history.writers.end());
            history.readers.push_back(index);
        }
        for (const graph::ValueId value : valuesWritten(operation)) {
            History& history = historyOf(value);
            before.insert(before.end(), history.readers.begin(), history.readers.end());
            if (graph.values[value].isState) {
                before.insert(before.end(), history.writers.begin(), history.writers.end());
            }
            history.writers.push_back(index);
        }
        makeSet(before);
        std::erase(before, index);
        dependences += before.size();
        if (dependences > tuning::mostDependencesToReorder) {
            return std::nullopt;
        }
    }
    return predecessors;
}

void listValues(ChainGraph& result, const graph::Graph& graph, Range places,
                const IdVector<graph::ValueId, Range>& lives)
{
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::unordered_map<graph::ValueId, int> numbers(places.size(), &memory);
    for (int index = 0; index < std::ssize(result.chains); ++index) {
        ChainGraph::Chain& chain = result.chains[index];
        for (const graph::OperationId id : chain.operations) {
            for (const auto& values : {valuesRead(graph, graph.operations[id]), valuesWritten(graph.operations[id])}) {
                for (const graph::ValueId value : values) {
                    const auto [number, isNew] = numbers.try_emplace(value, static_cast<int>(numbers.size()));
                    if (isNew) {
                        result.values.push_back(
                            {graph.values[value].bytes, lives[value].begin<places.begin, lives[value].end> places.end});
                    }
                    chain.values.push_back(number->second);
                }
            }
        }
        makeSet(chain.values);
        for (const int value : chain.values) {
            result.values[value].chains.push_back(index);
        }
    }
}

} // namespace

std::optional<ChainGraph> chainsIn(const graph::Graph& graph, std::span<const graph::OperationId> order, Range places,
                                   const IdVector<graph::ValueId, Range>& lives)
{
    const auto operations = order.subspan(places.begin, places.size());
    const std::optional<Predecessors> predecessors = predecessorsIn(graph, operations);
    if (!predecessors) {
        return std::nullopt;
    }
    std::vector<int> successors(operations.size());
    for (const std::vector<int>& before : *predecessors) {
        for (const int index : before) {
            ++successors[index];
        }
    }
    ChainGraph result = {.isOnCpu = std::holds_alternative<graph::CpuCall>(graph.operations[operations[0]].work)};
    std::vector<int> chainOf(operations.size());
    for (int index = 0; index < std::ssize(operations); ++index) {
        const std::vector<int>& before = (*predecessors)[index];
        if (before.size() == 1 && successors[before.front()] == 1 && !result.isOnCpu) {
            chainOf[index] = chainOf[before.front()];
        } else {
            chainOf[index] = static_cast<int>(result.chains.size());
            std::vector<int>& chains = result.chains.emplace_back().before;
            std::ranges::transform(before, std::back_inserter(chains), [&](int other) { return chainOf[other]; });
            makeSet(chains);
            for (const int other : chains) {
                result.chains[other].after.push_back(chainOf[index]);
            }
        }
        result.chains[chainOf[index]].operations.push_back(operations[index]);
    }
    listValues(result, graph, places, lives);
    return result;
}

} // namespace weir::schedule
