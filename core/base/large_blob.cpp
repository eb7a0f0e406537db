#include "base/large_blob.h"

#ifdef __linux__
#include <sys/mman.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace weir {

void preferHugePages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t size)
{
#ifdef MADV_HUGEPAGE
    constexpr std::size_t hugePage = std::size_t{2} << 20;
    if (std::align(hugePage, hugePage, start, size) != nullptr) {
        madvise(start, size - size % hugePage, MADV_HUGEPAGE); // Only advice, so failure is harmless.
    }
#endif
}

void releaseFreePagesFor([[maybe_unused]] std::size_t size)
{
#ifdef __GLIBC__
    if (constexpr std::size_t worthTrimming = std::size_t{8} << 20; size >= worthTrimming) {
        malloc_trim(0);
    }
#endif
}

Blob blobWithRoomFor(std::size_t size)
{
    releaseFreePagesFor(size);
    Blob blob;
    reserveLarge(blob, size);
    return blob;
}

Blob zeroedBlob(std::size_t size)
{
    Blob blob = blobWithRoomFor(size);
    blob.resize(size);
    return blob;
}

Blob copyOf(BlobView bytes)
{
    Blob blob = blobWithRoomFor(bytes.size());
    blob.assign(bytes.begin(), bytes.end());
    return blob;
}

} // namespace weir
