#pragma once

#include "verify/rules/queues.h"
#include "verify/u55/chip.h"

namespace weir::verify::u55 {

/// Follows what may still be running as one stream is read, and which tables are loaded: `dma-wait`, `kernel-wait`,
/// `blockdep`, `lut-load` and `lut-blockdep` (docs/hardware/legality.md, sections 6 to 8).
class HazardChecker {
public:
    HazardChecker(const CommandStream& stream, OverlapBudget& budget, FindingsLog& log)
        : m_npu(chipSpecOf(stream.accelerator)), m_stream(stream), m_budget(budget), m_log(log),
          m_queues(stream, m_npu.dmasInFlight, budget, log)
    {
    }

    void start(const KernelFootprints& footprints, int word);
    void start(const program::Dma& dma, int word);
    void wait(program::Wait wait) { m_queues.wait(wait); }

private:
    void checkTable(const program::Kernel& kernel);

    const ChipSpec& m_npu;
    const CommandStream& m_stream;
    OverlapBudget& m_budget;
    FindingsLog& m_log;
    QueueChecker m_queues;
    LoadedTables m_tables;
};

} // namespace weir::verify::u55
