#pragma once

#include "base/blob.h"
#include "base/result.h"

namespace weir::verify {

/// The weights of a compressed stream, in the stream's order (docs/hardware/weights.md, section 1).
///
/// Fails if it breaks a rule of section 1.7, or holds more than `mostWeights`. The message begins with the rule: "F2".
[[nodiscard]] Result<std::vector<std::int16_t>> decodeWeightStream(BlobView stream, std::int64_t mostWeights);

} // namespace weir::verify
