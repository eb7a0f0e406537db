#include "settings/overrides.h"

#include "base/invariant.h"
#include "settings/setting_table.h"

namespace weir {

Result<> Overrides::add(std::string_view flag, std::string_view text)
{
    const Result<const Setting*> setting = settingWithFlag(flag);
    if (!setting) {
        return fail(setting.error());
    }
    const SettingField& field = (*setting)->field;
    Project trial;
    if (const Result<> parsed = field.set(trial, text); !parsed) {
        return fail(parsed.error());
    }
    if (text.empty()) {
        return fail("the value is empty");
    }
    std::vector<std::string>& texts = m_texts[(*setting)->flag];
    if (!field.isList) {
        texts.clear();
    }
    texts.emplace_back(text);
    return {};
}

std::optional<Accelerator> Overrides::accelerator() const
{
    return m_texts.contains("--accelerator-config") ? over({}).target.accelerator : std::nullopt;
}

Project Overrides::over(Project project) const
{
    for (const Setting& setting : settingTable()) {
        if (const auto given = m_texts.find(setting.flag); given != m_texts.end()) {
            for (const std::string& text : given->second) {
                ensure(setting.field.set(project, text).has_value(), "a value that has been parsed parses again");
            }
        }
    }
    return project;
}

Result<LoadedProject> loadProjectOrModel(const std::string& path)
{
    return isProjectPath(path) ? loadProject(path) : LoadedProject{{.modelPath = path}};
}

} // namespace weir
