#pragma once

#include "analyse/family.h"
#include "analyse/steps.h"
#include "cpu/timing.h"

namespace weir::analyse {

enum class Placement : std::uint8_t {
    Npu,
    Cpu,
    Fused,   ///< It rides on `host`.
    Removed, ///< Bypassed or folded: it has no commands.
};

/// What takes most of a layer's time.
enum class Bound : std::uint8_t { None, Compute, Sram, Flash, Dram };

struct Layer {
    OperatorId op = none<OperatorId>; ///< None for an operation that was inferred from a compiled file.
    int subgraph = 0;
    std::string name; ///< Short, and plain text from the model.
    std::string fullName;
    std::string type;
    Family family = Family::Other;
    Shape shape; ///< Of its first output.
    Placement placement = Placement::Removed;
    LayerId host = none<LayerId>;
    CascadeId cascade = none<CascadeId>;
    ChainId chain = none<ChainId>; ///< The first that it has a part in.
    std::vector<int> steps;
    std::vector<BufferId> buffers; ///< All that it reads or writes.
    int stripes = 0;
    int stripeRows = 0;

    Cycles cycles = 0;                  ///< The spans of its steps, so that layers add up to the whole.
    Cycles stallCycles = 0;             ///< Of those, spent at waits and loads.
    StallCycles stalls;                 ///< Of those, all in which no kernel works.
    Cycles macCycles = 0;               ///< For which the MAC array works.
    Cycles outputCycles = 0;            ///< Likewise the output stage.
    Cycles computeCycles = 0;           ///< What the MACs or the output stage would need with instant memory.
    std::array<Cycles, 2> portCycles{}; ///< The time that each port answers for (analyse/time_use.h).
    std::array<double, 2> portBytes{};
    Bound bound = Bound::None;
    std::int64_t macs = 0;          ///< The source operator's own, unless it is on the CPU or removed.
    std::int64_t performedMacs = 0; ///< By its kernels, with any zeros that a rewrite added.
    double macUtilisation = 0;      ///< From 0 to 1.
    Bytes weightBytes = 0;          ///< Encoded, with scale records; 0 where an earlier layer's serve.
    program::WeightSharing sharing = program::WeightSharing::Own;
    std::optional<program::WeightCoding> weightCoding; ///< Of its largest weight stream, if it has any.
    Bytes liveBytes = 0;                               ///< The most that is live in SRAM during any of its steps.
    std::optional<cpu::OperatorTime> cpuTime;          ///< If it runs on the CPU, and its time is known.
};

struct OperationUse : program::OperationNote {
    LayerId layer = none<LayerId>;
    std::string type;                 ///< Such as "depthwise 3x3".
    std::vector<int> steps;           ///< Its kernels or copies.
    std::vector<BufferId> inputs;     ///< Without weights and constants.
    BufferId output = none<BufferId>; ///< None if it hands its result on in a chain.
    ChainId chain = none<ChainId>;
};

/// Operations that run as one, each handing its result to the next. Those results have no buffer.
struct Chain {
    std::string name;                    ///< "Ch1"
    std::vector<OperationId> operations; ///< The head first.
    std::vector<LayerId> layers;         ///< Theirs, once each.
    std::vector<int> heads;              ///< The step that begins each run: one for each stripe and depth slice.
    Cycles cycles = 0;                   ///< All of which count towards the head's layer.
    Bytes chainedBytes = 0;              ///< What is handed on, and so is neither written nor read.
};

struct Cascade : program::CascadeNote {
    std::string name; ///< "C1"
    std::vector<LayerId> layers;
    std::vector<BufferId> buffers; ///< Its columns: each operation's inputs, then its output, once each.
    Range steps;
    TimeRange time; ///< Those of different cascades never overlap.
};

/// "NPU", "CPU", "fused", "removed".
[[nodiscard]] std::string_view nameOf(Placement placement);

/// "", "compute", "SRAM", "flash", "DRAM".
[[nodiscard]] std::string_view nameOf(Bound bound);

} // namespace weir::analyse
