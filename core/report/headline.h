#pragma once

#include "compiler/compilation.h"

/// The answer at a glance: whether the model fits, and the three figures that decide it. Every text is plain.
namespace weir::report {

/// "3,456.7 KiB", rounded up. Beside a budget, a tenth of a MiB would hide too much.
[[nodiscard]] std::string kibPhrase(Bytes bytes);

/// The same without a ".0": "2,048 KiB".
[[nodiscard]] std::string roundKibPhrase(Bytes bytes);

/// "256 KiB" or "33.33 ms".
[[nodiscard]] std::string budgetPhrase(Resource resource, double budget);

enum class Standing {
    Unjudged, ///< There is no budget to hold the whole need against.
    Met,
    Doubtful,
    Missed,
};

struct Headline {
    Standing standing = Standing::Unjudged;
    std::string title;  ///< "Does not fit"
    std::string detail; ///< "45.5 KiB over the SRAM budget"
};

[[nodiscard]] Headline headlineOf(const Compilation& compilation);

/// SRAM in all, the time of a whole inference, or the file.
struct HeadlineFigure {
    std::string qualifier;   ///< "est.", "roughly" or "at least", for a time.
    std::string value;       ///< "197.0 KiB", or "unknown".
    std::string parts;       ///< "NPU 3.10 ms + CPU roughly 4.00 ms"
    std::string explanation; ///< Sentences, with the exact bytes.
    double amount = 0;       ///< In bytes or seconds.
    double secondPart = 0;   ///< Of the amount: what is beyond the plan, or the CPU's time.
    bool isLowerBound = false;
};

/// For any resource but the limit.
[[nodiscard]] HeadlineFigure headlineFigureOf(const Compilation& compilation, Resource resource);

/// "+1.5 KiB". Empty if the two look the same, or if either is only a lower bound.
[[nodiscard]] std::string changePhrase(const FirmwareNeeds& before, const FirmwareNeeds& after, Resource resource);

} // namespace weir::report
