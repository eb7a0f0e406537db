#include "app/options/setting_flags.h"

#include "settings/names.h"
#include "settings/text.h"

namespace weir::app {
namespace {

std::string techniqueHelp()
{
    std::vector<std::string> names;
    names.reserve(allTechniques.size());
    for (const Technique technique : allTechniques) {
        names.push_back(nameOf(technique));
    }
    return "Switch off techniques of the scheduler:" + wrappedList(names);
}

void addDeploymentFlags(CommandLine& line, SettingFlags& flags)
{
    line.startGroup("Runtime");
    line.addOption("--cop-format", "FORMAT", "The driver's payload: COP1 (default) or COP2",
                   assignTo(flags.cop2, parseIsCop2));
    line.addFlag("--separate-io-regions", "Keep inputs and outputs out of the arena; not for TFLite Micro",
                 flags.separateIo);
    line.addOption("--cpu-tensor-alignment", "SIZE", "Of the tensors that the CPU sees: 16 (default), 32, 64...",
                   assignTo(flags.tensorAlignment, [](const std::string& text) {
                       return parseByteSize(text).and_then(checkedTensorAlignment);
                   }));
    line.addCheck([&flags]() -> Result<> {
        if (flags.separateIo && !flags.cop2.value_or(false)) {
            return fail("--separate-io-regions needs --cop-format COP2");
        }
        return {};
    });
}

} // namespace

Project SettingFlags::over(Project project) const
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

void addTargetFlags(CommandLine& line, SettingFlags& flags)
{
    line.startGroup("Target");
    line.addOption("--accelerator-config", "NAME", "ethos-u55-32, -64, -128, -256 (default), ethos-u65-256, -512",
                   assignTo(flags.accelerator, parseAccelerator));
    line.addOption("--config", "FILE", "An .ini file of systems and memory modes; may be repeated",
                   addTo(flags.configFiles, nonEmptyText));
    line.addOption("--system-config", "NAME", "Such as Ethos_U55_High_End_Embedded", flags.system);
    line.addOption("--memory-mode", "NAME", "Such as Sram_Only, Shared_Sram or Dedicated_Sram", flags.memoryMode);
}

void addSettingFlags(CommandLine& line, SettingFlags& flags)
{
    addTargetFlags(line, flags);
    line.startGroup("Schedule");
    line.addOption("--optimise", "GOAL", "Performance (default), Size, or Balanced",
                   assignTo(flags.strategy, parseStrategy));
    line.addOption("--arena-cache-size", "SIZE", "The limit on SRAM, such as 409600, 400K or 0x64000",
                   assignTo(flags.limit, parseByteSize));
    line.addList("--ignore-ops", "OP", "Keep operators of these types on the CPU",
                 addTo(flags.ignoredOps, parseOpCode));
    line.addList("--pin", "KIND:OPERATOR",
                 "Constrain one operator, by its index: end-cascade:12,\n"
                 "stripe-height:12:ROWS, buffer-weights:12, direct-weights:12, keep-on-cpu:12",
                 addTo(flags.pins, parsePin));
    line.addFlag("--conservative", "Use only hardware behaviour that Vela's own output shows", flags.conservative);
    line.addList("--disable", "TECHNIQUE", techniqueHelp(), addTo(flags.disabled, parseTechnique));
    addDeploymentFlags(line, flags);
}

Result<LoadedProject> projectFor(const std::string& file, const SettingFlags& flags)
{
    Result<LoadedProject> loaded = isProjectPath(file) ? loadProject(file) : LoadedProject{{.modelPath = file}};
    if (loaded) {
        loaded->project = flags.over(std::move(loaded->project));
    }
    return loaded;
}

} // namespace weir::app
