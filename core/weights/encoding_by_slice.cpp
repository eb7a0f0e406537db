#include "weights/encoding_by_slice.h"

#include "base/lazy.h"

#include <map>
#include <mutex>

namespace weir::weights {
namespace {

class EncodingBySlice final : public Encoding {
public:
    EncodingBySlice(Filter filter, std::function<SharedEncoding(SharedFilter)> encode)
        : m_filter(std::move(filter)), m_encode(std::move(encode))
    {
    }

    [[nodiscard]] int cores() const override { return firstSlice().cores(); }
    [[nodiscard]] const RecordFormat& recordFormat() const override { return firstSlice().recordFormat(); }
    [[nodiscard]] int granule() const override { return channelsInGranule; }

    [[nodiscard]] Bytes streamBytes(Range channels, int core) const override
    {
        return slice(channels).streamBytes({0, channels.size()}, core);
    }

    void appendStream(Range channels, int core, Blob& out) const override
    {
        slice(channels).appendStream({0, channels.size()}, core, out);
    }

    [[nodiscard]] Bytes sliceBytes(Range channels) const override
    {
        return slice(channels).sliceBytes({0, channels.size()});
    }

private:
    static constexpr int channelsInGranule = 16;

    [[nodiscard]] const Encoding& firstSlice() const
    {
        return slice({0, std::min(channelsInGranule, m_filter.outputs)});
    }

    [[nodiscard]] const Encoding& slice(Range channels) const
    {
        std::unique_lock lock(m_mutex);
        const Lazy<SharedEncoding>& known = m_slices[channels];
        lock.unlock();
        return *known.get([&] {
            return m_encode(std::make_shared<const Filter>(
                partOf(m_filter, channels, {{0, m_filter.height}}, {{0, m_filter.width}})));
        });
    }

    Filter m_filter; ///< A copy, since a cache forgets an encoding only once its filter is gone.
    std::function<SharedEncoding(SharedFilter)> m_encode;
    mutable std::mutex m_mutex;
    mutable std::map<Range, Lazy<SharedEncoding>> m_slices;
};

} // namespace

SharedEncoding encodeBySlice(const Filter& filter, std::function<SharedEncoding(SharedFilter)> encode)
{
    return std::make_shared<const EncodingBySlice>(filter, std::move(encode));
}

} // namespace weir::weights
