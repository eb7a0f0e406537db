#pragma once

#include "model/model.h"

namespace weir::graph {

/// Why an operator stays on the CPU. Each part is a sentence.
struct CpuReason {
    std::string rule;    ///< The same for all operators that break it: "Weights must be constant."
    std::string finding; ///< The offending value: "They are computed by operator #4."
    std::string remedy;
};

/// What became of one source operator.
struct Outcome {
    enum class Kind {
        Npu,      ///< It has operations of its own.
        Fused,    ///< It is part of the operations of `host`.
        Bypassed, ///< It only renames bytes, so its readers or writers use them directly.
        Folded,   ///< Its result was worked out at compile time, or nothing needs it.
        Cpu,
    };
    Kind kind = Kind::Npu;
    OperatorId host = none<OperatorId>;
    CpuReason reason;
};

} // namespace weir::graph
