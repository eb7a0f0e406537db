#include "verify/u55/output_stage.h"

#include "base/target_clones.h"
#include "verify/common/tracked_memory.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace weir::verify::u55 {
namespace {

const std::array<std::int64_t, 256> knots = [] {
    const auto curve = [](double t) { return 65536 / (1 + std::exp(-t / 24)); };
    std::array<std::int64_t, 256> all{};
    for (int i = 0; i < 255; ++i) {
        all[i] = std::llround(curve(i) + (curve(i + 0.5) - (curve(i) + curve(i + 1)) / 2) / 2);
    }
    all[255] = 65535;
    return all;
}();

/// The curve at |value|, scaled by 2^bits; nothing beyond the last knot.
std::optional<std::int64_t> curveLevel(std::int64_t value, int bits)
{
    const std::int64_t knot = std::abs(value) >> bits;
    if (knot >= 255) {
        return std::nullopt;
    }
    return (knots[knot] << bits) + (std::abs(value) - (knot << bits)) * (knots[knot + 1] - knots[knot]);
}

template <typename Entry>
Entry tableEntry(BlobView table, std::int64_t index)
{
    Entry entry;
    std::memcpy(&entry, &table[index * sizeof entry], sizeof entry);
    return entry;
}

int interpolate(BlobView table, std::int64_t index)
{
    const int base = tableEntry<std::int16_t>(table, 2 * (index >> 7));
    const int slope = tableEntry<std::int16_t>(table, 2 * (index >> 7) + 1);
    return base + ((slope * static_cast<int>(index & 127) + 64) >> 7);
}

WEIR_FOR_EACH_TARGET void offsetAndClamp(std::span<std::int32_t> values, std::int32_t offset, std::int32_t minimum,
                                         std::int32_t maximum)
{
    for (std::int32_t& value : values) {
        value = std::min(std::max(value + offset, minimum), maximum);
    }
}

} // namespace

bool leavesInt16(BlobView table)
{
    for (int last = 127; last <= UINT16_MAX; last += 128) {
        if (const int value = interpolate(table, last); value < INT16_MIN || value > INT16_MAX) {
            return true;
        }
    }
    return false;
}

std::int64_t scaledWide(std::int64_t value, program::Scale scale, program::Rounding rounding)
{
    using Wide = __int128;
    Wide product = Wide{value} * scale.multiplier;
    const Wide unit = Wide{1} << scale.shift;
    if (rounding == program::Rounding::Truncate) {
        product += product < 0 ? unit - 1 : 0;
    } else if (rounding == program::Rounding::Double && scale.shift > 31) {
        product += unit / 2 + (product < 0 ? -(1 << 30) : 1 << 30);
    } else {
        product += unit / 2;
    }
    constexpr Wide limit = Wide{1} << 61;
    return static_cast<std::int64_t>(std::clamp(product >> scale.shift, -limit, limit));
}

int builtInTanh(std::int64_t value)
{
    const std::optional<std::int64_t> level = curveLevel(value, 8);
    const int result = level ? static_cast<int>((*level + 128) >> 8) - 32768 : 32767;
    return value < 0 ? -result : result;
}

int builtInSigmoid(std::int64_t value)
{
    const std::optional<std::int64_t> level = curveLevel(value, 9);
    const int result = level ? static_cast<int>((*level + 512) >> 10) : 32767;
    return value < 0 ? 32768 - result : result;
}

OutputStage::OutputStage(const program::Kernel& kernel, BlobView table, OutOfRangeFlags& outOfRange)
    : m_function(kernel.arithmetic.activation.function), m_entryBytes(program::bytesOf(kernel.ofm.type)),
      m_type(kernel.ofm.type), m_table(table), m_outOfRange(outOfRange)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    const program::ElementType clipType = activation.clipsAsInt8 ? program::ElementType::Int8 : kernel.ofm.type;
    if (clipType != program::ElementType::Int32) {
        const ValueRange range = valuesOfType(clipType);
        m_zeroPoint = kernel.ofm.zeroPoint;
        m_minimum = range.clamp(activation.minimum);
        m_maximum = std::max(m_minimum, range.clamp(activation.maximum));
        m_lowestIndex = range.lowest;
    }
}

std::int32_t OutputStage::lookUp(std::int32_t clamped) const
{
    const std::int64_t index = clamped - m_lowestIndex;
    if (m_entryBytes == 1) {
        return m_type == program::ElementType::Int8 ? tableEntry<std::int8_t>(m_table, index) : m_table[index];
    }
    if (m_entryBytes == 4) {
        return tableEntry<std::int32_t>(m_table, index & 0xFF);
    }
    return static_cast<std::int16_t>(interpolate(m_table, index));
}

void OutputStage::finish(std::span<const std::int64_t> results, std::int32_t* stored) const
{
    const auto clamped = [zeroPoint = m_zeroPoint, minimum = m_minimum, maximum = m_maximum](std::int64_t value) {
        return static_cast<std::int32_t>(std::min(std::max(value + zeroPoint, minimum), maximum));
    };
    const auto each = [&](auto function) { std::transform(results.begin(), results.end(), stored, function); };
    switch (m_function) {
    case program::ActivationFunction::None: return each(clamped);
    case program::ActivationFunction::Tanh:
        return each([&](std::int64_t value) { return clamped(builtInTanh(value)); });
    case program::ActivationFunction::Sigmoid:
        return each([&](std::int64_t value) { return clamped(builtInSigmoid(value)); });
    case program::ActivationFunction::Table: return each([&](std::int64_t value) { return lookUp(clamped(value)); });
    }
}

void OutputStage::finishInPlace(std::span<std::int32_t> results) const
{
    if (m_function == program::ActivationFunction::None) {
        offsetAndClamp(results, static_cast<std::int32_t>(m_zeroPoint), static_cast<std::int32_t>(m_minimum),
                       static_cast<std::int32_t>(m_maximum));
    } else {
        finish(std::vector<std::int64_t>(results.begin(), results.end()), results.data());
    }
}

} // namespace weir::verify::u55
