#include "app/weirc/output_files.h"

#include "base/files.h"
#include "base/text.h"
#include "settings/text.h"

namespace weir::app {

void OutputFiles::add(const std::filesystem::path& path, std::string_view text)
{
    add(path, share(Blob(text.begin(), text.end())));
}

void OutputFiles::add(const std::filesystem::path& path, SharedBlob bytes)
{
    m_files.emplace_back(path, std::move(bytes));
}

Result<> OutputFiles::write(const std::vector<std::string>& inputs) const
{
    std::error_code absent;
    std::vector<FileContent> contents;
    for (const auto& [path, bytes] : m_files) {
        // Resolved as writeFiles() will, since "new/../model.tflite" does not exist until its folder is made.
        const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(path, absent), absent);
        for (const std::string& input : inputs) {
            if (std::filesystem::equivalent(target, input, absent)) {
                return fail("{}: it is an input, and Weir never overwrites one; choose another name", path.string());
            }
        }
        contents.push_back({path, *bytes});
    }
    return writeFiles(contents);
}

std::string OutputFiles::listing() const
{
    std::string text;
    for (const auto& [path, bytes] : m_files) {
        text += fmt::format("Wrote {}\n", printable(path.string()));
    }
    return text;
}

} // namespace weir::app
