#include "verify/compute/weight_stream.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <tuple>

// A stream is a list of slices. Each has a header, perhaps a new palette, and two interleaved lanes of Golomb-Rice
// codes: the indices of weights, and the lengths of the runs of zeros between them. The lanes are read a chunk at a
// time, a chunk's remainders a round after its quotients, and then expanded into weights.

namespace weir::verify {
namespace {

constexpr int chunkCells = 12;
constexpr int largestCode = 511;
constexpr int noZeroRuns = 6;
constexpr int endMarker = 7;
constexpr int uncompressed = 7;

/// Reads zeros past the end, so that a caller need only ask about that once in a round.
class BitReader {
public:
    explicit BitReader(BlobView bytes) : m_bytes(bytes.size() + slack), m_size(8 * std::ssize(bytes))
    {
        std::copy(bytes.begin(), bytes.end(), m_bytes.begin());
    }

    int read(int bits)
    {
        std::uint32_t window = 0;
        std::memcpy(&window, m_bytes.data() + (m_position >> 3), sizeof window);
        const auto value = static_cast<int>(window >> (m_position & 7) & ((1U << bits) - 1));
        m_position += bits;
        return value;
    }

    void skip(int bits) { m_position += bits; }

    [[nodiscard]] std::int64_t left() const { return m_size - m_position; }

private:
    static constexpr std::size_t slack = 128; ///< More than a header, a palette and a round.
    Blob m_bytes;
    std::int64_t m_size;
    std::int64_t m_position = 0;
};

struct SliceHeader {
    int runBits = 0; ///< ZDIV
    int indices = 0;
    int indexBits = 0; ///< k
    bool isUncompressed = false;
    bool isTruncated = false;
    bool hasNewPalette = false;

    [[nodiscard]] bool hasRuns() const { return runBits != noZeroRuns; }
    [[nodiscard]] int runs() const { return hasRuns() ? indices + (hasNewPalette ? 1 : 0) : 0; }
};

/// The values of one lane of a slice. Each is a quotient until its remainder has been read.
struct CodeLane {
    std::vector<std::int64_t> values;
    int closed = 0;
    int finished = 0;
    std::int64_t carry = 0; ///< Of the quotient that is still open.

    void start(int count)
    {
        values.resize(std::max<std::size_t>(values.size(), count + chunkCells));
        closed = finished = 0;
        carry = 0;
    }

    /// Drops the filler after the last value. Returns whether it was all zeros.
    bool dropFiller(int count)
    {
        if (closed < count) {
            return true;
        }
        const bool isZero = std::all_of(values.begin() + count, values.begin() + closed, std::logical_not());
        closed = count;
        return isZero && carry == 0;
    }
};

bool hasOnesInARow(unsigned bits, int count)
{
    for (int length = 1; length < count && bits != 0; ++length) {
        bits &= bits >> 1;
    }
    return count <= 0 || bits != 0;
}

class StreamDecoder {
public:
    /// Without `mostWeights`, it only skims for choices.
    StreamDecoder(BlobView stream, std::optional<std::int64_t> mostWeights) : m_bits(stream), m_mostWeights(mostWeights)
    {
        m_weights.reserve(std::min(mostWeights.value_or(0), 8 * std::ssize(stream)));
    }

    [[nodiscard]] StreamChoices choices() const { return m_choices; }

    Result<std::vector<std::int16_t>> run()
    {
        for (bool isFirst = true;; isFirst = false) {
            if (m_bits.left() < 3) {
                return fail("F1: there is no end marker");
            }
            const int runBits = m_bits.read(3);
            const char* broken = runBits == endMarker ? checkPadding() : readSlice(runBits, isFirst);
            if (broken != nullptr) {
                return fail("{}", broken);
            }
            if (runBits == endMarker) {
                return std::move(m_weights);
            }
        }
    }

private:
    // Each of these returns the rule that is broken, or null.

