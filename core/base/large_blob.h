#pragma once

#include "base/blob.h"

/// Blobs that may hold a model's weights. Faulting those in a page at a time takes longer than filling them, so these
/// ask the system for huge pages.
namespace weir {

/// For memory that is about to be filled.
void preferHugePages(void* start, std::size_t size);

/// Before allocating so much. A large block gets pages of its own, and the heap's free ones would only add to the peak.
void releaseFreePagesFor(std::size_t size);

[[nodiscard]] Blob blobWithRoomFor(std::size_t size);
[[nodiscard]] Blob zeroedBlob(std::size_t size);
[[nodiscard]] Blob copyOf(BlobView bytes);

} // namespace weir
