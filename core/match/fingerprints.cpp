#include "match/fingerprints.h"

#include "model/shapes.h"
#include "model/window.h"

#include <algorithm>
#include <map>

namespace weir::match {
namespace {

/// The fingerprint of a channel that is all zeros, as padding is.
constexpr Fingerprint blankChannel = 0;

/// Spreads a number over all bits, so that sums of these seldom collide. Zero stays zero.
Fingerprint scrambled(std::int64_t number)
{
    Fingerprint bits = static_cast<Fingerprint>(number) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 31U)) * 0xd6e8feb86659fd93U;
    return bits ^ (bits >> 29U);
}

Fingerprint termOfBias(std::int64_t bias)
{
    return scrambled(static_cast<std::int64_t>(scrambled(bias)));
}

/// Where an operator keeps one set of weights.
struct FilterOperands {
    int weights = 1;
    int bias = 2;
    int channelAxis = 0;
};

std::vector<FilterOperands> filtersOf(const Model& model, const Operator& op)
{
    switch (op.code) {
    case OpCode::Conv2D:
    case OpCode::FullyConnected: return {{}};
    case OpCode::DepthwiseConv2D: return {{.channelAxis = 3}};
    case OpCode::TransposeConv: return {{.bias = 3}};
    case OpCode::BatchMatmul: {
        const int rank = exists(op.input(1)) ? static_cast<int>(model.tensors[op.input(1)].shape.size()) : 0;
        return {{.channelAxis = rank - (op.options.adjointRight ? 2 : 1)}};
    }
    default: return {};
    }
}

bool isPlainConstant(const Tensor& tensor)
{
    return tensor.isConstant() && !tensor.isOpaque && isInteger(tensor.type) && tensor.elements() > 0;
}

/// A transposed convolution may be computed whole, or as a small convolution for each phase of its stride.
void addPhases(std::vector<Fingerprint>& channels, const Operator& op, const Tensor& weights,
               const std::vector<std::int64_t>& biases)
{
    const std::vector<std::int64_t> values = integersOf(weights);
    const Shape& shape = weights.shape;
    std::size_t next = 0;
    for (int channel = 0; channel < shape[0]; ++channel) {
        // A phase may have no taps.
        std::map<std::pair<int, int>, Fingerprint> phases = {{{-1, -1}, 0}};
        for (int tap = 0; tap < shape[1] * shape[2]; ++tap) {
            Fingerprint& sum = phases[{tap / shape[2] % std::max(op.options.strideHeight, 1),
                                       tap % shape[2] % std::max(op.options.strideWidth, 1)}];
            for (int input = 0; input < shape[3]; ++input) {
                sum += scrambled(values[next++] - weights.zeroPoint());
            }
        }
        for (const auto& [phase, sum] : phases) {
            channels.push_back(sum + termOfBias(biases[channel]));
        }
    }
}

/// Weir drops the taps of a convolution that see only padding.
void addWithoutUnusedTaps(std::vector<Fingerprint>& channels, const Operator& op, const Shape& input,
                          const Tensor& weights)
{
    const Shape& shape = weights.shape;
    const auto [rows, columns] = usedTapsOf(op.options, input, shape);
    if (rows.size() == shape[1] && columns.size() == shape[2]) {
        return;
    }
    const std::size_t count = channels.size();
    const std::vector<Fingerprint> whole = channels;
    channels.insert(channels.end(), whole.begin(), whole.end());
    const std::vector<std::int64_t> values = integersOf(weights);
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
        const std::int64_t tap = i / shape[3];
        if (!rows.contains(static_cast<int>(tap / shape[2] % shape[1])) ||
            !columns.contains(static_cast<int>(tap % shape[2]))) {
            const std::int64_t channel = op.code == OpCode::Conv2D ? tap / shape[2] / shape[1] : i % shape[3];
            channels[count + channel] -= scrambled(values[i] - weights.zeroPoint());
        }
    }
}

