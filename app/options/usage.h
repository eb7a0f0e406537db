#pragma once

#include <functional>
#include <string>
#include <vector>

namespace weir::app {

/// What a shell may offer for a value.
struct Suggestions {
    std::function<std::vector<std::string>()> words; ///< Called only when a shell asks.
    std::string extensions;                          ///< Of files, such as "tflite|weir".
};

struct OptionUsage {
    std::string name;      ///< "--output-file", or "MODEL" for an argument.
    std::string shortName; ///< "-o"
    std::string valueName; ///< Empty for a flag. It ends in ",..." for a list.
    std::string help;
    std::string group; ///< Empty if the help hides it.
    bool isRequired = false;
    Suggestions suggestions;
};

/// All that a command takes. Its manual page and its completions are made from this, so that they cannot drift.
struct Usage {
    std::string name; ///< "weirc sweep"
    std::string description;
    std::string footer; ///< Paragraphs. One whose first line ends in ':' has that as its heading.
    std::vector<OptionUsage> arguments;
    std::vector<OptionUsage> options;

    /// The option of that name, or else the only released one whose name begins with it, or else all whose names do.
    [[nodiscard]] std::vector<const OptionUsage*> optionsCalled(const std::string& given) const;
};

/// As the first argument, these ask a command for the two texts below.
inline constexpr const char* manualRequest = "__manual";
inline constexpr const char* completionRequest = "__complete";

/// In roff, for section 1.
[[nodiscard]] std::string manualPage(const Usage& usage);

/// For the scripts in packaging/completion: how to finish the last of `words`. The first line is "none", "folders",
/// "files" or "files EXT|EXT". Each further line is a word, and perhaps a tab and its description.
[[nodiscard]] std::string completions(const Usage& usage, const std::vector<std::string>& words);

} // namespace weir::app
