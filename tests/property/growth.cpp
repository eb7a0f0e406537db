#include "growth.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace weir::test {
namespace {

Shape inputShape(Dice& dice, bool isForCascades, bool isLarge)
{
    if (isLarge) {
        return {1, dice.between(24, 96), dice.between(16, 64), dice.between(1, 8)};
    }
    if (isForCascades) {
        return dice.chance(12) ? Shape{1, 1, dice.between(20, 120), dice.between(1, 20)}
                               : Shape{1, dice.between(8, 40), dice.between(1, 16), dice.between(1, 12)};
    }
    Shape shape = {dice.chance(85) ? 1 : dice.between(2, 4), dice.between(1, 12), dice.between(1, 12),
                   dice.between(1, 36)};
    const int rank = dice.among({1, 2, 2, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5});
    if (rank == 5) {
        shape.insert(shape.begin() + 1, dice.between(1, 3));
    }
    shape.erase(shape.begin(), shape.end() - rank);
    return shape;
}

/// The builder's scales suit the data. Real models also have some that clip, waste range, or equal their input's.
void disturbQuantisation(GrowingNetwork& growth, TensorId source, TensorId result)
{
    using enum OpCode;
    const Operator& op = growth.net.lastOperator();
    const bool isFixed =
        op.code == Logistic || op.code == Tanh || op.code == Softmax || op.code == UnidirectionalSequenceLstm;
    const bool keepsInputs = std::any_of(op.inputs.begin(), op.inputs.end(), [&](TensorId id) {
        return exists(id) && growth.net[id].quantisation == growth.net[result].quantisation;
    });
    if (isFixed || keepsInputs || op.outputs.front() != result || growth.dice.chance(70)) {
        return;
    }
    Tensor& tensor = growth.net[result];
    if (growth.net[source].type == tensor.type && growth.dice.chance(40)) {
        tensor.quantisation = growth.net[source].quantisation;
        return;
    }
    tensor.quantisation.scales.front() *= static_cast<float>(growth.dice.between(30, 400)) / 100;
    if (growth.dice.chance(8)) {
        tensor.quantisation.scales.front() =
            std::ldexp(growth.dice.chance(50) ? 1.0F : tensor.scale(), growth.dice.between(-14, 10));
    }
    if (tensor.type != DataType::Int16 && growth.dice.chance(40)) {
        tensor.quantisation.zeroPoints.front() = rangeOf(tensor.type).lowest + growth.dice.among({0, 1, 64, 128, 200});
    }
}

std::vector<AddLayers> weightedSteps(bool isForCascades)
{
    std::vector<AddLayers> steps;
    for (const auto& family : {arithmetic::growthRules(), movement::growthRules()}) {
        for (const GrowthRule& step : family) {
            steps.insert(steps.end(), step.cascades || !isForCascades ? step.weight : 0, step.grow);
        }
    }
    return steps;
}

/// Works on a copy, since a step finds out only at its end that its result is empty or too large.
bool tryStep(GrowingNetwork& growth, AddLayers grow, std::vector<TensorId>& results)
{
    const TensorId x = growth.dice.chance(80) ? growth.activations.back() : growth.dice.among(growth.activations);
    GrowingNetwork trial = growth;
    const std::vector<TensorId> made = grow(trial, x);
    growth.dice = trial.dice;
    const auto isUsable = [&](TensorId id) {
        return trial.net[id].elements() > 0 && trial.net[id].elements() <= growth.mostElements && trial.rank(id) <= 6;
    };
    if (made.empty() || !std::all_of(made.begin(), made.end(), isUsable)) {
        return false;
    }
    growth = std::move(trial);
    for (const TensorId id : made) {
        results.push_back(id);
        if (!growth.net[id].quantisation.empty() && growth.rank(id) > 0) {
            disturbQuantisation(growth, x, id);
            growth.activations.push_back(id);
        }
    }
    return true;
}

/// What nothing reads, and a few others. Now and then an input is an output, one is listed twice, or a result is
/// unused.
Model withOutputs(GrowingNetwork& growth, const std::vector<TensorId>& results)
{
    Model model = growth.net.finish({});
    std::set<TensorId> read;
    for (const Operator& op : model.operators) {
        read.insert(op.inputs.begin(), op.inputs.end());
    }
    for (const TensorId id : results) {
        if (!read.contains(id) || growth.dice.chance(8)) {
            model.outputs.insert(model.outputs.begin() + growth.dice.between(0, static_cast<int>(model.outputs.size())),
                                 id);
        }
    }
    if (growth.dice.chance(3)) {
        model.outputs.push_back(growth.dice.among(growth.dice.chance(50) ? model.inputs : model.outputs));
    } else if (model.outputs.size() > 1 && growth.dice.chance(5)) {
        model.outputs.pop_back();
    }
    return model;
}

} // namespace

Model randomNetwork(std::uint64_t seed)
{
    Dice dice(seed);
    const DataType type =
        dice.among({DataType::Int8, DataType::Int8, DataType::Int8, DataType::UInt8, DataType::Int16});
    const bool isForCascades = dice.chance(40);
    const bool isLarge = isForCascades && dice.chance(8);
    const Shape shape = inputShape(dice, isForCascades, isLarge);
    const int layers = isForCascades ? dice.between(2, 9) : dice.between(1, 7);
    const std::vector<AddLayers> steps = weightedSteps(isForCascades);

    GrowingNetwork growth{ModelBuilder(type, seed), dice, isLarge ? 160'000 : 24'000};
    growth.activations = {growth.net.input(shape)};
    std::vector<TensorId> results;
    for (int added = 0; added < layers;) {
        added += tryStep(growth, growth.dice.among(steps), results) ? 1 : 0;
    }

    return withOutputs(growth, results);
}

} // namespace weir::test
