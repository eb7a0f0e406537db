#pragma once

#include "verify/u55/chip.h"
#include "verify/u55/operands.h"

#include <bitset>
#include <deque>

namespace weir::verify::u55 {

/// Follows what may still be running as one stream is read, and which tables are loaded: `dma-wait`, `kernel-wait`,
/// `blockdep`, `lut-load` and `lut-blockdep` (docs/hardware/legality.md, sections 6 to 8).
class HazardChecker {
public:
    HazardChecker(const CommandStream& stream, OverlapBudget& budget, FindingsLog& log)
        : m_stream(stream), m_budget(budget), m_log(log)
    {
    }

    /// `kernel` must outlive this object.
    void start(const program::Kernel& kernel, const KernelFootprints& footprints, int word);
    void start(const program::Dma& dma, int word);
    void wait(program::Wait wait);

private:
    struct RunningKernel {
        const program::Kernel* kernel;
        KernelFootprints footprints;
        int word;
    };
    struct RunningDma {
        Footprint source;
        Footprint destination;
        int word;
    };

    [[nodiscard]] bool conflicts(const RunningKernel& kernel, const RunningDma& dma);
    void checkAfter(const RunningKernel& previous, const RunningKernel& next);
    void checkTable(const program::Kernel& kernel);
    void loadTable(const program::Dma& dma);

    const CommandStream& m_stream;
    OverlapBudget& m_budget;
    FindingsLog& m_log;
    std::deque<RunningKernel> m_kernels;
    std::deque<RunningDma> m_dmas;
    std::bitset<tableSlots * tableSlotBytes / alignment> m_loaded; ///< By 16 bytes of the table banks.
};

} // namespace weir::verify::u55
