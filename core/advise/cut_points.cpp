#include "advise/cut_points.h"

#include "analyse/queries.h"
#include "edit/wiring.h"

#include <ranges>

namespace weir::advise {
namespace {

/// A detector has two heads at each of six scales. With more, the cut is not where a person would make it.
constexpr std::size_t mostCutTensors = 16;

/// Below this share of the time, the flash and the least SRAM, a cut is not worth a search.
constexpr double promisingShare = 0.02;

using Operators = std::set<OperatorId>;

bool hasWeights(const Model& model, const Operator& op)
{
    using enum OpCode;
    static const std::set layers = {Conv2D, Conv3D,        DepthwiseConv2D,           FullyConnected,
                                    Svdf,   TransposeConv, UnidirectionalSequenceLstm};
    return layers.contains(op.code) ||
           (op.code == BatchMatmul && exists(op.input(1)) && model.tensors[op.input(1)].isConstant());
}

/// All that no layer with weights depends on.
Operators postProcessingOf(const Model& model)
{
    const std::vector<OperatorId> all = edit::liveOperatorsOf(model);
    Operators tail;
    std::set<TensorId> needed;
    for (const OperatorId id : std::views::reverse(all)) {
        const Operator& op = model.operators[id];
        if (hasWeights(model, op) ||
            std::ranges::any_of(op.outputs, [&](TensorId one) { return needed.contains(one); })) {
            needed.insert(op.inputs.begin(), op.inputs.end());
        } else {
            tail.insert(id);
        }
    }
    return tail.size() < all.size() ? tail : Operators();
}

/// A last DEQUANTIZE does not count, since it is for `--integer-io` to drop.
bool isCpuWork(const Compilation& c, OperatorId id)
{
    const Operator& op = c.model->operators[id];
    const bool isLastConversion =
        op.code == OpCode::Dequantize && !op.outputs.empty() && std::ranges::count(c.model->outputs, op.outputs[0]) > 0;
    return c.outcomes[id].kind == graph::Outcome::Kind::Cpu && !isLastConversion;
}

/// With those of `tail` that read these tensors, or anything that follows from them.
Operators withReadersOf(const Model& model, const std::vector<TensorId>& tensors, const Operators& tail,
                        Operators dropped)
{
    const std::set<TensorId> after = edit::withDescendants(model, tensors);
    for (const OperatorId id : tail) {
        if (std::ranges::any_of(model.operators[id].inputs, [&](TensorId one) { return after.contains(one); })) {
            dropped.insert(id);
        }
    }
    return dropped;
}

/// The CPU's operators among `tail`, and all that follows them.
Operators fromFirstCpuWork(const Compilation& c, const Operators& tail)
{
    Operators onCpu;
    std::vector<TensorId> results;
    for (const OperatorId id : tail) {
        if (isCpuWork(c, id)) {
            onCpu.insert(id);
            std::ranges::copy(c.model->operators[id].outputs, std::back_inserter(results));
        }
    }
    return withReadersOf(*c.model, results, tail, onCpu);
}

/// What the dropped operators read of the others' results. What does not depend on the inputs is no result.
std::vector<TensorId> tensorsBefore(const Model& model, const Operators& dropped)
{
    const std::set<TensorId> varying = edit::withDescendants(model, model.inputs);
    std::set<TensorId> read;
    for (const OperatorId id : dropped) {
        read.insert(model.operators[id].inputs.begin(), model.operators[id].inputs.end());
    }
    std::vector<TensorId> tensors;
    for (const OperatorId id : edit::liveOperatorsOf(model)) {
        std::ranges::copy_if(model.operators[id].outputs, std::back_inserter(tensors), [&](TensorId one) {
            return !dropped.contains(id) && read.contains(one) && varying.contains(one);
        });
    }
    return tensors;
}

bool isPromising(const Compilation& c, const Operators& dropped)
{
    Cycles cycles = 0;
    Bytes constantBytes = 0;
    Bytes largestResult = 0;
    for (const OperatorId id : dropped) {
        const analyse::Layer& layer = c.analysis.layers[analyse::layerOf(c.analysis, id)];
        cycles += layer.cycles;
        constantBytes += layer.weightBytes;
        for (const TensorId output : c.model->operators[id].outputs) {
            largestResult = std::max(largestResult, c.model->tensors[output].bytes());
        }
    }
    const auto isShare = [](auto part, auto whole) { return part > promisingShare * static_cast<double>(whole); };
    return std::ranges::any_of(dropped, [&](OperatorId id) { return isCpuWork(c, id); }) ||
           isShare(cycles, c.analysis.cycles) || isShare(constantBytes, c.needs.flashBytes) ||
           isShare(largestResult, c.frontier.front().sramBytes);
}

/// Moves the cut up until it gives only feature maps, none of which the application could work out from another.
CutPoint cutBefore(const Compilation& c, const Operators& tail, Operators dropped)
{
    const Model& model = *c.model;
    std::vector<TensorId> tensors;
    for (std::size_t count = 0; std::exchange(count, dropped.size()) < dropped.size();) {
        tensors = tensorsBefore(model, dropped);
        dropped = withReadersOf(model, tensors, tail, std::move(dropped));
        for (const TensorId id : tensors) {
            const OperatorId writer = edit::writerOf(model, id);
            if (model.tensors[id].quantisation.empty() && tail.contains(writer)) {
                dropped.insert(writer);
            }
        }
    }
    return {tensors, static_cast<int>(dropped.size()), isPromising(c, dropped)};
}

} // namespace

std::vector<CutPoint> cutPointsOf(const Compilation& compilation)
{
    const Model& model = *compilation.model;
    // Updates of state, and calls of subgraphs that hold layers, would pass for post-processing.
    const bool keepsState =
        std::ranges::any_of(model.operators, [](const Operator& op) { return op.code == OpCode::AssignVariable; });
    if (keepsState || model.subgraphCount() > 1 || compilation.isTosa()) {
        return {};
    }
    const Operators tail = postProcessingOf(model);
    std::vector<CutPoint> cuts;
    for (const Operators& dropped : {fromFirstCpuWork(compilation, tail), tail}) {
        CutPoint cut = cutBefore(compilation, tail, dropped);
        const bool isNew = cuts.empty() || cuts.back().tensors != cut.tensors;
        if (isNew && !cut.tensors.empty() && cut.tensors.size() <= mostCutTensors) {
            cuts.push_back(std::move(cut));
        }
    }
    return cuts;
}

} // namespace weir::advise
