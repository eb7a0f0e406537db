#pragma once

#include "weights/slices.h"

namespace weir::weights {

inline constexpr int chunkCells = 12;

[[nodiscard]] constexpr int runFieldBits(int runWidth)
{
    return runWidth == 3 ? 8 : chunkCells;
}

/// A slice with the numbers of its lanes. `SpeltLanes::spareNumbers` more can be read after each lane.
struct SpeltSlice {
    Slice slice;
    const Alphabet* newAlphabet = nullptr;
    std::span<const std::uint16_t> indices;
    std::span<const std::uint16_t> runs; ///< Empty without a run lane. With a new alphabet, one comes first.
};

/// Lanes whose values have become indices.
class SpeltLanes {
public:
    static constexpr int spareNumbers = 12;

    SpeltLanes(const Lanes& lanes, const Alphabet& alphabet, Instructions instructions);

    /// A gap is visited as the slice that spells it.
    template <typename Visit>
    void forEach(std::span<const Slice> slices, Visit visit) const
    {
        // The narrowest uncompressed index that Vela's streams show without a palette.
        static constexpr Alphabet gapAlphabet{.entryBits = 7};
        static constexpr Slice gap{.count = 1, .coding = Coding::Raw, .width = gapAlphabet.entryBits, .runWidth = 3};
        static constexpr std::array<std::uint16_t, 1 + spareNumbers> gapIndex = {zeroCode};
        std::array<std::uint16_t, 2 + spareNumbers> gapRuns{};

        const Alphabet* newAlphabet = &m_alphabet;
        std::size_t position = 0;
        for (const Slice& slice : slices) {
            const auto count = static_cast<std::size_t>(slice.count);
            SpeltSlice spelt{slice, newAlphabet, {&m_indices[position], count}};
            if (slice.coding == Coding::Gap) {
                gapRuns[0] = static_cast<std::uint16_t>(count - 1);
                spelt = {gap, &gapAlphabet, std::span(gapIndex).first(1), std::span(gapRuns).first(2)};
            } else if (!m_runs.empty()) {
                spelt.runs =
                    position == 0 ? std::span(m_runs).first(count + 1) : std::span(m_runs).subspan(position + 1, count);
            }
            visit(spelt);
            newAlphabet = slice.coding == Coding::Gap ? &m_alphabet : nullptr;
            position += count;
        }
    }

private:
    const Alphabet& m_alphabet;
    std::unique_ptr<std::uint16_t[]> m_indices;
    std::vector<std::uint16_t> m_runs;
};

} // namespace weir::weights
