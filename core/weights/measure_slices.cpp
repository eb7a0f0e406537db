// The sizes of docs/hardware/weights.md, sections 1.3 to 1.5.
#include "weights/indexed_lanes.h"

#include "base/units.h"

namespace weir::weights {
namespace {

using Numbers = std::span<const std::uint16_t>;

template <typename Term>
int sumOfTerms(Numbers numbers, int width, Term term)
{
    unsigned sum = 0;
    for (const std::uint16_t number : numbers) {
        sum += static_cast<std::uint16_t>(term(static_cast<std::uint16_t>(number >> width)));
    }
    return static_cast<int>(sum);
}

int indexLaneBits(const CodedSlice& slice, Numbers indices)
{
    int bits = slice.count * slice.width;
    if (slice.coding == Coding::Rice) {
        const int twos = sumOfTerms(indices, slice.width, [](std::uint16_t quotient) { return quotient / 2; });
        const int ones = sumOfTerms(indices, slice.width, [](std::uint16_t quotient) { return quotient % 2; });
        bits += roundUp(slice.count + twos, chunkCells) + twos + ones;
    } else if (slice.coding == Coding::Truncated) {
        bits += roundUp(slice.count, chunkCells) +
                sumOfTerms(indices, slice.width, [](std::uint16_t quotient) { return quotient > 0 ? 1 : 0; });
    }
    return bits;
}

int runLaneBits(const CodedSlice& slice, Numbers runs)
{
    const int count = static_cast<int>(runs.size());
    const int ones = sumOfTerms(runs, slice.runWidth, [](std::uint16_t quotient) { return quotient; });
    return roundUp(count + ones, runFieldBits(slice.runWidth)) + count * slice.runWidth;
}

} // namespace

int measureSlices(const Lanes& lanes, const Alphabet& alphabet, std::span<const CodedSlice> slices,
                  InstructionSet instructions)
{
    const IndexedLanes indexed(lanes, alphabet, instructions);
    return compiledFor(instructions, [&] {
        int bits = 0;
        indexed.forEach(slices, [&](const IndexedSlice& one) {
            bits += sliceHeaderBits + (one.newAlphabet != nullptr ? one.newAlphabet->blockBits() : 0) +
                    indexLaneBits(one.slice, one.indices) + runLaneBits(one.slice, one.runs);
        });
        return bits;
    });
}

} // namespace weir::weights
