#include "lower/arrays/builder.h"

#include "base/invariant.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weir::lower {
namespace {

bool sameElements(const Array& a, const Array& b)
{
    return a.value == b.value && a.offset == b.offset && a.axes == b.axes && a.elementBytes == b.elementBytes;
}

/// A type whose bytes are those of an array's elements.
DataType storageOf(const Array& array)
{
    constexpr std::array types{DataType::Int8, DataType::Int16, DataType::Int32, DataType::Int64};
    return types[std::countr_zero(static_cast<unsigned>(array.elementBytes))];
}

/// What lies inside the border along one dimension, and the border ahead of it.
struct PaddedAxis {
    Axes inner;
    int before = 0;
};

bool isPartOf(const Axis& part, const Axis& whole)
{
    return whole.size > 1 && part.stride > 0 && part.stride % whole.stride == 0 &&
           whole.size * whole.stride % (part.size * part.stride) == 0;
}

/// For one of the axes into which SPACE_TO_BATCH_ND or a reshape cuts a dimension. Only the outermost has a border,
/// and only if that is of whole steps.
std::optional<PaddedAxis> partOf(const PaddedAxis& padded, const Axis& whole, const Axis& part)
{
    if (part == whole) {
        return padded;
    }
    if (padded.inner.size() != 1) {
        return std::nullopt;
    }
    const std::int64_t step = part.stride / whole.stride;
    const Axis inner = padded.inner.front();
    if (part.size * step < whole.size) {
        return PaddedAxis{{{part.size, inner.stride * step}}};
    }
    if (padded.before % step != 0 || inner.size % step != 0) {
        return std::nullopt;
    }
    return PaddedAxis{merged({{inner.size / step, inner.stride * step}}), static_cast<int>(padded.before / step)};
}

} // namespace

Array Builder::allocate(const Shape& shape, ElementFormat format, const std::vector<int>& order)
{
    return allocateLike({.elementBytes = program::bytesOf(format.type), .format = format}, shape, order);
}

Array Builder::allocateLike(const Array& like, const Shape& shape, const std::vector<int>& order)
{
    const ValueId value = m_graph.values.add({.bytes = elementsOf(shape) * like.elementBytes});
    return denseArray(value, shape, like.elementBytes, like.format, order);
}

Array Builder::constant(const std::vector<std::int64_t>& elements, const Shape& shape, ElementFormat format)
{
    Array array = allocate(shape, format);
    m_graph.sizeGuard.countBytes(8 * std::ssize(elements));
    m_graph.values[array.value].constant = share(bytesOf(elements, storageOf(array)));
    return array;
}

bool Builder::isWholeValue(const Array& array) const
{
    return array.isDense() && array.elements() * array.elementBytes == m_graph.values[array.value].bytes;
}

void Builder::noteRearrangement(const Array& array)
{
    m_rearrangements.emplace(array.value, std::pair(array, m_operators.front()));
}

void Builder::copyFor(OperatorId owner, const Array& from, const Array& to)
{
    for (auto [known, end] = m_rearrangements.equal_range(from.value); known != end; ++known) {
        if (sameElements(known->second.first, from)) {
            owner = known->second.second;
            break;
        }
    }
    auto current = std::exchange(m_operators, {owner});
    move(from, to);
    m_operators = std::move(current);
}

