#include "lower/kernels/concatenation.h"

namespace weir::lower {
namespace {

/// Both as one array, if the second goes on in memory where the first ends.
std::optional<Array> continuedBy(const Array& first, const Array& second, int dimension)
{
    auto dimensions = dimensionsOf(first);
    if (first.value != second.value || !dimensions || (*dimensions)[dimension].size() != 1) {
        return std::nullopt;
    }
    Axis& along = (*dimensions)[dimension].front();
    if (along.stride <= 0 || second.offset != first.offset + along.size * along.stride) {
        return std::nullopt;
    }
    along.size = second.shape[dimension];
    if (withDimensions(first, *dimensions).axes != second.axes) {
        return std::nullopt;
    }
    along.size += first.shape[dimension];
    return withDimensions(first, *dimensions);
}

} // namespace

std::vector<Array> fewestParts(const Builder& builder, const std::vector<Array>& parts, int dimension)
{
    std::vector<Array> fewer;
    for (std::span<const Array> rest = parts; !rest.empty();) {
        const ConcatenatedArray* earlier = builder.concatenationAtStartOf(rest, dimension);
        const Array& next = earlier ? earlier->whole : rest.front();
        if (auto both = fewer.empty() ? std::nullopt : continuedBy(fewer.back(), next, dimension)) {
            fewer.back() = std::move(*both);
        } else {
            fewer.push_back(next);
        }
        rest = rest.subspan(earlier ? earlier->parts.size() : 1);
    }
    return fewer;
}

} // namespace weir::lower
