#pragma once

#include "program/program.h"

namespace weir::analyse {

using program::BufferId;
using program::CascadeId;
using program::OperationId;

/// In a compilation of a source model, layer n is operator n. A compiled file has one for each inferred operation.
enum class LayerId : std::int32_t {};

using TimeRange = Interval<Cycles>;

/// Steps are counted with plain integers, since ranges of them are everywhere.
inline constexpr int noStep = -1;

enum class StepKind : std::uint8_t { Kernel, Dma, Wait, Nop, Cpu };

/// A command, or an operator that runs on the CPU.
struct Step {
    StepKind kind = StepKind::Kernel;
    int segment = 0;
    int command = 0;   ///< Within its segment. Meaningless for a CPU operator.
    int cpuBefore = 0; ///< How many CPU operators come before it.
    LayerId layer = none<LayerId>;
    CascadeId cascade = none<CascadeId>;
    program::CommandNote note; ///< The compiler's, or inferred.

    /// When it is the current step. Spans follow one another without gaps, and add up to the whole estimate.
    /// A wait's is the stall that it causes; that of a transfer hidden behind a kernel is empty.
    TimeRange span;
    /// When its own engine works on it. These never overlap within a lane. Empty for a NOP and a CPU operator.
    TimeRange slice;

    /// Spans and slices count the NPU's time alone. These are the CPU's, in cycles of the NPU's clock: that of all
    /// earlier steps, and its own. An operator whose time is unknown adds nothing.
    Cycles cpuCyclesBefore = 0;
    Cycles cpuCycles = 0;

    int cause = noStep; ///< For a wait, the newest kernel or DMA that it waits for.
    Bytes bytes = 0;    ///< Written by a kernel or a CPU operator, moved by a DMA, or left in place by a NOP.
    double traffic = 0; ///< Bytes read and written on the bus.

    /// A range of the NPU's time within its segment, with the CPU's earlier work counted in.
    [[nodiscard]] TimeRange onWallClock(TimeRange time) const
    {
        return {time.begin + cpuCyclesBefore, time.end + cpuCyclesBefore};
    }

    /// Its span on that clock, with its own time on the CPU.
    [[nodiscard]] TimeRange wallSpan() const { return onWallClock({span.begin, span.end + cpuCycles}); }
};

/// Steps, in order of time.
struct StepLanes {
    std::vector<int> kernels;
    std::vector<int> dmas; ///< NOPs too.
    std::vector<int> waits;
    std::vector<int> cpu;
};

/// "kernel", "DMA", "wait", "NOP", "CPU".
[[nodiscard]] std::string_view nameOf(StepKind kind);

/// Such as "depthwise" or "max pool".
[[nodiscard]] std::string_view nameOf(program::KernelKind kind);

} // namespace weir::analyse
