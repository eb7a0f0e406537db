#include "report/measured_verdict.h"

#include "report/measured.h"
#include "report/text.h"

#include <algorithm>

namespace weir::report {
namespace {

/// Short enough for the header.
std::string gravestFailurePhrase(const board::Measurement& measurement)
{
    const std::string& key = measurement.diagnoses.front().key;
    if (parseBehaviour(key)) {
        return "The board refutes " + key;
    }
    return key == "wrong-result" ? "The model goes wrong there"
           : key == "basics"     ? measurement.headline
                                 : "The board is not set up for it";
}

double measuredExcessSeconds(const Compilation& compilation, const board::Measurement& measurement)
{
    const std::optional<double> budget = budgetOf(compilation.settings, Resource::Time);
    // A subgraph was timed once, and an inference may not run it at all.
    return budget && measurement.total && !timesFurtherSubgraphs(compilation)
               ? std::max(0.0, measurement.total->measured + compilation.needs.cpu.seconds - *budget)
               : 0;
}

/// To stand beside the estimate of a whole inference.
std::string shortMeasuredTimePhrase(const Compilation& compilation, const board::Measurement& measurement)
{
    const board::TimePair& total = measurement.total.value();
    const std::string time =
        fmt::format("{} {}", measurement.isFromBoard ? "measured" : "traced", formatSeconds(total.measured));
    if (compilation.analysis.totals.cpuOperators > 0) {
        return fmt::format("NPU {}, est. {}", time, formatSeconds(total.estimated));
    }
    return time + (measurement.isFromBoard ? " on the board" : " on the virtual platform");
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
        return Headline{Standing::Missed, "Fails on the board", gravestFailurePhrase(*measurement)};
    }
    if (const double excess = measuredExcessSeconds(compilation, *measurement); excess > 0) {
        return Headline{Standing::Missed, "Too slow",
                        fmt::format("As {}, {} over the time budget", measurement->isFromBoard ? "measured" : "traced",
                                    formatSeconds(excess))};
    }
    return std::nullopt;
}

HeadlineFigure withMeasuredTime(HeadlineFigure figure, const Compilation& compilation,
                                const board::Measurement* measurement)
{
    if (measurement == nullptr || !measurement->total) {
        return figure;
    }
    figure.parts = shortMeasuredTimePhrase(compilation, *measurement);
    figure.explanation += '\n' + measuredTimePhrase(compilation, *measurement) + '.';
    if (measuredExcessSeconds(compilation, *measurement) > 0) {
        figure.amount = measurement->total->measured + compilation.needs.cpu.seconds;
    }
    return figure;
}

std::vector<Check> withMeasurement(std::vector<Check> checks, const Compilation& compilation,
                                   const board::Measurement* measurement)
{
    if (measurement == nullptr) {
        return checks;
    }
    if (const auto time = std::ranges::find(checks, "time", &Check::key); time != checks.end() && measurement->total) {
        time->finding += fmt::format(" The NPU's time is {}, {}.", formatSeconds(measurement->total->measured),
                                     originPhrase(*measurement));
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
    for (Check& check : checks) {
        if (hasPassed && check.key == "accelerator" && check.verdict == CheckVerdict::NotChecked) {
            check = {check.key, check.title, CheckVerdict::Passed,
                     "The board test found the one that it is compiled for."};
        }
    }
    // That check only asks for this test.
    std::erase_if(checks, [](const Check& check) {
        return check.key == "unconfirmed" && check.verdict == CheckVerdict::NotChecked;
    });
    checks.push_back({"board-test", "Board test", checkVerdictOf(measurement->verdict), measurement->headline + '.',
                      hasPassed || measurement->diagnoses.empty() ? "" : measurement->diagnoses.front().remedy});
    return checks;
}

} // namespace weir::report
