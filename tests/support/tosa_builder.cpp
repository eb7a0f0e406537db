#include "support/tosa_builder.h"

#include "base/require.h"
#include "formats/formats.h"
#include "model/tosa_check.h"
#include "reference/tosa/layers.h"

#include <algorithm>
#include <cmath>

namespace weir::test {

TensorId TosaBuilder::declare(std::string_view stem, const Shape& shape, DataType type)
{
    return graph.model.tensors.add(
        {.name = fmt::format("{}_{}", stem, graph.model.tensors.size()), .shape = shape, .type = type});
}

std::vector<std::int64_t> TosaBuilder::draw(const Shape& shape, int lowest, int highest)
{
    std::vector<std::int64_t> values(elementsOf(shape));
    std::ranges::generate(values, [&] { return dice.between(lowest, highest); });
    return values;
}

TensorId TosaBuilder::input(const Shape& shape, DataType type)
{
    const TensorId id = declare("input", shape, type);
    const ValueRange range = rangeOf(bitsOf(type) < 16 ? type : DataType::Int16);
    m_samples[id] = share(bytesOf(draw(shape, static_cast<int>(range.lowest), static_cast<int>(range.highest)), type));
    graph.model.inputs.push_back(id);
    return id;
}

TensorId TosaBuilder::constant(const Shape& shape, DataType type, const std::vector<std::int64_t>& values)
{
    const TensorId id = declare("const", shape, type);
    m_samples[id] = graph.model.tensors[id].data = share(bytesOf(values, type));
    return id;
}

TensorId TosaBuilder::randomConstant(const Shape& shape, DataType type, int lowest, int highest)
{
    return constant(shape, type, draw(shape, lowest, highest));
}

TensorId TosaBuilder::list(const std::vector<int>& values)
{
    const TensorId id = constant({static_cast<int>(values.size())}, DataType::Int64, {values.begin(), values.end()});
    graph.model.tensors[id].name = fmt::format("shape_{}", indexOf(id));
    return id;
}

TensorId TosaBuilder::zeroOf(TensorId id)
{
    const DataType type = tensor(id).type;
    if (!m_zeroPoints.contains(id)) {
        m_zeroPoints[id] =
            type == DataType::Int8 ? dice.among({0, dice.between(-40, 40), dice.between(-40, 40), -128}) : 0;
    }
    return constant({1}, type, {m_zeroPoints[id]});
}

TensorId TosaBuilder::add(Op op, const std::vector<TensorId>& inputs, const tosa::Attributes& attributes,
                          std::optional<DataType> type)
{
    Model& model = graph.model;
    const TensorId result = declare(nameOf(op), {}, type.value_or(tensor(inputs[0]).type));
    const tosa::Node node{op, inputs, {result}, attributes};
    if (op == Op::Reshape) {
        const std::vector<std::int64_t> sizes = integersOf(tensor(inputs[1]));
        model.tensors[result].shape = {sizes.begin(), sizes.end()};
    }
    Operator layer{.code = OpCode::Tosa, .inputs = inputs, .outputs = {result}};
    layer.tosaLayer = std::make_shared<const tosa::Layer>(tosa::Layer{{node}});
    std::vector<BlobView> samples;
    samples.reserve(inputs.size());
    for (const TensorId id : inputs) {
        samples.emplace_back(*m_samples.at(id));
    }
    const auto sample = attempt([&] {
                            model.tensors[result].shape = tosa::shapeOfResult(model, node);
                        }).and_then([&] {
                              return tosa::checkNode(model, node);
                          }).and_then([&] { return reference::tosa::runLayer(model, layer, samples); });
    if (!sample) {
        throw std::invalid_argument(fmt::format("{}: {}", nameOf(op), sample.error().message));
    }
    m_samples[result] = share(Blob(*sample));
    graph.nodes.push_back(node);
    return result;
}

TensorId TosaBuilder::rescaled(TensorId id, DataType type, double ratio, bool perChannel)
{
    const Tensor source = tensor(id);
    tosa::Attributes attributes{.scale32 = source.type != tosa::int48 && dice.chance(90), .perChannel = perChannel};
    attributes.roundsTwice = attributes.scale32 && dice.chance(25);
    const int bits = attributes.scale32 ? 31 : 15;
    const int count = perChannel ? source.shape.back() : 1;
    std::vector<std::int64_t> multipliers;
    std::vector<std::int64_t> shifts;
    for (int channel = 0; channel < count; ++channel) {
        int exponent = 0;
        const double fraction = std::frexp(perChannel ? ratio * dice.between(60, 120) / 100 : ratio, &exponent);
        multipliers.push_back(static_cast<std::int64_t>(std::ldexp(fraction, bits)));
        shifts.push_back(bits - exponent);
    }
    const int zero = type == DataType::Int8 ? dice.between(-30, 30) : 0;
    const TensorId result =
        add(Op::Rescale,
            {id, constant({count}, attributes.scale32 ? DataType::Int32 : DataType::Int16, multipliers),
             constant({count}, DataType::Int8, shifts), zeroOf(id), constant({1}, type, {zero})},
            attributes, type);
    m_zeroPoints[result] = zero;
    return result;
}

TensorId TosaBuilder::narrowed(TensorId id, DataType type, bool perChannel)
{
    const Tensor source = tensor(id);
    std::int64_t largest = 1;
    for (const std::int64_t value : integersOf(*m_samples.at(id), source.type, source.elements())) {
        largest = std::max(largest, std::abs(value));
    }
    const auto target = static_cast<double>(rangeOf(type).highest * dice.between(90, 140)) / 100;
    return rescaled(id, type, target / static_cast<double>(largest), perChannel);
}

TensorId TosaBuilder::sums(Op op, TensorId id, const Shape& weights, const tosa::Attributes& attributes)
{
    const DataType type = tensor(id).type == DataType::Int8 ? DataType::Int32 : tosa::int48;
    const int depth = op == Op::DepthwiseConv2D ? weights[2] * weights[3] : weights[0];
    const int biases = dice.chance(10) ? 1 : depth;
    const int weightZero = dice.chance(10) ? dice.between(-20, 20) : 0;
    return add(op,
               {id, randomConstant(weights, DataType::Int8, -127, 127), randomConstant({biases}, type, -5000, 5000),
                zeroOf(id), constant({1}, DataType::Int8, {weightZero})},
               attributes, type);
}

Result<Model> TosaBuilder::read(const std::vector<TensorId>& outputs)
{
    graph.model.outputs = outputs;
    return formats::readModel(share(writeTosa(graph)));
}

} // namespace weir::test
