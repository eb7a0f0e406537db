#pragma once

#include "settings/project.h"

#include <functional>
#include <variant>

/// One table describes every setting. The flags of both programs, the equivalent command line, project files, the JSON
/// report, comparisons, the library and the names of undo steps are all made from it.
///
/// To add a setting, give it a field in settings.h and a row in setting_table.cpp.
namespace weir {

/// Null stands for a setting that is not set.
using SettingValue = std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, std::vector<std::string>>;

enum class ValueKind {
    Switch, ///< Its flag takes no value. As text it is "true" or "false".
    Text,
    Size, ///< Bytes. A project holds a number, or text such as "400K".
    Path, ///< A project holds it from its own folder.
};

/// How a setting's place in a project is read and written.
struct SettingField {
    ValueKind kind = ValueKind::Text;
    bool isList = false;

    /// Parses one value, and assigns it or adds it to the list.
    std::function<Result<>(Project& project, std::string_view text)> set;
    std::function<SettingValue(const Project& project)> get;
};

/// The version of the project format that the next release will be the first to read.
inline constexpr int unreleasedProjectVersion = 2;

struct Setting {
    std::string flag;
    std::string valueName; ///< In the help, such as "SIZE". A switch has none.
    std::string group;     ///< Its heading in the help.
    std::string help;      ///< If it ends in a colon, `words` are listed after it.

    /// What a shell offers as the value: words, or files with these extensions.
    std::function<std::vector<std::string>()> words;
    std::string extensions;

    SettingField field;

    std::string projectKey;
    /// A project that uses the setting has at least this version, so that an older Weir refuses it.
    int projectVersion = unreleasedProjectVersion;
    bool isRequired = false;      ///< In a project that names no board.
    bool isAlwaysWritten = false; ///< In projects and command lines, which leave out other settings' defaults.

    std::string reportKey;       ///< Under "settings" in the JSON report. The target's are reported with the target.
    std::string label;           ///< In a comparison, which leaves out a setting that has none.
    bool isComparedLast = false; ///< For one that can be long.
    std::string undoName;        ///< Follows "Undo" in the window's menu.

    /// What is reported, if other settings have a say in it.
    std::function<SettingValue(const Settings& settings)> inEffect;

    /// Whether a project file or a command line has to state it.
    [[nodiscard]] bool isWrittenFor(const Project& project) const;

    [[nodiscard]] SettingValue reportedFor(const Settings& settings) const;
};

/// In the order in which they are applied and written, so a row overrides what an earlier one implies.
[[nodiscard]] const std::vector<Setting>& settingTable();

/// The error offers the nearest flag.
[[nodiscard]] Result<const Setting*> settingWithFlag(std::string_view flag);

/// As a flag takes them: one text for a value, one for each item of a list, and none for null.
[[nodiscard]] std::vector<std::string> textsOf(const SettingValue& value);

/// A flag and one value, which for a switch is "true".
using FlagValue = std::pair<std::string, std::string>;

[[nodiscard]] std::vector<FlagValue> flagValuesOf(const TargetChoice& target, const Settings& settings);

/// As on a command line, where a switch has no value.
[[nodiscard]] std::vector<std::string> argumentsOf(const std::vector<FlagValue>& values);

/// The arguments, after the model's path and not yet quoted for a shell, with which `weirc` gets these settings.
[[nodiscard]] std::vector<std::string> flagsOf(const TargetChoice& target, const Settings& settings);

/// What to call the step from one to the other, such as "limit".
[[nodiscard]] std::string nameOfChange(const Settings& before, const Settings& after);

/// The oldest version of the format that can hold the project.
[[nodiscard]] int projectVersionFor(const Project& project, const std::vector<Setting>& table);

/// The newest that this Weir reads.
[[nodiscard]] int newestProjectVersion();

} // namespace weir
