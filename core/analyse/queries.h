#pragma once

#include "analyse/analysis.h"

#include <span>

/// Pure functions of an analysis and a cursor, cheap enough for every frame.
namespace weir::analyse {

/// The step whose span holds `time`, or else the first or last. `noStep` if there are none.
[[nodiscard]] int stepAt(const Analysis& analysis, Cycles time);

/// The command behind a step; null for a CPU operator.
[[nodiscard]] const program::Command* commandOf(const program::Program& program, const Step& step);

/// The step that a word of a segment's stream belongs to, or `noStep`.
[[nodiscard]] int stepOfWord(const Analysis& analysis, const program::Program& program, int fileOperator, int word);

/// The layer of an operator of the model, if it has one.
[[nodiscard]] LayerId layerOf(const Analysis& analysis, OperatorId op);

/// "#3 depthwise_conv2d_1".
[[nodiscard]] std::string labelOf(const Analysis& analysis, LayerId layer);

/// One line, such as "depthwise 3x3, rows 4-7" or "wait for DMA into #3 conv weights".
[[nodiscard]] std::string describeStep(const Analysis& analysis, const program::Program& program, int step);

/// Those within the spans of some steps.
[[nodiscard]] std::span<const Stall> stallsOf(const Analysis& analysis, Range steps);

/// A sentence, such as "The weights of #3 conv are still being loaded."
[[nodiscard]] std::string describeStall(const Analysis& analysis, const Stall& stall);

/// A layer's longest kernel, or null if it has none.
[[nodiscard]] const program::Kernel* mainKernelOf(const Analysis& analysis, const program::Program& program,
                                                  LayerId layer);

/// Such as "Ch1: convolution 3x3 of #3, then add of #4".
[[nodiscard]] std::string describeChain(const Analysis& analysis, ChainId chain);

/// Why a layer takes the time that it does, in a sentence or two. Empty if it takes none, and is in no chain.
[[nodiscard]] std::string explainTime(const Analysis& analysis, LayerId layer);

/// What is live in one of `analysis.memories` during any step, written as the peaks are.
[[nodiscard]] Peak liveAt(const Analysis& analysis, const MemoryUse& memory, int step);

/// The step at which the most SRAM is live in feature maps. Weight buffers are left out, since they fill whatever room
/// there is. Its step is `noStep` if there are none.
[[nodiscard]] Peak featureMapPeak(const Analysis& analysis);

struct RangeTotals {
    Cycles cycles = 0;
    Cycles cpuCycles = 0; ///< Of the operators whose time is known, on the NPU's clock.
    StallCycles stalls;
    double traffic = 0; ///< Bytes on the bus.
    Bytes dmaBytes = 0;
    Bytes liveBytes = 0; ///< The most in SRAM.
    int kernels = 0;
    int dmas = 0;
};

[[nodiscard]] RangeTotals totalsOf(const Analysis& analysis, Range steps);

enum class SlotState : std::uint8_t { Empty, Writing, Reading, Kept, Dead };

struct Slot {
    SlotState state = SlotState::Empty;
    int row = -1; ///< Of the tensor.

    friend bool operator==(const Slot&, const Slot&) = default;
};

/// What each physical row of a buffer holds during a step.
[[nodiscard]] std::vector<Slot> slotsAt(const Analysis& analysis, BufferId buffer, int step);

/// Some output rows of an operation, and what they need. Depth slices are merged.
struct StripeUse {
    Range steps;
    program::Access output;
    std::vector<program::Access> inputs;
};

/// In the order in which they run.
[[nodiscard]] std::vector<StripeUse> stripesOf(const Analysis& analysis, OperationId operation);

/// `rows` itself, then the rows of each earlier buffer of the cascade that it depends on, forks included.
[[nodiscard]] std::vector<program::Access> rowsNeeded(const Analysis& analysis, CascadeId cascade,
                                                      program::Access rows);

} // namespace weir::analyse
