#include "report/measured.h"

#include "base/text.h"
#include "report/measured_verdict.h"
#include "report/table.h"
#include "report/text.h"

#include <algorithm>

namespace weir::report {
namespace {

MeasuredTable tableOfTimes(std::string title, const std::vector<board::TimedWork>& all,
                           std::string_view explanation = {})
{
    constexpr int widestLabel = 64;
    MeasuredTable table = {
        std::move(title), std::string(explanation), {"Work", "Measured", "Estimated", "Ratio", "Result"}, "lrrrl"};
    table.rows.reserve(all.size());
    for (const board::TimedWork& work : all) {
        const bool hasRatio = work.seconds && work.estimatedSeconds > 0;
        table.rows.push_back(
            {elided(printable(work.label), widestLabel), work.seconds ? formatSeconds(*work.seconds) : "unknown",
             formatSeconds(work.estimatedSeconds),
             hasRatio ? fmt::format("{:.2f}", *work.seconds / work.estimatedSeconds) : "",
             work.result == board::JobResult::Ran ? "not compared" : std::string(nameOf(work.result))});
    }
    return table;
}

std::string fittedValuePhrase(double value, board::FittedFigure::Unit unit)
{
    switch (unit) {
    case board::FittedFigure::Unit::Hertz: return fmt::format("{:g} MHz", value / 1e6);
    case board::FittedFigure::Unit::BytesPerSecond:
        return fmt::format("{:.{}f} MB/s", value / 1e6, value < 1e8 ? 1 : 0);
    case board::FittedFigure::Unit::Cycles: break;
    }
    return counted(static_cast<std::int64_t>(value), "cycle");
}

} // namespace

std::vector<MeasuredTable> calibrationTables(const board::Calibration& calibration)
{
    MeasuredTable figures = {"Calibration",
                             "A bandwidth is what long reads get. A figure that explains its transfer is left alone.",
                             {"Figure", "Stated", "Fitted"},
                             "lrr"};
    for (const board::FittedFigure& figure : calibration.figures) {
        figures.rows.push_back(
            {figure.name, fittedValuePhrase(figure.before, figure.unit), fittedValuePhrase(figure.after, figure.unit)});
    }
    MeasuredTable errors = {"Error of the estimates",
                            "The figures are fitted to the transfers alone, so the model's times test them.",
                            {"For", "Stated", "Fitted"},
                            "lrr"};
    for (const auto& [name, error] : {std::pair{"The transfers", std::optional(calibration.ofTransfers)},
                                      {"The model's regions", calibration.ofRegions},
                                      {"Its parts", calibration.ofParts}}) {
        if (error) {
            errors.rows.push_back(
                {name, fmt::format("{:.1f}%", 100 * error->before), fmt::format("{:.1f}%", 100 * error->after)});
        }
    }
    return {std::move(figures), std::move(errors)};
}

std::string_view originPhrase(const board::Measurement& measurement)
{
    return measurement.isFromBoard ? "measured on the board" : "traced on the virtual platform";
}

std::string measuredTimePhrase(const Compilation& compilation, const board::Measurement& measurement)
{
    if (!measurement.total) {
        return {};
    }
    std::string caveats = compilation.analysis.totals.cpuOperators > 0 ? "NPU only" : "";
    if (timesFurtherSubgraphs(compilation)) {
        caveats += caveats.empty() ? "each subgraph once" : ", each subgraph once";
    }
    return fmt::format("{} {}, est. {}{}", formatSeconds(measurement.total->measured), originPhrase(measurement),
                       formatSeconds(measurement.total->estimated), caveats.empty() ? "" : " (" + caveats + ")");
}

std::string measuredLayerPhrase(const Compilation& compilation, const board::Measurement& measurement,
                                analyse::LayerId layer)
{
    const board::LayerTime& time = measurement.layers[layer];
    if (time.own) {
        return formatSeconds(time.own->measured);
    }
    if (time.part < 0 || !measurement.parts[time.part].seconds || measurement.parts[time.part].layers.size() == 1) {
        return {};
    }
    const analyse::CascadeId cascade = measurement.parts[time.part].cascade;
    return exists(cascade) ? "in " + compilation.analysis.cascades[cascade].name : "with others";
}

std::string_view partsExplanation(const board::Measurement& measurement)
{
    return measurement.isFromBoard ? "Each ran alone, with the loads that it starts, and is estimated so. They add up "
                                     "to more than the whole."
                                   : "Each is the time that the command reader spent there, and is estimated so.";
}

std::string probesPhrase(const board::Measurement& measurement)
{
    const std::vector<board::ProbeResult>& probes = measurement.probes;
    const std::ptrdiff_t passed = std::ranges::count(probes, board::JobResult::Ok, &board::ProbeResult::result);
    const std::ptrdiff_t failed = std::ranges::count_if(probes, board::isFailure, &board::ProbeResult::result);
    const std::ptrdiff_t others = std::ssize(probes) - passed - failed;
    return probes.empty() ? ""
                          : fmt::format("{} passed, {} failed{}", passed, failed,
                                        others > 0 ? fmt::format(", {} did not run", others) : "");
}

std::array<MeasuredTable, 3> timeTables(const board::Measurement& measurement)
{
    std::array tables = {tableOfTimes("Regions", measurement.regions),
                         tableOfTimes("Parts", measurement.parts, partsExplanation(measurement)),
                         tableOfTimes("Transfers", measurement.transfers)};
    // A transfer has no result to compare.
    for (std::size_t index = 0; index < measurement.transfers.size(); ++index) {
        if (measurement.transfers[index].result == board::JobResult::Ran) {
            tables.back().rows[index].back() = "ran";
        }
    }
    return tables;
}

std::vector<MeasuredTable> measuredTables(const board::Measurement& measurement)
{
    std::vector<MeasuredTable> tables;
    std::ranges::move(timeTables(measurement), std::back_inserter(tables));
    if (measurement.calibration) {
        std::ranges::move(calibrationTables(*measurement.calibration), std::back_inserter(tables));
    }
    std::erase_if(tables, [](const MeasuredTable& table) { return table.rows.empty(); });
    return tables;
}

std::string measuredText(const Compilation& compilation, const board::Measurement& measurement)
{
    std::vector<Row> rows = {{"Target", targetPhrase(compilation.settings.target)},
                             {"Verdict", fmt::format("{}: {}", nameOf(measurement.verdict), measurement.headline)},
                             {"Probes", probesPhrase(measurement)},
                             {"Time", measuredTimePhrase(compilation, measurement)},
                             {"Budget", measuredOverBudgetSentence(compilation, measurement)}};
    std::erase_if(rows, [](const Row& row) { return row.back().empty(); });
    std::string text = formatTable(rows, "ll");
    for (const board::Diagnosis& diagnosis : measurement.diagnoses) {
        text += fmt::format("{}: {}\n", nameOf(diagnosis.severity), printable(diagnosis.finding));
        text += diagnosis.remedy.empty() ? "" : fmt::format("  {}\n", diagnosis.remedy);
    }
    for (MeasuredTable& table : measuredTables(measurement)) {
        table.rows.insert(table.rows.begin(), table.heads);
        text += fmt::format("\n{}{}\n", table.title, table.explanation.empty() ? ":" : ". " + table.explanation) +
                formatTable(table.rows, table.alignments);
    }
    return text;
}

} // namespace weir::report
