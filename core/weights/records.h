#pragma once

#include "base/blob.h"
#include "base/units.h"
#include "weights/filter.h"

namespace weir::weights {

inline constexpr Bytes recordBytes = 10;

/// How an operation's records are stored: a bias, a multiplier and a shift, with zeros after them.
struct RecordFormat {
    int lists = 1; ///< Channels are dealt to them in turn.
    int biasBytes = 5;
    int multiplierBytes = 4;
    int recordMultiple = 1; ///< A list is filled up to this with records of zeros.

    /// The padded size of one list, for an operation of this many channels.
    [[nodiscard]] constexpr Bytes listBytes(int channels, int list) const
    {
        return roundUp(roundUp((channels + lists - 1 - list) / lists, recordMultiple) * recordBytes, alignment);
    }
};

/// Appends one list's share of an operation's records, padded.
void appendRecordList(std::span<const ScaleRecord> records, int list, const RecordFormat& format, Blob& out);

} // namespace weir::weights