    const char* checkPadding()
    {
        if (m_bits.left() >= 128) {
            return "C5: more than the least padding follows the end marker";
        }
        while (m_bits.left() > 0) {
            if (m_bits.read(1) == 0) {
                return "F1: the padding after the end marker is not all ones";
            }
        }
        return nullptr;
    }

    const char* readSlice(int runBits, bool isFirst)
    {
        const char* broken = readHeader(runBits, isFirst);
        if (!m_mostWeights) {
            return broken != nullptr ? broken : skimRounds();
        }
        broken = broken != nullptr ? broken : readRounds();
        broken = broken != nullptr ? broken : checkIndices();
        return broken != nullptr ? broken : appendWeights(*m_mostWeights);
    }

    const char* readHeader(int runBits, bool isFirst)
    {
        const bool hadRuns = m_slice.hasRuns();
        m_slice.runBits = runBits;
        m_slice.indices = m_bits.read(15) + 1;
        m_slice.indexBits = m_bits.read(3);
        m_slice.isTruncated = m_bits.read(1) != 0;
        m_slice.hasNewPalette = m_bits.read(1) != 0;
        m_slice.isUncompressed = m_slice.indexBits == uncompressed;
        if (runBits == 4 || runBits == 5 || m_slice.indexBits == 6) {
            return "F2: ZDIV or WDIV has a reserved value";
        }
        if (isFirst && !m_slice.hasNewPalette) {
            return "F3: the first slice has no palette block";
        }
        if (!m_slice.hasNewPalette && m_slice.hasRuns() != hadRuns) {
            return "F4: zero runs are switched without a palette block";
        }
        if (m_slice.isUncompressed && m_slice.isTruncated) {
            return "C1: an uncompressed slice is marked as truncated";
        }
        if (m_slice.indices > 32767) {
            return "C4: a slice has 32,768 indices";
        }
        if (m_slice.hasNewPalette) {
            readPalette();
        }
        if (m_slice.isUncompressed) {
            m_slice.indexBits = m_paletteSize > 0 ? std::bit_width(m_paletteSize - 1U) : m_entryBits;
        }
        return nullptr;
    }

    void readPalette()
    {
        m_directOffset = m_bits.read(5);
        m_paletteSize = m_bits.read(5);
        m_paletteSize += m_paletteSize > 0 ? 1 : 0;
        m_entryBits = m_bits.read(3) + 2;
        for (int i = 0; i < m_paletteSize; ++i) {
            m_palette[i] = m_bits.read(m_entryBits);
        }
    }

    void closeIndices(int notZero, int isTwo)
    {
        CodeLane& lane = m_indices;
        if (m_slice.isUncompressed) {
            const int count = m_slice.indexBits <= 5 ? chunkCells : 8;
            std::fill_n(lane.values.begin() + lane.closed, count, 0);
            lane.closed += count;
            return;
        }
        const int mayGoOn = m_slice.isTruncated ? 0 : 1;
        std::int64_t carry = lane.carry;
        for (int cell = 0; cell < chunkCells; ++cell) {
            const int one = notZero >> cell & 1;
            const int two = isTwo & one;
            isTwo >>= one;
            carry += one + two;
            lane.values[lane.closed] = carry;
            lane.closed += 1 - (two & mayGoOn);
            carry &= -static_cast<std::int64_t>(two & mayGoOn);
        }
        lane.carry = carry;
    }

    void closeRuns(int unary, int bits)
    {
        std::int64_t carry = m_runs.carry;
        for (int bit = 0; bit < bits; ++bit) {
            const int one = unary >> bit & 1;
            m_runs.values[m_runs.closed] = carry;
            m_runs.closed += 1 - one;
            carry = (carry + 1) & -static_cast<std::int64_t>(one);
        }
        m_runs.carry = carry;
    }

    void readRemainders(CodeLane& lane, int bits)
    {
        for (; lane.finished < lane.closed; ++lane.finished) {
            lane.values[lane.finished] = lane.values[lane.finished] << bits | m_bits.read(bits);
        }
    }

