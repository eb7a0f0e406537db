#pragma once

#include "base/blob.h"
#include "program/notes.h"

namespace weir::verify {

/// The elements of a box, densely as rows, columns and channels.
template <typename Value>
struct Dense {
    Extent size;
    std::vector<Value> values;

    void resize(Extent newSize)
    {
        size = newSize;
        values.resize(size.elements());
    }
    [[nodiscard]] std::int64_t indexOf(int y, int x) const { return (std::int64_t{y} * size.width + x) * size.depth; }
    [[nodiscard]] const Value* pixel(int y, int x) const { return values.data() + indexOf(y, x); }
    [[nodiscard]] Value* pixel(int y, int x) { return values.data() + indexOf(y, x); }
};

using DenseTensor = Dense<std::int32_t>;
using WideTensor = Dense<std::int64_t>; ///< For sums, and for 64-bit elements.

/// For a type of up to 32 bits.
[[nodiscard]] constexpr ValueRange valuesOfType(program::ElementType type)
{
    const std::int64_t count = std::int64_t{1} << 8 * std::min(program::bytesOf(type), 4);
    return program::isUnsigned(type) ? ValueRange{0, count - 1} : ValueRange{-count / 2, count / 2 - 1};
}

/// Bytes that know whether they have been written. Every access must be within bounds.
class TrackedMemory {
public:
    explicit TrackedMemory(Bytes size = 0) : m_bytes(size), m_isWritten(size) {}
    explicit TrackedMemory(BlobView content) : m_bytes(content.begin(), content.end()), m_isWritten(content.size(), 1)
    {
    }

    [[nodiscard]] BlobView view(ByteRange range) const { return BlobView(m_bytes).subspan(range.begin, range.size()); }
    [[nodiscard]] std::optional<Bytes> firstUnwritten(ByteRange range) const;

    [[nodiscard]] bool isWritten(Bytes address) const { return m_isWritten[address] != 0; }

    void write(Bytes address, BlobView bytes);
    void forget(ByteRange range);
    void forgetAll() { forget({0, std::ssize(m_bytes)}); }

    /// Unwritten bytes stay so in the copy, since a DMA's length is rounded up.
    void copy(Bytes address, const TrackedMemory& source, ByteRange range);

    /// Fills `tensor`, which has its size, with stored values. Returns the first address that had not been written.
    template <typename Value>
    std::optional<Bytes> load(const program::FeatureMap& map, Dense<Value>& tensor) const;

    /// The spare channels of a last brick count as unwritten afterwards.
    template <typename Value>
    void store(const program::FeatureMap& map, const Dense<Value>& tensor);

private:
    Blob m_bytes;
    Blob m_isWritten;
};

} // namespace weir::verify
