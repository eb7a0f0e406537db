#pragma once

#include "program/program.h"

namespace weir::analyse {

using program::BufferId;
using program::CascadeId;
using program::OperationId;

/// In a compilation of a source model, layer n is operator n. A compiled file has one for each inferred operation.
enum class LayerId : std::int32_t {};

enum class ChainId : std::int32_t {};

using TimeRange = Interval<Cycles>;

/// Steps are counted with plain integers, since ranges of them are everywhere.
inline constexpr int noStep = -1;

enum class StepKind : std::uint8_t { Kernel, Dma, Wait, Nop, Cpu };

/// A command, or an operator that runs on the CPU. A branch counts as a wait, and is not followed.
struct Step {
    StepKind kind = StepKind::Kernel;
    int segment = 0;
    int command = 0;   ///< Within its segment. Meaningless for a CPU operator.
    int cpuBefore = 0; ///< How many CPU operators come before it.
    LayerId layer = none<LayerId>;
    CascadeId cascade = none<CascadeId>;
    ChainId chain = none<ChainId>;
    /// If it is within a chain: the steps from the head to the last link, which run as one. The head has all their
    /// time and traffic.
    Range chainSteps;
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

    Cycles reached = 0;                 ///< When its words have been read.
    std::array<Cycles, 2> portCycles{}; ///< How long its data keep each port busy.
    std::array<double, 2> portBytes{};  ///< Read and written, without command words.

    int cause = noStep; ///< For a wait, the newest kernel or DMA that it waits for.
    Bytes bytes = 0;    ///< Stored by a kernel or a CPU operator, moved by a DMA, or left in place by a NOP.
    double traffic = 0; ///< Bytes read and written on the bus.

    /// A range of the NPU's time within its segment, with the CPU's earlier work counted in.
    [[nodiscard]] TimeRange onWallClock(TimeRange time) const
    {
        return {time.begin + cpuCyclesBefore, time.end + cpuCyclesBefore};
    }

    /// Its span on that clock, with its own time on the CPU.
    [[nodiscard]] TimeRange wallSpan() const { return onWallClock({span.begin, span.end + cpuCycles}); }
};

/// What the kernels wait for.
enum class StallCause : std::uint8_t { Weights, Table, Copy, Commands };
inline constexpr std::array allStallCauses = {StallCause::Weights, StallCause::Table, StallCause::Copy,
                                              StallCause::Commands};

/// A time in which the NPU has a stream to run, but no kernel works.
struct Stall {
    TimeRange time;
    StallCause cause = StallCause::Commands;
    int step = noStep;     ///< Whose span holds it.
    int transfer = noStep; ///< The DMA that runs meanwhile, unless the cause is the commands.
};

struct StallCycles {
    std::array<Cycles, allStallCauses.size()> byCause{};

    void add(const Stall& stall) { byCause[static_cast<std::size_t>(stall.cause)] += stall.time.size(); }
    [[nodiscard]] Cycles of(StallCause cause) const { return byCause[static_cast<std::size_t>(cause)]; }
    [[nodiscard]] Cycles total() const { return byCause[0] + byCause[1] + byCause[2] + byCause[3]; }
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

/// "weights", "lookup table", "copy", "commands".
[[nodiscard]] std::string_view nameOf(StallCause cause);

/// Such as "depthwise" or "max pool".
[[nodiscard]] std::string_view nameOf(program::KernelKind kind);

/// "standard", "fast", "sparse" or "fast sparse".
[[nodiscard]] std::string_view nameOf(program::WeightCoding coding);

} // namespace weir::analyse
