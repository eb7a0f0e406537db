#pragma once

#include "base/blob.h"
#include "program/command.h"

#include <atomic>

/// What every kernel does with its result (docs/hardware/arithmetic.md, sections 2 and 6).
namespace weir::verify::u55 {

/// Values that a kernel met and for which the hardware's result is unknown. Any thread may set one.
struct OutOfRangeFlags {
    std::atomic<bool> accumulatorOverflow = false;
    std::atomic<bool> shiftOutOfRange = false; ///< Of CLZ, SHL or SHR.
};

/// scaled() for any value and a shift of up to 100. Results beyond 62 bits saturate.
[[nodiscard]] std::int64_t scaledWide(std::int64_t value, program::Scale scale, program::Rounding rounding);

/// value * multiplier / 2^shift, rounded.
[[nodiscard]] inline std::int64_t scaled(std::int64_t value, program::Scale scale, program::Rounding rounding)
{
    constexpr std::int64_t narrow = std::int64_t{1} << 29;
    if (value < -narrow || value > narrow || scale.shift > 62 || rounding == program::Rounding::Truncate) [[unlikely]] {
        return scaledWide(value, scale, rounding);
    }
    const std::int64_t product = value * scale.multiplier;
    const std::int64_t nudge = rounding == program::Rounding::Double && scale.shift > 31 ? 1 << 30 : 0;
    const std::int64_t sign = product >> 63;
    return (product + (std::int64_t{1} << scale.shift >> 1) + ((nudge ^ sign) - sign)) >> scale.shift;
}

/// The built-in curves. The input is in units of 1/12288, and the result in units of 1/32768.
[[nodiscard]] int builtInTanh(std::int64_t value);
[[nodiscard]] int builtInSigmoid(std::int64_t value);

/// Whether some input takes a 16-bit table beyond int16, where the result is unknown.
[[nodiscard]] bool leavesInt16(BlobView table);

/// The curve, zero point, clamp and table of one kernel.
class OutputStage {
public:
    OutputStage(const program::Kernel& kernel, BlobView table, OutOfRangeFlags& outOfRange);

    /// Turns scaled results into stored values.
    void finish(std::span<const std::int64_t> results, std::int32_t* stored) const;

    /// The same for results of at most 2^30 in magnitude.
    void finishInPlace(std::span<std::int32_t> results) const;

    [[nodiscard]] OutOfRangeFlags& outOfRange() const { return m_outOfRange; }

private:
    [[nodiscard]] std::int32_t lookUp(std::int32_t clamped) const;

    program::ActivationFunction m_function;
    int m_entryBytes;
    std::int64_t m_zeroPoint = 0;
    std::int64_t m_minimum = INT32_MIN;
    std::int64_t m_maximum = INT32_MAX;
    std::int64_t m_lowestIndex = 0;
    program::ElementType m_type;
    BlobView m_table;
    OutOfRangeFlags& m_outOfRange;
};

} // namespace weir::verify::u55
