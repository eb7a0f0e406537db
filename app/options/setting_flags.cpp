#include "app/options/setting_flags.h"

#include "settings/names.h"
#include "settings/text.h"

namespace weir::app {
namespace {

Suggestions builtInNames(std::vector<std::string> (Configuration::*list)() const)
{
    return {.words = [list] { return (Configuration::builtIn().*list)(); }};
}

std::vector<std::string> opNames()
{
    std::vector<std::string> names;
    for (int code = 0; code <= static_cast<int>(OpCode::StablehloCase); ++code) {
        names.emplace_back(nameOf(static_cast<OpCode>(code)));
    }
    return names;
}

void addDeploymentFlags(CommandLine& line, SettingFlags& flags)
{
    line.startGroup("Runtime");
    line.addOption("--cop-format", "FORMAT", "The driver's payload: COP1 (default) or COP2",
                   assignTo(flags.cop2, parseIsCop2));
    line.suggestWords({"COP1", "COP2"});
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

void addTargetFlags(CommandLine& line, SettingFlags& flags)
{
    line.startGroup("Target");
    line.addOption("--accelerator-config", "NAME", "ethos-u55-32, -64, -128, -256 (default), ethos-u65-256, -512",
                   assignTo(flags.accelerator, parseAccelerator));
    line.suggestWords(namesOf(allAccelerators));
    line.addOption("--config", "FILE", "An .ini file of systems and memory modes; may be repeated",
                   addTo(flags.configFiles, nonEmptyText));
    line.suggest({.extensions = "ini"});
    line.addOption("--system-config", "NAME", "Such as Ethos_U55_High_End_Embedded", flags.system);
    line.suggest(builtInNames(&Configuration::systems));
    line.addOption("--memory-mode", "NAME", "Such as Sram_Only, Shared_Sram or Dedicated_Sram", flags.memoryMode);
    line.suggest(builtInNames(&Configuration::memoryModes));
}

void addSettingFlags(CommandLine& line, SettingFlags& flags)
{
    addTargetFlags(line, flags);
    line.startGroup("Schedule");
    line.addOption("--optimise", "GOAL", "Performance (default), Size, or Balanced",
                   assignTo(flags.strategy, parseStrategy));
    line.suggestWords(namesOf(allStrategies));
    line.addOption("--arena-cache-size", "SIZE", "The limit on SRAM, such as 409600, 400K or 0x64000",
                   assignTo(flags.limit, parseByteSize));
    line.addList("--ignore-ops", "OP", "Keep operators of these types on the CPU",
                 addTo(flags.ignoredOps, parseOpCode));
    line.suggest({.words = opNames});
    line.addList("--pin", "KIND:OPERATOR",
                 "Constrain one operator, by its index: end-cascade:12,\n"
                 "stripe-height:12:ROWS, buffer-weights:12, direct-weights:12, keep-on-cpu:12",
                 addTo(flags.pins, parsePin));
    line.suggestWords(namesOf(allPinKinds));
    line.addFlag("--conservative", "Use only hardware behaviour that Vela's and vendors' own files show",
                 flags.conservative);
    line.addList("--disable", "TECHNIQUE",
                 "Switch off techniques of the scheduler:" + wrappedList(namesOf(allTechniques)),
                 addTo(flags.disabled, parseTechnique));
    line.suggestWords(namesOf(allTechniques));
    addDeploymentFlags(line, flags);
}

Result<LoadedProject> projectFor(const std::string& file, const SettingFlags& flags)
{
    Result<LoadedProject> loaded = loadProjectOrModel(file);
    if (loaded) {
        loaded->project = flags.over(std::move(loaded->project));
    }
    return loaded;
}

} // namespace weir::app
