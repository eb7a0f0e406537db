#include "formats/npz/stored_zip.h"

#include "base/invariant.h"

#include <zlib.h>

namespace weir::npz {
namespace {

constexpr std::size_t zipVersion = 20;

/// Each field is its value and its width in bytes.
void putFields(Blob& out, std::initializer_list<std::pair<std::size_t, int>> fields)
{
    for (const auto& [value, bytes] : fields) {
        ensure(std::uint64_t{value} >> (8 * bytes) == 0, "a value fits its field of the ZIP format");
        for (int byte = 0; byte < bytes; ++byte) {
            out.push_back(static_cast<std::uint8_t>(value >> (8 * byte)));
        }
    }
}

/// What an entry's own header and the directory both say of it.
Blob entryDescription(const std::string& name, const Blob& bytes)
{
    constexpr std::size_t firstDosDate = 0x21;
    Blob fields;
    putFields(fields, {{zipVersion, 2}, {0, 2}, {0, 2}, {0, 2}, {firstDosDate, 2}}); // No flags, method or time.
    putFields(fields, {{crc32_z(0, bytes.data(), bytes.size()), 4}, {bytes.size(), 4}, {bytes.size(), 4}});
    putFields(fields, {{name.size(), 2}, {0, 2}});
    return fields;
}

} // namespace

Blob storedZip(const ZipEntries& entries)
{
    constexpr std::size_t entryMark = 0x04034B50;
    constexpr std::size_t directoryMark = 0x02014B50;
    constexpr std::size_t endMark = 0x06054B50;
    Blob file;
    Blob directory;
    for (const auto& [name, bytes] : entries) {
        const Blob description = entryDescription(name, bytes);
        putFields(directory, {{directoryMark, 4}, {zipVersion, 2}});
        directory.insert(directory.end(), description.begin(), description.end());
        putFields(directory, {{0, 2}, {0, 2}, {0, 2}, {0, 4}, {file.size(), 4}}); // No comment, disk or attributes.
        directory.insert(directory.end(), name.begin(), name.end());

        putFields(file, {{entryMark, 4}});
        file.insert(file.end(), description.begin(), description.end());
        file.insert(file.end(), name.begin(), name.end());
        file.insert(file.end(), bytes.begin(), bytes.end());
    }
    const std::size_t directoryOffset = file.size();
    file.insert(file.end(), directory.begin(), directory.end());
    putFields(file, {{endMark, 4}, {0, 4}, {entries.size(), 2}, {entries.size(), 2}});
    putFields(file, {{directory.size(), 4}, {directoryOffset, 4}, {0, 2}});
    return file;
}

} // namespace weir::npz
