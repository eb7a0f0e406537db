#include "model/pte.h"
#include "report/files.h"
#include "settings/setting_table.h"

#include <fmt/ranges.h>

namespace weir::report {
namespace {

std::string shellWord(std::string_view word)
{
    constexpr std::string_view harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,";
    if (!word.empty() && word.find_first_not_of(harmless) == std::string_view::npos) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const char c : word) {
        quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    }
    return quoted + '\'';
}

/// `verb` is empty, or ends in a blank.
std::string weircLine(std::string_view verb, std::string_view modelPath, const TargetChoice& target,
                      const Settings& settings)
{
    // A bare name could be taken for an option or a verb.
    const bool isAmbiguous = modelPath.starts_with('-') || modelPath.find_first_of("./") == std::string_view::npos;
    return fmt::format("weirc {}{} {}", verb, shellWord(fmt::format("{}{}", isAmbiguous ? "./" : "", modelPath)),
                       shellWords(flagsOf(target, settings)));
}

std::string absolutePathOf(const std::filesystem::path& path)
{
    std::error_code noWorkingFolder;
    const std::filesystem::path absolute = std::filesystem::absolute(path, noWorkingFolder);
    return (noWorkingFolder ? path : absolute).string();
}

std::string bareNameOf(const std::filesystem::path& path)
{
    return path.filename().string();
}

TargetChoice withConfigPaths(TargetChoice target, std::string (*respell)(const std::filesystem::path&))
{
    for (std::string& file : target.configFiles) {
        file = file == bundledConfigName ? file : respell(file);
    }
    return target;
}

} // namespace

std::string partWordsOf(const Compilation& compilation)
{
    const pte::Part* part = compilation.model->ptePart.get();
    if (part == nullptr) {
        return "";
    }
    return (part->methods->size() > 1 ? ' ' + shellWord("--method=" + part->method().name) : "") +
           (part->soleCall ? fmt::format(" --delegate {}", *part->delegateIndex()) : "");
}

std::string shellWords(const std::vector<std::string>& words)
{
    std::string line;
    for (const std::string& word : words) {
        line += (line.empty() ? "" : " ") + shellWord(word);
    }
    return line;
}

std::string commandLine(std::string_view modelPath, const TargetChoice& target, const Settings& settings)
{
    return weircLine("", modelPath, target, settings);
}

std::string portableCommandLine(std::string_view modelName, const TargetChoice& target, const Compilation& compilation)
{
    const bool compiles = !compilation.isInspection && compilation.fits;
    return weircLine(compiles ? "" : "inspect ", modelName, withConfigPaths(target, bareNameOf), compilation.settings) +
           partWordsOf(compilation);
}

std::string exportCommandLine(const std::filesystem::path& modelPath, const TargetChoice& target,
                              const Compilation& compilation, const ExportRequest& request,
                              const std::filesystem::path& folder)
{
    // With --output-dir, a compile would write Vela's summary too. Only inspect leaves out the model.
    const bool writesModel = request.kinds.contains(Export::Model);
    std::vector<std::string> words = {
        writesModel ? "--output-file" : "--output-dir",
        absolutePathOf(writesModel ? folder / fileNamesOf(Export::Model, request.stem, request.isRaw).front()
                                   : folder)};
    if (writesModel && request.isRaw) {
        words.insert(words.begin(), {"--output-format", "raw"});
    }
    if (compilation.match) {
        words.insert(words.begin(), {"--model", absolutePathOf(request.sourcePath)});
    }
    std::vector<std::string_view> kinds;
    for (const Export kind : request.kinds) {
        if (kind != Export::Model) {
            kinds.push_back(nameOf(kind));
        }
    }
    if (!kinds.empty()) {
        words.insert(words.end(), {"--export", fmt::to_string(fmt::join(kinds, ","))});
    }
    const bool isRenamed = !kinds.empty() && request.stem != modelPath.stem().string();
    if (isRenamed && request.stem.starts_with('-')) {
        words.push_back("--name=" + request.stem);
    } else if (isRenamed) {
        words.insert(words.end(), {"--name", request.stem});
    }
    return fmt::format("{}{} {}",
                       weircLine(writesModel ? "" : "inspect ", absolutePathOf(modelPath),
                                 withConfigPaths(target, absolutePathOf), compilation.settings),
                       partWordsOf(compilation), shellWords(words));
}

} // namespace weir::report
