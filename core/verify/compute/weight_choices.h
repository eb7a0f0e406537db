#pragma once

#include "base/blob.h"
#include "base/task.h"
#include "program/command.h"
#include "verify/common/findings_log.h"

#include <array>

namespace weir::verify {

/// Names the choices in a file's weight streams that Vela never makes (docs/hardware/weights.md, section 1.7).
/// The streams are gathered first, so that each is read once, and all side by side.
class WeightChoices {
public:
    /// One for each core or decoder; empty if it has none, or if it is not constant. They must outlive this.
    using Streams = std::array<BlobView, program::mostWeightStreams>;

    void add(int segment, int word, Streams streams) { m_kernels.push_back({segment, word, streams}); }

    /// Each kernel that reads such a stream is one use.
    void report(FindingsLog& log, const Task& task) const;

private:
    struct KernelStreams {
        int segment = 0;
        int word = 0;
        Streams streams;
    };

    std::vector<KernelStreams> m_kernels;
};

} // namespace weir::verify
