#include "report/exports.h"
#include "settings/setting_table.h"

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

} // namespace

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
    // A bare name could be taken for an option or a verb.
    const bool isAmbiguous = modelPath.starts_with('-') || modelPath.find_first_of("./") == std::string_view::npos;
    return fmt::format("weirc {} {}", shellWord(fmt::format("{}{}", isAmbiguous ? "./" : "", modelPath)),
                       shellWords(flagsOf(target, settings)));
}

} // namespace weir::report