Array Builder::packed(const Array& array, const std::vector<int>& order)
{
    const bool isRowMajor = std::ranges::is_sorted(order);
    for (auto [known, end] = m_packed.equal_range(array.value); isRowMajor && known != end; ++known) {
        if (sameElements(known->second.first, array)) {
            return known->second.second.reshaped(array.shape).as(array.format);
        }
    }
    Array copy = allocateLike(array, array.shape, order);
    if (const SharedBlob source = constantOf(array)) {
        m_graph.sizeGuard.countBytes(array.elements() * 2 * Bytes{sizeof(Bytes)});
        Blob bytes(m_graph.values[copy.value].bytes);
        const bool hasRuns = copy.isDense() && !array.axes.empty() && array.axes.back().stride == array.elementBytes;
        const Bytes run = (hasRuns ? array.axes.back().size : 1) * array.elementBytes;
        const std::vector<Bytes> from = offsetsAlong({array.axes.begin(), array.axes.end() - (hasRuns ? 1 : 0)});
        const std::vector<Bytes> to = offsetsAlong(hasRuns ? Axes{{std::ssize(from), run}} : copy.axes);
        for (std::size_t i = 0; i < from.size(); ++i) {
            std::memcpy(&bytes[to[i]], &(*source)[array.offset + from[i]], run);
        }
        m_graph.values[copy.value].constant = share(std::move(bytes));
    } else {
        copyFor(m_operators.front(), array, copy);
    }
    // State changes, so a copy of it cannot serve twice.
    if (isRowMajor && !m_graph.values[array.value].isState) {
        m_packed.emplace(array.value, std::pair(array, copy));
    }
    return copy;
}

Array Builder::mappedConstant(const Array& array, const ByteMap& map)
{
    Array result = isWholeValue(array) ? array : packed(array);
    const auto [entry, isNew] = m_mappedConstants.try_emplace({result.value, map});
    if (isNew) {
        Blob bytes = *constantOf(result);
        m_graph.sizeGuard.countBytes(std::ssize(bytes));
        std::ranges::transform(bytes, bytes.begin(), [&](std::uint8_t byte) { return map[byte]; });
        entry->second = m_graph.addConstant(share(std::move(bytes)));
    }
    result.value = entry->second;
    return result;
}

Array Builder::separable(const Array& array)
{
    return dimensionsOf(array) ? array : packed(array);
}

Array Builder::addressable(const Array& array)
{
    const auto strides = stridesOf(array);
    const bool suits = strides && !array.repeats() &&
                       (strides->empty() || strides->back().size == 1 || strides->back().stride == array.elementBytes);
    return suits ? array : packed(array);
}

void Builder::add(Compute compute)
{
    const bool accumulates =
        program::hasWeights(compute.arithmetic.kind) || program::sumsOverDepth(compute.arithmetic.kind);
    compute.arithmetic.wideAccumulators = accumulates && compute.input().type == program::ElementType::Int16;
    m_graph.sizeGuard.countKernel(compute);
    m_graph.operations.push_back({std::move(compute), m_operators});
}

void Builder::addLookup(ValueId table, const graph::Lookup& lookup, ValueId result)
{
    m_graph.sizeGuard.countMove();
    m_graph.operations.push_back({Copy{table, result, lookup}, m_operators});
}

Move& Builder::move(const Array& from, const Array& to)
{
    ensure(from.elements() == to.elements() && from.elementBytes == to.elementBytes, "a move's ends are alike");
    auto nest = loopNestOf({to, from});
    if (!nest) {
        return move(packed(from), to);
    }
    Move move{.source = from.value,
              .destination = to.value,
              .sourceOffset = from.offset,
              .destinationOffset = to.offset,
              .nest = std::move(*nest),
              .elementBytes = from.elementBytes,
              .isUnsigned = from.format.type == program::ElementType::UInt8};
    // The hardware can write backwards, but not read.
    for (Loop& axis : move.nest) {
        if (axis.strides[Input] < 0) {
            move.sourceOffset += (axis.size - 1) * axis.strides[Input];
            move.destinationOffset += (axis.size - 1) * axis.strides[Output];
            axis.strides = {-axis.strides[Output], -axis.strides[Input]};
        }
    }
    m_graph.sizeGuard.countMove();
    m_graph.operations.push_back({std::move(move), m_operators});
    return std::get<Move>(m_graph.operations.back().work);
}

void Builder::fill(const Array& to, std::int64_t element)
{
    const Array source{.value = m_graph.addConstant(share(bytesOf(std::array{element}, storageOf(to)))),
                       .elementBytes = to.elementBytes,
                       .format = to.format};
    move(broadcast(source, to.shape), to);
}

