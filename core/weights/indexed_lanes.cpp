#include "weights/indexed_lanes.h"

#include <algorithm>

namespace weir::weights {
namespace {

void indexDirectly(std::span<const std::int16_t> values, std::int16_t shift, std::uint16_t* indices)
{
    for (const std::int16_t weight : values) {
        *indices++ = static_cast<std::int16_t>(codeOf(weight)) + shift;
    }
}

void indexWithPalette(std::span<const std::int16_t> values, const Alphabet& alphabet, std::uint16_t* indices)
{
    std::array<std::uint16_t, codeCount> ofSlot;
    for (int slot = 0; slot < codeCount; ++slot) {
        const int weight = slot < codeCount / 2 ? slot : slot - codeCount;
        ofSlot[slot] = codeOf(weight) - alphabet.directOffset + alphabet.paletteSize;
    }
    for (int index = alphabet.paletteSize - 1; index >= 0; --index) {
        ofSlot[slotOf(weightOf(alphabet.palette[index]))] = index;
    }
#pragma GCC unroll 4
    for (const std::int16_t weight : values) {
        *indices++ = ofSlot[slotOf(weight)];
    }
}

} // namespace

IndexedLanes::IndexedLanes(const Lanes& lanes, const Alphabet& alphabet, InstructionSet instructions)
    : m_alphabet(alphabet),
      m_indices(std::make_unique_for_overwrite<std::uint16_t[]>(lanes.values.size() + spareNumbers))
{
    compiledFor(instructions, [&] {
        if (alphabet.paletteSize == 0) {
            indexDirectly(lanes.values, static_cast<std::int16_t>(-alphabet.directOffset), m_indices.get());
        } else {
            indexWithPalette(lanes.values, alphabet, m_indices.get());
        }
    });
    std::fill_n(&m_indices[lanes.values.size()], spareNumbers, 0);
    if (!lanes.runs.empty()) {
        m_runs.resize(lanes.runs.size() + spareNumbers);
        std::copy(lanes.runs.begin(), lanes.runs.end(), m_runs.begin());
    }
}

} // namespace weir::weights
