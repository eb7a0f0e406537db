#pragma once

#include "program/program.h"
#include "settings/target.h"

namespace weir::npu {

/// Times count from the start of the program. CPU operators take none.
/// A chain's work is all its head's. Its links begin and end where it ends.
struct CommandTiming {
    Cycles reached = 0; ///< When the reader has read its words.
    Cycles issue = 0;   ///< When the reader passes it. A wait lasts from `reached` until then.
    Cycles start = 0;   ///< A kernel's first fetch; when a DMA begins to move bytes.
    Cycles end = 0;
    Cycles macCycles = 0;
    Cycles outputCycles = 0;
    std::array<Cycles, 2> portCycles{}; ///< How long it keeps each port busy.
    std::array<double, 2> portBytes{};  ///< Read and written, without command words.
};

struct SegmentTiming {
    Cycles start = 0;
    Cycles end = 0;
    std::vector<CommandTiming> commands;
};

struct Timing {
    Cycles total = 0;
    Cycles macCycles = 0;
    std::array<double, 2> portBytes{}; ///< With command words.
    std::vector<SegmentTiming> segments;
};

/// The model of docs/hardware/timing.md. It reads only commands, so it judges any compiler's files alike.
[[nodiscard]] Timing estimateTiming(const program::Program& program, const Target& target);

} // namespace weir::npu
