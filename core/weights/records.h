#pragma once

#include "base/blob.h"
#include "base/units.h"
#include "weights/filter.h"

namespace weir::weights {

inline constexpr Bytes recordBytes = 10;

/// The padded size of one core's list, for an operation of this many channels.
[[nodiscard]] constexpr Bytes recordListBytes(int channels, int core, int cores)
{
    return roundUp((channels + cores - 1 - core) / cores * recordBytes, alignment);
}

/// Appends one core's share of an operation's records, padded.
void appendRecordList(std::span<const ScaleRecord> records, int core, int cores, Blob& out);

} // namespace weir::weights
