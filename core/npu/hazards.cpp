// One pass over the commands, keeping the kernels and the DMAs that may still be running. A command that shares bytes
// with one of the other kind, where either writes them, gets a wait for the newest such one. Between two kernels the
// block dependency does that job.

#include "npu/hazards.h"

#include "npu/insertions.h"
#include "npu/touched_bytes.h"

#include <deque>
#include <utility>

namespace weir::npu {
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

/// From the first byte to the last that a DMA may touch on each side.
struct DmaSpans {
    Span source;
    Span destination;
    Span indices;

    explicit DmaSpans(const program::Dma& dma)
        : source{dma.sourceRegion, {dma.source, dma.source + dma.length}},
          destination{dma.destinationRegion, {dma.destination, dma.destination + dma.length}}
    {
        if (!dma.isLinear()) {
            source.bytes = dma.sourceRuns().hull();
            destination.bytes = dma.destinationRuns().hull();
            indices = {dma.indices.region, dma.indexRuns().hull()};
        }
    }

    [[nodiscard]] bool reads(const Span& some) const { return source.overlaps(some) || indices.overlaps(some); }
};

bool conflict(const DmaSpans& a, const DmaSpans& b)
{
    return a.destination.overlaps(b.destination) || a.reads(b.destination) || b.reads(a.destination);
}

bool conflict(const program::Kernel& kernel, const DmaSpans& dma, const HazardRules& rules)
{
    const Span& written = dma.destination;
    if (written.region == program::shramRegion) {
        return rules.touchesTable(kernel, written.bytes);
    }
    bool overwritesWeights = false;
    kernel.forEachWeightRange(
        [&](int region, ByteRange bytes) { overwritesWeights |= written.overlaps({region, bytes}); });
    if (overwritesWeights) {
        return true;
    }
    const auto isOverwritten = [&](const program::FeatureMap& map, Extent size) {
        return TouchedBytes(map, size).overlaps(written.region, written.bytes);
    };
    const TouchedBytes output = kernel.ofm.isInMemory() ? TouchedBytes(kernel.ofm, kernel.ofmSize()) : TouchedBytes();
    const auto isWritten = [&](const Span& span) { return output.overlaps(span.region, span.bytes); };
    return isWritten(written) || isWritten(dma.source) || isWritten(dma.indices) ||
           (kernel.readsIfm() && isOverwritten(kernel.ifm, kernel.ifmSize())) ||
           (kernel.readsIfm2() && isOverwritten(kernel.ifm2, kernel.ifm2Size()));
}

class HazardResolver {
public:
    HazardResolver(std::vector<program::Command>& commands, const HazardRules& rules)
        : m_commands(commands), m_rules(rules)
    {
    }

    void run()
    {
        for (m_position = 0; m_position < m_commands.size(); ++m_position) {
            program::Command& command = m_commands[m_position];
            if (auto* kernel = std::get_if<program::Kernel>(&command.action)) {
                prepareKernel(*kernel, command.note);
            } else if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
                prepareDma(DmaSpans(*dma), command.note);
            }
        }
        insertAll(m_waits, m_commands);
    }

private:
    static constexpr std::size_t kernelsInFlight = 2;

    template <typename T>
    [[nodiscard]] const T& actionAt(std::size_t index) const
    {
        return std::get<T>(m_commands[index].action);
    }

    /// Of the kernel there, or of any member of the chain that it begins.
    [[nodiscard]] bool kernelConflicts(std::size_t position, const DmaSpans& dma) const
    {
        while (!conflict(actionAt<program::Kernel>(position), dma, m_rules)) {
            if (!actionAt<program::Kernel>(position++).ofm.isChained()) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] DmaSpans dmaAt(std::size_t position) const { return DmaSpans(actionAt<program::Dma>(position)); }

    /// The inputs of a chain's earlier members are not looked at, so nothing overlaps one if they matter.
    [[nodiscard]] bool mayOverlap(const program::Kernel& previous, const program::Kernel& kernel) const
    {
        return m_rules.overlapsOutputWithInput ||
               !(previous.isChainLink() || TouchedBytes(kernel.ofm, kernel.ofmSize()).meetsInputsOf(previous));
    }

    void prepareKernel(program::Kernel& kernel, const program::CommandNote& note)
    {
        const std::optional<std::size_t> previous = std::exchange(m_previousKernel, m_position);
        if (kernel.isChainLink()) {
            return;
        }
        waitFor(Queue::Dmas, note, [&](std::size_t dma) { return kernelConflicts(m_position, dmaAt(dma)); });
        if (previous && m_rules.blockDependency && !kernel.isInChain() &&
            mayOverlap(actionAt<program::Kernel>(*previous), kernel)) {
            kernel.blockDependency = m_rules.blockDependency(actionAt<program::Kernel>(*previous), kernel);
        }
        join(m_kernels, kernelsInFlight);
    }

    void prepareDma(const DmaSpans& dma, const program::CommandNote& note)
    {
        waitFor(Queue::Kernels, note, [&](std::size_t kernel) { return kernelConflicts(kernel, dma); });
        // Passing a DMA itself waits for the oldest of a full queue.
        const auto inFlight = static_cast<std::size_t>(m_rules.dmasInFlight);
        m_dmas.resize(std::min(m_dmas.size(), inFlight - 1));
        waitFor(Queue::Dmas, note, [&](std::size_t other) { return conflict(dma, dmaAt(other)); });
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
            if (const int most = m_rules.dmasLeftRunning; queue == Queue::Dmas && std::cmp_greater(newer, most)) {
                // No known stream leaves more running, so the wait goes ahead of those beyond that.
                m_waits.emplace(unfinished[newer - 1 - most], program::Command{program::Wait{queue, most}, ofWait});
            } else {
                m_waits.emplace(m_position, program::Command{program::Wait{queue, static_cast<int>(newer)}, ofWait});
            }
            return;
        }
    }

    std::vector<program::Command>& m_commands;
    const HazardRules& m_rules;
    std::size_t m_position = 0;
    Insertions m_waits;
    std::deque<std::size_t> m_kernels; ///< Those that may be unfinished, the newest first.
    std::deque<std::size_t> m_dmas;
    std::optional<std::size_t> m_previousKernel;
};

} // namespace

void resolveHazards(std::vector<program::Command>& commands, const HazardRules& rules)
{
    HazardResolver(commands, rules).run();
}

} // namespace weir::npu
