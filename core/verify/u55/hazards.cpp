#include "verify/u55/hazards.h"

#include "verify/u55/blocks.h"
#include "verify/u55/chip.h"

#include <algorithm>

// Two queues hold the kernels and the DMAs that may still be running. A wait shortens one, and so does the hardware's
// limit on what is in flight. Each new command is compared, byte for byte, with all that is left in both.

namespace weir::verify::u55 {
namespace {

constexpr int kernelsInFlight = 2;

template <typename Queue>
void keepNewest(Queue& queue, int count)
{
    while (std::ssize(queue) > count) {
        queue.pop_front();
    }
}

} // namespace

bool HazardChecker::conflicts(const RunningKernel& kernel, const RunningDma& dma)
{
    const ChipSpec& npu = chipSpecOf(m_stream.accelerator);
    const KernelFootprints& touched = kernel.footprints;
    const auto isWritten = [&](const Footprint& operand) { return operand.overlaps(dma.destination, m_budget); };
    if (dma.destination.space() == AddressSpace::Shram) {
        const bool ownsTableBanks = npu.sharesTableBanks() && !kernel.kernel->usesTable();
        if (ownsTableBanks || tableBytesOf(*kernel.kernel, npu).overlaps(dma.destination.hull())) {
            return true;
        }
    }
    return isWritten(touched.ifm) || isWritten(touched.ifm2) || isWritten(touched.ofm) ||
           std::any_of(touched.constants.begin(), touched.constants.end(), isWritten) ||
           touched.ofm.overlaps(dma.source, m_budget);
}

void HazardChecker::checkAfter(const RunningKernel& previous, const RunningKernel& next)
{
    const auto isWritten = [&](const Footprint& input) { return input.overlaps(previous.footprints.ofm, m_budget); };
    if (std::any_of(next.footprints.constants.begin(), next.footprints.constants.end(), isWritten)) {
        m_log.violation("kernel-wait", "The kernel at word {} may still be writing this kernel's weights or scales.",
                        previous.word);
    }
    const int dependency = next.kernel->blockDependency;
    if (dependency == 0) {
        return;
    }
    if (chipSpecOf(m_stream.accelerator).sharesTableBanks() && previous.kernel->usesTable() &&
        !next.kernel->usesTable()) {
        m_log.violation("lut-blockdep",
                        "BLOCKDEP is {}, so the kernel may overwrite the table that the one at word {} still uses.",
                        dependency, previous.word);
    }
    if (isWritten(next.footprints.ifm) || isWritten(next.footprints.ifm2)) {
        const int safe = safeBlockDependency(*previous.kernel, *next.kernel, m_stream, m_budget);
        if (dependency > safe) {
            m_log.violation("blockdep",
                            "BLOCKDEP is {} and may be {} at most: the kernel may read what the one at word {} has "
                            "not yet written.",
                            dependency, safe, previous.word);
        }
    }
}

void HazardChecker::checkTable(const program::Kernel& kernel)
{
    const ChipSpec& npu = chipSpecOf(m_stream.accelerator);
    if (!kernel.usesTable()) {
        if (npu.sharesTableBanks()) {
            m_loaded.reset();
        }
        return;
    }
    const Bytes begin = kernel.tableSlot * tableSlotBytes;
    const Bytes size = tableBytesOf(kernel, npu).size();
    if (begin % size != 0) {
        m_log.violation("lut-load", "A table of {} bytes cannot start in slot {}.", size, kernel.tableSlot);
        return;
    }
    for (Bytes offset = begin; offset < begin + size; offset += alignment) {
        if (!m_loaded[offset / alignment]) {
            m_log.violation("lut-load", "The table in slot {} has not been loaded, or has been destroyed since.",
                            kernel.tableSlot);
            return;
        }
    }
}

void HazardChecker::loadTable(const program::Dma& dma)
{
    const Bytes begin = dma.destination - chipSpecOf(m_stream.accelerator).firstTableBank * bankBytes;
    if (dma.destinationRegion != program::shramRegion) {
        m_log.violation("lut-load", "A DMA into SHRAM needs the region {:#x}, not {:#x}.", program::shramRegion,
                        dma.destinationRegion);
    } else if (begin < 0) {
        m_log.violation("lut-load", "The DMA writes SHRAM at {}, below the table banks.", dma.destination);
    } else {
        for (Bytes unit = ceilDiv(begin, alignment); unit < (begin + dma.length) / alignment; ++unit) {
            m_loaded.set(unit);
        }
    }
}

void HazardChecker::start(const program::Kernel& kernel, const KernelFootprints& footprints, int word)
{
    keepNewest(m_kernels, kernelsInFlight - 1);
    const RunningKernel& next = m_kernels.emplace_back(RunningKernel{&kernel, footprints, word});
    if (m_kernels.size() > 1) {
        checkAfter(m_kernels.front(), next);
    }
    for (auto dma = m_dmas.rbegin(); dma != m_dmas.rend(); ++dma) {
        if (conflicts(next, *dma)) {
            m_log.violation("dma-wait", "The kernel uses bytes that the DMA at word {} may still be moving.",
                            dma->word);
            // One missing wait is one finding.
            keepNewest(m_dmas, static_cast<int>(dma - m_dmas.rbegin()));
            break;
        }
    }
    checkTable(kernel);
}

void HazardChecker::start(const program::Dma& dma, int word)
{
    const RunningDma next{{m_stream.spaceOf(dma.sourceRegion), {dma.source, dma.source + dma.length}},
                          {m_stream.spaceOf(dma.destinationRegion), {dma.destination, dma.destination + dma.length}},
                          word};
    for (auto kernel = m_kernels.rbegin(); kernel != m_kernels.rend(); ++kernel) {
        if (conflicts(*kernel, next)) {
            m_log.violation("kernel-wait", "The DMA touches bytes that the kernel at word {} may still be using.",
                            kernel->word);
            keepNewest(m_kernels, static_cast<int>(kernel - m_kernels.rbegin()));
            break;
        }
    }
    keepNewest(m_dmas, chipSpecOf(m_stream.accelerator).dmasInFlight - 1);
    for (const RunningDma& earlier : m_dmas) {
        if (earlier.destination.overlaps(next.source, m_budget) ||
            earlier.source.overlaps(next.destination, m_budget) ||
            earlier.destination.overlaps(next.destination, m_budget)) {
            m_log.violation("dma-wait", "The DMA touches bytes that the one at word {} may still be moving.",
                            earlier.word);
        }
    }
    m_dmas.push_back(next);
    if (next.destination.space() == AddressSpace::Shram) {
        loadTable(dma);
    }
}

void HazardChecker::wait(program::Wait wait)
{
    if (wait.queue == program::Wait::Queue::Kernels) {
        keepNewest(m_kernels, wait.unfinished);
    } else {
        keepNewest(m_dmas, wait.unfinished);
    }
}

} // namespace weir::verify::u55
