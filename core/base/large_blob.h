#pragma once

#include "base/blob.h"

/// Memory for a model's weights, or a long program. Faulting it in a page at a time takes longer than filling them, so
/// these ask the system for huge pages.
namespace weir {

/// For memory that is about to be filled.
void preferHugePages(void* start, std::size_t size);

template <typename T>
void reserveLarge(std::vector<T>& list, std::size_t count)
{
    list.reserve(count);
    preferHugePages(list.data(), count * sizeof(T));
}

/// Before allocating so much. A large block gets pages of its own, and the heap's free ones would only add to the peak.
void releaseFreePagesFor(std::size_t size);

[[nodiscard]] Blob blobWithRoomFor(std::size_t size);
[[nodiscard]] Blob zeroedBlob(std::size_t size);
[[nodiscard]] Blob copyOf(BlobView bytes);

} // namespace weir
