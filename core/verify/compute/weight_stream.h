#pragma once

#include "base/blob.h"
#include "base/result.h"

namespace weir::verify {

/// The weights of a compressed stream, in the stream's order (docs/hardware/weights.md, section 1).
///
/// Fails if it breaks a rule of section 1.7, or holds more than `mostWeights`. The message begins with the rule: "F2".
[[nodiscard]] Result<std::vector<std::int16_t>> decodeWeightStream(BlobView stream, std::int64_t mostWeights);

/// What section 1.7 allows, and no stream of Vela's has.
struct StreamChoices {
    bool hasOffsetOne = false;       ///< D = 1.
    bool hasNarrowRawSlice = false;  ///< Uncompressed, without a palette, and with E up to 6.
    bool hasCodeBeyondWidth = false; ///< Without a palette, a code that E bits cannot hold.
};

/// Skims a stream without making its weights. Of a damaged one, it gives what came before it lost its way.
[[nodiscard]] StreamChoices choicesIn(BlobView stream);

} // namespace weir::verify
