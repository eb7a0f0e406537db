#pragma once

#include "support/judge.h"

namespace weir::test {

/// A compilation with random settings: target, strategy, limit, techniques, pins and ignored operators.
struct Trial {
    Settings settings;
    Judgement judgement;
};

/// `built` need not have been read from a file.
[[nodiscard]] Trial runTrial(const Model& built, std::uint64_t seed);

/// As few of the model's operators as still fail the trial.
[[nodiscard]] Model reduced(Model failing, std::uint64_t seed);

/// A line for the settings, and one for each operator.
[[nodiscard]] std::string describeTrial(const Model& model, const Settings& settings);

} // namespace weir::test
