#include "base/files.h"

#include "base/large_blob.h"
#include "base/parallel.h"
#include "base/signal_hold.h"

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
#include <ranges>
#include <set>
#include <utility>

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

fs::path spareNameBeside(const fs::path& target)
{
    return target.parent_path() / fmt::format(".weir-{:08x}.part", std::random_device()());
}

/// Writes drafts beside their targets, then renames them. What it has made and not used goes when it does.
class Replacement {
public:
    explicit Replacement(const std::vector<FileContent>& files)
    {
        for (const FileContent& file : files) {
            m_entries.push_back({file});
        }
    }

    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;

    ~Replacement()
    {
        std::error_code ignored;
        for (const Entry& entry : m_entries) {
            fs::remove(entry.draft, ignored);
            fs::remove(entry.backup, ignored);
        }
        // Only an empty one can be removed.
        for (const fs::path& folder : std::views::reverse(m_newFolders)) {
            fs::remove(folder, ignored);
        }
    }

    Result<> run()
    {
        // Folders come first, since one may stand where another of the files is to go.
        return inTurn([&](Entry& entry) { return makeFolder(entry); })
            .and_then([&] {
                // Side by side, since each waits for the disk.
                parallelFor(static_cast<int>(m_entries.size()),
                            [&](int index) { m_entries[index].drafted = writeDraft(m_entries[index]); });
                return inTurn(&Entry::drafted);
            })
            .and_then([&] { return inTurn([&](Entry& entry) { return rename(entry); }); });
    }

    /// After a failure. Empty unless the disk refused to undo a rename.
    [[nodiscard]] const std::string& changedFiles() const { return m_changed; }

private:
    struct Entry {
        FileContent file;
        fs::path target;
        fs::path draft;
        fs::path backup; ///< The old file under a second name, if there is one.
        Result<> drafted;
        bool isRenamed = false;
    };

    Result<> inTurn(const std::function<Result<>(Entry&)>& step)
    {
        for (Entry& entry : m_entries) {
            if (const Result<> done = step(entry); !done) {
                putBack();
                return fail("{}: {}", entry.file.path.string(), done.error().message);
            }
        }
        return {};
    }

    static Result<> unlessFailed(std::error_code error)
    {
        return error ? fail("cannot write it: {}", error.message()) : Result<>();
    }

    Result<> makeFolder(Entry& entry)
    {
        std::error_code error;
        // Write through a symbolic link, not over it.
        entry.target = fs::weakly_canonical(fs::absolute(entry.file.path, error), error);
        fs::path folder;
        for (const fs::path& part : entry.target.parent_path()) {
            folder /= part;
            std::error_code absent;
            if (!error && !fs::is_directory(folder, absent) && fs::create_directory(folder, error)) {
                m_newFolders.push_back(folder);
            }
        }
        if (error) {
            return fail("cannot make its folder: {}", error.message());
        }
        return m_targets.insert(entry.target).second ? Result<>() : fail("two outputs have this name");
    }

    Result<> writeDraft(Entry& entry)
    {
        std::error_code absent;
        const fs::file_status old = fs::status(entry.target, absent);
        if (old.type() != fs::file_type::not_found && !fs::is_regular_file(old)) {
            return absent ? unlessFailed(absent) : fail("cannot write it: it is not an ordinary file");
        }
        entry.draft = spareNameBeside(entry.target);
        std::error_code error = writeDurably(entry.draft, entry.file.bytes);
        if (!error && fs::exists(old)) {
            fs::permissions(entry.draft, old.permissions(), error);
        }
        // Nothing can fail after the last rename.
        if (!error && fs::exists(old) && &entry != &m_entries.back()) {
            entry.backup = spareNameBeside(entry.target);
            fs::create_hard_link(entry.target, entry.backup, error);
            if (error) {
                fs::copy_file(entry.target, entry.backup, error);
            }
        }
        return unlessFailed(error);
    }

    Result<> rename(Entry& entry)
    {
        std::error_code error;
        fs::rename(entry.draft, entry.target, error);
        entry.isRenamed = !error;
        if (entry.isRenamed && &entry == &m_entries.back()) {
            m_newFolders.clear();
        }
        return unlessFailed(error);
    }

    void putBack()
    {
        for (Entry& entry : m_entries) {
            std::error_code error;
            if (entry.isRenamed && entry.backup.empty()) {
                fs::remove(entry.target, error);
            } else if (entry.isRenamed) {
                fs::rename(entry.backup, entry.target, error);
            }
            if (error) {
                // The backup is all that is left of the old file.
                const fs::path backup = std::exchange(entry.backup, {});
                m_changed += (m_changed.empty() ? "" : ", ") + entry.file.path.string() +
                             (backup.empty() ? "" : " (the old one is " + backup.string() + ')');
            }
        }
    }

    std::vector<Entry> m_entries;
    std::set<fs::path> m_targets;
    std::vector<fs::path> m_newFolders;
    std::string m_changed;
};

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
    return Replacement({{path, bytes}}).run();
}

Result<> writeFiles(const std::vector<FileContent>& files)
{
    const SignalHold hold;
    Replacement replacement(files);
    return replacement.run().map_error([&](const Error& error) {
        const std::string& changed = replacement.changedFiles();
        return Error{fmt::format("{}. {}.", error.message,
                                 changed.empty() ? "No file was changed" : "These could not be put back: " + changed)};
    });
}

Result<> writeFile(const fs::path& path, std::string_view text)
{
    return writeFile(path, BlobView(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
}

} // namespace weir
