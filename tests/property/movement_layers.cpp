#include "growth.h"

#include <algorithm>
#include <numeric>

namespace weir::test::movement {
namespace {

using Moved = std::vector<TensorId>;

std::vector<int> anyOrder(Dice& dice, int rank)
{
    std::vector<int> order(rank);
    std::iota(order.begin(), order.end(), 0);
    for (int axis = rank - 1; axis > 0; --axis) {
        std::swap(order[axis], order[dice.between(0, axis)]);
    }
    return order;
}

int anyDivisor(Dice& dice, std::int64_t value, int most)
{
    std::vector<int> divisors;
    for (int divisor = 1; divisor <= most; ++divisor) {
        divisors.insert(divisors.end(), value % divisor == 0 ? 1 : 0, divisor);
    }
    return dice.among(divisors);
}

Moved growReshape(GrowingNetwork& g, TensorId x)
{
    Shape shape = g.shape(x);
    if (const auto unit = std::find(shape.begin(), shape.end(), 1); unit != shape.end() && g.dice.chance(15)) {
        shape.erase(unit);
        return {g.net.applyAs({OpCode::Squeeze, {x}},
                              {.shape = shape, .type = g.net[x].type, .quantisation = g.net[x].quantisation})};
    }
    if (shape.size() < 4 && g.dice.chance(30)) {
        const int axis = g.dice.between(0, g.rank(x));
        shape.insert(shape.begin() + axis, 1);
        const TensorId y = g.net.apply(OpCode::ExpandDims, {x, g.net.integers({axis})});
        g.net[y].shape = shape;
        return {y};
    }
    std::int64_t rest = elementsOf(shape);
    shape.assign(g.dice.among({2, 3, 4, 4, 4}), 1);
    const std::size_t first = g.dice.chance(85) ? shape.size() - std::min<std::size_t>(shape.size(), 3) : 0;
    for (std::size_t axis = shape.size() - 1; axis > first; --axis) {
        shape[axis] = anyDivisor(g.dice, rest, 40);
        rest /= shape[axis];
    }
    shape[first] = static_cast<int>(rest);
    return {g.net.reshape(x, shape)};
}

Moved growTranspose(GrowingNetwork& g, TensorId x)
{
    return {g.net.transpose(x, anyOrder(g.dice, g.rank(x)))};
}

/// A transpose and its inverse, with some other layer between them.
Moved growTransposePair(GrowingNetwork& g, TensorId x)
{
    const std::vector<int> order = anyOrder(g.dice, g.rank(x));
    std::vector<int> inverse(order.size());
    for (int axis = 0; axis < g.rank(x); ++axis) {
        inverse[order[axis]] = axis;
    }
    const TensorId turned = g.net.transpose(x, order);
    const Moved inner = g.dice.among(g.dice.chance(50) ? arithmetic::growthRules() : growthRules()).grow(g, turned);
    if (inner.size() != 1 || g.rank(inner[0]) != g.rank(x)) {
        return {};
    }
    return {turned, inner[0], g.net.transpose(inner[0], inverse)};
}

Moved growChannelShuffle(GrowingNetwork& g, TensorId x)
{
    const Shape shape = g.shape(x);
    if (shape.size() != 4) {
        return {};
    }
    const int groups = anyDivisor(g.dice, shape[3], 4);
    const TensorId grouped = g.net.reshape(x, {shape[0], shape[1], shape[2], groups, shape[3] / groups});
    return {g.net.reshape(g.net.transpose(grouped, {0, 1, 2, 4, 3}), shape)};
}

Moved growPad(GrowingNetwork& g, TensorId x)
{
    const OpCode code = g.dice.among({OpCode::Pad, OpCode::Pad, OpCode::Pad, OpCode::Padv2, OpCode::MirrorPad});
    const Options options{.symmetricMirror = g.dice.chance(50)};
    std::vector<int> amounts;
    for (int axis = 0; axis < g.rank(x); ++axis) {
        const bool isSpatial = g.rank(x) == 4 && (axis == 1 || axis == 2);
        const int room = code == OpCode::MirrorPad ? g.shape(x)[axis] - (options.symmetricMirror ? 0 : 1) : 3;
        const int most = g.dice.chance(isSpatial ? 90 : 20) ? std::min(room, 3) : 0;
        amounts.insert(amounts.end(), {g.dice.between(0, most), g.dice.between(0, most)});
    }
    Moved operands = {x, g.net.integers(amounts, Shape{g.rank(x), 2})};
    if (code == OpCode::Padv2) {
        operands.push_back(g.net.noise({}, x));
        g.net[operands.back()].quantisation = g.net[x].quantisation;
    }
    return {g.net.apply(code, operands, options)};
}

Moved growJoin(GrowingNetwork& g, TensorId x)
{
    const bool packs = g.dice.chance(15);
    const int axis = packs ? g.dice.between(0, g.rank(x)) : (g.dice.chance(60) ? g.rank(x) - 1 : g.anyAxis(x));
    const auto suits = [&](TensorId id) {
        Shape shape = g.shape(id);
        if (!packs && g.rank(id) == g.rank(x)) {
            shape[axis] = g.shape(x)[axis];
        }
        return shape == g.shape(x) && g.net[id].type == g.net[x].type &&
               (!packs || g.net[id].quantisation == g.net[x].quantisation);
    };
    Moved candidates;
    std::copy_if(g.activations.begin(), g.activations.end(), std::back_inserter(candidates), suits);
    Moved parts = {x};
    for (int more = g.dice.between(1, 3); more > 0; --more) {
        TensorId part = candidates.empty() ? x : g.dice.among(candidates);
        if (part == x && g.dice.chance(85)) {
            const bool convolves = !packs && g.rank(x) == 4 && axis == 3 && g.dice.chance(75);
            part = convolves
                       ? g.net.conv(x, g.dice.between(1, 20))
                       : (g.dice.chance(50) ? g.net.noise(g.shape(x), x) : g.net.input(g.shape(x), g.net[x].type));
            g.net[part].quantisation = g.net[x].quantisation;
        }
        parts.insert(parts.begin() + g.dice.between(0, static_cast<int>(parts.size())), part);
    }
    if (packs || g.net[x].type == DataType::UInt8) {
        return {g.net.apply(packs ? OpCode::Pack : OpCode::Concatenation, parts, {.axis = axis})};
    }
    return {g.net.concat(parts, axis)};
}

Moved growSplit(GrowingNetwork& g, TensorId x)
{
    const int axis = g.dice.chance(50) ? g.rank(x) - 1 : g.anyAxis(x);
    const int size = g.shape(x)[axis];
    if (size <= 4 && g.dice.chance(30)) {
        return g.net.applyMany(OpCode::Unpack, {x}, size, {.axis = axis});
    }
    if (size > 1 && g.dice.chance(50)) {
        return g.net.applyMany(
            OpCode::SplitV, {x, g.net.integers({g.dice.between(1, size - 1), -1}), g.net.integers({axis}, Shape())}, 2);
    }
    return g.net.split(x, anyDivisor(g.dice, size, 4), axis);
}

Moved growSlice(GrowingNetwork& g, TensorId x)
{
    const bool isStrided = g.dice.chance(60);
    std::vector<int> begins;
    std::vector<int> ends;
    std::vector<int> steps;
    for (const int size : g.shape(x)) {
        const bool isCut = g.dice.chance(50);
        const int first = isCut ? g.dice.between(0, size / 2) : 0;
        const int last = isCut ? g.dice.between(std::max(first, size / 2), size - 1) : size - 1;
        steps.push_back(isStrided ? g.dice.among({1, 1, 1, 1, 1, 2, 2, 3, -1, -2}) : 1);
        begins.push_back(steps.back() > 0 ? first : last);
        ends.push_back(!isStrided ? last + 1 - first : (steps.back() > 0 ? last + 1 : first - 1 - size));
    }
    if (!isStrided) {
        return {g.net.apply(OpCode::Slice, {x, g.net.integers(begins), g.net.integers(ends)})};
    }
    // TensorFlow does not let an axis that runs backwards shrink.
    const int axis = g.anyAxis(x);
    const Options options{.shrinkAxisMask = steps[axis] > 0 && g.dice.chance(15) ? 1 << axis : 0};
    return {g.net.apply(OpCode::StridedSlice, {x, g.net.integers(begins), g.net.integers(ends), g.net.integers(steps)},
                        options)};
}

Moved growResize(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) != 4) {
        return {};
    }
    const int mode = g.dice.between(0, 2);
    const int factor = g.dice.among({1, 2, 2, 2, 2, 3, 4, 8});
    const int other = g.dice.chance(75) ? factor : g.dice.between(1, 4);
    const bool anyRatio = g.dice.chance(30);
    const auto grown = [&](int size, int by) {
        if (anyRatio) {
            return g.dice.between(1, 3 * size);
        }
        return mode == 1 ? (size - 1) * by + 1 : size * by;
    };
    const TensorId size = g.net.integers({grown(g.shape(x)[1], factor), grown(g.shape(x)[2], other)});
    const OpCode code = g.dice.among({OpCode::ResizeBilinear, OpCode::ResizeNearestNeighbor});
    return {g.net.apply(code, {x, size}, {.alignCorners = mode == 1, .halfPixelCentres = mode == 2})};
}

