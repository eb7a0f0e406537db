#include "weights/alternating_encoding.h"

#include "base/lazy.h"

namespace weir::weights {
namespace {

class AlternatingEncoding final : public Encoding {
public:
    AlternatingEncoding(int blockDepth, SharedEncoding fromEvenBlock, std::function<SharedEncoding()> fromOddBlock)
        : m_blockDepth(blockDepth), m_even(std::move(fromEvenBlock)), m_encodeOdd(std::move(fromOddBlock))
    {
    }

    [[nodiscard]] int cores() const override { return m_even->cores(); }
    [[nodiscard]] const RecordFormat& recordFormat() const override { return m_even->recordFormat(); }
    [[nodiscard]] int granule() const override { return m_even->granule(); }

    [[nodiscard]] Bytes streamBytes(Range channels, int core) const override
    {
        return encodingFor(channels).streamBytes(channels, core);
    }

    void appendStream(Range channels, int core, Blob& out) const override
    {
        encodingFor(channels).appendStream(channels, core, out);
    }

    [[nodiscard]] Bytes sliceBytes(Range channels) const override { return encodingFor(channels).sliceBytes(channels); }

private:
    [[nodiscard]] const Encoding& encodingFor(Range channels) const
    {
        return channels.begin / m_blockDepth % 2 == 0 ? *m_even : *m_odd.get(std::cref(m_encodeOdd));
    }

    int m_blockDepth;
    SharedEncoding m_even;
    std::function<SharedEncoding()> m_encodeOdd;
    Lazy<SharedEncoding> m_odd;
};

} // namespace

SharedEncoding alternating(int blockDepth, SharedEncoding fromEvenBlock, std::function<SharedEncoding()> fromOddBlock)
{
    return std::make_shared<const AlternatingEncoding>(blockDepth, std::move(fromEvenBlock), std::move(fromOddBlock));
}

} // namespace weir::weights
