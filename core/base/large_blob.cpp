#include "base/large_blob.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace weir {
namespace {

Blob withRoomFor(std::size_t size)
{
    Blob blob;
    blob.reserve(size);
#ifdef MADV_HUGEPAGE
    constexpr std::size_t hugePage = std::size_t{2} << 20;
    void* start = blob.data();
    if (std::align(hugePage, hugePage, start, size) != nullptr) {
        madvise(start, size - size % hugePage, MADV_HUGEPAGE); // Only advice, so failure is harmless.
    }
#endif
    return blob;
}

} // namespace

Blob zeroedBlob(std::size_t size)
{
    Blob blob = withRoomFor(size);
    blob.resize(size);
    return blob;
}

Blob copyOf(BlobView bytes)
{
    Blob blob = withRoomFor(bytes.size());
    blob.assign(bytes.begin(), bytes.end());
    return blob;
}

} // namespace weir
