#pragma once

#include "analyse/layers.h"
#include "analyse/memory.h"
#include "settings/target.h"

namespace weir::analyse {

struct Totals {
    Bytes sramBytes = 0; ///< What the limit applies to: the arena or, in Dedicated SRAM mode, the cache.
    Bytes arenaBytes = 0;
    Bytes cacheBytes = 0;
    Bytes constantBytes = 0;    ///< Region 0.
    Bytes streamBytes = 0;      ///< Command words.
    Bytes cpuConstantBytes = 0; ///< The weights of CPU operators.
    Bytes flashBytes = 0;       ///< The sum of those three. In SRAM Only mode they take SRAM, outside the limit.
    double clockHz = 1;
    double seconds = 0; ///< Of NPU work alone.
    cpu::CpuTime cpu;
    Cycles stallCycles = 0;             ///< At waits and loads.
    StallCycles stalls;                 ///< All the time in which no kernel works.
    Cycles computeCycles = 0;           ///< With instant memory.
    std::array<Cycles, 2> portCycles{}; ///< How long each port is busy.
    std::array<double, 2> portBytes{};
    std::int64_t macs = 0;
    double macUtilisation = 0;
    int cpuOperators = 0;
    int npuOperators = 0; ///< Every other layer.
    int npuRegions = 0;   ///< If there are none, there is no estimate to show.
    int kernels = 0;
    int dmas = 0;
    int waits = 0;
    int nops = 0;
};

/// One subgraph's part in a program. The steps, and so the estimate, take each subgraph once.
struct SubgraphUse {
    std::string role; ///< Such as "the body of WHILE #2". Plain text.
    bool isEntryPoint = false;
    Range steps;       ///< With those of the callees that follow their calls.
    Cycles cycles = 0; ///< Of its own steps.
    int npuOperators = 0;
    int cpuOperators = 0;
};

/// What a program does over time. It follows from the commands that are exported; analyse/queries.h asks it more.
struct Analysis {
    Cycles cycles = 0;
    Totals totals;
    bool isInferred = false; ///< There were no notes, so layers, buffers and cascades come from the addresses.

    std::vector<Step> steps; ///< In the order of the program, which is also that of their spans.
    StepLanes lanes;
    std::vector<Stall> stalls; ///< In order of time. With the kernels' slices, they fill the NPU's time.
    IdVector<LayerId, Layer> layers;
    IdVector<OperationId, OperationUse> operations;
    IdVector<CascadeId, Cascade> cascades;
    IdVector<ChainId, Chain> chains;
    IdVector<BufferId, Buffer> buffers;
    std::vector<SubgraphUse> subgraphs;
    /// The SRAM that the limit applies to; then, in Dedicated SRAM mode, the external arena.
    std::vector<MemoryUse> memories;

    [[nodiscard]] const MemoryUse& sram() const { return memories.front(); }
    [[nodiscard]] double secondsOf(Cycles count) const { return count / totals.clockHz; }

    /// On the NPU or the CPU. 0 if it is unknown.
    [[nodiscard]] double secondsOf(const Layer& layer) const
    {
        return layer.cpuTime ? layer.cpuTime->seconds : secondsOf(layer.cycles);
    }
};

/// `model` is the one whose indices the program uses.
[[nodiscard]] Analysis analyseProgram(const program::Program& program, const Model& model, const Target& target,
                                      const CpuSpec& cpu);

} // namespace weir::analyse
