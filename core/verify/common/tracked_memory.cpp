#include "verify/common/tracked_memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace weir::verify {
namespace {

/// Calls `visit(address, index, count)` for each run of elements that are adjacent both in memory and in a dense
/// tensor. The count of a whole brick is a constant, so that its loops unroll.
template <typename Visit>
void forEachRun(const program::FeatureMap& map, Extent size, Visit visit)
{
    const bool bricks = map.layout == program::Layout::Bricks;
    const Bytes element = program::bytesOf(map.type);
    const Bytes strideX = bricks ? program::brickDepth * element : map.strideX;
    const bool joinsPixels = strideX == size.depth * element && map.width0 >= size.width;
    std::int64_t index = 0;
    for (int y = 0; y < size.height; ++y) {
        if (joinsPixels) {
            const std::int64_t count = std::int64_t{size.width} * size.depth;
            visit(map.addressOf(y, 0, 0), std::exchange(index, index + count), count);
            continue;
        }
        Bytes pixel = 0;
        for (int x = 0; x < size.width; ++x, index += size.depth) {
            pixel = x == 0 || x == map.width0 ? map.addressOf(y, x, 0) : pixel + strideX;
            if (!bricks) {
                visit(pixel, index, size.depth);
                continue;
            }
            int channel = 0;
            for (; channel + program::brickDepth <= size.depth; channel += program::brickDepth) {
                visit(pixel + channel / program::brickDepth * map.strideC, index + channel,
                      std::integral_constant<std::int64_t, program::brickDepth>());
            }
            if (channel < size.depth) {
                visit(pixel + channel / program::brickDepth * map.strideC, index + channel, size.depth - channel);
            }
        }
    }
}

template <typename Work>
void withElementType(program::ElementType type, Work work)
{
    switch (type) {
    case program::ElementType::UInt8: return work(std::uint8_t{});
    case program::ElementType::Int8: return work(std::int8_t{});
    case program::ElementType::UInt16: return work(std::uint16_t{});
    case program::ElementType::Int16: return work(std::int16_t{});
    case program::ElementType::Int32: return work(std::int32_t{});
    case program::ElementType::Int64: return work(std::int64_t{});
    }
}

template <typename Element, typename Value>
[[gnu::always_inline]] inline void widen(const std::uint8_t* __restrict bytes, Value* __restrict values,
                                         std::int64_t count)
{
    for (std::int64_t i = 0; i < count; ++i) {
        Element element;
        std::memcpy(&element, bytes + i * sizeof element, sizeof element);
        values[i] = static_cast<Value>(+element);
    }
}

template <typename Element, typename Value>
[[gnu::always_inline]] inline void narrow(const Value* __restrict values, std::uint8_t* __restrict bytes,
                                          std::int64_t count)
{
    for (std::int64_t i = 0; i < count; ++i) {
        const auto element = static_cast<Element>(values[i]);
        std::memcpy(bytes + i * sizeof element, &element, sizeof element);
    }
}

[[gnu::always_inline]] inline bool areAllSet(const std::uint8_t* flags, std::int64_t count)
{
    std::uint8_t all = 1;
    for (std::int64_t i = 0; i < count; ++i) {
        all &= flags[i];
    }
    return all != 0;
}

} // namespace

std::optional<Bytes> TrackedMemory::firstUnwritten(ByteRange range) const
{
    const void* found = range.empty() ? nullptr : std::memchr(m_isWritten.data() + range.begin, 0, range.size());
    return found != nullptr ? std::optional(static_cast<const std::uint8_t*>(found) - m_isWritten.data())
                            : std::nullopt;
}

void TrackedMemory::write(Bytes address, BlobView bytes)
{
    std::copy(bytes.begin(), bytes.end(), m_bytes.begin() + address);
    std::fill_n(m_isWritten.begin() + address, bytes.size(), 1);
}

void TrackedMemory::forget(ByteRange range)
{
    std::fill_n(m_isWritten.begin() + range.begin, range.size(), 0);
}

void TrackedMemory::copy(Bytes address, const TrackedMemory& source, ByteRange range)
{
    if (!range.empty()) {
        std::memmove(&m_bytes[address], &source.m_bytes[range.begin], range.size());
        std::memmove(&m_isWritten[address], &source.m_isWritten[range.begin], range.size());
    }
}

template <typename Value>
std::optional<Bytes> TrackedMemory::load(const program::FeatureMap& map, Dense<Value>& tensor) const
{
    std::optional<Bytes> unwritten;
    withElementType(map.type, [&]<typename Element>(Element /*kind*/) {
        forEachRun(map, tensor.size, [&](Bytes address, std::int64_t index, auto count) {
            widen<Element>(&m_bytes[address], &tensor.values[index], count);
            if (!areAllSet(&m_isWritten[address], count * Bytes{sizeof(Element)}) && !unwritten) {
                unwritten = firstUnwritten({address, address + count * Bytes{sizeof(Element)}});
            }
        });
    });
    return unwritten;
}

template <typename Value>
void TrackedMemory::store(const program::FeatureMap& map, const Dense<Value>& tensor)
{
    const bool bricks = map.layout == program::Layout::Bricks;
    withElementType(map.type, [&]<typename Element>(Element /*kind*/) {
        forEachRun(map, tensor.size, [&](Bytes address, std::int64_t index, auto count) {
            narrow<Element>(&tensor.values[index], &m_bytes[address], count);
            std::memset(&m_isWritten[address], 1, count * sizeof(Element));
            if (bricks && count < program::brickDepth) {
                forget(
                    {address + count * Bytes{sizeof(Element)}, address + program::brickDepth * Bytes{sizeof(Element)}});
            }
        });
    });
}

template std::optional<Bytes> TrackedMemory::load(const program::FeatureMap&, DenseTensor&) const;
template std::optional<Bytes> TrackedMemory::load(const program::FeatureMap&, WideTensor&) const;
template void TrackedMemory::store(const program::FeatureMap&, const DenseTensor&);
template void TrackedMemory::store(const program::FeatureMap&, const WideTensor&);

} // namespace weir::verify
