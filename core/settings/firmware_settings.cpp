#include "settings/setting_fields.h"

namespace weir::setting_fields {

std::vector<Setting> firmwareSettings()
{
    return {
        {.flag = "--sram-budget",
         .valueName = "SIZE",
         .group = "Firmware",
         .help = "For all that the model needs in SRAM, the runtime's part included",
         .field = singleField(
             ValueKind::Size, [](auto& p) -> auto& { return p.budgets.sramBytes; }, parseBudget),
         .projectKey = "sram_budget",
         .reportKey = "sram_budget_bytes",
         .label = "SRAM budget",
         .undoName = "SRAM budget",
         .inEffect = [](const Settings& settings) { return settingValueOf(settings.effectiveBudgets().sramBytes); }},
        {.flag = "--flash-budget",
         .valueName = "SIZE",
         .group = "Firmware",
         .help = "For the compiled model's file",
         .field = singleField(
             ValueKind::Size, [](auto& p) -> auto& { return p.budgets.flashBytes; }, parseBudget),
         .projectKey = "flash_budget",
         .reportKey = "flash_budget_bytes",
         .label = "Flash budget",
         .undoName = "flash budget",
         .inEffect = [](const Settings& settings) { return settingValueOf(settings.effectiveBudgets().flashBytes); }},
        {.flag = "--time-budget",
         .valueName = "TIME",
         .group = "Firmware",
         .help = "For one inference, such as 15ms",
         .field = speltField([](auto& p) -> auto& { return p.budgets.seconds; }, parseDuration, spellDuration),
         .projectKey = "time_budget",
         .reportKey = "time_budget_seconds",
         .label = "Time budget (s)",
         .undoName = "time budget",
         .inEffect = [](const Settings& settings) { return settingValueOf(settings.effectiveBudgets().seconds); }},
        {.flag = "--cpu-core",
         .valueName = "NAME",
         .group = "Firmware",
         .help = "cortex-m55 (default), cortex-m85 or cortex-m33",
         .words = [] { return namesOf(allCpuCores); },
         .field = singleField(
             ValueKind::Text, [](auto& p) -> auto& { return p.cpu.core; }, parseCpuCore),
         .projectKey = "cpu_core",
         .reportKey = "cpu_core",
         .label = "CPU",
         .undoName = "CPU",
         .inEffect = [](const Settings& settings) { return settingValueOf(settings.effectiveCpu().core); }},
        {.flag = "--cpu-clock",
         .valueName = "CLOCK",
         .group = "Firmware",
         .help = "Such as 400MHz (default: the board's, or else the NPU's)",
         .field = speltField([](auto& p) -> auto& { return p.cpu.clockHz; }, parseFrequency, spellFrequency),
         .projectKey = "cpu_clock",
         .label = "CPU clock",
         .undoName = "CPU clock"},
        {.flag = "--runtime-allowance",
         .valueName = "SIZE",
         .group = "Firmware",
         .help = "What the arena has beyond the plan, for TFLite Micro\n(default: worked out from the model)",
         .field = singleField(ValueKind::Size, &Choice::runtimeAllowance, parseByteSize),
         .projectKey = "runtime_allowance",
         .projectVersion = 1,
         .label = "Runtime allowance",
         .undoName = "runtime allowance"},
    };
}

} // namespace weir::setting_fields