Moved growRepeat(GrowingNetwork& g, TensorId x)
{
    const bool tiles = g.dice.chance(60);
    Shape sizes = g.shape(x);
    for (int& size : sizes) {
        const int repeats = g.dice.among({1, 1, 1, 2, 3});
        size = tiles || size == 1 ? repeats : size;
    }
    return {g.net.apply(tiles ? OpCode::Tile : OpCode::BroadcastTo, {x, g.net.integers(sizes)})};
}

Moved growReverse(GrowingNetwork& g, TensorId x)
{
    return {g.net.apply(OpCode::ReverseV2, {x, g.net.integers({g.anyAxis(x)})})};
}

Moved growGather(GrowingNetwork& g, TensorId x)
{
    const bool isNd = g.dice.chance(20);
    const int axis = isNd ? 0 : g.anyAxis(x);
    std::vector<int> indices(g.dice.between(1, 9));
    std::generate(indices.begin(), indices.end(), [&] { return g.dice.between(0, g.shape(x)[axis] - 1); });
    if (isNd) {
        return {
            g.net.apply(OpCode::GatherNd, {x, g.net.integers(indices, Shape{static_cast<int>(indices.size()), 1})})};
    }
    return {g.net.apply(OpCode::Gather, {x, g.net.integers(indices)}, {.axis = axis})};
}

