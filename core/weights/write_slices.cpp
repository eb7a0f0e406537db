// Each unary lane is first expanded to a byte for each cell, which needs no shifts; the rounds then gather those bytes
// a chunk at a time.
#include "weights/indexed_lanes.h"

#include "base/invariant.h"

#include <algorithm>
#include <numeric>

#ifdef WEIR_WITH_AVX2
#include <immintrin.h>
#endif

namespace weir::weights {
namespace {

constexpr int spareCells = 16;
constexpr int fieldsAtOnce = 4;
constexpr std::uint64_t everyNumber = 0x0001'0001'0001'0001;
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

struct PortablePacker {
    static Cells gather(const std::uint8_t* bytes, int count)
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

    /// The low `width` bits of four numbers, side by side.
    static std::uint64_t pack(const std::uint16_t* numbers, int width)
    {
        constexpr std::uint64_t even = 0x0000'FFFF'0000'FFFF;
        const std::uint64_t four = loadWord<std::uint64_t>(numbers) & (lowBits(width) * everyNumber);
        const std::uint64_t pairs = (four & even) | ((four & ~even) >> (16 - width));
        return (pairs & lowBits(32)) | ((pairs >> 32) << (2 * width));
    }
};

#ifdef WEIR_WITH_AVX2
struct Avx2Packer {
    WEIR_WITH_AVX2 static Cells gather(const std::uint8_t* bytes, int count)
    {
        const __m128i cells = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes));
        const unsigned twos = _bzhi_u32(_mm_movemask_epi8(_mm_slli_epi16(cells, 6)), count);
        const unsigned a = _bzhi_u32(_mm_movemask_epi8(_mm_slli_epi16(cells, 7)), count) | twos;
        return {a, _pext_u32(twos, a), std::popcount(a), std::popcount(twos)};
    }

    WEIR_WITH_AVX2 static std::uint64_t pack(const std::uint16_t* numbers, int width)
    {
        return _pext_u64(loadWord<std::uint64_t>(numbers), lowBits(width) * everyNumber);
    }
};
#endif

/// Writes the low `width` bits of up to a chunk of numbers. A whole chunk is read, which avoids a branch that could not
/// be predicted.
template <typename Packer>
void putRemainders(BitWriter& out, const std::uint16_t* numbers, int count, int width)
{
    const int packedBits = fieldsAtOnce * width;
    const auto put = [&](std::uint64_t packed, int fields) {
        out.put(packed & lowBits(fields * width), fields * width);
    };
    if (2 * packedBits <= BitWriter::widestField) {
        put(Packer::pack(numbers, width) | (Packer::pack(numbers + fieldsAtOnce, width) << packedBits),
            std::min(count, 2 * fieldsAtOnce));
    } else {
        put(Packer::pack(numbers, width), std::min(count, fieldsAtOnce));
        put(Packer::pack(numbers + fieldsAtOnce, width), std::clamp(count - fieldsAtOnce, 0, fieldsAtOnce));
    }
    put(Packer::pack(numbers + 2 * fieldsAtOnce, width), std::max(count - 2 * fieldsAtOnce, 0));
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

    template <typename Packer>
    void putRemaindersUpTo(int end, BitWriter& out)
    {
        putRemainders<Packer>(out, numbers + written, end - written, width);
        written = end;
    }
};

/// Writes each quotient as `full` cells and a last one for what is left, then adds a chunk of filler.
template <int Full>
void expandUnary(Lane& lane, std::vector<std::uint8_t>& cells, std::size_t mostCells)
{
    cells.assign(mostCells + spareCells, Full);
    std::uint8_t* next = cells.data();
    const int width = lane.width;
#pragma GCC unroll 4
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
    return std::accumulate(lane.numbers, lane.numbers + lane.count, 0U) >> lane.width;
}

