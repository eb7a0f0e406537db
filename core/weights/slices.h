#pragma once

#include "weights/alphabet.h"
#include "weights/bits.h"
#include "weights/instruction_set.h"

namespace weir::weights {

inline constexpr int longestSlice = 32767;
inline constexpr int sliceHeaderBits = 23;

/// What a gap takes besides a bit for every eight zeros: a header, a palette block, an index, two runs and filler.
inline constexpr int gapBits = sliceHeaderBits + 13 + 7 + 2 * 4 + 4;

enum class Coding : std::uint8_t {
    Rice,
    Truncated,
    Raw,
    Gap, ///< Only zeros, as one run amid slices without runs. It and the next slice each need a palette block.
};

/// A stretch of indices that share one header (docs/hardware/weights.md, section 1).
struct CodedSlice {
    int count = 0;
    Coding coding = Coding::Rice;
    int width = 0;    ///< Of an index's remainder.
    int runWidth = 0; ///< Of a run's.
};

/// Weights as the stream carries them: all of them, or those that are not zero with the runs of zeros around them.
struct Lanes {
    std::span<const std::int16_t> values;
    std::span<const std::uint16_t> runs; ///< Empty, or one before the first value and one after each.
};

struct SlicePlan {
    std::vector<CodedSlice> slices;
    int bits = 0; ///< Exact but for filler, which is taken at its average.
};

/// The cheapest way to cut the lanes into slices, at multiples of a few values. `symbols` are those of the values.
[[nodiscard]] SlicePlan planSlices(const Lanes& lanes, const Alphabet& alphabet, std::span<const Symbol> symbols,
                                   InstructionSet instructions = fastestInstructions());

/// The first slice carries the palette block, so what is written depends on nothing before it.
void writeSlices(const Lanes& lanes, const Alphabet& alphabet, std::span<const CodedSlice> slices,
                 InstructionSet instructions, BitWriter& out);

/// Exactly how many bits that writes.
[[nodiscard]] int measureSlices(const Lanes& lanes, const Alphabet& alphabet, std::span<const CodedSlice> slices,
                                InstructionSet instructions);

} // namespace weir::weights
