#pragma once

#include "verify/rules/operands.h"

#include <bitset>
#include <deque>

namespace weir::verify {

/// Follows what may still be running as one stream is read: `dma-wait` and `kernel-wait` (docs/hardware/legality.md,
/// section 6). A chain takes one place in the queue.
class QueueChecker {
public:
    struct RunningKernel {
        KernelFootprints footprints;
        ByteRange ownMemory; ///< The bytes of the NPU's own memory that no DMA may write meanwhile.
        int word;
        bool isLink;
    };

    QueueChecker(const CommandStream& stream, int dmasInFlight, OverlapBudget& budget, FindingsLog& log)
        : m_stream(stream), m_dmasInFlight(dmasInFlight), m_budget(budget), m_log(log)
    {
    }

    /// Returns the kernel that it may overlap with, which is the last of its chain, or null. A link gets null.
    const RunningKernel* start(const RunningKernel& kernel);
    void start(const program::Dma& dma, int word);
    void wait(program::Wait wait);

    [[nodiscard]] bool isIdle() const { return m_kernels.empty() && m_dmas.empty(); }

private:
    struct RunningDma {
        Footprint source;
        Footprint destination;
        Footprint indices;
        int word;
    };

    [[nodiscard]] bool conflicts(const RunningKernel& kernel, const RunningDma& dma);
    [[nodiscard]] bool overwrites(const Footprint& written, const RunningDma& dma);
    void keepNewestKernels(int count);
    void keepNewestDmas(int count);

    const CommandStream& m_stream;
    int m_dmasInFlight;
    OverlapBudget& m_budget;
    FindingsLog& m_log;
    std::vector<RunningKernel> m_kernels;
    std::deque<RunningDma> m_dmas;
};

/// Which of the 2,048 bytes for tables a stream has loaded. Addresses count from the first of those.
class LoadedTables {
public:
    void load(ByteRange bytes);
    void forget() { m_isLoaded.reset(); }

    /// `lut-load`.
    void checkHolds(ByteRange bytes, int slot, FindingsLog& log) const;

private:
    std::bitset<2048 / alignment> m_isLoaded;
};

} // namespace weir::verify
