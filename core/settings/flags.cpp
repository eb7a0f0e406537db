#include "settings/flags.h"

#include "settings/names.h"

namespace weir {

std::vector<std::string> flagsOf(const TargetChoice& choice, const Settings& settings)
{
    std::vector<std::string> flags;
    const auto add = [&](const char* flag, std::string value) {
        flags.emplace_back(flag);
        flags.push_back(std::move(value));
    };
    add("--accelerator-config", nameOf(settings.target.accelerator));
    for (const std::string& file : choice.configFiles) {
        add("--config", file);
    }
    add("--system-config", settings.target.systemName);
    add("--memory-mode", settings.target.memoryModeName);
    add("--optimise", nameOf(settings.strategy));
    if (settings.limit) {
        add("--arena-cache-size", std::to_string(*settings.limit));
    }
    if (settings.conservative) {
        flags.emplace_back("--conservative");
    }
    for (const Technique technique : settings.disabled) {
        add("--disable", nameOf(technique));
    }
    for (const OpCode code : settings.ignoredOps) {
        add("--ignore-ops", nameOf(code));
    }
    for (const Pin& pin : settings.pins) {
        add("--pin", spellPin(pin));
    }
    if (settings.deployment.usesCop2()) {
        add("--cop-format", "COP2");
    }
    if (settings.deployment.separateIo) {
        flags.emplace_back("--separate-io-regions");
    }
    if (settings.deployment.tensorAlignment != alignment) {
        add("--cpu-tensor-alignment", std::to_string(settings.deployment.tensorAlignment));
    }
    return flags;
}

} // namespace weir
