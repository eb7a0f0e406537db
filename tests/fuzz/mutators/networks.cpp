#include "fuzz/mutators/mutators.h"

#include "model/validate.h"

#include <algorithm>

namespace weir::fuzz {
namespace {

int oddInt(int old, Dice& dice)
{
    return static_cast<int>(oddNumber(old, dice));
}

TensorId anyTensor(const Model& graph, Dice& dice)
{
    return static_cast<TensorId>(anyIndexOf(graph.tensors, dice));
}

bool holdsIntegers(const Tensor& tensor)
{
    return tensor.isConstant() && !tensor.isOpaque && bitsOf(tensor.type) >= 8 && isInteger(tensor.type) &&
           checkTensor(tensor) && tensor.elements() > 0;
}

void changeShape(Shape& shape, Dice& dice)
{
    const int kind = shape.empty() ? 0 : dice.between(0, 6);
    const auto axis = shape.begin() + (shape.empty() ? 0 : anyIndexOf(shape, dice));
    switch (kind) {
    case 0: shape.insert(axis, dice.among({1, 1, 2})); break;
    case 1: shape.erase(axis); break;
    case 2: std::iter_swap(axis, shape.begin() + anyIndexOf(shape, dice)); break;
    default: *axis = oddInt(*axis, dice);
    }
}

void changeValues(Tensor& tensor, Dice& dice)
{
    std::vector<std::int64_t> values = integersOf(tensor);
    std::int64_t& one = values[anyIndexOf(values, dice)];
    const ValueRange range = rangeOf(tensor.type);
    const std::int64_t value = dice.chance(80) ? oddNumber(one, dice) : dice.among({range.lowest, range.highest});
    one = value;
    if (dice.chance(15)) {
        std::fill(values.begin(), values.end(), value);
    }
    tensor.data = share(bytesOf(values, tensor.type));
}

void changeQuantisation(Tensor& tensor, const Tensor& other, Dice& dice)
{
    Quantisation& own = tensor.quantisation;
    switch (own.empty() ? 0 : dice.between(0, 6)) {
    case 0: own = other.quantisation; break;
    case 1: own = {{own.scales.front(), own.scales.back() * 2}, {0, 0}, dice.between(0, 3)}; break;
    case 2:
    case 3: own.zeroPoints.assign(own.scales.size(), dice.among({0, 1, -128, 127, 255, -32768, 32767, 77})); break;
    default: float& scale = own.scales[anyIndexOf(own.scales, dice)]; scale = oddReal(scale, dice);
    }
}

void changeTensor(Model& graph, Dice& dice)
{
    const TensorId id = anyTensor(graph, dice);
    Tensor& tensor = graph.tensors[id];
    const int kind = dice.between(0, 19);
    if (kind < 6 && holdsIntegers(tensor)) {
        changeValues(tensor, dice);
    } else if (kind < 11) {
        changeShape(tensor.shape, dice);
    } else if (kind < 16) {
        changeQuantisation(tensor, graph.tensors[anyTensor(graph, dice)], dice);
    } else if (kind == 16) {
        tensor.type = static_cast<DataType>(dice.between(0, static_cast<int>(DataType::Float8E5M2) + 1));
    } else if (kind == 17) {
        tensor.isVariable = !tensor.isVariable;
    } else if (tensor.isConstant()) {
        tensor.data = nullptr;
        graph.inputs.push_back(id);
    } else if (std::erase(graph.inputs, id) > 0) {
        tensor.data = share({1, 200, 37, 0, 129});
    }
}

/// Sizes that must agree are mostly equal, so one is replaced wherever it stands.
void changeSizeEverywhere(Model& graph, Dice& dice)
{
    const Shape& shape = graph.tensors[anyTensor(graph, dice)].shape;
    const int old = shape.empty() ? 1 : dice.among(shape);
    const int size = oddInt(old, dice);
    for (Tensor& tensor : graph.tensors) {
        if (holdsIntegers(tensor) && tensor.quantisation.empty()) {
            std::vector<std::int64_t> values = integersOf(tensor);
            std::replace(values.begin(), values.end(), old, size);
            tensor.data = share(bytesOf(values, tensor.type));
        } else {
            std::replace(tensor.shape.begin(), tensor.shape.end(), old, size);
        }
    }
}

void changeTypeEverywhere(Model& graph, Dice& dice)
{
    using enum DataType;
    const DataType old = graph.tensors[anyTensor(graph, dice)].type;
    const DataType type = dice.among({Int8, UInt8, Int16, Int16, Int32, Int64, Float32, Bool, Int4});
    const bool keepsConstants = dice.chance(30);
    const bool keepsZeroPoints = dice.chance(40);
    for (Tensor& tensor : graph.tensors) {
        if (tensor.type != old || (keepsConstants && tensor.isConstant())) {
            continue;
        }
        if (holdsIntegers(tensor) && isInteger(type) && bitsOf(type) >= 8) {
            tensor.data = share(bytesOf(integersOf(tensor), type));
        }
        tensor.type = type;
        tensor.quantisation.zeroPoints.assign(tensor.quantisation.scales.size(),
                                              keepsZeroPoints ? tensor.zeroPoint() : 0);
    }
}

void changeOptions(Options& o, Dice& dice)
{
    int* whole = dice.among({&o.strideHeight, &o.strideWidth, &o.dilationHeight, &o.dilationWidth, &o.filterHeight,
                             &o.filterWidth, &o.axis, &o.batchDims, &o.blockSize, &o.radius, &o.beginMask, &o.endMask,
                             &o.ellipsisMask, &o.newAxisMask, &o.shrinkAxisMask, &o.subgraph, &o.secondSubgraph});
    float* real = dice.among({&o.alpha, &o.beta, &o.bias, &o.cellClip, &o.projectionClip});
    bool* flag = dice.among({&o.endIsOffset, &o.keepDims, &o.shuffledWeights, &o.powerOfTwoInt16, &o.alignCorners,
                             &o.halfPixelCentres, &o.symmetricMirror, &o.adjointLeft, &o.adjointRight, &o.timeMajor,
                             &o.diagonalRecurrence, &o.approximate});
    // An operator has few of these, so several are changed at once.
    *whole = oddInt(*whole, dice);
    *real = dice.chance(50) ? oddReal(*real, dice) : *real;
    *flag = !*flag;
    o.activation = dice.chance(30) ? static_cast<FusedActivation>(dice.between(0, 5)) : o.activation;
    o.padding = dice.chance(30) ? static_cast<PaddingMode>(dice.between(0, 1)) : o.padding;
    o.biasType = dice.chance(10) ? dice.among({DataType::Int32, DataType::Int64, DataType::Int8}) : o.biasType;
}

void changeOperator(Model& graph, Dice& dice)
{
    Operator& op = graph.operators[static_cast<OperatorId>(anyIndexOf(graph.operators, dice))];
    switch (op.inputs.empty() ? 0 : dice.between(0, 11)) {
    case 0: op.inputs.push_back(anyTensor(graph, dice)); break;
    case 1: op.inputs.pop_back(); break;
    case 2: op.inputs[anyIndexOf(op.inputs, dice)] = none<TensorId>; break;
    case 3:
    case 4: {
        const int position = anyIndexOf(op.inputs, dice);
        op.inputs[position] = anyTensor(graph, dice);
        break;
    }
    case 5:
    case 6: op.code = static_cast<OpCode>(dice.between(0, static_cast<int>(OpCode::RightShift))); break;
    default: changeOptions(op.options, dice);
    }
}

void changeWiring(Model& graph, Dice& dice)
{
    const auto place = graph.operators.begin() + anyIndexOf(graph.operators, dice);
    Operator op = *place;
    const int kind = op.outputs.empty() || !exists(op.input(0)) ? 0 : dice.between(0, 3);
    if (kind == 0) {
        graph.outputs.resize(dice.between(0, static_cast<int>(graph.outputs.size())));
        graph.outputs.push_back(anyTensor(graph, dice));
    } else if (kind == 1) {
        graph.operators.erase(place);
        for (Operator& reader : graph.operators) {
            std::replace(reader.inputs.begin(), reader.inputs.end(), op.outputs.front(), op.inputs.front());
        }
        std::replace(graph.outputs.begin(), graph.outputs.end(), op.outputs.front(), op.inputs.front());
    } else {
        // A twin, which runs beside the operator or before it.
        for (TensorId& output : op.outputs) {
            output = graph.tensors.add(graph.tensors[output]);
        }
        (kind == 2 ? graph.outputs.emplace_back() : place->inputs.front()) = op.outputs.front();
        graph.operators.insert(place, op);
    }
}

void changeGraph(Model& graph, Dice& dice)
{
    if (graph.tensors.empty() || graph.operators.empty()) {
        return;
    }
    dice.among({changeTensor, changeTensor, changeTensor, changeSizeEverywhere, changeSizeEverywhere,
                changeTypeEverywhere, changeOperator, changeOperator, changeOperator, changeWiring})(graph, dice);
}

/// Each with indices of its own, so that tensors and operators can be added to it.
std::vector<Model> subgraphsApart(const Model& model)
{
    std::vector<Model> graphs;
    for (int index = 0; index < model.subgraphCount(); ++index) {
        const Subgraph subgraph = model.subgraph(index);
        const auto renumbered = [&](std::vector<TensorId> ids) {
            for (TensorId& id : ids) {
                id = exists(id) ? TensorId{indexOf(id) - subgraph.tensors.first} : id;
            }
            return ids;
        };
        Model& graph = graphs.emplace_back();
        graph.inputs = renumbered(subgraph.inputs);
        graph.outputs = renumbered(subgraph.outputs);
        for (const TensorId id : subgraph.tensors) {
            graph.tensors.add(model.tensors[id]);
        }
        for (const OperatorId id : subgraph.operators) {
            Operator& op = graph.operators.emplace_back(model.operators[id]);
            for (auto* ids : {&op.inputs, &op.outputs, &op.intermediates}) {
                *ids = renumbered(*ids);
            }
        }
    }
    return graphs;
}

} // namespace

Model changedModel(Model model, Dice& dice)
{
    std::vector<Model> graphs = subgraphsApart(model);
    Model& graph = graphs[graphs.size() > 1 && dice.chance(30) ? anyIndexOf(graphs, dice) : 0];
    do {
        changeGraph(graph, dice);
    } while (dice.chance(40));
    if (dice.chance(90)) {
        repair(graph);
    }
    model = graphs.front();
    std::for_each(graphs.begin() + 1, graphs.end(), [&](const Model& further) { model.addSubgraph(further); });
    return model;
}

Model joinedModels(Model first, const Model& second, Dice& dice)
{
    if (first.outputs.empty() || second.inputs.empty()) {
        return first;
    }
    const TensorId joint = dice.chance(70) ? dice.among(first.outputs) : anyTensor(first, dice);
    const int shift = first.tensors.count();
    const auto moved = [&](std::vector<TensorId> ids) {
        for (TensorId& id : ids) {
            id = id == second.inputs.front() ? joint : exists(id) ? static_cast<TensorId>(indexOf(id) + shift) : id;
        }
        return ids;
    };
    first.tensors.insert(first.tensors.end(), second.tensors.begin(), second.tensors.end());
    for (const Operator& op : second.operators) {
        first.operators.add(
            {op.code, moved(op.inputs), moved(op.outputs), op.options, moved(op.intermediates), op.customCode});
    }
    if (dice.chance(80)) {
        std::erase(first.outputs, joint);
    }
    const std::vector<TensorId> inputs = moved(second.inputs);
    const std::vector<TensorId> outputs = moved(second.outputs);
    first.inputs.insert(first.inputs.end(), inputs.begin() + 1, inputs.end());
    first.outputs.insert(first.outputs.end(), outputs.begin(), outputs.end());
    // What had the quantisation or the shape of its input, as a pool or an ADD must, keeps that relation.
    const Tensor& replaced = second.tensors[second.inputs.front()];
    for (auto tensor = first.tensors.begin() + shift; tensor != first.tensors.end(); ++tensor) {
        if (tensor->quantisation == replaced.quantisation) {
            tensor->quantisation = first.tensors[joint].quantisation;
        }
        if (tensor->shape == replaced.shape) {
            tensor->shape = first.tensors[joint].shape;
        }
    }
    repair(first);
    return first;
}

} // namespace weir::fuzz