Moved growBlockShuffle(GrowingNetwork& g, TensorId x)
{
    const Shape shape = g.shape(x);
    const int block = g.dice.among({2, 2, 3});
    if (shape.size() != 4) {
        return {};
    }
    if (shape[0] % block == 0) {
        return {g.net.apply(OpCode::BatchToSpaceNd, {x, g.net.integers({block, 1}),
                                                     g.net.integers({g.dice.between(0, 1), 0, 0, 0}, Shape{2, 2})})};
    }
    if (shape[3] % (block * block) == 0) {
        return {g.net.apply(OpCode::DepthToSpace, {x}, {.blockSize = block})};
    }
    if (shape[1] % block == 0 && shape[2] % block == 0) {
        return {g.net.apply(OpCode::SpaceToDepth, {x}, {.blockSize = block})};
    }
    const std::vector<int> pads = {roundUp(shape[1], block) - shape[1], 0, 0, roundUp(shape[2], block) - shape[2]};
    return {
        g.net.apply(OpCode::SpaceToBatchNd, {x, g.net.integers({block, block}), g.net.integers(pads, Shape{2, 2})})};
}

} // namespace

std::vector<GrowthRule> growthRules()
{
    return {{growPad, 6, true},   {growJoin, 6, true},    {growSplit, 3, true},
            {growSlice, 4, true}, {growResize, 4, true},  {growReshape, 9},
            {growTranspose, 5},   {growTransposePair, 8}, {growChannelShuffle, 2, true},
            {growRepeat, 2},      {growReverse, 2},       {growGather, 2},
            {growBlockShuffle, 4}};
}

} // namespace weir::test::movement
