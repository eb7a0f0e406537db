#include "base/files.h"
#include "settings/names.h"
#include "settings/project_format.h"

namespace weir {
namespace {

using namespace project_format;

std::string pathFrom(const fs::path& folder, const std::string& path)
{
    std::error_code ignored;
    const fs::path absolute = fs::absolute(path, ignored);
    const fs::path relative =
        (fs::weakly_canonical(absolute.parent_path(), ignored) / absolute.filename()).lexically_relative(folder);
    return (relative == bundledConfigName ? "." / relative : relative).generic_string();
}

Json jsonOfPin(const SavedPin& saved)
{
    Json json = {{"kind", nameOf(saved.pin.kind)}, {"operator", indexOf(saved.pin.op)}};
    if (saved.pin.kind == PinKind::StripeHeight) {
        json["rows"] = saved.pin.rows;
    }
    if (!saved.type.empty()) {
        json["type"] = saved.type;
        json["output"] = saved.output;
        json["shape"] = saved.shape;
    }
    return json;
}

Json jsonOfSetting(const Setting& setting, const Project& project, const fs::path& folder)
{
    const SettingValue value = setting.field.get(project);
    if (setting.field.kind != ValueKind::Path) {
        return std::visit([](const auto& held) { return Json(held); }, value);
    }
    Json paths = Json::array();
    for (const std::string& path : textsOf(value)) {
        paths.push_back(path == bundledConfigName ? path : pathFrom(folder, path));
    }
    return setting.field.isList ? paths : paths.at(0);
}

Json jsonOfProject(const Project& project, const fs::path& folder)
{
    Json json = {{"format", formatName},
                 {"version", projectVersionFor(project, settingTable())},
                 {"model", pathFrom(folder, project.modelPath)}};
    if (!project.modelHash.empty()) {
        json["model_sha256"] = project.modelHash;
    }
    for (const Setting& setting : settingTable()) {
        if (setting.projectKey != pinsKey && setting.isWrittenFor(project)) {
            json[setting.projectKey] = jsonOfSetting(setting, project, folder);
        }
    }
    for (const SavedPin& pin : project.pins) {
        json[pinsKey].push_back(jsonOfPin(pin));
    }
    if (!project.unknownKeys.empty()) {
        json.update(Json::parse(project.unknownKeys));
    }
    return json;
}

/// A line for each setting and each pin, so that a change is one line of a diff.
std::string layOut(const Json& json)
{
    std::string text = "{";
    for (const auto& item : json.items()) {
        text += fmt::format("{}\n  {}: ", text.size() > 1 ? "," : "", Json(item.key()).dump());
        if (item.key() != pinsKey) {
            text += item.value().dump();
            continue;
        }
        for (const Json& pin : item.value()) {
            text += fmt::format("{}\n    {}", text.ends_with(' ') ? "[" : ",", pin.dump());
        }
        text += "\n  ]";
    }
    return text + "\n}\n";
}

} // namespace

Result<std::string> formatProject(const Project& project, const std::string& path)
{
    try {
        return layOut(jsonOfProject(project, folderOf(path)));
    } catch (const Json::type_error&) {
        return fail("{}: cannot save it: a path or a name is not valid UTF-8", path);
    }
}

Result<> saveProject(const std::string& path, const Project& project)
{
    std::vector<std::string> inputs = project.target.configFiles;
    inputs.push_back(project.modelPath);
    for (const std::string& input : inputs) {
        if (std::error_code absent; fs::equivalent(input, path, absent)) {
            return fail("{}: the project uses this file, and cannot be saved over it", path);
        }
    }
    return formatProject(project, path).and_then([&](const std::string& text) { return writeFile(path, text); });
}

} // namespace weir
