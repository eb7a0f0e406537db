#pragma once

#include "model/model.h"
#include "settings/firmware.h"

#include <set>

/// The time of operators under TFLite Micro with CMSIS-NN (docs/hardware/cpu-timing.md). Instructions are good to a few
/// per cent, and cycles only to a factor of two.
namespace weir::cpu {

struct OperatorTime {
    double instructions = 0;
    double seconds = 0;
};

/// Nothing if there is no formula for the operator, its types or the core.
[[nodiscard]] std::optional<OperatorTime> timeOf(const Model& model, const Operator& op, const CpuSpec& cpu);

/// The CPU's share of one inference.
struct CpuTime {
    double seconds = 0; ///< Of the timed operators, so only a lower bound if any is untimed.
    int timedOperators = 0;
    int untimedOperators = 0;

    [[nodiscard]] bool isUnknown() const { return timedOperators == 0 && untimedOperators > 0; }
};

[[nodiscard]] CpuTime timeOf(const Model& model, const std::set<OperatorId>& operators, const CpuSpec& cpu);

} // namespace weir::cpu
