#include "verify/u55/hazards.h"

#include "verify/u55/blocks.h"
#include "verify/u55/operands.h"

namespace weir::verify::u55 {

void HazardChecker::checkTable(const program::Kernel& kernel)
{
    const Bytes begin = kernel.tableSlot * tableSlotBytes;
    const Bytes size = tableBytesOf(kernel, m_npu).size();
    if (begin % size != 0) {
        m_log.violation("lut-load", "A table of {} bytes cannot start in slot {}.", size, kernel.tableSlot);
    } else {
        m_tables.checkHolds({begin, begin + size}, kernel.tableSlot, m_log);
    }
}

void HazardChecker::start(const KernelFootprints& footprints, int word)
{
    const program::Kernel& kernel = *footprints.kernel;
    const bool ownsTableBanks = m_npu.sharesTableBanks() && !kernel.usesTable();
    const ByteRange shram = ownsTableBanks ? ByteRange{0, m_stream.shramBytes} : tableBytesOf(kernel, m_npu);
    if (const QueueChecker::RunningKernel* previous = m_queues.start({footprints, shram, word, false})) {
        if (ownsTableBanks && kernel.blockDependency > 0 && previous->footprints.kernel->usesTable()) {
            m_log.violation("lut-blockdep",
                            "BLOCKDEP is {}, so the kernel may overwrite the table that the one at word {} still uses.",
                            kernel.blockDependency, previous->word);
        }
        checkBlockDependency(previous->footprints, previous->word, footprints, jobNumberingOf(kernel), m_budget, m_log);
    }
    if (kernel.usesTable()) {
        checkTable(kernel);
    } else if (ownsTableBanks) {
        m_tables.forget();
    }
}

void HazardChecker::start(const program::Dma& dma, int word)
{
    m_queues.start(dma, word);
    if (m_stream.spaceOf(dma.destinationRegion) != AddressSpace::Shram) {
        return;
    }
    const Bytes begin = dma.destination - m_npu.firstTableBank * bankBytes;
    if (dma.destinationRegion != program::shramRegion) {
        m_log.violation("lut-load", "A DMA into SHRAM needs the region {:#x}, not {:#x}.", program::shramRegion,
                        dma.destinationRegion);
    } else if (begin < 0) {
        m_log.violation("lut-load", "The DMA writes SHRAM at {}, below the table banks.", dma.destination);
    } else {
        m_tables.load({begin, begin + dma.length});
    }
}

} // namespace weir::verify::u55
