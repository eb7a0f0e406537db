#include "app/weirc/tuned_projects.h"

#include "settings/names.h"

#include <algorithm>

namespace weir::app {
namespace {

namespace fs = std::filesystem;

struct SavedProject {
    std::string path;
    LoadedProject loaded;
    Settings settings; ///< For the model in hand.
};

/// In the order of their names.
Result<std::vector<SavedProject>> projectsIn(const std::string& folder)
{
    std::error_code error;
    const fs::directory_iterator entries(folder, error);
    if (error) {
        return fail("{}: the tuned projects cannot be listed: {}", folder, error.message());
    }
    std::vector<SavedProject> projects;
    for (const fs::path& path : std::set<fs::path>(entries, fs::directory_iterator())) {
        // Hidden files, such as macOS leaves on other systems' disks, are no projects whatever their names end in.
        if (isProjectPath(path.string()) && !path.filename().string().starts_with('.')) {
            Result<LoadedProject> loaded = loadProject(path.string());
            if (!loaded) {
                return fail(loaded.error());
            }
            projects.push_back({path.string(), std::move(*loaded)});
        }
    }
    return projects;
}

/// Training or calibrating again changes a model's bytes, but not what is worth tuning.
bool haveSameLayers(const Model& one, const Model& other)
{
    const auto sameTensor = [&](TensorId a, TensorId b) {
        return exists(a) && exists(b)
                   ? one.tensors[a].shape == other.tensors[b].shape && one.tensors[a].type == other.tensors[b].type
                   : a == b;
    };
    return std::ranges::equal(one.operators, other.operators, [&](const Operator& a, const Operator& b) {
        return a.typeName() == b.typeName() && std::ranges::equal(a.inputs, b.inputs, sameTensor) &&
               std::ranges::equal(a.outputs, b.outputs, sameTensor);
    });
}

std::vector<SavedProject> projectsFor(const Model& model, std::vector<SavedProject> projects)
{
    const std::string hash = hashOf(model);
    const auto isForAnother = [&](const SavedProject& saved) { return saved.loaded.project.modelHash != hash; };
    if (!std::ranges::all_of(projects, isForAnother)) {
        std::erase_if(projects, isForAnother);
        return projects;
    }
    std::erase_if(projects, [&](const SavedProject& saved) {
        const auto tunedOn = loadModel(saved.loaded.project.modelPath);
        return !tunedOn || !haveSameLayers(model, **tunedOn);
    });
    return projects;
}

/// Makes each project one for the input's model and payload, and works out its settings.
Result<> adapt(std::vector<SavedProject>& projects, const Input& input)
{
    for (SavedProject& saved : projects) {
        Project& project = saved.loaded.project;
        project.modelPath = input.project.modelPath;
        project.modelHash.clear();
        project.deployment = input.project.deployment;
        const Result<AppliedProject> applied = applyProject(project, *input.model);
        if (!applied) {
            return fail("{}: {}", saved.path, applied.error().message);
        }
        saved.settings = applied->settings;
    }
    return {};
}

std::string acceleratorAndMode(const Settings& settings)
{
    return fmt::format("{} in {}", nameOf(settings.target.accelerator), nameOf(settings.target.mode()));
}

Result<SavedProject> chooseAmong(std::vector<SavedProject> projects, const Settings& given)
{
    const SavedProject first = projects.front();
    std::erase_if(projects, [&](const SavedProject& saved) {
        return acceleratorAndMode(saved.settings) != acceleratorAndMode(given);
    });
    if (projects.empty()) {
        return fail("{}: it is tuned for {}, but the flags ask for {}; make the two agree", first.path,
                    acceleratorAndMode(first.settings), acceleratorAndMode(given));
    }
    const SavedProject& chosen = projects.front();
    for (const SavedProject& other : projects) {
        if (other.settings != chosen.settings) {
            return fail("{} and {} both suit this model, but differ; take the one that is not wanted out of the folder",
                        chosen.path, other.path);
        }
    }
    // Nothing checks the size of the fast memory on the board.
    const std::optional<Bytes> fastBytes = given.effectiveLimit();
    if (given.target.mode() == MemoryMode::DedicatedSram && fastBytes &&
        chosen.settings.effectiveLimit().value_or(*fastBytes + 1) > *fastBytes) {
        return fail("{}: it may use more than the {} bytes of fast memory that the flags give; lower its limit, or "
                    "name a larger memory mode",
                    chosen.path, *fastBytes);
    }
    return chosen;
}

} // namespace

Result<Input> withTunedProject(Input input, const std::string& folder)
{
    Result<std::vector<SavedProject>> projects = projectsIn(folder).map(
        [&](std::vector<SavedProject> all) { return projectsFor(*input.model, std::move(all)); });
    if (!projects) {
        return fail(projects.error());
    }
    if (projects->empty()) {
        printWarning(fmt::format("no project in {} is for {} or for a model with its layers, so it is not tuned",
                                 folder, input.name()));
        return input;
    }
    return adapt(*projects, input)
        .and_then([&] { return settingsOf(input); })
        .and_then([&](const Settings& given) { return chooseAmong(std::move(*projects), given); })
        .map([&](SavedProject chosen) {
            printNote("the settings are those of " + chosen.path);
            printWarnings(chosen.loaded.warnings);
            input.path = chosen.path;
            input.project = std::move(chosen.loaded.project);
            return input;
        });
}

} // namespace weir::app
