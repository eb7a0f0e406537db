#include "weights/encode.h"

#include "base/invariant.h"
#include "base/parallel.h"
#include "weights/compress.h"

#include <numeric>

namespace weir::weights {
namespace {

int granuleFor(const Filter& filter, const Layout& layout, bool conservative)
{
    constexpr double toleratedGrowth = 0.005;
    const int finest = std::lcm(16, layout.blockDepth);
    const std::int64_t mostGranules = ceilDiv(filter.outputs, finest);
    if (mostGranules == 1) {
        return finest;
    }
    const std::int64_t affordable = affordablePieces(filter.values, toleratedGrowth, conservative) / layout.cores;
    return finest * static_cast<int>(ceilDiv(mostGranules, std::max<std::int64_t>(affordable, 1)));
}

class PiecewiseEncoding : public Encoding {
public:
    PiecewiseEncoding(const Filter& filter, const Layout& layout, bool conservative, const Task& task)
        : m_outputs(filter.outputs), m_cores(layout.cores), m_granule(granuleFor(filter, layout, conservative)),
          m_granules(ceilDiv(m_outputs, m_granule)), m_pieces(static_cast<std::size_t>(m_granules) * m_cores)
    {
        const auto encodePiece = [&](int piece) {
            task.checkpoint();
            const int first = piece % m_granules * m_granule;
            const Range channels{first, std::min(first + m_granule, m_outputs)};
            m_pieces[piece] = compress(orderWeights(filter, layout, channels, piece / m_granules), conservative);
        };
        parallelFor(static_cast<int>(m_pieces.size()), encodePiece);

        m_bitsBefore.push_back(0);
        for (const BitString& piece : m_pieces) {
            m_bitsBefore.push_back(m_bitsBefore.back() + piece.size());
        }
    }

    [[nodiscard]] int granule() const override { return m_granule; }

    [[nodiscard]] Bytes streamBytes(Range channels, int core) const override
    {
        const Range pieces = piecesOf(channels, core);
        return streamBytesFor(m_bitsBefore[pieces.end] - m_bitsBefore[pieces.begin]);
    }

    void appendStream(Range channels, int core, Blob& out) const override
    {
        const Range pieces = piecesOf(channels, core);
        appendStreamOf(std::span(m_pieces).subspan(pieces.begin, pieces.size()), out);
    }

private:
    [[nodiscard]] Range piecesOf(Range channels, int core) const
    {
        ensure(core >= 0 && channels.begin >= 0 && channels.begin <= channels.end && channels.end <= m_outputs &&
                   channels.begin % m_granule == 0 && (channels.end % m_granule == 0 || channels.end == m_outputs),
               "a depth slice is made of whole granules");
        if (core >= m_cores) {
            return {};
        }
        return {core * m_granules + channels.begin / m_granule, core * m_granules + ceilDiv(channels.end, m_granule)};
    }

    int m_outputs;
    int m_cores;
    int m_granule;
    int m_granules;
    std::vector<BitString> m_pieces; ///< Core by core.
    std::vector<std::int64_t> m_bitsBefore;
};

} // namespace

std::shared_ptr<const Encoding> encode(const Filter& filter, const Layout& layout, bool conservative, const Task& task)
{
    return std::make_shared<PiecewiseEncoding>(filter, layout, conservative, task);
}

} // namespace weir::weights