    const char* readRounds()
    {
        const int runs = m_slice.runs();
        const int unaryBits = m_slice.runBits == 3 ? 8 : 12;
        m_indices.start(m_slice.indices);
        m_runs.start(runs);
        for (bool sends = true; sends;) {
            const int lead = m_indices.closed - m_runs.closed;
            const bool sendsChunk = m_indices.closed < m_slice.indices && (runs == 0 || lead < 8);
            const bool sendsRuns = m_runs.closed < runs && lead >= 0;
            const int notZero = m_bits.read(sendsChunk && !m_slice.isUncompressed ? chunkCells : 0);
            const int unary = m_bits.read(sendsRuns ? unaryBits : 0);
            const int isTwo = m_bits.read(std::popcount(static_cast<unsigned>(notZero)));
            readRemainders(m_indices, m_slice.indexBits);
            readRemainders(m_runs, m_slice.runBits);
            if (m_bits.left() < 0) {
                return "F1: the stream ends inside a slice";
            }
            if (sendsChunk) {
                closeIndices(notZero, isTwo);
            }
            if (sendsRuns) {
                closeRuns(unary, unaryBits);
            }
            if (!m_indices.dropFiller(m_slice.indices) || !m_runs.dropFiller(runs)) {
                return "C2: the filler after a slice's last value is not zero";
            }
            sends = sendsChunk || sendsRuns;
        }
        return nullptr;
    }

    /// False only if no quotient that this chunk closes can be as large.
    [[nodiscard]] bool mayCloseQuotient(int least, unsigned notZero, unsigned isTwo) const
    {
        const int twosAtStart = std::min(std::countr_one(notZero), std::countr_one(isTwo));
        return m_indices.carry + 2 * twosAtStart + 1 >= least ||
               (hasOnesInARow(isTwo, least / 2) && hasOnesInARow(notZero, (least + 1) / 2));
    }

    /// As closeIndices() for a compressed slice, but without their values.
    void countIndices(unsigned notZero, unsigned isTwo)
    {
        const unsigned goesOn = m_slice.isTruncated ? 0 : isTwo;
        const int twosAtEnd = goesOn == 0 ? 0
                                          : std::min(std::countl_one(notZero << (32 - chunkCells)),
                                                     std::countl_one(goesOn << (32 - std::popcount(notZero))));
        m_indices.carry = 2 * twosAtEnd + (twosAtEnd == chunkCells ? m_indices.carry : 0);
        m_indices.closed += chunkCells - std::popcount(goesOn);
    }

    /// Passes over what readRounds() reads. Every compile does this to all its weights, so values are worked out only
    /// in the few rounds that could hold a code beyond the width.
    const char* skimRounds()
    {
        m_choices.hasOffsetOne |= m_directOffset == 1;
        m_choices.hasNarrowRawSlice |= m_paletteSize == 0 && m_slice.isUncompressed && m_entryBits <= 6;
        const bool mayBeWide = m_paletteSize == 0 && !m_choices.hasCodeBeyondWidth;
        const int leastWideIndex = std::max((1 << m_entryBits) - m_directOffset, 0);
        const int unaryBits = m_slice.runBits == 3 ? 8 : 12;
        const int allRuns = m_slice.runs();
        int indices = 0;
        int runs = 0;
        int newRuns = 0;
        bool hasValues = false;
        m_indices.start(0); // It holds one round at a time.
        for (bool sends = true; sends;) {
            const bool sendsChunk = indices < m_slice.indices && (allRuns == 0 || indices - runs < 8);
            const bool sendsRuns = runs < allRuns && indices >= runs;
            const int notZero = m_bits.read(sendsChunk && !m_slice.isUncompressed ? chunkCells : 0);
            const int unary = m_bits.read(sendsRuns ? unaryBits : 0);
            const int isTwo = m_bits.read(std::popcount(static_cast<unsigned>(notZero)));
            if (hasValues) {
                readRemainders(m_indices, m_slice.indexBits);
                m_choices.hasCodeBeyondWidth |=
                    std::any_of(m_indices.values.begin(), m_indices.values.begin() + m_indices.closed,
                                [&](std::int64_t index) { return index >= leastWideIndex; });
            }
            m_bits.skip((m_indices.closed - m_indices.finished) * m_slice.indexBits + newRuns * m_slice.runBits);
            if (m_bits.left() < 0) {
                return "F1: the stream ends inside a slice";
            }
            m_indices.closed = m_indices.finished = 0;
            hasValues =
                sendsChunk && mayBeWide && mayCloseQuotient(leastWideIndex >> m_slice.indexBits, notZero, isTwo);
            if (hasValues || (sendsChunk && m_slice.isUncompressed)) {
                closeIndices(notZero, isTwo);
            } else if (sendsChunk) {
                countIndices(notZero, isTwo);
            }
            m_indices.closed = std::min(m_indices.closed, m_slice.indices - indices);
            indices += m_indices.closed;
            newRuns = sendsRuns ? std::min(unaryBits - std::popcount(static_cast<unsigned>(unary)), allRuns - runs) : 0;
            runs += newRuns;
            sends = sendsChunk || sendsRuns;
        }
        return nullptr;
    }

