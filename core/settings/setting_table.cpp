#include "settings/setting_table.h"

#include "settings/names.h"
#include "settings/setting_fields.h"

namespace weir {
namespace {

using namespace setting_fields;

/// A pin replaces an earlier one of its kind on its operator.
Result<> addPin(Project& project, std::string_view text)
{
    return parsePin(text).map([&](const Pin& pin) {
        std::erase_if(project.pins,
                      [&](const SavedPin& old) { return old.pin.kind == pin.kind && old.pin.op == pin.op; });
        project.pins.push_back({.pin = pin});
    });
}

SettingValue speltPins(const Project& project)
{
    std::vector<std::string> texts;
    texts.reserve(project.pins.size());
    for (const SavedPin& saved : project.pins) {
        texts.push_back(spellPin(saved.pin));
    }
    return texts;
}

std::vector<Setting> scheduleSettings()
{
    return {
        {.flag = "--optimise",
         .valueName = "GOAL",
         .group = "Schedule",
         .help = "Performance (default), Size, or Balanced",
         .words = [] { return namesOf(allStrategies); },
         .field = singleField(ValueKind::Text, &Choice::strategy, parseStrategy),
         .projectKey = "optimise",
         .projectVersion = 1,
         .isAlwaysWritten = true,
         .reportKey = "strategy",
         .label = "Strategy",
         .undoName = "strategy"},
        {.flag = "--arena-cache-size",
         .valueName = "SIZE",
         .group = "Schedule",
         .help = "The limit on SRAM, such as 409600, 400K or 0x64000",
         .field = singleField(ValueKind::Size, &Choice::limit, parseByteSize),
         .projectKey = "arena_cache_size",
         .projectVersion = 1,
         .reportKey = "limit_bytes",
         .label = "Limit",
         .undoName = "limit",
         .inEffect = [](const Settings& settings) { return settingValueOf(settings.effectiveLimit()); }},
        {.flag = "--conservative",
         .group = "Schedule",
         .help = "Use only hardware behaviour that Vela's and vendors' own files show",
         .field = switchField(&SearchOptions::conservative),
         .projectKey = "conservative",
         .projectVersion = 1,
         .reportKey = "conservative",
         .label = "Conservative"},
        {.flag = "--avoid",
         .valueName = "BEHAVIOUR",
         .group = "Schedule",
         .help = "Do without hardware behaviour that a board test refuted, such as wrapped-nhwc",
         .words = [] { return namesOf(allBehaviours()); },
         .field = listField(ValueKind::Text, &SearchOptions::avoided, parseBehaviour),
         .projectKey = "avoid",
         .reportKey = "avoided",
         .label = "Avoided",
         .undoName = "hardware behaviour",
         .inEffect = [](const Settings& s) { return SettingValue(namesOf(s.effectiveProfile().refuted)); }},
        {.flag = "--confirmed",
         .valueName = "BEHAVIOUR",
         .group = "Schedule",
         .help = "Do not warn of hardware behaviour that a board test confirmed",
         .words = [] { return namesOf(allBehaviours()); },
         .field = listField(ValueKind::Text, &Choice::confirmed, parseBehaviour),
         .projectKey = "confirmed",
         .reportKey = "confirmed",
         .undoName = "hardware behaviour",
         .inEffect = [](const Settings& s) { return SettingValue(namesOf(s.effectiveProfile().confirmed)); }},
        {.flag = "--disable",
         .valueName = "TECHNIQUE",
         .group = "Schedule",
         .help = "Switch off techniques of the scheduler:",
         .words = [] { return namesOf(allTechniques); },
         .field = listField(ValueKind::Text, &SearchOptions::disabled, parseTechnique),
         .projectKey = "disable",
         .projectVersion = 1,
         .reportKey = "disabled",
         .label = "Switched off"},
        {.flag = "--ignore-ops",
         .valueName = "OP",
         .group = "Schedule",
         .help = "Keep operators of these types on the CPU",
         .words = opCodeNames,
         .field = listField(ValueKind::Text, &SearchOptions::ignoredOps, parseOpCode),
         .projectKey = "ignore_ops",
         .projectVersion = 1,
         .reportKey = "ignored_operators",
         .label = "Types kept on the CPU",
         .undoName = "constraints"},
        {.flag = "--pin",
         .valueName = "KIND:OPERATOR",
         .group = "Schedule",
         .help = "Constrain one operator, by its index: end-cascade:12,\n"
                 "stripe-height:12:ROWS, buffer-weights:12, direct-weights:12, keep-on-cpu:12",
         .words = [] { return namesOf(allPinKinds); },
         .field = {.isList = true, .set = addPin, .get = speltPins},
         .projectKey = "pins",
         .projectVersion = 1,
         .reportKey = "pins",
         .label = "Pins",
         .isComparedLast = true,
         .undoName = "constraints"},
    };
}

/// Separate regions need COP2, so asking for COP1 gives them up.
Result<> setCopFormat(Project& project, std::string_view text)
{
    return parseIsCop2(text).map([&](bool isCop2) {
        project.deployment.cop2 = isCop2;
        project.deployment.separateIo = project.deployment.separateIo && isCop2;
    });
}

SettingValue copFormatName(bool isCop2)
{
    return std::string(isCop2 ? "COP2" : "COP1");
}

std::vector<Setting> runtimeSettings()
{
    return {
        {.flag = "--cop-format",
         .valueName = "FORMAT",
         .group = "Runtime",
         .help = "The driver's payload: COP1 (default) or COP2",
         .words = [] { return std::vector<std::string>{"COP1", "COP2"}; },
         .field = {.set = setCopFormat, .get = [](const Project& p) { return copFormatName(p.deployment.cop2); }},
         .projectKey = "cop_format",
         .projectVersion = 1,
         .reportKey = "cop_format",
         .undoName = "driver payload",
         .inEffect = [](const Settings& settings) { return copFormatName(settings.deployment.usesCop2()); }},
        {.flag = "--separate-io-regions",
         .group = "Runtime",
         .help = "Keep inputs and outputs out of the arena; not for TFLite Micro",
         .field = switchField([](auto& p) -> auto& { return p.deployment.separateIo; }),
         .projectKey = "separate_io_regions",
         .projectVersion = 1,
         .reportKey = "separate_io_regions",
         .label = "Separate I/O regions",
         .undoName = "separate I/O regions"},
        {.flag = "--cpu-tensor-alignment",
         .valueName = "SIZE",
         .group = "Runtime",
         .help = "Of the tensors that the CPU sees: 16 (default), 32, 64...",
         .field = singleField(
             ValueKind::Size, [](auto& p) -> auto& { return p.deployment.tensorAlignment; }, parseTensorAlignment),
         .projectKey = "cpu_tensor_alignment",
         .projectVersion = 1,
         .reportKey = "cpu_tensor_alignment",
         .label = "Tensor alignment",
         .undoName = "tensor alignment"},
    };
}

} // namespace

const std::vector<Setting>& settingTable()
{
    static const std::vector<Setting> table = [] {
        std::vector<Setting> all;
        for (const std::vector<Setting>& group :
             {targetSettings(), scheduleSettings(), runtimeSettings(), firmwareSettings(), editSettings()}) {
            all.insert(all.end(), group.begin(), group.end());
        }
        return all;
    }();
    return table;
}

} // namespace weir
