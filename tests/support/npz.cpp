#include "support/npz.h"

#include "model/tensor.h"

#include <algorithm>
#include <stdexcept>

namespace weir::test {
namespace {

BlobView takeBytes(BlobView& bytes, std::size_t count)
{
    if (count > bytes.size()) {
        throw std::runtime_error("a .npz file is cut short");
    }
    const BlobView taken = bytes.first(count);
    bytes = bytes.subspan(count);
    return taken;
}

std::size_t numberAt(BlobView bytes, std::size_t offset, DataType type)
{
    return integersOf(bytes.subspan(offset), type, 1).front();
}

} // namespace

std::map<std::string, Blob> arraysIn(BlobView archive)
{
    // Each entry of a ZIP file has a header of its own, so the directory at its end is not needed.
    constexpr std::size_t directoryMark = 0x02014B50;
    constexpr std::size_t entryHeaderBytes = 30;
    constexpr std::size_t npyPrefixBytes = 10;
    std::map<std::string, Blob> arrays;
    for (;;) {
        const BlobView header = takeBytes(archive, entryHeaderBytes);
        if (numberAt(header, 0, DataType::UInt32) == directoryMark) {
            return arrays;
        }
        if (numberAt(header, 8, DataType::UInt16) != 0) {
            throw std::runtime_error("a .npz file is compressed");
        }
        const BlobView name = takeBytes(archive, numberAt(header, 26, DataType::UInt16));
        const BlobView extra = takeBytes(archive, numberAt(header, 28, DataType::UInt16));
        // ZIP64 has the size in an extra field.
        const std::size_t size = numberAt(header, 18, DataType::UInt32);
        BlobView npy = takeBytes(archive, size == UINT32_MAX ? numberAt(extra, 4, DataType::UInt32) : size);
        takeBytes(npy, numberAt(takeBytes(npy, npyPrefixBytes), 8, DataType::UInt16));
        arrays.try_emplace(std::string(name.begin(), std::ranges::find(name, '.')), npy.begin(), npy.end());
    }
}

} // namespace weir::test
