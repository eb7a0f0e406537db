// One pass over the commands, keeping the kernels and the DMAs that may still be running. A command that shares bytes
// with one of the other kind, where either writes them, gets a wait for the newest such one. Between two kernels the
// block dependency does that job.

#include "npu/u55/hazards.h"

#include "npu/u55/block_dependency.h"
#include "npu/u55/insertions.h"
#include "npu/u55/touched_bytes.h"

#include <deque>

namespace weir::npu::u55 {
namespace {

using Queue = program::Wait::Queue;

struct Span {
    int region = 0;
    ByteRange bytes;

    [[nodiscard]] bool overlaps(const Span& other) const
    {
        return region == other.region && bytes.overlaps(other.bytes);
    }
};

Span sourceOf(const program::Dma& dma)
{
    return {dma.sourceRegion, {dma.source, dma.source + dma.length}};
}

Span destinationOf(const program::Dma& dma)
{
    return {dma.destinationRegion, {dma.destination, dma.destination + dma.length}};
}

bool conflict(const program::Dma& a, const program::Dma& b)
{
    return destinationOf(a).overlaps(sourceOf(b)) || destinationOf(a).overlaps(destinationOf(b)) ||
           sourceOf(a).overlaps(destinationOf(b));
}

bool touchesTable(const program::Kernel& kernel, ByteRange shram, const ChipSpec& spec)
{
    if (!kernel.usesTable()) {
        return spec.sharesTableBanks();
    }
    const Bytes length = kernel.arithmetic.activation.clipsAsInt8 ? 1024
                         : program::bytesOf(kernel.ofm.type) == 2 ? 2048
                                                                  : 256;
    const Bytes first = spec.firstTableBank * bankBytes + kernel.tableSlot * tableSlotBytes;
    return shram.overlaps({first, first + length});
}

bool conflict(const program::Kernel& kernel, const program::Dma& dma, const ChipSpec& spec)
{
    const Span written = destinationOf(dma);
    if (written.region == program::shramRegion) {
        return touchesTable(kernel, written.bytes, spec);
    }
    bool overwritesWeights = false;
    kernel.forEachWeightRange(
        [&](int region, ByteRange bytes) { overwritesWeights |= written.overlaps({region, bytes}); });
    if (overwritesWeights) {
        return true;
    }
    const TouchedBytes output(kernel.ofm, kernel.size);
    return output.overlaps(written.region, written.bytes) || output.overlaps(dma.sourceRegion, sourceOf(dma).bytes) ||
           TouchedBytes(kernel.ifm, kernel.ifmSize()).overlaps(written.region, written.bytes) ||
           (kernel.readsIfm2() && TouchedBytes(kernel.ifm2, kernel.ifm2Size()).overlaps(written.region, written.bytes));
}

class HazardResolver {
public:
    HazardResolver(const ChipSpec& spec, bool overlapKernels) : m_spec(spec), m_overlapKernels(overlapKernels) {}

    std::vector<program::Command> run(std::vector<program::Command> commands)
    {
        m_commands = std::move(commands);
        for (m_position = 0; m_position < m_commands.size(); ++m_position) {
            program::Command& command = m_commands[m_position];
            if (auto* kernel = std::get_if<program::Kernel>(&command.action)) {
                prepareKernel(*kernel, command.note);
            } else if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
                prepareDma(*dma, command.note);
            }
        }
        insertAll(m_waits, m_commands);
        return std::move(m_commands);
    }

private:
    static constexpr std::size_t kernelsInFlight = 2;

    template <typename T>
    [[nodiscard]] const T& actionAt(std::size_t index) const
    {
        return std::get<T>(m_commands[index].action);
    }

    void prepareKernel(program::Kernel& kernel, const program::CommandNote& note)
    {
        waitFor(Queue::Dmas, note,
                [&](std::size_t dma) { return conflict(kernel, actionAt<program::Dma>(dma), m_spec); });
        if (m_previousKernel && m_overlapKernels) {
            kernel.blockDependency =
                largestBlockDependency(actionAt<program::Kernel>(*m_previousKernel), kernel, m_spec);
        }
        m_previousKernel = m_position;
        join(m_kernels, kernelsInFlight);
    }

    void prepareDma(const program::Dma& dma, const program::CommandNote& note)
    {
        waitFor(Queue::Kernels, note,
                [&](std::size_t kernel) { return conflict(actionAt<program::Kernel>(kernel), dma, m_spec); });
        // Passing a DMA itself waits for the oldest of a full queue.
        const auto inFlight = static_cast<std::size_t>(m_spec.dmasInFlight);
        m_dmas.resize(std::min(m_dmas.size(), inFlight - 1));
        waitFor(Queue::Dmas, note, [&](std::size_t other) { return conflict(dma, actionAt<program::Dma>(other)); });
        join(m_dmas, inFlight);
    }

    void join(std::deque<std::size_t>& unfinished, std::size_t capacity)
    {
        unfinished.push_front(m_position);
        unfinished.resize(std::min(unfinished.size(), capacity));
    }

    template <typename Conflicts>
    void waitFor(Queue queue, const program::CommandNote& note, Conflicts conflicts)
    {
        std::deque<std::size_t>& unfinished = queue == Queue::Kernels ? m_kernels : m_dmas;
        for (std::size_t newer = 0; newer < unfinished.size(); ++newer) {
            if (!conflicts(unfinished[newer])) {
                continue;
            }
            const program::CommandNote& dma = queue == Queue::Dmas ? m_commands[unfinished[newer]].note : note;
            const program::CommandNote ofWait = {
                .operation = note.operation, .output = dma.output, .purpose = dma.purpose};
            unfinished.resize(newer);
            if (queue == Queue::Dmas && newer > 0) {
                // No known stream has DMA_WAIT 1, so wait for all, but ahead of the newer DMA.
                m_waits.emplace(unfinished.front(), program::Command{program::Wait{queue, 0}, ofWait});
            } else {
                m_waits.emplace(m_position, program::Command{program::Wait{queue, static_cast<int>(newer)}, ofWait});
            }
            return;
        }
    }

    const ChipSpec& m_spec;
    bool m_overlapKernels;
    std::vector<program::Command> m_commands;
    std::size_t m_position = 0;
    Insertions m_waits;
    std::deque<std::size_t> m_kernels; ///< Those that may be unfinished, the newest first.
    std::deque<std::size_t> m_dmas;
    std::optional<std::size_t> m_previousKernel;
};

} // namespace

std::vector<program::Command> resolveHazards(std::vector<program::Command> commands, const ChipSpec& spec,
                                             bool overlapKernels)
{
    return HazardResolver(spec, overlapKernels).run(std::move(commands));
}

} // namespace weir::npu::u55
