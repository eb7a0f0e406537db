#include "reference/tflite/kernels.h"
#include "reference/tflite/remap.h"

#include <algorithm>
#include <functional>

namespace weir::reference {
namespace {

/// Keeps the order of the axes. `positionOf` takes an axis and an output position.
Blob remapEachAxis(const Operands& op, const std::function<int(int, int)>& positionOf, BlobView fill = {})
{
    const Shape& shape = op.output().shape;
    Remap remap(op.bytes(0), op.shape(0), op.input(0).type);
    for (int axis = 0; axis < std::ssize(op.shape(0)); ++axis) {
        std::vector<int> positions(shape[axis]);
        for (int i = 0; i < shape[axis]; ++i) {
            positions[i] = positionOf(axis, i);
        }
        remap.add(axis, positions);
    }
    return remap.run(fill);
}

Blob takeRanges(BlobView bytes, const Shape& shape, DataType type, const std::vector<SliceAxis>& ranges,
                BlobView fill = {})
{
    Remap remap(bytes, shape, type);
    for (int axis = 0; axis < std::ssize(ranges); ++axis) {
        remap.add(axis, ranges[axis]);
    }
    return remap.run(fill);
}

Blob realZeroOf(const Tensor& tensor)
{
    return zerosOf({.type = tensor.type, .quantisation = tensor.quantisation});
}

Blob runPad(const Operands& op)
{
    const std::vector<int> pads = op.parameters(1);
    if (op.code() == OpCode::MirrorPad) {
        const int edge = op.options().symmetricMirror ? 1 : 0;
        return remapEachAxis(op, [&](int axis, int output) {
            const int position = output - pads[2 * axis];
            const int last = op.shape(0)[axis] - 1;
            return position < 0 ? -position - edge : (position > last ? 2 * last - position + edge : position);
        });
    }
    const Blob zero = realZeroOf(op.output());
    return remapEachAxis(
        op, [&](int axis, int output) { return output - pads[2 * axis]; }, op.has(2) ? op.bytes(2) : BlobView(zero));
}

Blob runReverse(const Operands& op)
{
    const Shape& shape = op.shape(0);
    std::vector<bool> isReversed(shape.size());
    for (const int axis : op.parameters(1)) {
        isReversed[Operands::resolveAxis(axis, shape.size())] = true;
    }
    return remapEachAxis(op,
                         [&](int axis, int output) { return isReversed[axis] ? shape[axis] - 1 - output : output; });
}

Blob runBlockShuffle(const Operands& op)
{
    const bool toSpace = op.code() == OpCode::DepthToSpace;
    const Shape& deep = toSpace ? op.shape(0) : op.output().shape;
    const int block = op.options().blockSize;
    const int depth = deep[3] / (block * block);
    const Shape source = toSpace ? Shape{deep[0], deep[1], deep[2], block, block, depth}
                                 : Shape{deep[0], deep[1], block, deep[2], block, depth};
    return transposed(op.bytes(0), source, op.input(0).type, {0, 1, 3, 2, 4, 5});
}

Blob runBatchShuffle(const Operands& op)
{
    const bool toBatch = op.code() == OpCode::SpaceToBatchNd;
    Shape spatial = toBatch ? op.shape(0) : op.output().shape;
    Shape batched = toBatch ? op.output().shape : op.shape(0);
    std::vector<int> blocks = op.parameters(1);
    std::vector<int> margins = op.parameters(2);
    if (blocks.size() == 1) {
        spatial.insert(spatial.begin() + 2, 1);
        batched.insert(batched.begin() + 2, 1);
        blocks.push_back(1);
        margins.resize(4);
    }
    const DataType type = op.input(0).type;
    const int images = spatial[0];
    const int depth = spatial[3];
    const Shape padded = {images, batched[1] * blocks[0], batched[2] * blocks[1], depth};
    if (toBatch) {
        const Blob bytes = takeRanges(op.bytes(0), spatial, type,
                                      {{0, images}, {-margins[0], padded[1]}, {-margins[2], padded[2]}, {0, depth}},
                                      realZeroOf(op.output()));
        return transposed(bytes, {images, batched[1], blocks[0], batched[2], blocks[1], depth}, type,
                          {2, 4, 0, 1, 3, 5});
    }
    const Blob bytes = transposed(op.bytes(0), {blocks[0], blocks[1], images, batched[1], batched[2], depth}, type,
                                  {2, 3, 0, 4, 1, 5});
    return takeRanges(bytes, padded, type,
                      {{0, images}, {margins[0], spatial[1]}, {margins[2], spatial[2]}, {0, depth}});
}

/// Only the uint8 CONCATENATION takes parts of another quantisation.
Blob concatenationPart(const Operands& op, int position)
{
    const Tensor& part = op.input(position);
    const Tensor& output = op.output();
    Blob bytes(op.bytes(position).begin(), op.bytes(position).end());
    if (op.code() == OpCode::Concatenation && output.type == DataType::UInt8 && isQuantised(part) &&
        isQuantised(output) && part.quantisation != output.quantisation) {
        const float ratio = part.scale() * (1 / output.scale());
        const float offset = static_cast<float>(-part.zeroPoint()) * ratio;
        for (std::uint8_t& byte : bytes) {
            const std::int64_t value = output.zeroPoint() + roundToInteger(static_cast<float>(byte) * ratio + offset);
            byte = static_cast<std::uint8_t>(rangeOf(DataType::UInt8).clamp(value));
        }
    }
    return bytes;
}

std::int64_t elementsBefore(const Shape& shape, int axis)
{
    return elementsOf({shape.begin(), shape.begin() + axis});
}

void requireWholeBytes(const Operands& op)
{
    if (bitsOf(op.output().type) < 8) {
        refuseTypes(op);
    }
}

} // namespace

Blob runMovement(const Operands& op)
{
    const Tensor& input = op.input(0);
    const Tensor& output = op.output();
    requireWholeBytes(op);
    switch (op.code()) {
    case OpCode::Slice:
    case OpCode::StridedSlice: return takeRanges(op.bytes(0), input.shape, input.type, resolveSlice(op).value().axes);
    case OpCode::Pad:
    case OpCode::Padv2:
    case OpCode::MirrorPad: return runPad(op);
    case OpCode::Tile: return remapEachAxis(op, [&](int axis, int position) { return position % input.shape[axis]; });
    case OpCode::Transpose: return transposed(op.bytes(0), input.shape, input.type, op.parameters(1));
    case OpCode::ReverseV2: return runReverse(op);
    case OpCode::BroadcastTo: return broadcastInput(op, 0);
    case OpCode::Fill: return broadcast(op.bytes(1), {}, output.type, output.shape);
    case OpCode::ZerosLike: return Blob(output.bytes());
    case OpCode::DepthToSpace:
    case OpCode::SpaceToDepth: return runBlockShuffle(op);
    case OpCode::SpaceToBatchNd:
    case OpCode::BatchToSpaceNd: return runBatchShuffle(op);
    case OpCode::Shape: return bytesOf(Integers(input.shape.begin(), input.shape.end()), output.type);
    case OpCode::Rank: return bytesOf(Integers{std::ssize(input.shape)}, output.type);
    default: return {op.bytes(0).begin(), op.bytes(0).end()};
    }
}

Blob runJoin(const Operands& op)
{
    requireWholeBytes(op);
    require(op.options().activation == FusedActivation::None, "the runtimes do not agree on a fused activation here");
    const Shape& shape = op.output().shape;
    const std::size_t rank = op.shape(0).size() + (op.code() == OpCode::Pack ? 1 : 0);
    const std::int64_t rows = elementsBefore(shape, Operands::resolveAxis(op.options().axis, rank));
    Blob result(op.output().bytes());
    const std::int64_t pitch = std::ssize(result) / rows;
    std::int64_t offset = 0;
    for (int position = 0; position < op.inputCount(); ++position) {
        const Blob part = concatenationPart(op, position);
        const std::int64_t length = std::ssize(part) / rows;
        for (std::int64_t row = 0; row < rows; ++row) {
            std::copy_n(part.begin() + row * length, length, result.begin() + row * pitch + offset);
        }
        offset += length;
    }
    return result;
}

std::vector<Blob> runSplit(const Operands& op)
{
    requireWholeBytes(op);
    const int source = op.code() == OpCode::Split ? 1 : 0;
    const int axis = op.code() == OpCode::Unpack ? op.options().axis : op.parameters(source == 1 ? 0 : 2).front();
    const Shape& shape = op.shape(source);
    const std::int64_t rows = elementsBefore(shape, Operands::resolveAxis(axis, shape.size()));
    std::vector<Blob> parts(op.outputCount());
    auto next = op.bytes(source).begin();
    for (std::int64_t row = 0; row < rows; ++row) {
        for (int position = 0; position < op.outputCount(); ++position) {
            const Bytes length = op.output(position).bytes() / rows;
            parts[position].insert(parts[position].end(), next, next + length);
            next += length;
        }
    }
    return parts;
}

Blob runGather(const Operands& op)
{
    requireWholeBytes(op);
    const Shape& shape = op.shape(0);
    const Integers indices = op.integers(1);
    Blob result;
    const auto takeRun = [&](std::int64_t run, int firstKeptAxis) {
        const Bytes length = op.input(0).bytes() / elementsBefore(shape, firstKeptAxis);
        const BlobView bytes = op.bytes(0).subspan(run * length, length);
        result.insert(result.end(), bytes.begin(), bytes.end());
    };
    if (op.code() == OpCode::GatherNd) {
        const int axes = op.shape(1).back();
        for (std::size_t first = 0; first < indices.size(); first += axes) {
            std::int64_t run = 0;
            for (int axis = 0; axis < axes; ++axis) {
                run = run * shape[axis] + indices[first + axis];
            }
            takeRun(run, axes);
        }
        return result;
    }
    const int axis = Operands::resolveAxis(op.options().axis, shape.size());
    const int batchAxes =
        op.options().batchDims + (op.options().batchDims < 0 ? static_cast<int>(op.shape(1).size()) : 0);
    const std::int64_t batches = elementsBefore(shape, batchAxes);
    const std::int64_t rows = elementsBefore(shape, axis);
    const std::int64_t count = std::ssize(indices) / batches;
    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t i = 0; i < count; ++i) {
            takeRun(row * shape[axis] + indices[row / (rows / batches) * count + i], axis + 1);
        }
    }
    return result;
}

} // namespace weir::reference
