#include "verify/u55/channels.h"

#include "verify/u55/operands.h"
#include "verify/u55/weight_order.h"

#include <cstring>

namespace weir::verify::u55 {
namespace {

constexpr double mostWeightsOfKernel = 1 << 27;

} // namespace

ChannelScale decodeScaleRecord(const std::uint8_t* record)
{
    ChannelScale channel;
    std::memcpy(&channel.bias, record, sizeof channel.bias);
    channel.bias = channel.bias << 24 >> 24;
    std::memcpy(&channel.scale.multiplier, record + 5, sizeof channel.scale.multiplier);
    channel.scale.shift = record[9] & 63;
    return channel;
}

Result<std::vector<ChannelWeights>> decodeChannels(const program::Kernel& kernel, const ChipSpec& npu,
                                                   const RegionReader& read)
{
    std::vector<ChannelWeights> channels(kernel.size.depth);
    for (int core = 0; core < std::min(npu.cores, kernel.size.depth); ++core) {
        const WeightOrder order = weightOrderOf(kernel, core, npu);
        if (1.0 * order.outputs * order.height * order.width * order.inputs > mostWeightsOfKernel) {
            return fail("it has too many weights");
        }
        const Bytes first = kernel.scales.cores[core].begin;
        const BlobView records = read(kernel.scales.region, {first, first + order.outputs * scaleRecordBytes});
        if (std::ssize(records) < order.outputs * scaleRecordBytes) {
            return fail("its scale records are not among the constants");
        }
        const auto weights = decodeWeights(read(kernel.weights.region, kernel.weights.cores[core]), order);
        if (!weights) {
            return fail(weights.error());
        }
        const std::ptrdiff_t each = std::ssize(*weights) / order.outputs;
        for (int output = 0; output < order.outputs; ++output) {
            const auto [bias, scale] = decodeScaleRecord(&records[output * scaleRecordBytes]);
            const auto own = weights->begin() + output * each;
            channels[core + output * npu.cores] = {{own, own + each}, bias, scale};
        }
    }
    return channels;
}

} // namespace weir::verify::u55
