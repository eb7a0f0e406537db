#pragma once

#include "cpu/runtime.h"
#include "cpu/timing.h"
#include "program/program.h"
#include "settings/settings.h"

namespace weir {

/// What a compiled model takes of a firmware: the figures that the budgets are held against.
struct FirmwareNeeds {
    Bytes limitedBytes = 0;     ///< What the limit applies to: the planned arena or, in Dedicated SRAM mode, the cache.
    Bytes tensorArenaBytes = 0; ///< With the runtime's part, as in the C header. It may lie in DRAM.
    Bytes sramBytes = 0;        ///< Whichever of the tensor arena, the cache and the file lie in SRAM.
    Bytes flashBytes = 0;       ///< The file.
    double npuSeconds = 0;
    cpu::CpuTime cpu;

    /// Only a lower bound if any operator is untimed.
    [[nodiscard]] double seconds() const { return npuSeconds + cpu.seconds; }
};

/// What TFLite Micro's arena must hold of the plan: the larger of regions 1 and 2, since it lays one over the other.
[[nodiscard]] Bytes plannedArenaBytes(const program::Program& program);

/// What it needs beyond that.
[[nodiscard]] Bytes leastRuntimeBytes(const program::Program& program, const cpu::RuntimeNeeds& runtime);

/// The same, with the margin and any allowance for unknown kernels.
[[nodiscard]] Bytes defaultRuntimeBytes(const program::Program& program, const cpu::RuntimeNeeds& runtime);

/// The buffers that ExecuTorch plans for a whole method, and the user's allowance for the rest of its runtime. They are
/// taken to lie beside the scratch. 0 for any other model.
[[nodiscard]] Bytes methodMemoryBytes(const Model& model, const Settings& settings);

[[nodiscard]] bool isInSram(const Target& target, int port);

/// The sum of those that the target keeps in SRAM.
[[nodiscard]] Bytes bytesInSram(const Target& target, Bytes arenaBytes, Bytes cacheBytes, Bytes fileBytes);

/// `model` is the one whose indices the program uses.
[[nodiscard]] FirmwareNeeds firmwareNeedsOf(const Model& model, const program::Program& program,
                                            const cpu::RuntimeNeeds& runtime, Bytes fileBytes, Cycles npuCycles,
                                            const Settings& settings);

} // namespace weir
