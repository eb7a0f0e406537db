#pragma once

#include "verify/common/tracked_memory.h"

#include <atomic>

/// What every kernel does with its result (docs/hardware/u85/arithmetic.md).
namespace weir::verify::u85 {

/// Values that a kernel met and for which the hardware's result is unknown. Any thread may set one.
struct OutOfRangeFlags {
    std::atomic<bool> accumulatorOverflow = false;
    std::atomic<bool> shift = false;
    std::atomic<bool> division = false;
    std::atomic<bool> wrapped = false; ///< An operand, or a result that is then clamped, leaves 32 bits.
    std::atomic<bool> table = false;   ///< Its input or its output.
};

/// Multiplies by multiplier / 2^shift, and rounds.
class Scaler {
public:
    Scaler(program::Scale scale, program::Rounding rounding, int offset = 0);

    [[nodiscard]] std::int64_t operator()(std::int64_t value) const
    {
        const Wide product = Wide{value} * m_multiplier;
        return static_cast<std::int64_t>((product + m_addends[product < 0 ? 1 : 0]) >> (m_shift & 63));
    }

private:
    using Wide = __int128;

    std::int64_t m_multiplier;
    int m_shift;
    std::array<std::int64_t, 2> m_addends{}; ///< For a product that is not negative, and for one that is.
};

/// What a kernel has made, as stored values, but not yet transposed or reversed.
struct Results {
    DenseTensor values;
    WideTensor wideValues; ///< Only for a 64-bit output. `values` then has their low halves.
};

/// Keeps the bits that a type of up to 32 has.
void cutToType(std::span<std::int32_t> values, program::ElementType type);

/// The zero point, clamp and table of one kernel.
class OutputStage {
public:
    /// Gives `results` the kernel's size.
    OutputStage(const program::Kernel& kernel, BlobView table, Results& results, OutOfRangeFlags& outOfRange);

    /// Takes the scaled results of one pixel.
    void finish(std::int64_t pixel, std::span<const std::int64_t> scaled) const;

    /// For some of narrowResults() that hold scaled results of at most 2^30 in magnitude.
    void finishInPlace(std::span<std::int32_t> values) const;

    [[nodiscard]] DenseTensor& narrowResults() const { return m_results.values; }
    [[nodiscard]] OutOfRangeFlags& outOfRange() const { return m_outOfRange; }

private:
    [[nodiscard]] std::int32_t lookUp(std::int32_t input) const;
    void lookUpAndCut(std::span<std::int32_t> values) const;

    const program::Kernel& m_kernel;
    BlobView m_table;
    Results& m_results;
    OutOfRangeFlags& m_outOfRange;
    ValueRange m_tableInputs;
    bool m_clamps;
    std::int32_t m_minimum = INT32_MIN;
    std::int32_t m_maximum = INT32_MAX;
    bool m_mayLeaveType;
};

} // namespace weir::verify::u85
