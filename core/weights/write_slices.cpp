// Each unary lane is first spelt with a byte for each cell, which needs no shifts; the rounds then gather those bytes
// four at a time through a table.
#include "weights/slices.h"

#include "base/invariant.h"

#include <algorithm>

namespace weir::weights {
namespace {

constexpr int chunkCells = 12;
constexpr int fieldsAtOnce = 4;
constexpr int mostIndicesAhead = 8;

/// Some cells of 0, 1 or 2, as the stream's fields A and B.
struct Cells {
    unsigned a = 0;
    unsigned b = 0;
    int nonZero = 0;
    int twos = 0;
};

struct Quartet {
    std::uint8_t a, b, nonZero, twos;
};

constexpr std::array<Quartet, 256> quartets = [] {
    std::array<Quartet, 256> table{};
    for (int packed = 0; packed < 256; ++packed) {
        Quartet& quartet = table[packed];
        for (int position = 0; position < 4; ++position) {
            if (const int cell = (packed >> (2 * position)) & 3; cell != 0) {
                quartet.a |= 1 << position;
                quartet.b |= (cell / 2) << quartet.nonZero++;
                quartet.twos += cell / 2;
            }
        }
    }
    return table;
}();

inline Cells gather(const std::uint8_t* bytes, int count)
{
    Cells cells;
#pragma GCC unroll 3
    for (int position = 0; position < count; position += 4) {
        // The product holds the low two bits of each of the four bytes in its top byte.
        const Quartet quartet = quartets[(loadWord<std::uint32_t>(bytes + position) * 0x01041040U) >> 24];
        cells.a |= unsigned{quartet.a} << position;
        cells.b |= unsigned{quartet.b} << cells.nonZero;
        cells.nonZero += quartet.nonZero;
        cells.twos += quartet.twos;
    }
    return cells;
}

/// Writes the low `width` bits of each number. Up to three more numbers are read.
inline void putRemainders(BitWriter& out, const std::uint16_t* numbers, int count, int width)
{
    const std::uint64_t mask = lowBits(width) * 0x0001'0001'0001'0001;
    constexpr std::uint64_t even = 0x0000'FFFF'0000'FFFF;
    for (int i = 0; i < count; i += fieldsAtOnce) {
        const std::uint64_t four = loadWord<std::uint64_t>(numbers + i) & mask;
        const std::uint64_t pairs = (four & even) | ((four & ~even) >> (16 - width));
        const std::uint64_t packed = (pairs & lowBits(32)) | ((pairs >> 32) << (2 * width));
        const int bits = std::min(count - i, fieldsAtOnce) * width;
        out.put(packed & lowBits(bits), bits);
    }
}

/// The numbers of one lane of a slice, and how far the rounds have come through them.
struct Lane {
    const std::uint16_t* numbers = nullptr;
    int count = 0;
    int width = 0;
    const std::uint8_t* cells = nullptr;
    int closed = 0;
    int written = 0;

    [[nodiscard]] bool isOpen() const { return closed < count; }

