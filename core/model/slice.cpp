#include "model/slice.h"

#include <algorithm>
#include <bit>

namespace weir {
namespace {

ResolvedSlice resolvePlainSlice(const Operands& slice)
{
    const Shape& input = slice.shape(0);
    const int rank = static_cast<int>(input.size());
    const auto begins = slice.parameters(1, rank);
    const auto sizes = slice.parameters(2, rank);
    ResolvedSlice result;
    for (int axis = 0; axis < rank; ++axis) {
        const int begin = begins[axis];
        require(begin >= 0 && begin <= input[axis] && sizes[axis] >= -1 && sizes[axis] <= input[axis] - begin,
                "it takes {} from position {} of axis {}, which has {}", sizes[axis], begin, axis, input[axis]);
        result.shape.push_back(sizes[axis] == -1 ? input[axis] - begin : sizes[axis]);
        result.axes.push_back({begin, result.shape.back(), 1});
    }
    return result;
}

/// A bound that is left out reaches as far as the axis goes.
SliceAxis resolveRange(std::optional<int> begin, std::optional<int> end, bool endIsOffset, int step, int size)
{
    require(step != 0, "it has a stride of 0");
    const ValueRange bounds = step > 0 ? ValueRange{0, size} : ValueRange{-1, size - 1};
    const auto position = [&](std::int64_t index) { return bounds.clamp(index < 0 ? index + size : index); };
    const std::int64_t first = begin ? position(*begin) : (step > 0 ? bounds.lowest : bounds.highest);
    const std::int64_t last =
        end ? position(*end + (endIsOffset ? first : 0)) : (step > 0 ? bounds.highest : bounds.lowest);
    const std::int64_t distance = std::max<std::int64_t>(step > 0 ? last - first : first - last, 0);
    const int count = static_cast<int>(ceilDiv(distance, std::abs(std::int64_t{step})));
    return {count > 0 ? static_cast<int>(first) : 0, count, count > 1 ? step : 1};
}

ResolvedSlice resolveStridedSlice(const Operands& slice)
{
    constexpr int maskBits = 31;
    const Shape& input = slice.shape(0);
    const Options& options = slice.options();
    const auto begins = slice.parameters(1);
    const int entries = static_cast<int>(begins.size());
    require(entries < maskBits, "it has bounds for {} axes", entries);
    const auto ends = slice.parameters(2, entries);
    const auto steps = slice.parameters(3, entries);
    const unsigned used = (1U << entries) - 1;
    const unsigned ellipsis = options.ellipsisMask & used;
    const unsigned newAxes = options.newAxisMask & used & ~ellipsis;
    const int unnamed = static_cast<int>(input.size()) - entries + std::popcount(ellipsis | newAxes);
    require(std::popcount(ellipsis) <= 1, "it has more than one ellipsis");
    require(unnamed >= 0, "it has bounds for more axes than its input's {}", input.size());

    ResolvedSlice result;
    const auto takeUnnamedAxes = [&] {
        for (int i = 0; i < unnamed; ++i) {
            result.shape.push_back(input[result.axes.size()]);
            result.axes.push_back({0, result.shape.back(), 1});
        }
    };
    for (int entry = 0; entry < entries; ++entry) {
        const auto isSet = [&](unsigned mask) { return (mask >> entry & 1) != 0; };
        if (isSet(ellipsis)) {
            takeUnnamedAxes();
            continue;
        }
        if (isSet(newAxes)) {
            result.shape.push_back(1);
            continue;
        }
        const int size = input[result.axes.size()];
        const auto begin = isSet(options.beginMask) ? std::nullopt : std::optional(begins[entry]);
        const auto end = isSet(options.endMask) ? std::nullopt : std::optional(ends[entry]);
        if (isSet(options.shrinkAxisMask)) {
            const int index = begin.value_or(0);
            require(index >= -size && index < size, "it takes position {} of an axis of {}", index, size);
            result.axes.push_back({index < 0 ? index + size : index, 1, 1});
        } else {
            result.axes.push_back(resolveRange(begin, end, options.endIsOffset, steps[entry], size));
            result.shape.push_back(result.axes.back().count);
        }
    }
    if (ellipsis == 0) {
        takeUnnamedAxes();
    }
    return result;
}

} // namespace

Result<ResolvedSlice> resolveSlice(const Operands& slice)
{
    return attempt(
        [&] { return slice.code() == OpCode::Slice ? resolvePlainSlice(slice) : resolveStridedSlice(slice); });
}

} // namespace weir
