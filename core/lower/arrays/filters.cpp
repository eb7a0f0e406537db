#include "lower/arrays/filters.h"

namespace weir::lower {

void pickOutputChannels(Compute& kernel, const std::vector<int>& channels)
{
    const weights::Filter& old = *kernel.filter;
    const int length = old.height * old.width * old.inputs;
    weights::Filter filter{static_cast<int>(channels.size()), old.height, old.width, old.inputs, {}};
    std::vector<weights::ScaleRecord> records;
    for (const int channel : channels) {
        const auto first = old.values.begin() + channel * length;
        filter.values.insert(filter.values.end(), first, first + length);
        records.push_back(kernel.records[channel]);
    }
    kernel.filter = shareFilter(std::move(filter));
    kernel.records = std::move(records);
}

weights::Filter spreadOver(const weights::Filter& filter, const std::vector<int>& places, int depth)
{
    weights::Filter result{filter.outputs, filter.height, filter.width, depth, {}};
    const std::size_t taps = filter.values.size() / filter.inputs;
    result.values.resize(taps * depth);
    for (std::size_t tap = 0; tap < taps; ++tap) {
        for (int i = 0; i < filter.inputs; ++i) {
            result.values[tap * depth + places[i]] = filter.values[tap * filter.inputs + i];
        }
    }
    return result;
}

bool mayOverflowNarrowSums(const weights::Filter& filter)
{
    constexpr std::int64_t leastSumThatMay = (std::int64_t{1} << 31) / 32768;
    const std::size_t perOutput = filter.values.size() / filter.outputs;
    std::vector<std::int64_t> sums(filter.outputs);
    for (std::size_t index = 0; index < filter.values.size(); ++index) {
        sums[index / perOutput] += std::abs(filter.values[index]);
    }
    return std::ranges::max(sums) >= leastSumThatMay;
}

} // namespace weir::lower
