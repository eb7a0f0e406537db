#pragma once

#include "weights/slices.h"

namespace weir::weights {

inline constexpr int chunkCells = 12;

[[nodiscard]] constexpr int runFieldBits(int runWidth)
{
    return runWidth == 3 ? 8 : chunkCells;
}

/// A slice with the numbers of its lanes. `IndexedLanes::spareNumbers` more can be read after each lane.
struct IndexedSlice {
    CodedSlice slice;
    const Alphabet* newAlphabet = nullptr;
    std::span<const std::uint16_t> indices;
    std::span<const std::uint16_t> runs; ///< Empty without a run lane. With a new alphabet, one comes first.
};

/// Lanes whose values have become indices.
class IndexedLanes {
public:
    static constexpr int spareNumbers = 12;

    IndexedLanes(const Lanes& lanes, const Alphabet& alphabet, InstructionSet instructions);

    /// A gap is visited as the slice that codes it.
    template <typename Visit>
    void forEach(std::span<const CodedSlice> slices, Visit visit) const
    {
        // The narrowest uncompressed index that Vela's streams show without a palette.
        static constexpr Alphabet gapAlphabet{.entryBits = 7};
        static constexpr CodedSlice gap{
            .count = 1, .coding = Coding::Raw, .width = gapAlphabet.entryBits, .runWidth = 3};
        static constexpr std::array<std::uint16_t, 1 + spareNumbers> gapIndex = {zeroCode};
        std::array<std::uint16_t, 2 + spareNumbers> gapRuns{};

        const Alphabet* newAlphabet = &m_alphabet;
        std::size_t position = 0;
        for (const CodedSlice& slice : slices) {
            const auto count = static_cast<std::size_t>(slice.count);
            IndexedSlice indexed{slice, newAlphabet, {&m_indices[position], count}};
            if (slice.coding == Coding::Gap) {
                gapRuns[0] = static_cast<std::uint16_t>(count - 1);
                indexed = {gap, &gapAlphabet, std::span(gapIndex).first(1), std::span(gapRuns).first(2)};
            } else if (!m_runs.empty()) {
                indexed.runs =
                    position == 0 ? std::span(m_runs).first(count + 1) : std::span(m_runs).subspan(position + 1, count);
            }
            visit(indexed);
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
