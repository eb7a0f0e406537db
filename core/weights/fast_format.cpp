#include "weights/fast_format.h"

#include "base/invariant.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace weir::weights {
namespace {

constexpr int fastTableEntries = 16;
constexpr int largestFastWeight = 255;

/// Zero, and then the others as they first appear. It stops at one more than the table holds.
std::vector<int> distinctWeightsOf(const Values& values)
{
    std::vector<int> distinct = {0};
    const NarrowValues* narrow = values.narrow();
    const std::int16_t* wide = narrow == nullptr ? values.data() : nullptr;
    for (std::size_t i = 0, count = values.size(); i < count && distinct.size() <= fastTableEntries; ++i) {
        const int weight = narrow == nullptr ? wide[i] : narrow->widen((*narrow->bytes)[i]);
        if (std::ranges::find(distinct, weight) == distinct.end()) {
            distinct.push_back(weight);
        }
    }
    return distinct;
}

/// An interval that holds 0 and all the weights.
Range rangeOfWeights(const Values& values)
{
    if (const NarrowValues* narrow = values.narrow(); narrow != nullptr && narrow->offset == 128) {
        return {-128, 128};
    }
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    return Range{*least, *most + 1}.hull({0, 1});
}

class FastEncoding final : public Encoding {
public:
    FastEncoding(Filter filter, StreamOrder order, int bits, int group, std::int64_t weightsPerGroup)
        : m_filter(std::move(filter)), m_order(std::move(order)), m_bits(bits), m_group(group),
          m_weightsPerGroup(weightsPerGroup)
    {
    }

    [[nodiscard]] int cores() const override { return 1; }
    [[nodiscard]] const RecordFormat& recordFormat() const override { return m_order.records; }
    [[nodiscard]] int granule() const override { return std::lcm(16, m_order.blockDepth); }

    [[nodiscard]] Bytes streamBytes(Range channels, int core) const override
    {
        return core == 0 ? fastStreamBytes(ceilDiv(channels.size(), m_group) * m_weightsPerGroup, m_bits) : 0;
    }

    [[nodiscard]] Bytes sliceBytes(Range channels) const override
    {
        return m_order.records.listBytes(channels.size(), 0) + streamBytes(channels, 0);
    }

    void appendStream(Range channels, int core, Blob& out) const override
    {
        const std::vector<std::int16_t> weights = m_order.arrange(m_filter, channels, core);
        ensure(fastStreamBytes(std::ssize(weights), m_bits) == streamBytes(channels, core),
               "a fast stream has the size that was said");
        const std::size_t begin = out.size();
        out.resize(begin + streamBytes(channels, core));
        const std::array fields = writeHeader(&out[begin]);
        std::uint8_t* body = &out[begin + fastStreamBytes(0, m_bits)];
        for (std::size_t i = 0; i < weights.size(); ++i) {
            body[i * m_bits / 8] |= fields[weights[i] + largestFastWeight] << (i * m_bits % 8);
        }
    }

private:
    using Fields = std::array<std::uint8_t, 2 * largestFastWeight + 1>;

    /// Returns the field of each weight.
    Fields writeHeader(std::uint8_t* header) const
    {
        constexpr int adjustByte = 13;
        constexpr int codeBits = 9;
        Fields fields{};
        // Raw weights need no table, but known streams have one there all the same.
        const std::vector<int> distinct = distinctWeightsOf(m_filter.values);
        for (int entry = 0; entry < std::min<int>(distinct.size(), fastTableEntries); ++entry) {
            const int first = 8 * (adjustByte + 1) + codeBits * entry;
            const int code = (2 * std::abs(distinct[entry]) + (distinct[entry] < 0 ? 1 : 0)) << first % 8;
            header[first / 8] |= code & 0xFF;
            header[first / 8 + 1] |= code >> 8;
            fields[distinct[entry] + largestFastWeight] = entry;
        }
        header[0] = m_bits == rawFastBits ? 1 : m_bits == 2 ? 2 : 0;
        if (m_bits == rawFastBits) {
            const Range range = rangeOfWeights(m_filter.values);
            const int adjust = std::clamp(0, -128 - range.begin, 128 - range.end);
            header[adjustByte] = static_cast<std::uint8_t>(adjust);
            std::iota(fields.begin(), fields.end(), static_cast<std::uint8_t>(adjust - largestFastWeight));
        }
        return fields;
    }

    Filter m_filter;
    StreamOrder m_order;
    int m_bits;
    int m_group;
    std::int64_t m_weightsPerGroup;
};

} // namespace

int fastBitsOf(const Filter& filter)
{
    const std::size_t distinct = distinctWeightsOf(filter.values).size();
    if (distinct <= fastTableEntries) {
        return distinct <= 4 ? 2 : 4;
    }
    return filter.values.narrow() != nullptr || rangeOfWeights(filter.values).size() <= 256 ? rawFastBits : 0;
}

SharedEncoding encodeFast(const Filter& filter, StreamOrder order, int bits, int group, std::int64_t weightsPerGroup)
{
    return std::make_shared<FastEncoding>(filter, std::move(order), bits, group, weightsPerGroup);
}

} // namespace weir::weights
