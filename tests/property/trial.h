#pragma once

#include "base/geometry.h"
#include "support/judge.h"

namespace weir::test {

/// A compilation with random settings: target, strategy, limit, techniques, pins and ignored operators.
struct Trial {
    Settings settings;
    Judgement judgement;
    bool isCompared = false;
};

using Adjustment = void (*)(Settings&);

/// A TFLite model need not have been read from a file. If the reference kernels cannot run it, nothing is compared.
/// `adjust` may change the settings, before the limit is drawn.
[[nodiscard]] Trial runTrial(const Model& built, std::uint64_t seed, Adjustment adjust = nullptr);

/// The settings, and a line for each operator.
[[nodiscard]] std::string describeTrial(const Model& model, const Settings& settings);

/// Prints the fault, the settings and as few of the operators as still fail. If WEIR_SAVE names a folder, also writes
/// that model there.
void reportFailure(const Model& failing, int seed, Adjustment adjust = nullptr);

/// WEIR_SEED gives the first, and WEIR_NETWORKS how many.
[[nodiscard]] Range seedsToTry(int usualCount);

} // namespace weir::test
