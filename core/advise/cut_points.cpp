#include "advise/cut_points.h"

#include "base/text.h"

namespace weir::advise {
namespace {

/// A detector has two heads at each of six scales. With more, the cut is not where a person would make it.
constexpr std::size_t mostCutTensors = 16;

using Operators = std::set<OperatorId>;

bool hasWeights(const Model& model, const Operator& op)
{
    const bool isLayer = op.code == OpCode::Conv2D || op.code == OpCode::DepthwiseConv2D ||
                         op.code == OpCode::FullyConnected || op.code == OpCode::TransposeConv ||
                         op.code == OpCode::BatchMatmul;
    return isLayer && exists(op.input(1)) && model.tensors[op.input(1)].data;
}

/// All that no layer with weights depends on.
Operators postProcessingOf(const Model& model)
{
    Operators tail;
    std::set<TensorId> needed;
    for (int index = model.operators.count() - 1; index >= 0; --index) {
        const auto id = static_cast<OperatorId>(index);
        const Operator& op = model.operators[id];
        if (hasWeights(model, op) ||
            std::ranges::any_of(op.outputs, [&](TensorId one) { return needed.contains(one); })) {
            needed.insert(op.inputs.begin(), op.inputs.end());
        } else {
            tail.insert(id);
        }
    }
    return tail;
}

/// The CPU's operators among `tail`, and all that follows them. A last DEQUANTIZE is for `--integer-io` to drop.
Operators fromFirstCpuWork(const Compilation& c, const Operators& tail)
{
    const Model& model = *c.model;
    Operators dropped;
    std::set<TensorId> gone;
    for (const OperatorId id : tail) {
        const Operator& op = model.operators[id];
        const bool isLastConversion =
            op.code == OpCode::Dequantize && std::ranges::count(model.outputs, op.outputs[0]) > 0;
        if ((c.outcomes[id].kind == graph::Outcome::Kind::Cpu && !isLastConversion) ||
            std::ranges::any_of(op.inputs, [&](TensorId one) { return gone.contains(one); })) {
            dropped.insert(id);
            gone.insert(op.outputs.begin(), op.outputs.end());
        }
    }
    return dropped;
}

CutPoint cutBefore(const Compilation& c, const Operators& dropped)
{
    const Model& model = *c.model;
    std::set<TensorId> read;
    for (const OperatorId id : dropped) {
        read.insert(model.operators[id].inputs.begin(), model.operators[id].inputs.end());
    }
    CutPoint cut{.droppedOperators = static_cast<int>(dropped.size())};
    std::set<TensorId> varying(model.inputs.begin(), model.inputs.end());
    for (const OperatorId id : model.operators.ids()) {
        const Operator& op = model.operators[id];
        if (!dropped.contains(id) &&
            std::ranges::any_of(op.inputs, [&](TensorId one) { return varying.contains(one); })) {
            varying.insert(op.outputs.begin(), op.outputs.end());
            std::ranges::copy_if(op.outputs, std::back_inserter(cut.tensors),
                                 [&](TensorId one) { return read.contains(one); });
        }
    }
    return cut;
}

} // namespace

std::vector<CutPoint> cutPointsOf(const Compilation& compilation)
{
    const Model& model = *compilation.model;
    const Operators tail = postProcessingOf(model);
    const bool keepsState =
        std::ranges::any_of(model.operators, [](const Operator& op) { return op.code == OpCode::AssignVariable; });
    if (keepsState || model.subgraphCount() > 1 || tail.size() == model.operators.size()) {
        return {};
    }
    std::vector<CutPoint> cuts;
    for (const Operators& dropped : {fromFirstCpuWork(compilation, tail), tail}) {
        CutPoint cut = cutBefore(compilation, dropped);
        const bool isNew = cuts.empty() || cuts.back().tensors != cut.tensors;
        if (isNew && !cut.tensors.empty() && cut.tensors.size() <= mostCutTensors) {
            cuts.push_back(std::move(cut));
        }
    }
    return cuts;
}

std::string spellTensor(const Model& model, TensorId tensor)
{
    // A converter's joined names run to hundreds of characters.
    constexpr std::size_t longestName = 60;
    const std::string& name = model.tensors[tensor].name;
    const bool isPlain = !name.empty() && name.size() <= longestName && name == printable(name) &&
                         name.find_first_of(",# ") == std::string::npos && !name.starts_with('-');
    return isPlain && std::ranges::count(model.tensors, name, &Tensor::name) == 1 ? name
                                                                                  : fmt::format("#{}", indexOf(tensor));
}

} // namespace weir::advise
