#pragma once

#include "compiler/compilation.h"

namespace weir::report {

enum class Severity { Error, Warning, Advice };

/// One cause, with all the layers that share it. Every text is plain.
struct Problem {
    struct Case {
        analyse::LayerId layer = none<analyse::LayerId>;
        std::string finding; ///< The offending value: "Stride is 4; the limit is 3."
        Cycles costCycles = 0;
    };

    Severity severity = Severity::Advice;
    std::string kind;  ///< A stable key, such as "cpu-operator" or "channel-padding".
    std::string title; ///< Such as "CAST and DIV run on the CPU".
    std::string rule;
    std::string remedy;
    std::vector<Case> cases;     ///< None if it concerns the whole model.
    Bytes costBytes = 0;         ///< 0 if it has none, or it is unknown.
    Cycles costCycles = 0;       ///< The CPU's rough time counts too, in cycles of the NPU's clock.
    bool costIsBound = false;    ///< The remedy saves about this at most. Advice gives the saving that a compile finds.
    bool hasUnknownTime = false; ///< Some operator's time is missing from `costCycles`.
    bool isMinor = false;        ///< It does no harm but its cost, and that is under 1% of the time and of the memory.
};

/// The gravest first.
[[nodiscard]] std::vector<Problem> findProblems(const Compilation& compilation);

/// Whether nothing runs on the NPU because the model computes in floating point.
[[nodiscard]] bool needsQuantisation(const Compilation& compilation);

/// "error", "warning", "advice".
[[nodiscard]] std::string_view nameOf(Severity severity);

} // namespace weir::report
