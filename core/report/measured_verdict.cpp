#include "report/measured_verdict.h"

#include "report/measured.h"
#include "report/text.h"

#include <algorithm>

namespace weir::report {
namespace {

/// A subgraph was timed once, and an inference may not run it at all.
double measuredExcessSeconds(const Compilation& compilation, const board::Measurement& measurement)
{
    const std::optional<double> budget = budgetOf(compilation.settings, Resource::Time);
    return budget && measurement.total && !timesFurtherSubgraphs(compilation)
               ? measurement.total->measured + compilation.needs.cpu.seconds - *budget
               : 0;
}

} // namespace

CheckVerdict checkVerdictOf(board::Verdict verdict)
{
    using enum CheckVerdict;
    static constexpr std::array verdicts = {Passed, Failed, Warning, NotChecked};
    return verdicts.at(static_cast<std::size_t>(verdict));
}

std::string measuredOverBudgetSentence(const Compilation& compilation, const board::Measurement& measurement)
{
    const double excess = measuredExcessSeconds(compilation, measurement);
    return excess <= 0 ? ""
                       : fmt::format("The time {}{} is {} over the budget.", originPhrase(measurement),
                                     compilation.needs.cpu.seconds > 0 ? ", with the CPU's estimate," : "",
                                     formatSeconds(excess));
}

std::optional<Headline> measuredHeadlineOf(const Compilation& compilation, const board::Measurement* measurement)
{
    if (measurement == nullptr || !compilation.fits) {
        return std::nullopt;
    }
    if (measurement->verdict == board::Verdict::Failed) {
        return Headline{Standing::Missed, "Fails on the board", measurement->headline};
    }
    if (const double excess = measuredExcessSeconds(compilation, *measurement); excess > 0) {
        return Headline{Standing::Missed, "Too slow",
                        fmt::format("As {}, {} over the time budget", measurement->isFromBoard ? "measured" : "traced",
                                    formatSeconds(excess))};
    }
    return std::nullopt;
}

std::vector<Check> withMeasurement(std::vector<Check> checks, const Compilation& compilation,
                                   const board::Measurement* measurement)
{
    if (measurement == nullptr) {
        return checks;
    }
    if (const auto time = std::ranges::find(checks, "time", &Check::key); time != checks.end() && measurement->total) {
        time->finding += fmt::format(" {}.", measuredTimePhrase(compilation, *measurement));
        if (const std::string excess = measuredOverBudgetSentence(compilation, *measurement); !excess.empty()) {
            time->verdict = CheckVerdict::Failed;
            time->finding += ' ' + excess;
            time->remedy = "Compile for the measured board, so that the search and the advice have its figures.";
        }
    }
    if (!measurement->isFromBoard) {
        return checks;
    }
    const bool hasPassed = measurement->verdict == board::Verdict::Passed;
    // That check only asks for this test.
    std::erase_if(checks, [](const Check& check) {
        return check.key == "unconfirmed" && check.verdict == CheckVerdict::NotChecked;
    });
    checks.push_back({"board-test", "Board test", checkVerdictOf(measurement->verdict), measurement->headline + '.',
                      hasPassed || measurement->diagnoses.empty() ? "" : measurement->diagnoses.front().remedy});
    return checks;
}

} // namespace weir::report
