#pragma once

#include "base/blob.h"

#include <bit>
#include <cstring>

namespace weir::weights {

static_assert(std::endian::native == std::endian::little, "words are loaded and stored as the stream orders them");

template <typename Word>
[[nodiscard]] Word loadWord(const void* from)
{
    Word word;
    std::memcpy(&word, from, sizeof word);
    return word;
}

[[nodiscard]] constexpr std::uint64_t lowBits(int count)
{
    return (std::uint64_t{1} << count) - 1;
}

/// Writes bits, the least significant first, into memory that has a word to spare after them.
class BitWriter {
public:
    static constexpr int widestField = 56;

    explicit BitWriter(std::uint8_t* start) : m_start(start), m_next(start) {}

    /// `value` has no bits above `width`.
    void put(std::uint64_t value, int width)
    {
        m_pending |= value << m_count;
        m_count += width;
        std::memcpy(m_next, &m_pending, sizeof m_pending);
        m_next += m_count / 8;
        m_pending >>= m_count & ~7U;
        m_count %= 8;
    }

    [[nodiscard]] std::int64_t bits() const { return 8 * (m_next - m_start) + m_count; }

private:
    std::uint8_t* m_start;
    std::uint8_t* m_next;
    std::uint64_t m_pending = 0;
    unsigned m_count = 0;
};

/// Any number of bits.
class BitString {
public:
    BitString() = default;

    /// Calls `write` with a BitWriter, to which it may give up to `mostBits`.
    template <typename Write>
    BitString(std::int64_t mostBits, Write write) : m_bytes(mostBits / 8 + spareBytes)
    {
        BitWriter writer(m_bytes.data());
        write(writer);
        m_size = writer.bits();
    }

    [[nodiscard]] std::int64_t size() const { return m_size; }

    void appendTo(BitWriter& writer) const
    {
        BitWriter local = writer;
        const std::uint8_t* next = m_bytes.data();
        for (std::int64_t left = m_size; left > 0; left -= BitWriter::widestField, next += BitWriter::widestField / 8) {
            const int width = left < BitWriter::widestField ? static_cast<int>(left) : BitWriter::widestField;
            local.put(loadWord<std::uint64_t>(next) & lowBits(width), width);
        }
        writer = local;
    }

    static constexpr int spareBytes = 8;

private:
    Blob m_bytes;
    std::int64_t m_size = 0;
};

} // namespace weir::weights
