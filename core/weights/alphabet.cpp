#include "weights/alphabet.h"

#include "base/invariant.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace weir::weights {
namespace {

constexpr int largestWeight = 255;
constexpr int largestOffset = 31;
constexpr int unusable = std::numeric_limits<int>::max() / 2;

/// Bits for Rice codes of 1 to 5 remainder bits, or of none. Floats multiply faster than integers, and stay exact here.
using Quad = float __attribute__((vector_size(16)));
using RiceBits = std::array<Quad, 2>;
constexpr int riceWidths = 6;

const std::array<RiceBits, codeCount>& riceBitsOfIndices()
{
    static const std::array<RiceBits, codeCount> table = [] {
        // An index that a width cannot code costs a change of slice, and a change back.
        constexpr int escapeBits = 64;
        std::array<RiceBits, codeCount> bits{};
        for (int index = 0; index < codeCount; ++index) {
            for (int width = 0; width < riceWidths; ++width) {
                const int quotient = index >> width;
                bits[index][width / 4][width % 4] =
                    static_cast<float>(quotient < 32 ? quotient + 1 + width : escapeBits);
            }
        }
        return bits;
    }();
    return table;
}

int entryBitsFor(int largest)
{
    return std::max(2, static_cast<int>(std::bit_width(static_cast<unsigned>(largest))));
}

Proposal costed(const Alphabet& alphabet, std::span<const Symbol> symbols)
{
    if (symbols.back().code - alphabet.directOffset + alphabet.paletteSize >= codeCount &&
        std::ssize(symbols) > alphabet.paletteSize) {
        return {alphabet, unusable};
    }
    const auto indices = alphabet.indices(symbols);
    const auto& table = riceBitsOfIndices();
    RiceBits sums{};
    int total = 0;
    int largest = 0;
    for (const Symbol& symbol : symbols) {
        const int index = indices[symbol.code];
        sums[0] += table[index][0] * static_cast<float>(symbol.count);
        sums[1] += table[index][1] * static_cast<float>(symbol.count);
        total += symbol.count;
        largest = std::max(largest, index);
    }
    int least = largest < alphabet.rawLimit ? total * alphabet.rawBits : unusable;
    for (int width = 0; width < riceWidths; ++width) {
        least = std::min(least, static_cast<int>(sums[width / 4][width % 4]));
    }
    return {alphabet, least};
}

int directOffsetFor(int smallestDirectCode, bool conservative)
{
    return conservative && smallestDirectCode == zeroCode ? 0 : std::min(smallestDirectCode, largestOffset);
}

Alphabet directAlphabet(std::span<const Symbol> symbols, bool conservative)
{
    Alphabet alphabet{.directOffset = directOffsetFor(symbols.front().code, conservative)};
    alphabet.entryBits = entryBitsFor(symbols.back().code - (conservative ? 0 : alphabet.directOffset));
    alphabet.rawBits = alphabet.entryBits;
    alphabet.rawLimit = conservative && alphabet.entryBits <= 6 ? 0 : 1 << alphabet.entryBits;
    return alphabet;
}

/// `members` become the palette, in their order.
Alphabet paletteAlphabet(std::span<const Symbol> members, std::span<const Symbol> symbols, bool conservative)
{
    Alphabet alphabet{.paletteSize = std::max(2, static_cast<int>(members.size()))};
    std::array<bool, codeCount> isMember{};
    for (int i = 0; i < alphabet.paletteSize; ++i) {
        const std::int16_t code = members[i % members.size()].code;
        alphabet.palette[i] = code;
        alphabet.entryBits = std::max(alphabet.entryBits, entryBitsFor(code));
        isMember[code] = true;
    }
    const auto direct = std::find_if(symbols.begin(), symbols.end(), [&](Symbol one) { return !isMember[one.code]; });
    alphabet.directOffset = direct == symbols.end() ? 0 : directOffsetFor(direct->code, conservative);
    alphabet.rawBits = static_cast<int>(std::bit_width(static_cast<unsigned>(alphabet.paletteSize - 1)));
    alphabet.rawLimit = alphabet.paletteSize;
    return alphabet;
}

/// The commonest symbols, as many as a palette holds, and the commonest first.
std::vector<Symbol> commonest(std::span<const Symbol> symbols)
{
    // Small codes are usually the common ones, so inserting them in order moves little.
    std::vector<Symbol> ranked;
    ranked.reserve(largestPalette);
    for (const Symbol& symbol : symbols) {
        if (ranked.size() < largestPalette) {
            ranked.push_back(symbol);
        } else if (symbol.count <= ranked.back().count) {
            continue;
        }
        std::size_t place = ranked.size() - 1;
        for (; place > 0 && ranked[place - 1].count < symbol.count; --place) {
            ranked[place] = ranked[place - 1];
        }
        ranked[place] = symbol;
    }
    return ranked;
}

} // namespace

std::vector<Symbol> symbolsOf(std::span<const std::int16_t> weights)
{
    // Neighbours count in different tables, so that a run of one value does not wait on its own additions.
    std::array<std::array<std::uint16_t, codeCount>, 4> counts{};
    std::size_t i = 0;
    for (; i + 4 <= weights.size(); i += 4) {
        ++counts[0][slotOf(weights[i])];
        ++counts[1][slotOf(weights[i + 1])];
        ++counts[2][slotOf(weights[i + 2])];
        ++counts[3][slotOf(weights[i + 3])];
    }
    for (; i < weights.size(); ++i) {
        ++counts[0][slotOf(weights[i])];
    }
    for (int slot = 0; slot < codeCount; ++slot) {
        counts[0][slot] += counts[1][slot] + counts[2][slot] + counts[3][slot];
    }

    std::vector<Symbol> symbols(codeCount);
    std::size_t found = 0;
    for (int code = zeroCode; code <= codeOf(-largestWeight); ++code) {
        const auto weight = static_cast<std::int16_t>(weightOf(code));
        symbols[found] = {weight, static_cast<std::int16_t>(code), counts[0][slotOf(weight)]};
        found += symbols[found].count > 0 ? 1 : 0;
    }
    symbols.resize(found);
    return symbols;
}

std::array<std::int16_t, codeCount> Alphabet::indices(std::span<const Symbol> symbols) const
{
    std::array<std::int16_t, codeCount> indices;
    for (const Symbol& symbol : symbols) {
        indices[symbol.code] = static_cast<std::int16_t>(symbol.code - directOffset + paletteSize);
    }
    for (int index = paletteSize - 1; index >= 0; --index) {
        indices[palette[index]] = static_cast<std::int16_t>(index);
    }
    return indices;
}

std::array<Proposal, 2> proposeAlphabets(std::span<const Symbol> symbols, bool conservative)
{
    ensure(!symbols.empty(), "an alphabet has something to code");
    const Proposal direct = costed(directAlphabet(symbols, conservative), symbols);
    Proposal best{direct.alphabet, unusable};
    const auto consider = [&](std::span<const Symbol> members) {
        const Proposal proposal = costed(paletteAlphabet(members, symbols, conservative), symbols);
        best = proposal.bits() < best.bits() ? proposal : best;
    };

    const std::vector<Symbol> ranked = commonest(symbols);
    for (std::size_t size = 2; size < ranked.size(); size *= 4) {
        consider(std::span(ranked).first(size));
    }
    consider(ranked);
    return {direct, best};
}

} // namespace weir::weights
