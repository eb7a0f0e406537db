#pragma once

#include "analyse/analysis.h"

namespace weir::analyse {

/// How busy one memory port is over time. A command's traffic is spread evenly over its slice, and what exceeds the
/// port's capacity follows as soon as there is room.
class PortLoad {
public:
    PortLoad(const Analysis& analysis, const program::Program& program, const Target& target, int port);

    /// The cycles for which the port has been busy by this time of the NPU.
    [[nodiscard]] Cycles busyBefore(Cycles time) const;

private:
    struct Sample {
        Cycles time;
        Cycles busy;
    };

    std::vector<Sample> m_samples; ///< The load is constant between them.
};

/// "SRAM", "flash" or "DRAM".
[[nodiscard]] std::string_view memoryBehind(const Target& target, int port);

} // namespace weir::analyse
