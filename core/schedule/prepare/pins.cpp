#include "schedule/prepare/pins.h"

#include <fmt/core.h>

#include <algorithm>

namespace weir::schedule {
namespace {

using Failure = std::optional<std::string>;

Failure fixStripeHeight(const std::vector<Node*>& nodes, int rows)
{
    Node& node = **std::max_element(nodes.begin(), nodes.end(), [](const Node* a, const Node* b) {
        return a->output.view.size.elements() < b->output.view.size.elements();
    });
    if (rows < 1 || rows > node.height()) {
        return fmt::format("A stripe of {} rows was asked for, and the output has {}.", rows, node.height());
    }
    if (rows > 1 && node.makesSingleRows) {
        return "With a stride this wide, the NPU makes one row at a time.";
    }
    if (rows < node.height() && !node.canStripe) {
        return "The operator cannot be cut into stripes.";
    }
    if (rows < node.height() && rows % 2 == 1 && node.window.upscale != program::Upscale::None) {
        return "An operator that upscales needs an even number of rows in a stripe.";
    }
    node.pinnedRows = rows;
    return std::nullopt;
}

Failure setWeightRule(const std::vector<Node*>& nodes, WeightRule rule, const SearchSettings& settings)
{
    if (std::none_of(nodes.begin(), nodes.end(), [](const Node* node) { return node->hasWeights(); })) {
        return "The operator has no weights.";
    }
    if (rule == WeightRule::Buffered && settings.target.mode() == MemoryMode::SramOnly) {
        return "In this memory mode the weights are in SRAM already.";
    }
    if (rule == WeightRule::Buffered && !settings.allows(Technique::WeightBuffering)) {
        return "Weight buffering is switched off.";
    }
    for (Node* node : nodes) {
        node->weightRule = rule;
    }
    return std::nullopt;
}

Failure applyPin(Workload& workload, const Pin& pin)
{
    const auto isPinned = [&](const graph::Operation& one) { return std::ranges::count(one.operators, pin.op) > 0; };
    std::vector<Node*> nodes;
    for (Node& node : workload.nodes) {
        const graph::Operation& operation = workload.graph->operations[node.operation];
        if (node.kind == NodeKind::Kernel && (isPinned(operation) || std::ranges::any_of(operation.links, isPinned))) {
            nodes.push_back(&node);
        }
    }
    if (!workload.graph->outcomes.has(pin.op)) {
        return "The model has no such operator.";
    }
    if (pin.kind == PinKind::KeepOnCpu) {
        return std::nullopt;
    }
    if (nodes.empty()) {
        return "The operator runs no kernel on the NPU.";
    }
    switch (pin.kind) {
    case PinKind::StripeHeight: return fixStripeHeight(nodes, pin.rows);
    case PinKind::BufferWeights: return setWeightRule(nodes, WeightRule::Buffered, workload.settings);
    case PinKind::DirectWeights: return setWeightRule(nodes, WeightRule::Direct, workload.settings);
    default: nodes.back()->endsRun = true; return std::nullopt;
    }
}

} // namespace

void applyPins(Workload& workload)
{
    for (const Pin& pin : workload.settings.pins) {
        if (Failure failure = applyPin(workload, pin)) {
            workload.pinFailures.push_back({pin, std::move(*failure)});
        }
    }
}

} // namespace weir::schedule
