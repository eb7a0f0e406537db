#include "weights/phased_encoding.h"

#include "base/invariant.h"
#include "base/parallel.h"

namespace weir::weights {
namespace {

Filter phaseOfFilter(const Filter& filter, Range channels, const program::Window& window, program::PhaseSteps steps,
                     program::Phase phase)
{
    return partOf(filter, channels, {{phase.row, filter.height}, program::tapsApart(window.y, steps.rows)},
                  {{phase.column, filter.width}, program::tapsApart(window.x, steps.columns)});
}

class PhasedEncoding final : public Encoding {
public:
    /// `parts` are the phases of the first granule, then those of the second, and so on.
    PhasedEncoding(std::vector<SharedEncoding> parts, int phases, int granule)
        : m_parts(std::move(parts)), m_phases(phases), m_granule(granule)
    {
    }

    [[nodiscard]] int cores() const override { return m_parts.front()->cores(); }
    [[nodiscard]] int phases() const override { return m_phases; }
    [[nodiscard]] const RecordFormat& recordFormat() const override { return m_parts.front()->recordFormat(); }
    [[nodiscard]] int granule() const override { return m_granule; }

    [[nodiscard]] Bytes streamBytes(Range channels, int stream) const override
    {
        return partOf(channels, stream).streamBytes({0, channels.size()}, stream % cores());
    }

    void appendStream(Range channels, int stream, Blob& out) const override
    {
        partOf(channels, stream).appendStream({0, channels.size()}, stream % cores(), out);
    }

    [[nodiscard]] Bytes sliceBytes(Range channels) const override
    {
        Bytes bytes = 0;
        for (int first = channels.begin; first < channels.end; first += m_granule) {
            const Range some = {first, std::min(first + m_granule, channels.end)};
            for (int list = 0; list < std::min(recordFormat().lists, some.size()); ++list) {
                bytes += recordFormat().listBytes(some.size(), list);
            }
            for (int stream = 0; stream < m_phases * cores(); ++stream) {
                bytes += streamBytes(some, stream);
            }
        }
        return bytes;
    }

private:
    [[nodiscard]] const Encoding& partOf(Range channels, int stream) const
    {
        ensure(channels.begin % m_granule == 0 && channels.size() <= m_granule, "a phase's stream is of one granule");
        return *m_parts[channels.begin / m_granule * m_phases + stream / cores()];
    }

    std::vector<SharedEncoding> m_parts;
    int m_phases;
    int m_granule;
};

} // namespace

SharedEncoding encodeInPhases(const Filter& filter, const program::Window& window, program::PhaseSteps steps,
                              int granule, const EncodePhase& encodePhase)
{
    const int phases = program::phaseCount(window, steps);
    std::vector<SharedEncoding> parts(static_cast<std::size_t>(ceilDiv(filter.outputs, granule)) * phases);
    parallelFor(static_cast<int>(parts.size()), [&](int index) {
        const int first = index / phases * granule;
        const program::Phase phase = program::phaseNumbered(index % phases, window, steps);
        parts[index] =
            encodePhase(phaseOfFilter(filter, {first, std::min(first + granule, filter.outputs)}, window, steps, phase),
                        program::windowOfPhase(window, steps, phase));
    });
    return std::make_shared<const PhasedEncoding>(std::move(parts), phases, granule);
}

} // namespace weir::weights
