// The output channels are cut into granules, and each granule of each core is compressed as a piece that depends on
// nothing before it. Pieces join bit to bit, so the size of a depth slice is a difference of two sums. They are only
// planned at first, and written when a stream is asked for.

#include "weights/encode.h"

#include "base/invariant.h"
#include "base/parallel.h"
#include "weights/compress.h"
#include "weights/records.h"

#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

namespace weir::weights {
namespace {

int granuleFor(const Filter& filter, const StreamOrder& order, bool conservative)
{
    constexpr double toleratedGrowth = 0.005;
    const int finest = std::lcm(16, order.blockDepth);
    const std::int64_t mostGranules = ceilDiv(filter.outputs, finest);
    if (mostGranules == 1) {
        return finest;
    }
    const std::int64_t affordable = affordablePieces(filter.values, toleratedGrowth, conservative) / order.cores;
    return finest * static_cast<int>(ceilDiv(mostGranules, std::max<std::int64_t>(affordable, 1)));
}

class PiecewiseEncoding final : public Encoding {
public:
    PiecewiseEncoding(Filter filter, StreamOrder order, bool conservative, const Task& task)
        : m_filter(std::move(filter)), m_order(std::move(order)),
          m_granule(granuleFor(m_filter, m_order, conservative)), m_granules(ceilDiv(m_filter.outputs, m_granule)),
          m_pieces(static_cast<std::size_t>(m_granules) * m_order.cores)
    {
        parallelFor(static_cast<int>(m_pieces.size()), [&](int piece) {
            task.checkpoint();
            m_pieces[piece].plan = PiecePlan(weightsOf(piece), conservative);
        });
        m_bitsBefore.push_back(0);
        for (const Piece& piece : m_pieces) {
            m_bitsBefore.push_back(m_bitsBefore.back() + piece.plan.bits());
        }
    }

    [[nodiscard]] int cores() const override { return m_order.cores; }
    [[nodiscard]] const RecordFormat& recordFormat() const override { return m_order.records; }
    [[nodiscard]] int granule() const override { return m_granule; }

    [[nodiscard]] Bytes streamBytes(Range channels, int core) const override
    {
        const Range pieces = piecesOf(channels, core);
        return streamBytesFor(m_bitsBefore[pieces.end] - m_bitsBefore[pieces.begin]);
    }

    [[nodiscard]] Bytes sliceBytes(Range channels) const override
    {
        Bytes bytes = 0;
        for (int core = 0; core < m_order.cores; ++core) {
            bytes += streamBytes(channels, core) +
                     (core < m_order.records.lists ? m_order.records.listBytes(channels.size(), core) : 0);
        }
        return bytes;
    }

    void appendStream(Range channels, int core, Blob& out) const override
    {
        const Range pieces = piecesOf(channels, core);
        const auto writeAll = [&](BitWriter& writer) {
            // In batches, so that a large stream is not in memory twice.
            constexpr int batch = 8;
            for (int first = pieces.begin; first < pieces.end; first += batch) {
                std::vector<BitString> written(std::min(batch, pieces.end - first));
                parallelFor(static_cast<int>(written.size()),
                            [&](int index) { written[index] = write(first + index); });
                for (const BitString& piece : written) {
                    piece.appendTo(writer);
                }
            }
        };
        appendStreamOf(m_bitsBefore[pieces.end] - m_bitsBefore[pieces.begin], writeAll, out);
    }

private:
    struct Piece {
        PiecePlan plan;
        std::mutex mutex;
        bool wasWritten = false;
        std::optional<BitString> kept;
    };

    [[nodiscard]] std::vector<std::int16_t> weightsOf(int piece) const
    {
        const int first = piece % m_granules * m_granule;
        return m_order.arrange(m_filter, {first, std::min(first + m_granule, m_filter.outputs)}, piece / m_granules);
    }

    /// A piece is kept from its second use, so a single compile holds none.
    [[nodiscard]] BitString write(int index) const
    {
        Piece& piece = m_pieces[index];
        const std::scoped_lock lock(piece.mutex);
        if (piece.kept) {
            return *piece.kept;
        }
        BitString bits = piece.plan.write(weightsOf(index));
        if (std::exchange(piece.wasWritten, true)) {
            piece.kept = bits;
        }
        return bits;
    }

    [[nodiscard]] Range piecesOf(Range channels, int core) const
    {
        ensure(core >= 0 && channels.begin >= 0 && channels.begin <= channels.end && channels.end <= m_filter.outputs &&
                   channels.begin % m_granule == 0 &&
                   (channels.end % m_granule == 0 || channels.end == m_filter.outputs),
               "a depth slice is made of whole granules");
        if (core >= m_order.cores) {
            return {};
        }
        return {core * m_granules + channels.begin / m_granule, core * m_granules + ceilDiv(channels.end, m_granule)};
    }

    Filter m_filter; ///< A copy is cheap for the many that borrow the model's bytes.
    StreamOrder m_order;
    int m_granule;
    int m_granules;
    mutable std::vector<Piece> m_pieces; ///< Core by core.
    std::vector<std::int64_t> m_bitsBefore;
};

} // namespace

SharedEncoding encode(const Filter& filter, StreamOrder order, bool conservative, const Task& task)
{
    return std::make_shared<PiecewiseEncoding>(filter, std::move(order), conservative, task);
}

} // namespace weir::weights
