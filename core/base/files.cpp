#include "base/files.h"

#include "base/large_blob.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#else
#include <unistd.h>
#endif

#include <cerrno>
#include <cstdio>
#include <random>

namespace weir {
namespace {

namespace fs = std::filesystem;

struct FileCloser {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

#ifdef _WIN32
File openToRead(const fs::path& path)
{
    return File(_wfopen(path.c_str(), L"rb"));
}

File openNew(const fs::path& path)
{
    const int descriptor = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    return File(descriptor < 0 ? nullptr : _fdopen(descriptor, "wb"));
}

bool reachesDisk(const File& file)
{
    return _commit(_fileno(file.get())) == 0;
}
#else
File openToRead(const fs::path& path)
{
    return File(std::fopen(path.c_str(), "rb"));
}

File openNew(const fs::path& path)
{
    return File(std::fopen(path.c_str(), "wbx"));
}

bool reachesDisk(const File& file)
{
    return fsync(fileno(file.get())) == 0;
}
#endif

std::error_code lastError()
{
    return {errno, std::generic_category()};
}

std::error_code writeDurably(const fs::path& path, BlobView bytes)
{
    const File file = openNew(path);
    const bool written = file &&
                         (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size()) &&
                         std::fflush(file.get()) == 0 && reachesDisk(file);
    return written ? std::error_code() : lastError();
}

} // namespace

Result<Blob> readFile(const fs::path& path)
{
    // That of a model, which is then refused without being read. Nothing else that Weir reads comes near.
    constexpr std::uintmax_t largestFile = std::uintmax_t{1} << 30;

    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) {
        return fail("{}: cannot read it: {}", path.string(), error.message());
    }
    if (size > largestFile) {
        return fail("{}: the file has {} bytes; the limit is 1 GiB", path.string(), size);
    }
    const File file = openToRead(path);
    if (!file) {
        return fail("{}: cannot read it: {}", path.string(), lastError().message());
    }
    Blob bytes = zeroedBlob(size);
    if (size > 0 && std::fread(bytes.data(), 1, size, file.get()) != size) {
        return fail("{}: the file ended early while it was being read", path.string());
    }
    return bytes;
}

Result<> writeFile(const fs::path& path, BlobView bytes)
{
    std::error_code error;
    // Write through a symbolic link, not over it.
    const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
    if (!error) {
        fs::create_directories(target.parent_path(), error);
    }
    if (error) {
        return fail("{}: cannot make its folder: {}", path.string(), error.message());
    }
    std::error_code absent;
    const fs::file_status old = fs::status(target, absent);
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        return fail("{}: cannot write it: it is not an ordinary file", path.string());
    }

    const fs::path draft = target.parent_path() / fmt::format(".weir-{:08x}.part", std::random_device()());
    error = writeDurably(draft, bytes);
    if (!error && fs::exists(old)) {
        fs::permissions(draft, old.permissions(), error);
    }
    if (!error) {
        fs::rename(draft, target, error);
    }
    if (error) {
        fs::remove(draft, absent);
        return fail("{}: cannot write it: {}", path.string(), error.message());
    }
    return {};
}

Result<> writeFile(const fs::path& path, std::string_view text)
{
    return writeFile(path, BlobView(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
}

} // namespace weir
