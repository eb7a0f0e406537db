#include "verify/u85/output_stage.h"

#include "base/target_clones.h"
#include "verify/u85/chip.h"

#include <algorithm>
#include <cstring>

namespace weir::verify::u85 {
namespace {

template <typename Entry>
Entry tableEntry(BlobView table, int index)
{
    Entry entry;
    std::memcpy(&entry, &table[index * sizeof entry], sizeof entry);
    return entry;
}

/// From 512 pairs of a base and a slope, with so many bits of the input between two. The result has as many more.
int interpolated(BlobView table, int input, int bits)
{
    const int entry = 256 + (input >> bits);
    return tableEntry<std::int16_t>(table, 2 * entry) * (1 << bits) +
           tableEntry<std::int16_t>(table, 2 * entry + 1) * (input & ((1 << bits) - 1));
}

WEIR_FOR_EACH_TARGET void offsetAndClamp(std::span<std::int32_t> values, std::int32_t offset, std::int32_t minimum,
                                         std::int32_t maximum)
{
    for (std::int32_t& value : values) {
        value = std::min(std::max(value + offset, minimum), maximum);
    }
}

} // namespace

Scaler::Scaler(program::Scale scale, program::Rounding rounding, int offset)
    : m_multiplier(scale.multiplier), m_shift(scale.shift)
{
    const std::int64_t half = m_shift > 0 ? std::int64_t{1} << (m_shift - 1) : 0;
    const std::int64_t nudge = m_shift > 31 - offset ? std::int64_t{1} << (30 - offset) : 0;
    switch (rounding) {
    case program::Rounding::Double: m_addends = {half + nudge, half - nudge}; break;
    case program::Rounding::Natural: m_addends = {half, half}; break;
    case program::Rounding::DoubleAsymmetric: m_addends = {half + nudge, half + nudge}; break;
    case program::Rounding::Symmetric: m_addends = {half, std::max<std::int64_t>(half - 1, 0)}; break;
    case program::Rounding::Truncate: m_addends = {0, m_shift > 0 ? half - 1 + half : 0}; break;
    case program::Rounding::Floor: break;
    }
}

void cutToType(std::span<std::int32_t> values, program::ElementType type)
{
    const int spare = 32 - 8 * std::min(program::bytesOf(type), 4);
    const std::int32_t mask = program::isUnsigned(type) ? static_cast<std::int32_t>(valuesOfType(type).highest) : -1;
    for (std::int32_t& value : values) {
        value = value << spare >> spare & mask;
    }
}

OutputStage::OutputStage(const program::Kernel& kernel, BlobView table, Results& results, OutOfRangeFlags& outOfRange)
    : m_kernel(kernel), m_table(table), m_results(results), m_outOfRange(outOfRange),
      m_tableInputs(valuesOfType(clampedTypeOf(kernel))),
      m_clamps(kernel.arithmetic.activation.clamps &&
               kernel.arithmetic.activation.tableFormat != program::TableFormat::Curve)
{
    if (m_clamps) {
        m_minimum = kernel.arithmetic.activation.minimum;
        m_maximum = kernel.arithmetic.activation.maximum;
    }
    const ValueRange range = valuesOfType(kernel.ofm.type);
    m_mayLeaveType = kernel.usesTable() || std::min(m_minimum, m_maximum) < range.lowest || m_maximum > range.highest;
    results.values.resize(kernel.size);
    if (kernel.ofm.type == program::ElementType::Int64) {
        results.wideValues.resize(kernel.size);
    }
}

std::int32_t OutputStage::lookUp(std::int32_t input) const
{
    using enum program::TableFormat;
    const program::Activation& activation = m_kernel.arithmetic.activation;
    const auto inside = static_cast<int>(m_tableInputs.clamp(input));
    if (inside != input) {
        m_outOfRange.table = true;
    }
    const int below = input < 0 ? 1 : 0;
    switch (activation.tableFormat) {
    case UInt8: return m_table[inside];
    case Int8: return tableEntry<std::int8_t>(m_table, inside + 128);
    case Int8To16: return tableEntry<std::int16_t>(m_table, inside + 128);
    case Int8To32: return tableEntry<std::int32_t>(m_table, inside + 128);
    case Int16: return (interpolated(m_table, inside, 7) + 64) >> 7;
    case Int16To32: return interpolated(m_table, inside, 7);
    default:
        return activation.function == program::ActivationFunction::Tanh
                   ? (interpolated(m_table, std::clamp(input, -0x10000, 0xFFFF), 8) + 128 - below) >> 8
                   : (interpolated(m_table, std::clamp(input, -0x1F000, 0x1EFFF), 9) + (1 << 24) + 512 - below) >> 10;
    }
}

void OutputStage::lookUpAndCut(std::span<std::int32_t> values) const
{
    if (m_kernel.usesTable()) {
        const ValueRange range = valuesOfType(m_kernel.ofm.type);
        for (std::int32_t& value : values) {
            value = lookUp(value);
            if (value < range.lowest || value > range.highest) {
                m_outOfRange.table = true;
            }
        }
    }
    if (m_mayLeaveType) {
        cutToType(values, m_kernel.ofm.type);
    }
}

void OutputStage::finish(std::int64_t pixel, std::span<const std::int64_t> scaled) const
{
    const std::span<std::int32_t> values =
        std::span(m_results.values.values).subspan(pixel * scaled.size(), scaled.size());
    if (m_kernel.ofm.type == program::ElementType::Int64) {
        std::ranges::copy(scaled, &m_results.wideValues.values[pixel * scaled.size()]);
        std::ranges::transform(scaled, values.begin(), [](std::int64_t one) { return static_cast<std::int32_t>(one); });
        return;
    }
    const auto zeroPoint = static_cast<std::uint64_t>(std::int64_t{m_kernel.ofm.zeroPoint});
    const std::int32_t minimum = m_minimum;
    const std::int32_t maximum = m_maximum;
    std::uint64_t beyond = 0;
    for (std::size_t i = 0; i < scaled.size(); ++i) {
        const std::uint64_t sum = static_cast<std::uint64_t>(scaled[i]) + zeroPoint;
        beyond |= (sum + (1U << 31)) >> 32;
        values[i] = std::min(std::max(static_cast<std::int32_t>(sum), minimum), maximum);
    }
    if (beyond != 0 && (m_clamps || m_kernel.usesTable())) {
        m_outOfRange.wrapped = true;
    }
    lookUpAndCut(values);
}

void OutputStage::finishInPlace(std::span<std::int32_t> values) const
{
    offsetAndClamp(values, m_kernel.ofm.zeroPoint, m_minimum, m_maximum);
    lookUpAndCut(values);
}

} // namespace weir::verify::u85
