#pragma once

#include "board/measurement.h"
#include "report/deployment_checks.h"
#include "report/headline.h"

/// What a measurement changes in the verdicts that rest on estimates. `measurement` may be null.
namespace weir::report {

[[nodiscard]] CheckVerdict checkVerdictOf(board::Verdict verdict);

/// By how much the measured time, with the CPU's estimate, misses the time budget: a sentence. Empty if it does not.
[[nodiscard]] std::string measuredOverBudgetSentence(const Compilation& compilation,
                                                     const board::Measurement& measurement);

/// Nothing unless a model that fits goes wrong on the board, or is too slow there.
[[nodiscard]] std::optional<Headline> measuredHeadlineOf(const Compilation& compilation,
                                                         const board::Measurement* measurement);

/// The time's figure with the measured time in place of its parts, and of its amount if that misses the budget.
[[nodiscard]] HeadlineFigure withMeasuredTime(HeadlineFigure figure, const Compilation& compilation,
                                              const board::Measurement* measurement);

/// The deployment checks, with one for the board test.
[[nodiscard]] std::vector<Check> withMeasurement(std::vector<Check> checks, const Compilation& compilation,
                                                 const board::Measurement* measurement);

} // namespace weir::report