/// Empty unless the operands are plain constants.
std::vector<Fingerprint> fingerprintsOf(const Model& model, const Operator& op, const FilterOperands& operands)
{
    const TensorId bias = op.input(operands.bias);
    if (!exists(op.input(operands.weights)) || !isPlainConstant(model.tensors[op.input(operands.weights)]) ||
        (exists(bias) && !isPlainConstant(model.tensors[bias]))) {
        return {};
    }
    const Tensor& weights = model.tensors[op.input(operands.weights)];
    const Shape& shape = weights.shape;
    if (operands.channelAxis < 0 || operands.channelAxis >= std::ssize(shape)) {
        return {};
    }
    const int count = shape[operands.channelAxis];
    std::vector<std::int64_t> biases = exists(bias) ? integersOf(model.tensors[bias]) : std::vector<std::int64_t>();
    biases.resize(count);
    // Each matrix of a batch has channels of its own.
    const int batchAxes = op.code == OpCode::BatchMatmul ? std::max(static_cast<int>(shape.size()) - 2, 0) : 0;
    const std::int64_t batches = elementsOf({shape.begin(), shape.begin() + batchAxes});
    const std::int64_t run = elementsOf({shape.begin() + operands.channelAxis + 1, shape.end()});
    const std::vector<std::int64_t> values = integersOf(weights);
    const std::int64_t perBatch = std::ssize(values) / batches;
    const int zeroPoint = weights.zeroPoint();
    std::vector<Fingerprint> channels(batches * count);
    for (std::int64_t first = 0; first < std::ssize(values); first += run) {
        Fingerprint& sum = channels[first / perBatch * count + first / run % count];
        for (std::int64_t i = first; i < first + run; ++i) {
            sum += scrambled(values[i] - zeroPoint);
        }
    }
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        channels[channel] += termOfBias(biases[channel % count]);
    }
    if (op.code == OpCode::TransposeConv && shape.size() == 4) {
        addPhases(channels, op, weights, biases);
    }
    if (op.code == OpCode::Conv2D || op.code == OpCode::DepthwiseConv2D) {
        if (const Shape& input = model.tensors[op.input(0)].shape; input.size() == 4 && shape.size() == 4) {
            addWithoutUnusedTaps(channels, op, input, weights);
        }
    }
    return channels;
}

/// Each gate's bias goes with its input weights, and its recurrent weights have none.
std::vector<FilterOperands> gatesOfLstm()
{
    std::vector<FilterOperands> filters;
    for (int gate = 0; gate < lstm::gates; ++gate) {
        filters.push_back({lstm::firstWeights + gate, lstm::firstBias + gate});
        filters.push_back({lstm::firstRecurrentWeights + gate, lstm::inputs});
    }
    return filters;
}

} // namespace

bool WeightFacts::join(const WeightFacts& other)
{
    std::set<OperatorId> common;
    std::ranges::set_intersection(owners, other.owners, std::inserter(common, common.end()));
    if (common.empty() && !(owners.empty() && other.owners.empty())) {
        return false;
    }
    owners = std::move(common);
    hasBothSigns = hasBothSigns || other.hasBothSigns;
    mixesInputs = mixesInputs || other.mixesInputs;
    return true;
}

WeightIndex::WeightIndex(const Model& model, const Task& task)
{
    for (const OperatorId id : model.operators.ids()) {
        task.checkpoint();
        const Operator& op = model.operators[id];
        for (const FilterOperands& operands :
             op.code == OpCode::UnidirectionalSequenceLstm ? gatesOfLstm() : filtersOf(model, op)) {
            for (const Fingerprint channel : fingerprintsOf(model, op, operands)) {
                m_owners[channel].insert(id);
                m_known.insert(id);
            }
        }
    }
}

WeightFacts WeightIndex::identify(const std::vector<verify::ChannelWeights>& channels) const
{
    WeightFacts facts;
    std::set<Fingerprint> fingerprints;
    for (const verify::ChannelWeights& channel : channels) {
        Fingerprint sum = termOfBias(channel.bias);
        int negative = 0;
        int positive = 0;
        for (const int weight : channel.weights) {
            sum += scrambled(weight);
            negative += weight < 0 ? 1 : 0;
            positive += weight > 0 ? 1 : 0;
        }
        fingerprints.insert(sum);
        facts.hasBothSigns = facts.hasBothSigns || (negative > 0 && positive > 0);
        facts.mixesInputs = facts.mixesInputs || negative + positive > 1;
    }
    facts.owners = ownersOf(fingerprints);
    return facts;
}

std::set<OperatorId> WeightIndex::ownersOf(const std::set<Fingerprint>& channels) const
{
    std::set<OperatorId> owners;
    for (const Fingerprint channel : channels) {
        if (channel == blankChannel && channels.size() > 1) {
            continue;
        }
        const auto found = m_owners.find(channel);
        if (found == m_owners.end()) {
            return {};
        }
        if (owners.empty()) {
            owners = found->second;
        }
        std::erase_if(owners, [&](OperatorId id) { return !found->second.contains(id); });
        if (owners.empty()) {
            break;
        }
    }
    return owners;
}

} // namespace weir::match
