#include "verify/rules/queues.h"

#include <algorithm>

// Two queues hold the kernels and the DMAs that may still be running. A wait shortens one, and so does the hardware's
// limit on what is in flight. Each new command is compared, byte for byte, with all that is left in both.

namespace weir::verify {
namespace {

constexpr int kernelsInFlight = 2;

} // namespace

void QueueChecker::keepNewestKernels(int count)
{
    auto heads = std::ranges::count(m_kernels, false, &RunningKernel::isLink);
    auto kept = m_kernels.begin();
    for (; kept != m_kernels.end() && (heads > count || kept->isLink); ++kept) {
        heads -= kept->isLink ? 0 : 1;
    }
    m_kernels.erase(m_kernels.begin(), kept);
}

void QueueChecker::keepNewestDmas(int count)
{
    while (std::ssize(m_dmas) > count) {
        m_dmas.pop_front();
    }
}

bool QueueChecker::overwrites(const Footprint& written, const RunningDma& dma)
{
    return written.overlaps(dma.source, m_budget) || written.overlaps(dma.destination, m_budget) ||
           written.overlaps(dma.indices, m_budget);
}

bool QueueChecker::conflicts(const RunningKernel& kernel, const RunningDma& dma)
{
    const KernelFootprints& touched = kernel.footprints;
    const Footprint& written = dma.destination;
    return (written.space() == AddressSpace::Shram && kernel.ownMemory.overlaps(written.hull())) ||
           touched.ifm.overlaps(written, m_budget) || touched.ifm2.overlaps(written, m_budget) ||
           touched.hasWeightsIn(written, m_budget) || overwrites(touched.ofm, dma);
}

const QueueChecker::RunningKernel* QueueChecker::start(const RunningKernel& kernel)
{
    if (!kernel.isLink) {
        keepNewestKernels(kernelsInFlight - 1);
    }
    m_kernels.push_back(kernel);
    const RunningKernel* previous = kernel.isLink || m_kernels.size() == 1 ? nullptr : &m_kernels.end()[-2];
    if (previous != nullptr && kernel.footprints.hasWeightsIn(previous->footprints.ofm, m_budget)) {
        m_log.violation("kernel-wait", "The kernel at word {} may still be writing this kernel's weights or scales.",
                        previous->word);
    }
    for (auto dma = m_dmas.rbegin(); dma != m_dmas.rend(); ++dma) {
        if (conflicts(kernel, *dma)) {
            m_log.violation("dma-wait", "The kernel uses bytes that the DMA at word {} may still be moving.",
                            dma->word);
            // One missing wait is one finding.
            keepNewestDmas(static_cast<int>(dma - m_dmas.rbegin()));
            break;
        }
    }
    return previous;
}

void QueueChecker::start(const program::Dma& dma, int word)
{
    const auto footprintOf = [&](const program::RunGrid& runs) {
        return Footprint(m_stream.spaceOf(runs.region), runs);
    };
    const RunningDma next{footprintOf(dma.sourceRuns()), footprintOf(dma.destinationRuns()),
                          footprintOf(dma.indexRuns()), word};
    for (auto kernel = m_kernels.rbegin(); kernel != m_kernels.rend(); ++kernel) {
        if (conflicts(*kernel, next)) {
            m_log.violation("kernel-wait", "The DMA touches bytes that the kernel at word {} may still be using.",
                            kernel->word);
            m_kernels.erase(m_kernels.begin(), kernel.base());
            break;
        }
    }
    keepNewestDmas(m_dmasInFlight - 1);
    for (const RunningDma& earlier : m_dmas) {
        if (overwrites(earlier.destination, next) || overwrites(next.destination, earlier)) {
            m_log.violation("dma-wait", "The DMA touches bytes that the one at word {} may still be moving.",
                            earlier.word);
        }
    }
    m_dmas.push_back(next);
}

void QueueChecker::wait(program::Wait wait)
{
    if (wait.queue == program::Wait::Queue::Kernels) {
        keepNewestKernels(wait.unfinished);
    } else {
        keepNewestDmas(wait.unfinished);
    }
}

void LoadedTables::load(ByteRange bytes)
{
    for (Bytes unit = ceilDiv(bytes.begin, alignment); unit < bytes.end / alignment; ++unit) {
        m_isLoaded.set(unit);
    }
}

void LoadedTables::checkHolds(ByteRange bytes, int slot, FindingsLog& log) const
{
    for (Bytes offset = bytes.begin; offset < bytes.end; offset += alignment) {
        if (!m_isLoaded[offset / alignment]) {
            log.violation("lut-load", "The table in slot {} has not been loaded, or has been destroyed since.", slot);
            return;
        }
    }
}

} // namespace weir::verify
