#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace weir::weights {

inline constexpr int codeCount = 512;
inline constexpr int zeroCode = 1;
inline constexpr int largestPalette = 32;

/// Magnitude and sign. Of the two codes for zero, the higher lets a direct offset of 1 lower every index.
[[nodiscard]] constexpr int codeOf(int weight)
{
    return weight > 0 ? 2 * weight : 1 - 2 * weight;
}

[[nodiscard]] constexpr int weightOf(int code)
{
    return code % 2 == 0 ? code / 2 : -(code / 2);
}

/// Where a weight stands in a table of `codeCount` entries. Cheaper to find than its code.
[[nodiscard]] constexpr unsigned slotOf(int weight)
{
    return static_cast<unsigned>(weight) % codeCount;
}

/// A weight that occurs, and how often.
struct Symbol {
    std::int16_t weight;
    std::int16_t code;
    int count;
};

/// In the order of their codes, so zero is first. At most 65535 weights, each from -255 to 255.
[[nodiscard]] std::vector<Symbol> symbolsOf(std::span<const std::int16_t> weights);

/// What a palette block says: how indices stand for codes (docs/hardware/weights.md, section 1.2).
struct Alphabet {
    std::array<std::int16_t, largestPalette> palette{};
    int paletteSize = 0;
    int directOffset = 0;
    int entryBits = 2;
    int rawBits = 0;  ///< The width of an uncompressed index.
    int rawLimit = 0; ///< Indices below this may go uncompressed.

    [[nodiscard]] int blockBits() const { return 13 + paletteSize * entryBits; }

    /// The index of each symbol's code. Other entries mean nothing.
    [[nodiscard]] std::array<std::int16_t, codeCount> indices(std::span<const Symbol> symbols) const;
};

struct Proposal {
    Alphabet alphabet;
    int indexBits = 0; ///< An estimate, for one mode throughout.

    [[nodiscard]] int bits() const { return indexBits + alphabet.blockBits(); }
};

/// The alphabet without a palette, and the most promising one with. Both can code every symbol.
[[nodiscard]] std::array<Proposal, 2> proposeAlphabets(std::span<const Symbol> symbols, bool conservative);

} // namespace weir::weights
