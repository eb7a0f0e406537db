#include "report/layer_changes.h"

#include "analyse/queries.h"
#include "base/text.h"

#include <fmt/ranges.h>

namespace weir::report {
namespace {

using analyse::LayerId;

constexpr std::size_t mostUnmatchedNames = 6;

LayerId unmatchedRowOf(const Compilation& side)
{
    return side.match ? side.match->unmatched : none<LayerId>;
}

bool isUnmatchedIn(const Compilation& side, LayerId id)
{
    return side.match && std::ranges::binary_search(side.match->unmatchedLayers, id);
}

bool isIncompleteIn(const Compilation& side, LayerId id)
{
    return side.match && std::ranges::binary_search(side.match->incompleteLayers, id);
}

void addCost(LayerCost& cost, const Compilation& side, LayerId id)
{
    if (exists(id)) {
        const analyse::Layer& layer = side.analysis.layers[id];
        cost.cycles += layer.cycles;
        cost.npuSeconds += side.analysis.secondsOf(layer.cycles);
        cost.cpuSeconds += layer.cpuTime ? layer.cpuTime->seconds : 0;
        cost.isUntimed = cost.isUntimed || (layer.placement == analyse::Placement::Cpu && !layer.cpuTime);
        cost.liveBytes = std::max(cost.liveBytes, layer.liveBytes);
    }
}

/// Returns whether there are any: a stream without commands takes time too.
bool addCyclesOfNoLayer(LayerCost& cost, const Compilation& side)
{
    Cycles cycles = side.analysis.cycles;
    for (const analyse::Layer& layer : side.analysis.layers) {
        cycles -= layer.cycles;
    }
    if (cycles >= 0.5) {
        cost.cycles += cycles;
        cost.npuSeconds += side.analysis.secondsOf(cycles);
    }
    return cycles >= 0.5;
}

/// Layers match by type and name, and namesakes in their order. In one model, that is by index.
std::vector<std::pair<LayerId, LayerId>> pairLayers(const Compilation& before, const Compilation& after)
{
    // A compiled file may have other names for its ends.
    const auto keyOf = [](const Compilation& side, LayerId id) {
        const analyse::Layer& layer = side.analysis.layers[id];
        const Model& model = side.match ? *side.match->source : *side.model;
        const bool isNamed = model.operators.has(layer.op) && !model.operators[layer.op].outputs.empty();
        return std::pair<std::string_view, std::string_view>{
            layer.type, isNamed ? model.tensors[model.operators[layer.op].outputs.front()].name : layer.fullName};
    };
    std::multimap<std::pair<std::string_view, std::string_view>, LayerId> waiting;
    for (const LayerId id : before.analysis.layers.ids()) {
        if (id != unmatchedRowOf(before)) {
            waiting.insert({keyOf(before, id), id});
        }
    }
    std::vector<std::pair<LayerId, LayerId>> pairs;
    for (const LayerId id : after.analysis.layers.ids()) {
        const auto partner = waiting.lower_bound(keyOf(after, id));
        if (partner != waiting.end() && partner->first == keyOf(after, id)) {
            pairs.emplace_back(partner->second, id);
            waiting.erase(partner);
        } else if (id != unmatchedRowOf(after)) {
            pairs.emplace_back(none<LayerId>, id);
        }
    }
    for (const auto& [key, id] : waiting) {
        pairs.emplace_back(id, none<LayerId>);
    }
    return pairs;
}

void finishRow(LayerChange& change)
{
    change.cycles = change.after.cycles - change.before.cycles;
    change.liveBytes = change.after.liveBytes - change.before.liveBytes;
    for (const Cause& cause : change.causes) {
        change.remark += (change.remark.empty() ? "" : "; ") + cause.text;
    }
}

LayerChange rowOf(const Compilation& before, LayerId old, const Compilation& after, LayerId now)
{
    const analyse::Analysis& namer = exists(now) ? after.analysis : before.analysis;
    const LayerId named = exists(now) ? now : old;
    LayerChange change{
        .layer = now, .layerBefore = old, .label = analyse::labelOf(namer, named), .type = namer.layers[named].type};
    addCost(change.before, before, old);
    addCost(change.after, after, now);
    change.causes = exists(old) && exists(now) ? causesOfChange({before, old}, {after, now})
                                               : std::vector<Cause>{{"model", exists(now) ? "new" : "gone"}};
    if (!change.causes.empty() && (isIncompleteIn(before, old) || isIncompleteIn(after, now))) {
        change.causes.insert(change.causes.begin(), {"unmatched", "may be partly unmatched"});
    }
    finishRow(change);
    return change;
}

std::string unmatchedRemark(std::vector<std::string> layers)
{
    if (layers.empty()) {
        return "commands that are not tied to one layer";
    }
    if (const std::size_t count = layers.size(); count > mostUnmatchedNames) {
        layers.resize(mostUnmatchedNames - 1);
        layers.push_back(fmt::format("{} more", count - layers.size()));
    }
    return fmt::format("not tied to one layer; both sides count {} here", fmt::join(layers, ", "));
}

} // namespace

std::vector<LayerChange> layerChangesOf(const Compilation& before, const Compilation& after)
{
    LayerChange unmatched{.layer = unmatchedRowOf(after),
                          .layerBefore = unmatchedRowOf(before),
                          .isUnmatched = true,
                          .label = "unmatched"};
    addCost(unmatched.before, before, unmatched.layerBefore);
    addCost(unmatched.after, after, unmatched.layer);
    std::vector<std::string> members;
    std::vector<LayerChange> changes;
    for (const auto& [old, now] : pairLayers(before, after)) {
        // A row of its own would say that one side spends nothing on it.
        if (isUnmatchedIn(before, old) || isUnmatchedIn(after, now)) {
            addCost(unmatched.before, before, old);
            addCost(unmatched.after, after, now);
            members.push_back(fmt::format("#{}", indexOf(exists(now) ? now : old)));
        } else {
            changes.push_back(rowOf(before, old, after, now));
        }
    }
    const bool hadRest = addCyclesOfNoLayer(unmatched.before, before);
    const bool hasRest = addCyclesOfNoLayer(unmatched.after, after);
    if (exists(unmatched.layer) || exists(unmatched.layerBefore) || !members.empty() || hadRest || hasRest) {
        unmatched.causes = {{"unmatched", unmatchedRemark(std::move(members))}};
        finishRow(unmatched);
        changes.push_back(std::move(unmatched));
    }
    return changes;
}

} // namespace weir::report
