#pragma once

#include "base/units.h"
#include "settings/accelerator.h"
#include "settings/behaviours.h"
#include "settings/firmware.h"

#include <algorithm>
#include <string>

namespace weir {

enum class MemoryKind { Sram, Dram, OnChipFlash, OffChipFlash };

/// The memory behind one bus port.
struct Memory {
    MemoryKind kind = MemoryKind::Sram;
    double clockScale = 1;
    int portsUsed = 1;
    int readLatency = 0;
    int writeLatency = 0;
    int maxReads = 0; ///< Transactions in flight; 0 for the driver's default.
    int maxWrites = 0;
    int burstLength = 1; ///< In bytes; 1 if the system does not say.

    friend bool operator==(const Memory&, const Memory&) = default;
};

/// The ports that a system gives a memory, but no more than the accelerator has.
[[nodiscard]] inline int portsReaching(const Memory& memory, const AcceleratorSpec& spec)
{
    const int buses = memory.kind == MemoryKind::Sram ? spec.sramBuses : spec.externalBuses;
    return buses > 0 ? std::min(memory.portsUsed, buses) : memory.portsUsed;
}

/// An accelerator in a system, with every value resolved.
struct Target {
    Accelerator accelerator = Accelerator::U55x256;
    std::string systemName;
    std::string memoryModeName;
    double clockHz = 1;
    std::array<Memory, 2> ports;
    int constantsPort = 1; ///< Region 0 and the command stream.
    int arenaPort = 0;     ///< Region 1.
    int cachePort = 0;     ///< Region 2.
    std::optional<Bytes> arenaCacheSize;
    std::optional<Board> board;
    BehaviourProfile profile;

    [[nodiscard]] MemoryMode mode() const
    {
        if (arenaPort != cachePort) {
            return MemoryMode::DedicatedSram;
        }
        return constantsPort == arenaPort ? MemoryMode::SramOnly : MemoryMode::SharedSram;
    }

    friend bool operator==(const Target&, const Target&) = default;
};

/// The system and memory mode that are used when none is named.
[[nodiscard]] Target defaultTarget(Accelerator accelerator);

/// For built-in names only, such as "Ethos_U55_High_End_Embedded" and "Shared_Sram".
[[nodiscard]] Target builtInTarget(Accelerator accelerator, std::string_view system, std::string_view memoryMode);

} // namespace weir