void expandIndices(Lane& lane, Coding coding, std::vector<std::uint8_t>& cells)
{
    if (coding == Coding::Rice) {
        expandUnary<2>(lane, cells, lane.count + sumOfQuotients(lane) / 2);
    } else if (coding == Coding::Truncated) {
        cells.assign(lane.count + spareCells, 0);
        std::transform(lane.numbers, lane.numbers + lane.count, cells.begin(),
                       [width = lane.width](unsigned index) { return index >> width; });
        lane.cells = cells.data();
    }
}

/// docs/hardware/weights.md, section 1.5.
template <typename Packer, bool HasRuns>
void putRounds(Lane indices, Lane runs, Coding coding, BitWriter& writer)
{
    BitWriter out = writer;
    const int rawChunk = indices.width <= 5 ? chunkCells : 8;
    const int runField = runFieldBits(runs.width);
    for (bool sent = true; sent;) {
        const int indicesBefore = indices.closed;
        const int runsBefore = runs.closed;
        const bool sendsChunk = indices.isOpen() && (!HasRuns || indicesBefore - runsBefore < mostIndicesAhead);
        const bool sendsRuns = HasRuns && runs.isOpen() && indicesBefore >= runsBefore;
        Cells chunk;
        if (sendsChunk) {
            int closes = rawChunk;
            if (coding != Coding::Raw) {
                chunk = Packer::gather(indices.cells, chunkCells);
                indices.cells += chunkCells;
                closes = chunkCells - (coding == Coding::Rice ? chunk.twos : 0);
                out.put(chunk.a, chunkCells);
            }
            indices.closed = std::min(indicesBefore + closes, indices.count);
        }
        if (sendsRuns) {
            const Cells field = Packer::gather(runs.cells, runField);
            runs.cells += runField;
            runs.closed = std::min(runsBefore + runField - field.nonZero, runs.count);
            out.put(field.a, runField);
        }
        out.put(chunk.b, chunk.nonZero);
        indices.putRemaindersUpTo<Packer>(indicesBefore, out);
        if constexpr (HasRuns) {
            runs.putRemaindersUpTo<Packer>(runsBefore, out);
        }
        sent = sendsChunk || sendsRuns;
    }
    writer = out;
}

void putHeader(const CodedSlice& slice, bool hasRuns, bool hasPaletteBlock, BitWriter& out)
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

template <typename Packer>
void putSlices(const IndexedLanes& lanes, std::span<const CodedSlice> slices, BitWriter& out)
{
    std::vector<std::uint8_t> indexCells;
    std::vector<std::uint8_t> runCells;
    lanes.forEach(slices, [&](const IndexedSlice& indexed) {
        const CodedSlice& slice = indexed.slice;
        putHeader(slice, !indexed.runs.empty(), indexed.newAlphabet != nullptr, out);
        if (indexed.newAlphabet != nullptr) {
            putPaletteBlock(*indexed.newAlphabet, out);
        }
        Lane indexLane{indexed.indices.data(), slice.count, slice.width};
        expandIndices(indexLane, slice.coding, indexCells);
        if (indexed.runs.empty()) {
            putRounds<Packer, false>(indexLane, {}, slice.coding, out);
            return;
        }
        Lane runLane{indexed.runs.data(), static_cast<int>(indexed.runs.size()), slice.runWidth};
        expandUnary<1>(runLane, runCells, runLane.count + sumOfQuotients(runLane));
        putRounds<Packer, true>(indexLane, runLane, slice.coding, out);
    });
}

} // namespace

void writeSlices(const Lanes& lanes, const Alphabet& alphabet, std::span<const CodedSlice> slices,
                 InstructionSet instructions, BitWriter& out)
{
    const IndexedLanes indexed(lanes, alphabet, instructions);
#ifdef WEIR_WITH_AVX2
    if (instructions == InstructionSet::Avx2) {
        compiledFor(instructions, [&] { putSlices<Avx2Packer>(indexed, slices, out); });
        return;
    }
#endif
    putSlices<PortablePacker>(indexed, slices, out);
}

} // namespace weir::weights