    void putRemaindersUpTo(int end, BitWriter& out)
    {
        putRemainders(out, numbers + written, end - written, width);
        written = end;
    }
};

/// Spells each quotient as `full` cells and a last one for what is left, then adds a chunk of filler.
template <int Full>
void spellUnary(Lane& lane, std::vector<std::uint8_t>& cells, std::size_t mostCells)
{
    cells.assign(mostCells + chunkCells, Full);
    std::uint8_t* next = cells.data();
    const int width = lane.width;
    for (const unsigned number : std::span(lane.numbers, lane.count)) {
        const unsigned quotient = number >> width;
        next += quotient / Full;
        *next++ = quotient % Full;
    }
    std::fill_n(next, chunkCells, 0);
    lane.cells = cells.data();
}

std::size_t sumOfQuotients(const Lane& lane)
{
    // Blocks of a constant length are vectorised.
    constexpr int block = 16;
    unsigned sum = 0;
    int i = 0;
    for (; i + block <= lane.count; i += block) {
        for (int j = 0; j < block; ++j) {
            sum += lane.numbers[i + j];
        }
    }
    for (; i < lane.count; ++i) {
        sum += lane.numbers[i];
    }
    return sum >> lane.width;
}

void spellIndices(Lane& lane, Coding coding, std::vector<std::uint8_t>& cells)
{
    if (coding == Coding::Rice) {
        spellUnary<2>(lane, cells, lane.count + sumOfQuotients(lane) / 2);
    } else if (coding == Coding::Truncated) {
        cells.assign(lane.count + chunkCells, 0);
        std::transform(lane.numbers, lane.numbers + lane.count, cells.begin(),
                       [width = lane.width](unsigned index) { return index >> width; });
        lane.cells = cells.data();
    }
}

/// docs/hardware/weights.md, section 1.5.
template <bool HasRuns>
void putRounds(Lane indices, Lane runs, Coding coding, BitWriter& writer)
{
    BitWriter out = writer;
    const int rawChunk = indices.width <= 5 ? chunkCells : 8;
    const int runField = runs.width == 3 ? 8 : chunkCells;
    for (bool sent = true; sent;) {
        const int indicesBefore = indices.closed;
        const int runsBefore = runs.closed;
        const bool sendsChunk = indices.isOpen() && (!HasRuns || indicesBefore - runsBefore < mostIndicesAhead);
        const bool sendsRuns = HasRuns && runs.isOpen() && indicesBefore >= runsBefore;
        Cells chunk;
        if (sendsChunk) {
            int closes = rawChunk;
            if (coding != Coding::Raw) {
                chunk = gather(indices.cells, chunkCells);
                indices.cells += chunkCells;
                closes = chunkCells - (coding == Coding::Rice ? chunk.twos : 0);
                out.put(chunk.a, chunkCells);
            }
            indices.closed = std::min(indicesBefore + closes, indices.count);
        }
        if (sendsRuns) {
            const Cells field = gather(runs.cells, runField);
            runs.cells += runField;
            runs.closed = std::min(runsBefore + runField - field.nonZero, runs.count);
            out.put(field.a, runField);
        }
        out.put(chunk.b, chunk.nonZero);
        indices.putRemaindersUpTo(indicesBefore, out);
        if constexpr (HasRuns) {
            runs.putRemaindersUpTo(runsBefore, out);
        }
        sent = sendsChunk || sendsRuns;
    }
    writer = out;
}

void putHeader(const Slice& slice, bool hasRuns, bool hasPaletteBlock, BitWriter& out)
{
    constexpr int noRuns = 6;
    constexpr int uncompressed = 7;
    ensure(slice.count > 0 && slice.count <= longestSlice, "a slice's length fits its field");
    out.put(hasRuns ? slice.runWidth : noRuns, 3);
    out.put(slice.count - 1, 15);
    out.put(slice.coding == Coding::Raw ? uncompressed : slice.width, 3);
    out.put(slice.coding == Coding::Truncated ? 1 : 0, 1);
    out.put(hasPaletteBlock ? 1 : 0, 1);
}

void putPaletteBlock(const Alphabet& alphabet, BitWriter& out)
{
    out.put(alphabet.directOffset, 5);
    out.put(std::max(alphabet.paletteSize - 1, 0), 5);
    out.put(alphabet.entryBits - 2, 3);
    for (const int code : std::span(alphabet.palette).first(alphabet.paletteSize)) {
        out.put(code == zeroCode ? 0 : code, alphabet.entryBits);
    }
}

std::vector<std::uint16_t> paddedIndices(const Lanes& lanes, const Alphabet& alphabet, std::span<const Symbol> symbols)
{
    const auto ofCode = alphabet.indices(symbols);
    std::array<std::uint16_t, codeCount> ofWeight{};
    for (const Symbol& symbol : symbols) {
        ofWeight[slotOf(symbol.weight)] = ofCode[symbol.code];
    }
    std::vector<std::uint16_t> indices(lanes.values.size() + fieldsAtOnce);
    std::transform(lanes.values.begin(), lanes.values.end(), indices.begin(),
                   [&](int weight) { return ofWeight[slotOf(weight)]; });
    return indices;
}

class SliceWriter {
public:
    explicit SliceWriter(BitWriter& out) : m_out(out) {}

    /// `runs` is null without a run lane. A slice with a new alphabet has a run before its first index.
    void put(const Slice& slice, const Alphabet* newAlphabet, const std::uint16_t* indices, const std::uint16_t* runs)
    {
        putHeader(slice, runs != nullptr, newAlphabet != nullptr, m_out);
        if (newAlphabet != nullptr) {
            putPaletteBlock(*newAlphabet, m_out);
        }
        Lane indexLane{indices, slice.count, slice.width};
        spellIndices(indexLane, slice.coding, m_indexCells);
        if (runs == nullptr) {
            putRounds<false>(indexLane, {}, slice.coding, m_out);
            return;
        }
        Lane runLane{runs, slice.count + (newAlphabet != nullptr ? 1 : 0), slice.runWidth};
        spellUnary<1>(runLane, m_runCells, runLane.count + sumOfQuotients(runLane));
        putRounds<true>(indexLane, runLane, slice.coding, m_out);
    }

    void putGap(int zeros)
    {
        // The narrowest uncompressed index that Vela's streams show without a palette.
        static constexpr Alphabet alphabet{.entryBits = 7};
        const std::array<std::uint16_t, fieldsAtOnce> index = {zeroCode};
        const std::array<std::uint16_t, 2 * fieldsAtOnce> runs = {static_cast<std::uint16_t>(zeros - 1), 0};
        put({.count = 1, .coding = Coding::Raw, .width = alphabet.entryBits, .runWidth = 3}, &alphabet, index.data(),
            runs.data());
    }

private:
    BitWriter& m_out;
    std::vector<std::uint8_t> m_indexCells;
    std::vector<std::uint8_t> m_runCells;
};

} // namespace

BitString writeSlices(const Lanes& lanes, const Alphabet& alphabet, std::span<const Symbol> symbols,
                      const SlicePlan& plan)
{
    const std::vector<std::uint16_t> indices = paddedIndices(lanes, alphabet, symbols);
    std::vector<std::uint16_t> runs(lanes.runs.size() + fieldsAtOnce);
    std::copy(lanes.runs.begin(), lanes.runs.end(), runs.begin());

    const auto write = [&](BitWriter& out) {
        SliceWriter writer(out);
        const Alphabet* newAlphabet = &alphabet;
        int position = 0;
        for (const Slice& slice : plan.slices) {
            if (slice.coding == Coding::Gap) {
                writer.putGap(slice.count);
                newAlphabet = &alphabet;
            } else {
                const int firstRun = position == 0 ? 0 : position + 1;
                writer.put(slice, newAlphabet, &indices[position], lanes.runs.empty() ? nullptr : &runs[firstRun]);
                newAlphabet = nullptr;
            }
            position += slice.count;
        }
    };
    return {plan.bits + 2 * chunkCells * std::ssize(plan.slices), write};
}

} // namespace weir::weights
