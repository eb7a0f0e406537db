#pragma once

#include "base/blob.h"
#include "base/result.h"

/// The trace that Arm's virtual platform writes. We have no sample of one, so this follows its description alone.
namespace weir::board {

/// Where the NPU's command reader was at some time.
struct ReaderSample {
    double time = 0;
    int word = 0;
};

/// Whether it is gzipped, or is JSON that names trace events.
[[nodiscard]] bool isPlatformTrace(BlobView bytes);

/// In order of time. One that is cut short gives what it has. Fails if it has no sample.
[[nodiscard]] Result<std::vector<ReaderSample>> readPlatformTrace(BlobView bytes);

} // namespace weir::board
