#include "app/options/setting_flags.h"

#include "base/invariant.h"
#include "settings/setting_table.h"

namespace weir::app {
namespace {

void addSettingFlag(CommandLine& line, const Setting& setting, Overrides& flags)
{
    const auto add = [&flags, &setting](const std::string& text) { return flags.add(setting.flag, text); };
    const std::string help = setting.help + (setting.help.ends_with(':') ? wrappedList(setting.words()) : "");
    line.startGroup(setting.group);
    if (setting.field.kind == ValueKind::Switch) {
        line.addFlag(setting.flag, help, [add] { ensure(add("true").has_value(), "a switch can be turned on"); });
    } else if (setting.field.isList && setting.field.kind != ValueKind::Path) {
        line.addList(setting.flag, setting.valueName, help, add);
    } else {
        line.addOption(setting.flag, setting.valueName, help, add);
    }
    line.suggest({setting.words, setting.extensions});
}

} // namespace

void addSettingFlags(CommandLine& line, Overrides& flags)
{
    for (const Setting& setting : settingTable()) {
        addSettingFlag(line, setting, flags);
    }
    line.addCheck([&flags]() -> Result<> {
        if (const Deployment given = flags.over({}).deployment; given.separateIo && !given.cop2) {
            return fail("--separate-io-regions needs --cop-format COP2");
        }
        return {};
    });
}

Result<LoadedProject> projectFor(const std::string& file, const Overrides& flags)
{
    Result<LoadedProject> loaded = loadProjectOrModel(file);
    if (loaded) {
        loaded->project = flags.over(std::move(loaded->project));
    }
    return loaded;
}

} // namespace weir::app
