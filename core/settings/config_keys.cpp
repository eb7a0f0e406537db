#include "settings/config_keys.h"

#include "base/text.h"
#include "settings/key_reader.h"
#include "settings/names.h"
#include "settings/text.h"

#include <cmath>

namespace weir::config {
namespace {

struct MemoryCount {
    std::string_view suffix;
    int Memory::* field;
    int least;
};

constexpr std::array<MemoryCount, 6> memoryCounts = {{
    {"ports_used", &Memory::portsUsed, 1},
    {"burst_length", &Memory::burstLength, 0},
    {"read_latency", &Memory::readLatency, 0},
    {"write_latency", &Memory::writeLatency, 0},
    {"max_reads", &Memory::maxReads, 0},
    {"max_writes", &Memory::maxWrites, 0},
}};

struct Area {
    std::string_view key;
    int Target::* port;
};

constexpr std::array<Area, 3> areas = {{
    {"const_mem_area", &Target::constantsPort},
    {"arena_mem_area", &Target::arenaPort},
    {"cache_mem_area", &Target::cachePort},
}};

constexpr std::string_view limitKey = "arena_cache_size";
constexpr std::array<std::string_view, 2> portKeys = {"axi0_port", "axi1_port"};

Result<double> realBetween(std::string_view text, double least, double most)
{
    const auto value = parseReal(text);
    if (!value) {
        return fail("{} is not a number; write it like 0.125 or 500e6", inQuotes(text));
    }
    if (*value < least || *value > most) {
        return fail("{} is out of range; it must be from {:g} to {:g}", inQuotes(text), least, most);
    }
    return *value;
}

Result<int> countFrom(std::string_view text, int least)
{
    constexpr int most = 1'000'000;
    const auto whole = parseInteger(text);
    const auto value = whole ? std::optional(static_cast<double>(*whole)) : parseReal(text);
    if (!value || *value != std::floor(*value) || *value < least || *value > most) {
        return fail("{} is not a whole number from {} to {}", inQuotes(text), least, most);
    }
    return static_cast<int>(*value);
}

void readMemory(KeyReader& reader, const IniSection& system, Memory& memory)
{
    reader.read(system, memoryKey(memory.kind, scaleSuffix), memory.clockScale, "1",
                [](std::string_view text) { return realBetween(text, 1e-6, 1e3); });
    for (const MemoryCount& count : memoryCounts) {
        reader.read(system, memoryKey(memory.kind, count.suffix), memory.*count.field,
                    std::to_string(memory.*count.field),
                    [&](std::string_view text) { return countFrom(text, count.least); });
    }
}

Result<int> portNamed(std::string_view name)
{
    return chooseName("port", name, {"Axi0", "Axi1"}).map([](std::size_t port) { return static_cast<int>(port); });
}

/// What is wrong with where a memory mode puts things in a system; empty if nothing is.
std::string misplacement(const Target& target)
{
    const MemoryKind arena = target.ports.at(target.arenaPort).kind;
    const MemoryKind cache = target.ports.at(target.cachePort).kind;
    if (arena != MemoryKind::Sram && arena != MemoryKind::Dram) {
        return fmt::format("the arena in {}, which the NPU cannot write; it needs Sram or Dram", nameOf(arena));
    }
    if (cache != MemoryKind::Sram) {
        return fmt::format("the cache in {}; it needs Sram", nameOf(cache));
    }
    if (target.ports.at(target.constantsPort).kind == MemoryKind::Sram && target.mode() != MemoryMode::SramOnly) {
        return "the constants in Sram, which is allowed only if all three areas name one port";
    }
    return {};
}

} // namespace

std::string memoryKey(MemoryKind kind, std::string_view suffix)
{
    return fmt::format("{}_{}", nameOf(kind), suffix);
}

const std::vector<std::string>& systemKeys()
{
    static const std::vector<std::string> keys = [] {
        std::vector<std::string> all = {"inherit", std::string(clockKey)};
        all.insert(all.end(), portKeys.begin(), portKeys.end());
        for (const MemoryKind kind : allMemoryKinds) {
            all.push_back(memoryKey(kind, scaleSuffix));
            for (const MemoryCount& count : memoryCounts) {
                all.push_back(memoryKey(kind, count.suffix));
            }
        }
        return all;
    }();
    return keys;
}

const std::vector<std::string>& modeKeys()
{
    static const std::vector<std::string> keys = [] {
        std::vector<std::string> all = {"inherit", std::string(limitKey)};
        for (const Area& area : areas) {
            all.emplace_back(area.key);
        }
        return all;
    }();
    return keys;
}

Result<ResolvedTarget> readTarget(Accelerator accelerator, const IniSection& system, const IniSection& mode)
{
    Target target{.accelerator = accelerator, .systemName = system.name, .memoryModeName = mode.name};
    KeyReader reader;
    reader.require(system, clockKey, target.clockHz, [](std::string_view text) { return realBetween(text, 1, 1e12); });
    for (std::size_t port = 0; port < portKeys.size(); ++port) {
        reader.require(system, portKeys[port], target.ports[port].kind, parseMemoryKind);
    }
    readMemory(reader, system, target.ports[0]);
    if (target.ports[1].kind == target.ports[0].kind) {
        target.ports[1] = target.ports[0];
    } else {
        readMemory(reader, system, target.ports[1]);
    }
    for (const Area& area : areas) {
        reader.require(mode, area.key, target.*area.port, portNamed);
    }
    reader.read(mode, limitKey, target.arenaCacheSize, "no limit", parseByteSize);

    auto values = reader.values();
    if (!values) {
        return fail(values.error());
    }
    if (const std::string problem = misplacement(target); !problem.empty()) {
        return fail("{}: in system {}, memory mode {} puts {}", mode.origin.text(), inQuotes(system.name),
                    inQuotes(mode.name), problem);
    }
    return ResolvedTarget{.target = std::move(target), .values = std::move(*values)};
}

std::string writeTarget(const Target& target)
{
    std::string text = fmt::format("[{}{}]\n{}={}\n", systemPrefix, target.systemName, clockKey, target.clockHz);
    for (std::size_t port = 0; port < portKeys.size(); ++port) {
        text += fmt::format("{}={}\n", portKeys[port], nameOf(target.ports[port].kind));
    }
    for (const Memory& memory : target.ports) {
        text += fmt::format("{}={}\n", memoryKey(memory.kind, scaleSuffix), memory.clockScale);
        for (const MemoryCount& count : memoryCounts) {
            text += fmt::format("{}={}\n", memoryKey(memory.kind, count.suffix), memory.*count.field);
        }
        if (target.ports[0].kind == target.ports[1].kind) {
            break;
        }
    }
    text += fmt::format("\n[{}{}]\n", modePrefix, target.memoryModeName);
    for (const Area& area : areas) {
        text += fmt::format("{}=Axi{}\n", area.key, target.*area.port);
    }
    if (target.arenaCacheSize) {
        text += fmt::format("{}={}\n", limitKey, *target.arenaCacheSize);
    }
    return text;
}

} // namespace weir::config
