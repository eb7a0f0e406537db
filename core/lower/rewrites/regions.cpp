#include "lower/conditions.h"
#include "lower/rewrites/rewrites.h"

#include <algorithm>
#include <limits>
#include <numeric>

// Phases alternate: even ones are the CPU's and odd ones the NPU's. Putting each step in the earliest phase that its
// inputs allow gives the fewest NPU regions.
namespace weir::lower {
namespace {

/// What a step waits for and what waits for it: values, then tensors without one, then, for each
/// subgraph, one entry for side effects.
struct Links {
    std::vector<int> reads;
    std::vector<int> writes;
};

Links linksOf(const Draft& draft, const Model& graph, const Step& step)
{
    Links links;
    const auto link = [&](int entry, bool isRead, bool isWritten) {
        if (isRead) {
            links.reads.push_back(entry);
        }
        if (isWritten) {
            links.writes.push_back(entry);
        }
    };
    for (const ValueId id : readsOf(step)) {
        link(indexOf(id), true, draft.values[id].isState);
    }
    for (const ValueId id : writesOf(step)) {
        link(indexOf(id), draft.values[id].isState, true);
    }
    if (std::holds_alternative<CpuCall>(step.work)) {
        const Operator& op = graph.operators[step.operators.front()];
        for (const TensorId id : op.inputs) {
            link(draft.values.count() + indexOf(id), exists(id), false);
        }
        for (const TensorId id : op.outputs) {
            link(draft.values.count() + indexOf(id), false, true);
        }
        link(draft.values.count() + graph.tensors.count() + graph.subgraphOf(step.operators.front()),
             hasSideEffects(op), hasSideEffects(op));
    }
    return links;
}

/// For each step, whether it is no worse to run it late: whether its inputs, or those of a chain that leads to it on
/// the same processor, take no more room while they wait than its outputs would.
std::vector<bool> stepsThatCanWait(const Draft& draft)
{
    const IdVector<ValueId, Uses> uses = usesOf(draft);
    const auto isCall = [&](int step) { return std::holds_alternative<CpuCall>(draft.steps[step].work); };
    std::vector<Bytes> waiting;
    std::vector<bool> canWait;
    for (int step = 0; step < std::ssize(draft.steps); ++step) {
        Bytes inputs = 0;
        for (const ValueId id : readsOf(draft.steps[step])) {
            const std::vector<int>& writers = uses[id].writers;
            const bool isChained = uses[id].readers.size() == 1 && writers.size() == 1 && writers[0] < step &&
                                   isCall(writers[0]) == isCall(step);
            const Bytes bytes = draft.values[id].constant ? 0 : draft.values[id].bytes;
            inputs += isChained ? std::min(bytes, waiting[writers[0]]) : bytes;
        }
        Bytes outputs = 0;
        for (const ValueId id : writesOf(draft.steps[step])) {
            outputs += draft.values[id].bytes / std::ssize(uses[id].writers);
        }
        waiting.push_back(inputs);
        canWait.push_back(outputs > 0 && inputs <= outputs);
    }
    return canWait;
}

} // namespace

void orderForFewRegions(Draft& draft, const Model& graph)
{
    const std::size_t entries = draft.values.size() + graph.tensors.size() + graph.subgraphCount();
    std::vector<Links> links;
    std::vector<int> phases;
    std::vector<int> subgraphs;
    std::vector<int> ready(entries);
    std::vector<int> lastPhases(graph.subgraphCount());
    for (const Step& step : draft.steps) {
        links.push_back(linksOf(draft, graph, step));
        int phase = 0;
        for (const int entry : links.back().reads) {
            phase = std::max(phase, ready[entry]);
        }
        phases.push_back(std::holds_alternative<CpuCall>(step.work) ? roundUp(phase, 2) : phase | 1);
        for (const int entry : links.back().writes) {
            ready[entry] = std::max(ready[entry], phases.back());
        }
        // The last phase is the CPU's, so that waiting never opens another region.
        int& last = lastPhases[subgraphs.emplace_back(graph.subgraphOf(step.operators.front()))];
        last = std::max(last, roundUp(phases.back(), 2));
    }

    std::vector<int> needed(entries, std::numeric_limits<int>::max());
    const std::vector<bool> canWait = stepsThatCanWait(draft);
    for (int i = static_cast<int>(phases.size()) - 1; i >= 0; --i) {
        if (canWait[i]) {
            const int first = std::ranges::min(links[i].writes, {}, [&](int entry) { return needed[entry]; });
            phases[i] += roundDown(std::min(needed[first], lastPhases[subgraphs[i]]) - phases[i], 2);
        }
        for (const int entry : links[i].reads) {
            needed[entry] = std::min(needed[entry], phases[i]);
        }
    }

    std::vector<int> order(phases.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int i) { return std::pair(subgraphs[i], phases[i]); });
    std::vector<Step> steps;
    steps.reserve(order.size());
    for (const int i : order) {
        steps.push_back(std::move(draft.steps[i]));
    }
    draft.steps = std::move(steps);
}

} // namespace weir::lower