    [[nodiscard]] const char* checkIndices() const
    {
        const std::int64_t largest =
            *std::max_element(m_indices.values.begin(), m_indices.values.begin() + m_slice.indices);
        if (largest >> m_slice.indexBits > 31) {
            return "F5: an index has a quotient above 31";
        }
        if (m_slice.isUncompressed && m_paletteSize > 0 && largest >= m_paletteSize) {
            return "C3: an uncompressed index is outside the palette";
        }
        if (largest > largestCode || largest - m_paletteSize + m_directOffset > largestCode) {
            return "F6: an index or a code is above 511";
        }
        return nullptr;
    }

    const char* appendWeights(std::int64_t mostWeights)
    {
        std::int64_t position = std::ssize(m_weights);
        std::int64_t end = position + m_slice.indices;
        for (int i = 0; i < m_slice.runs(); ++i) {
            end += m_runs.values[i];
        }
        if (end > mostWeights) {
            return "F7: it holds more weights than the operation takes";
        }
        m_weights.resize(end);
        const std::int64_t* run = m_slice.hasRuns() ? m_runs.values.data() : nullptr;
        position += run != nullptr && m_slice.hasNewPalette ? *run++ : 0;
        for (int i = 0; i < m_slice.indices; ++i) {
            const auto index = static_cast<int>(m_indices.values[i]);
            const int inPalette = m_palette[index % m_palette.size()];
            const int code = index < m_paletteSize ? inPalette : index - m_paletteSize + m_directOffset;
            m_weights[position] = static_cast<std::int16_t>((code >> 1) * (1 - 2 * (code & 1)));
            position += 1 + (run != nullptr ? *run++ : 0);
        }
        return nullptr;
    }

    BitReader m_bits;
    std::optional<std::int64_t> m_mostWeights;
    StreamChoices m_choices;
    std::vector<std::int16_t> m_weights;
    SliceHeader m_slice;
    std::array<int, 32> m_palette{};
    int m_paletteSize = 0;
    int m_entryBits = 0;
    int m_directOffset = 0;
    CodeLane m_indices;
    CodeLane m_runs;
};

} // namespace

Result<std::vector<std::int16_t>> decodeWeightStream(BlobView stream, std::int64_t mostWeights)
{
    if (stream.size() % 16 != 0) {
        return fail("F1: its length, {}, is not a multiple of 16", stream.size());
    }
    return StreamDecoder(stream, mostWeights).run();
}

StreamChoices choicesIn(BlobView stream)
{
    StreamDecoder decoder(stream, std::nullopt);
    std::ignore = decoder.run();
    return decoder.choices();
}

} // namespace weir::verify
