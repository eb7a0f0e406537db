#include "lower/kernels/tables.h"

#include <algorithm>

namespace weir::lower {
namespace {

int storedValueOf(int byte, program::ElementType type)
{
    return type == program::ElementType::Int8 ? static_cast<std::int8_t>(byte) : byte;
}

} // namespace

ByteMap outputMapOf(const Compute& kernel)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    const program::ElementType type = kernel.output.type;
    ByteMap map;
    for (int byte = 0; byte < 256; ++byte) {
        const int clamped = std::clamp(storedValueOf(byte, type), activation.minimum, activation.maximum);
        map[byte] = kernel.table ? (*kernel.table)[clamped - limitsOf(type).lowest] : clamped;
    }
    return map;
}

std::optional<ValueRange> clampLike(const ByteMap& map, program::ElementType type)
{
    const auto mapped = [&](std::int64_t value) { return storedValueOf(map[static_cast<std::uint8_t>(value)], type); };
    const ValueRange whole = limitsOf(type);
    const ValueRange clamp{mapped(whole.lowest), mapped(whole.highest)};
    for (std::int64_t value = whole.lowest; value <= whole.highest; ++value) {
        if (clamp.lowest > clamp.highest || mapped(value) != clamp.clamp(value)) {
            return std::nullopt;
        }
    }
    return clamp;
}

void setOutputMap(Compute& kernel, const ByteMap& map)
{
    const ValueRange whole = limitsOf(kernel.output.type);
    const auto clamp = clampLike(map, kernel.output.type);
    kernel.arithmetic.activation = {clamp ? program::ActivationFunction::None : program::ActivationFunction::Table,
                                    static_cast<int>(clamp.value_or(whole).lowest),
                                    static_cast<int>(clamp.value_or(whole).highest)};
    Blob table(map.begin(), map.end());
    std::rotate(table.begin(), table.begin() - whole.lowest, table.end());
    kernel.table = clamp ? nullptr : share(std::move(table));
}

ByteMap composed(const ByteMap& first, const ByteMap& then)
{
    ByteMap map;
    std::ranges::transform(first, map.begin(), [&](std::uint8_t byte) { return then[byte]; });
    return map;
}

SharedBlob interpolatingTable(std::span<const std::int16_t> knots)
{
    std::vector<std::int64_t> entries;
    for (std::size_t i = 0; i + 1 < knots.size(); ++i) {
        entries.insert(entries.end(), {knots[i], knots[i + 1] - knots[i]});
    }
    return share(bytesOf(entries, DataType::Int16));
}

bool hasGentleSlopes(std::span<const std::int16_t> knots)
{
    return std::ranges::adjacent_find(knots, [](int a, int b) { return b - a > 32767 || b - a < -32768; }) ==
           knots.end();
}

} // namespace weir::lower
