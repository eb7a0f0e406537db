#include "settings/system_overrides.h"

#include "base/text.h"
#include "settings/config_keys.h"
#include "settings/text.h"

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

// The ends of what an `.ini` file may hold.
constexpr double leastClockScale = 1e-6;
constexpr double longestLatency = 1e6;

bool isAbout(const BandwidthSetting& setting, const Memory& memory)
{
    return setting.field == (memory.kind == MemoryKind::Sram   ? &SystemOverrides::sramBandwidth
                             : memory.kind == MemoryKind::Dram ? &SystemOverrides::dramBandwidth
                                                               : &SystemOverrides::flashBandwidth);
}

void noteOverride(ResolvedTarget& resolved, std::string_view key, double value, std::string_view flag)
{
    for (ResolvedValue& one : resolved.values) {
        if (one.key == key) {
            one.value = fmt::format("{}", value);
            one.origin = {std::string(flag)};
        }
    }
}

/// No memory is faster than the bus, unless its system says so. Returns whether that held it back.
bool setClockScale(ResolvedTarget& resolved, Memory& memory, double scale, std::string_view flag)
{
    memory.clockScale = std::clamp(scale, leastClockScale, std::max(1.0, memory.clockScale));
    noteOverride(resolved, config::memoryKey(memory.kind, config::scaleSuffix), memory.clockScale, flag);
    return memory.clockScale < scale;
}

/// A system counts in the NPU's cycles, so a memory that keeps its speed gets new figures.
void setClock(ResolvedTarget& resolved, double clockHz)
{
    const double ratio = clockHz / resolved.target.clockHz;
    resolved.target.clockHz = clockHz;
    noteOverride(resolved, config::clockKey, clockHz, npuClockFlag);
    for (Memory& memory : resolved.target.ports) {
        if (memory.kind == MemoryKind::Sram) {
            continue;
        }
        setClockScale(resolved, memory, memory.clockScale / ratio, npuClockFlag);
        for (const auto& [suffix, latency] :
             {std::pair{"read_latency", &memory.readLatency}, {"write_latency", &memory.writeLatency}}) {
            *latency = static_cast<int>(std::min(std::round(*latency * ratio), longestLatency));
            noteOverride(resolved, config::memoryKey(memory.kind, suffix), *latency, npuClockFlag);
        }
    }
}

void setBandwidth(ResolvedTarget& resolved, const BandwidthSetting& setting, double bandwidth)
{
    Target& target = resolved.target;
    bool isHeldBack = false;
    for (Memory& memory : target.ports) {
        if (isAbout(setting, memory)) {
            const double busRate = bandwidthOf(target, Memory{.kind = memory.kind, .portsUsed = memory.portsUsed});
            isHeldBack = setClockScale(resolved, memory, bandwidth / busRate, setting.flag);
        }
    }
    if (const std::optional<double> reached = bandwidthOf(target, setting); !reached) {
        resolved.warnings.push_back(fmt::format("{} is ignored: system {} has no {}", setting.flag,
                                                inQuotes(target.systemName), setting.memory));
    } else if (isHeldBack) {
        resolved.warnings.push_back(fmt::format("{} is cut to {}, which is all that the NPU's bus carries at its clock",
                                                setting.flag, spellBandwidth(*reached)));
    }
}

} // namespace

double bandwidthOf(const Target& target, const Memory& memory)
{
    const AcceleratorSpec& spec = specOf(target.accelerator);
    return target.clockHz * spec.busBytes * portsReaching(memory, spec) * memory.clockScale;
}

std::optional<double> bandwidthOf(const Target& target, const BandwidthSetting& setting)
{
    for (const Memory& memory : target.ports) {
        if (isAbout(setting, memory)) {
            return bandwidthOf(target, memory);
        }
    }
    return std::nullopt;
}

void applyOverrides(const SystemOverrides& overrides, ResolvedTarget& resolved)
{
    if (overrides.clockHz) {
        setClock(resolved, *overrides.clockHz);
    }
    for (const BandwidthSetting& setting : bandwidthSettings) {
        if (const std::optional<double>& bandwidth = overrides.*setting.field) {
            setBandwidth(resolved, setting, *bandwidth);
        }
    }
}

} // namespace weir