void Builder::noteBorder(const Array& whole, const Array& inner, const Shape& before, int fill)
{
    m_borders.emplace(whole.value, std::pair(whole, PaddedArray{inner, before, fill, m_operators.front()}));
}

std::optional<PaddedArray> Builder::borderOf(const Array& array) const
{
    const auto known = m_borders.find(array.value);
    const auto strides = stridesOf(array);
    if (known == m_borders.end() || !strides || array.elements() != known->second.first.elements()) {
        return std::nullopt;
    }
    const auto& [whole, bordered] = known->second;
    const Axes wholeStrides = *stridesOf(whole);
    const auto innerDimensions = dimensionsOf(bordered.inner);
    PaddedArray result{.fill = bordered.fill, .pad = bordered.pad};
    std::vector<Axes> dimensions;
    for (const Axis& axis : *strides) {
        const auto holdsAxis = [&](const Axis& outer) { return isPartOf(axis, outer); };
        const auto match = std::ranges::find_if(wholeStrides, holdsAxis) - wholeStrides.begin();
        std::optional<PaddedAxis> part = PaddedAxis{};
        if (axis.size > 1) {
            part = match < whole.rank() && innerDimensions
                       ? partOf({(*innerDimensions)[match], bordered.before[match]}, wholeStrides[match], axis)
                       : std::nullopt;
        }
        if (!part) {
            return std::nullopt;
        }
        dimensions.push_back(part->inner);
        result.before.push_back(part->before);
    }
    result.inner = withDimensions(bordered.inner.as(array.format), dimensions);
    return result;
}

void Builder::noteDoubling(const Array& result, const Array& source)
{
    m_doublings.emplace(result.value, DoubledArray{result, source, m_operators.front()});
}

std::optional<DoubledArray> Builder::doublingOf(const Array& array) const
{
    const auto known = m_doublings.find(array.value);
    if (known == m_doublings.end() || !sameElements(known->second.result, array) ||
        known->second.result.shape != array.shape) {
        return std::nullopt;
    }
    return known->second;
}

void Builder::noteConcatenation(ConcatenatedArray concatenation)
{
    const ValueId first = concatenation.parts.front().value;
    m_concatenations.emplace(first, std::move(concatenation));
}

const ConcatenatedArray* Builder::concatenationAtStartOf(std::span<const Array> parts, int dimension) const
{
    const auto isSame = [](const Array& a, const Array& b) { return sameElements(a, b) && a.shape == b.shape; };
    const ConcatenatedArray* longest = nullptr;
    // The latest is most often the longest, which spares comparing the rest.
    for (auto [first, known] = m_concatenations.equal_range(parts.front().value); known != first;) {
        const ConcatenatedArray& earlier = (--known)->second;
        const std::size_t count = earlier.parts.size();
        if (earlier.dimension == dimension && count <= parts.size() && count > (longest ? longest->parts.size() : 1) &&
            std::ranges::equal(earlier.parts, parts.first(count), isSame)) {
            longest = &earlier;
        }
    }
    return longest;
}

bool Builder::leavesIncomplete(const Array& array)
{
    if (m_graph.expectsTiles) {
        m_graph.incomplete.insert(array.value);
    }
    return m_graph.expectsTiles;
}

void Builder::noteTileRecipe(const Array& array, TileRecipe recipe)
{
    recipe.compute = [owners = m_operators, compute = std::move(recipe.compute)](Builder& builder, int matrix,
                                                                                 Slice rows) {
        auto current = std::exchange(builder.m_operators, owners);
        Array tile = compute(builder, matrix, rows);
        builder.m_operators = std::move(current);
        return tile;
    };
    m_tileRecipes.emplace(array.value, std::pair(array, std::move(recipe)));
}

const TileRecipe* Builder::tileRecipeOf(const Array& array) const
{
    for (auto [known, end] = m_tileRecipes.equal_range(array.value); known != end; ++known) {
        if (sameElements(known->second.first, array) && !m_readBySeveral.contains(array.value)) {
            return &known->second.second;
        }
    }
    return nullptr;
}

} // namespace weir::lower
