#include "formats/tflite/archive.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace weir::tflite {
namespace {

constexpr std::int64_t endRecordMagic = 0x06054B50;
constexpr std::int64_t directoryEntryMagic = 0x02014B50;
constexpr std::int64_t endRecordBytes = 22;
constexpr std::int64_t directoryEntryBytes = 46;

/// -1 beyond the bytes.
std::int64_t zipField(BlobView bytes, std::int64_t position, int width)
{
    if (position < 0 || position + width > std::ssize(bytes)) {
        return -1;
    }
    std::int64_t value = 0;
    for (int i = 0; i < width; ++i) {
        value |= std::int64_t{bytes[position + i]} << (8 * i);
    }
    return value;
}

/// The record is last, but for a comment whose length it gives.
std::optional<std::int64_t> findEndRecord(BlobView bytes)
{
    const std::int64_t last = std::ssize(bytes) - endRecordBytes;
    for (std::int64_t comment = 0; comment <= std::min<std::int64_t>(last, 0xFFFF); ++comment) {
        const std::int64_t position = last - comment;
        if (bytes[position] == 'P' && zipField(bytes, position, 4) == endRecordMagic &&
            zipField(bytes, position + 20, 2) == comment) {
            return position;
        }
    }
    return std::nullopt;
}

} // namespace

void carryArchive(BlobView source, Blob& target)
{
    const auto end = findEndRecord(source);
    if (!end) {
        return;
    }
    // Offsets count from the start of the file, or from that of the archive if it was simply appended.
    const std::int64_t directory = *end - zipField(source, *end + 12, 4);
    const std::int64_t origin = directory - zipField(source, *end + 16, 4);
    std::vector<std::int64_t> offsetFields = {*end + 16};
    std::int64_t start = directory;
    for (std::int64_t entry = directory; entry < *end;) {
        if (origin < 0 || entry + directoryEntryBytes > *end || zipField(source, entry, 4) != directoryEntryMagic) {
            return;
        }
        offsetFields.push_back(entry + 42);
        start = std::min(start, origin + zipField(source, entry + 42, 4));
        entry += directoryEntryBytes + zipField(source, entry + 28, 2) + zipField(source, entry + 30, 2) +
                 zipField(source, entry + 32, 2);
    }
    const std::int64_t movement = std::ssize(target) - start;
    target.insert(target.end(), source.begin() + start, source.end());
    for (const std::int64_t field : offsetFields) {
        const std::int64_t offset = origin + zipField(source, field, 4) + movement;
        for (int i = 0; i < 4; ++i) {
            target[field + movement + i] = static_cast<std::uint8_t>(offset >> (8 * i));
        }
    }
}

} // namespace weir::tflite
