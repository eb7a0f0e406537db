#include "settings/overrides.h"

namespace weir {

Project Overrides::over(Project project) const
{
    TargetChoice& target = project.target;
    target.accelerator = accelerator.value_or(target.accelerator);
    target.configFiles.insert(target.configFiles.end(), configFiles.begin(), configFiles.end());
    target.system = system.empty() ? target.system : system;
    target.memoryMode = memoryMode.empty() ? target.memoryMode : memoryMode;
    project.strategy = strategy.value_or(project.strategy);
    project.limit = limit ? limit : project.limit;
    project.conservative = project.conservative || conservative;
    project.disabled.insert(disabled.begin(), disabled.end());
    project.ignoredOps.insert(ignoredOps.begin(), ignoredOps.end());
    for (const Pin& pin : pins) {
        std::erase_if(project.pins,
                      [&](const SavedPin& old) { return old.pin.kind == pin.kind && old.pin.op == pin.op; });
        project.pins.push_back({.pin = pin});
    }
    Deployment& deployment = project.deployment;
    deployment.cop2 = cop2.value_or(deployment.cop2);
    deployment.separateIo = separateIo || (deployment.separateIo && cop2.value_or(true));
    deployment.tensorAlignment = tensorAlignment.value_or(deployment.tensorAlignment);
    return project;
}

Result<LoadedProject> loadProjectOrModel(const std::string& path)
{
    return isProjectPath(path) ? loadProject(path) : LoadedProject{{.modelPath = path}};
}

} // namespace weir
