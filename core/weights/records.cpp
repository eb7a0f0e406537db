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

void appendRecordList(std::span<const ScaleRecord> records, int list, const RecordFormat& format, Blob& out)
{
    const std::int64_t biasLimit = std::int64_t{1} << (8 * format.biasBytes - 1);
    const std::size_t end = out.size() + format.listBytes(static_cast<int>(records.size()), list);
    for (std::size_t channel = list; channel < records.size(); channel += format.lists) {
        const ScaleRecord& record = records[channel];
        ensure(record.bias >= -biasLimit && record.bias < biasLimit, "a bias fits its field");
        ensure(std::uint64_t{record.scale.multiplier} >> (8 * format.multiplierBytes) == 0,
               "a multiplier fits its field");
        ensure(record.scale.shift >= 0 && record.scale.shift < 64, "a shift fits 6 bits");
        appendLittleEndian(record.bias, format.biasBytes, out);
        appendLittleEndian(record.scale.multiplier, format.multiplierBytes, out);
        appendLittleEndian(record.scale.shift,
                           static_cast<int>(recordBytes) - format.biasBytes - format.multiplierBytes, out);
    }
    out.resize(end);
}

} // namespace weir::weights
