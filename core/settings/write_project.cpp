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

/// A setting that has its default is left out.
Json jsonOfProject(const Project& project, const fs::path& folder)
{
    Json json = {{"format", formatName}, {"version", projectVersion}, {"model", pathFrom(folder, project.modelPath)}};
    const auto addText = [&](const char* key, const std::string& text) {
        if (!text.empty()) {
            json[key] = text;
        }
    };
    addText("model_sha256", project.modelHash);
    json["accelerator_config"] = nameOf(project.target.accelerator);
    for (const std::string& file : project.target.configFiles) {
        json["config"].push_back(file == bundledConfigName ? file : pathFrom(folder, file));
    }
    addText("system_config", project.target.system);
    addText("memory_mode", project.target.memoryMode);
    json["optimise"] = nameOf(project.strategy);
    if (project.limit) {
        json["arena_cache_size"] = *project.limit;
    }
    if (project.conservative) {
        json["conservative"] = true;
    }
    for (const Technique technique : project.disabled) {
        json["disable"].push_back(nameOf(technique));
    }
    for (const OpCode code : project.ignoredOps) {
        json["ignore_ops"].push_back(nameOf(code));
    }
    addText("cop_format", project.deployment.cop2 ? "COP2" : "");
    if (project.deployment.separateIo) {
        json["separate_io_regions"] = true;
    }
    if (project.deployment.tensorAlignment != alignment) {
        json["cpu_tensor_alignment"] = project.deployment.tensorAlignment;
    }
    if (project.runtimeAllowance) {
        json["runtime_allowance"] = *project.runtimeAllowance;
    }
    for (const SavedPin& pin : project.pins) {
        json["pins"].push_back(jsonOfPin(pin));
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
        if (item.key() != "pins") {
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
