#include "settings/setting_fields.h"
#include "settings/target_choice.h"

namespace weir::setting_fields {
namespace {

/// A board is the whole of the hardware, so it replaces all that a project says of that.
Result<> setBoard(Project& project, std::string_view text)
{
    project.target = withBoard(project.target, std::string(trimmed(text)));
    project.cpu = {};
    return {};
}

Result<> setAccelerator(Project& project, std::string_view text)
{
    return parseAccelerator(text).map([&](Accelerator accelerator) { project.target.accelerator = accelerator; });
}

Setting bandwidthRow(const BandwidthSetting& bandwidth)
{
    const auto place = [field = bandwidth.field](auto& p) -> auto& { return p.target.overrides.*field; };
    return {.flag = std::string(bandwidth.flag),
            .valueName = "RATE",
            .group = "Target",
            .help = fmt::format("In place of the system's figure for {}, such as 800MB/s", bandwidth.memory),
            .field = speltField(place, parseBandwidth, spellBandwidth),
            .projectKey = lowerCased(bandwidth.memory) + "_bandwidth"};
}

} // namespace

std::vector<Setting> targetSettings()
{
    return {
        // First, so that the rows below override it.
        {.flag = "--board",
         .valueName = "NAME",
         .group = "Target",
         .help = "Such as himax-we2. Sets the accelerator, system, memory mode,\nCPU and default budgets, which other "
                 "flags override",
         .words = [] { return Configuration::builtIn().boards(); },
         .field = {.set = setBoard, .get = [](const Project& p) { return SettingValue(p.target.board); }},
         .projectKey = "board"},
        {.flag = "--accelerator-config",
         .valueName = "NAME",
         .group = "Target",
         .help =
             "ethos-u55-32, -64, -128, -256 (default), ethos-u65-256, -512,\nethos-u85-128, -256, -512, -1024, -2048",
         .words = [] { return namesOf(allAccelerators); },
         .field = {.set = setAccelerator,
                   .get = [](const Project& p) { return settingValueOf(p.target.statedAccelerator()); }},
         .projectKey = "accelerator_config",
         .projectVersion = 1,
         .isRequired = true,
         .isAlwaysWritten = true},
        {.flag = "--config",
         .valueName = "FILE",
         .group = "Target",
         .help = "An .ini file of systems, memory modes and boards; may be repeated",
         .extensions = "ini",
         .field = listField(
             ValueKind::Path, [](auto& p) -> auto& { return p.target.configFiles; }, anyText),
         .projectKey = "config",
         .projectVersion = 1},
        {.flag = "--system-config",
         .valueName = "NAME",
         .group = "Target",
         .help = "Such as Ethos_U55_High_End_Embedded",
         .words = [] { return Configuration::builtIn().systems(); },
         .field = singleField(
             ValueKind::Text, [](auto& p) -> auto& { return p.target.system; }, anyText),
         .projectKey = "system_config",
         .projectVersion = 1},
        {.flag = "--memory-mode",
         .valueName = "NAME",
         .group = "Target",
         .help = "Such as Sram_Only, Shared_Sram or Dedicated_Sram",
         .words = [] { return Configuration::builtIn().memoryModes(); },
         .field = singleField(
             ValueKind::Text, [](auto& p) -> auto& { return p.target.memoryMode; }, anyText),
         .projectKey = "memory_mode",
         .projectVersion = 1},
        {.flag = std::string(npuClockFlag),
         .valueName = "CLOCK",
         .group = "Target",
         .help = "In place of the system's, such as 200MHz; flash and DRAM keep their speed",
         .field =
             speltField([](auto& p) -> auto& { return p.target.overrides.clockHz; }, parseFrequency, spellFrequency),
         .projectKey = "npu_clock"},
        bandwidthRow(bandwidthSettings[0]),
        bandwidthRow(bandwidthSettings[1]),
        bandwidthRow(bandwidthSettings[2]),
    };
}

} // namespace weir::setting_fields
