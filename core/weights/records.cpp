#include "weights/records.h"

#include "base/invariant.h"

namespace weir::weights {
namespace {

void appendLittleEndian(std::uint64_t value, int bytes, Blob& out)
{
    for (int byte = 0; byte < bytes; ++byte) {
        out.push_back(static_cast<std::uint8_t>(value >> (8 * byte)));
    }
}

} // namespace

void appendRecordList(std::span<const ScaleRecord> records, int core, int cores, Blob& out)
{
    constexpr std::int64_t biasLimit = std::int64_t{1} << 39;
    const std::size_t end = out.size() + recordListBytes(static_cast<int>(records.size()), core, cores);
    for (std::size_t channel = core; channel < records.size(); channel += cores) {
        const ScaleRecord& record = records[channel];
        ensure(record.bias >= -biasLimit && record.bias < biasLimit, "a bias fits 40 bits");
        ensure(record.scale.shift >= 0 && record.scale.shift < 64, "a shift fits 6 bits");
        appendLittleEndian(record.bias, 5, out);
        appendLittleEndian(record.scale.multiplier, 4, out);
        appendLittleEndian(record.scale.shift, 1, out);
    }
    out.resize(end);
}

} // namespace weir::weights
