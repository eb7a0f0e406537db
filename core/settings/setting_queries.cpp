#include "settings/setting_table.h"
#include "settings/target_choice.h"
#include "settings/text.h"

#include <algorithm>

namespace weir {
namespace {

/// With the target's names spelt out, and pins that are known by index alone.
Project projectWithoutModel(const Settings& settings)
{
    const Target& target = settings.target;
    Project project{.target = {target.accelerator, {}, target.systemName, target.memoryModeName}};
    project.takeOptions(settings);
    for (const Pin& pin : settings.pins) {
        project.pins.push_back({.pin = pin});
    }
    return project;
}

} // namespace

bool Setting::isWrittenFor(const Project& project) const
{
    const SettingValue value = field.get(project);
    return value != SettingValue() && (isAlwaysWritten || value != field.get(Project{}));
}

SettingValue Setting::reportedFor(const Settings& settings) const
{
    return inEffect ? inEffect(settings) : field.get(projectWithoutModel(settings));
}

Result<const Setting*> settingWithFlag(std::string_view flag)
{
    std::vector<std::string> flags;
    flags.reserve(settingTable().size());
    for (const Setting& setting : settingTable()) {
        flags.push_back(setting.flag);
    }
    return chooseName("setting", flag, flags).map([](std::size_t position) { return &settingTable()[position]; });
}

std::vector<std::string> textsOf(const SettingValue& value)
{
    const auto spell = []<typename T>(const T& held) -> std::vector<std::string> {
        if constexpr (std::is_null_pointer_v<T>) {
            return {};
        } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
            return held;
        } else {
            return {fmt::format("{}", held)};
        }
    };
    return std::visit(spell, value);
}

std::vector<FlagValue> flagValuesOf(const TargetChoice& target, const Settings& settings)
{
    Project project = projectWithoutModel(settings);
    project.target = target;
    project.target.accelerator = settings.target.accelerator;
    project.target.system = settings.target.systemName;
    project.target.memoryMode = settings.target.memoryModeName;
    project.target.board = settings.target.board ? settings.target.board->name : "";
    project.target = withoutBoardDefaults(project.target);
    // As a flag, --separate-io-regions does not imply COP2 but asks for it.
    project.deployment.cop2 = settings.deployment.usesCop2();

    std::vector<FlagValue> values;
    for (const Setting& setting : settingTable()) {
        if (!setting.isWrittenFor(project)) {
            continue;
        }
        for (const std::string& text : textsOf(setting.field.get(project))) {
            values.emplace_back(setting.flag, text);
        }
    }
    return values;
}

std::vector<std::string> argumentsOf(const std::vector<FlagValue>& values)
{
    std::vector<std::string> arguments;
    for (const auto& [flag, text] : values) {
        arguments.push_back(flag);
        if ((*settingWithFlag(flag))->field.kind != ValueKind::Switch) {
            arguments.push_back(text);
        }
    }
    return arguments;
}

std::vector<std::string> flagsOf(const TargetChoice& target, const Settings& settings)
{
    return argumentsOf(flagValuesOf(target, settings));
}

std::string nameOfChange(const Settings& before, const Settings& after)
{
    if (before.target != after.target) {
        return before.target.board == after.target.board ? "target" : "board";
    }
    const Project from = projectWithoutModel(before);
    const Project to = projectWithoutModel(after);
    // The last row that differs: dragging the limit may also change the strategy.
    std::string name = "settings";
    for (const Setting& setting : settingTable()) {
        if (!setting.undoName.empty() && setting.field.get(from) != setting.field.get(to)) {
            name = setting.undoName;
        }
    }
    return name;
}

int projectVersionFor(const Project& project, const std::vector<Setting>& table)
{
    int version = 1;
    for (const Setting& setting : table) {
        if (setting.isWrittenFor(project)) {
            version = std::max(version, setting.projectVersion);
        }
    }
    return version;
}

int newestProjectVersion()
{
    return std::ranges::max_element(settingTable(), {}, &Setting::projectVersion)->projectVersion;
}

} // namespace weir
