#include "report/measured.h"

#include "report/html/sections.h"
#include "report/measured_verdict.h"

namespace weir::report::html {
namespace {

/// The JSON report has them all.
constexpr std::size_t mostMeasuredRows = 300;

Markup measuredTable(const MeasuredTable& plain)
{
    std::vector<TableRow> rows(std::min(plain.rows.size(), mostMeasuredRows));
    for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index].cells.assign(plain.rows[index].begin(), plain.rows[index].end());
    }
    const std::size_t left = plain.rows.size() - rows.size();
    return tag("h3", plain.title) + paragraph(plain.explanation, "faint") +
           table({plain.heads.begin(), plain.heads.end()}, rows, plain.alignments) +
           paragraph(left > 0 ? fmt::format("The JSON report has {} more.", left) : "", "faint");
}

} // namespace

Markup measuredHeadline(const Subject& subject)
{
    const board::Measurement* measurement = subject.extras.measurement.get();
    if (measurement == nullptr) {
        return {};
    }
    const std::string time = measuredTimePhrase(subject.compilation, *measurement);
    return paragraph(badge(checkVerdictOf(measurement->verdict)) + " " + tag("b", measurement->headline + '.') +
                     (time.empty() ? "" : fmt::format(" Time: {}.", time)));
}

Markup measuredSection(const Subject& subject)
{
    const board::Measurement* measurement = subject.extras.measurement.get();
    if (measurement == nullptr) {
        return {};
    }
    static constexpr std::array classes = {"failed", "warning", "not-checked"};
    static constexpr std::array titles = {"Failure: ", "Warning: ", "Note: "};
    Markup content = measuredHeadline(subject);
    for (const board::Diagnosis& diagnosis : measurement->diagnoses) {
        const auto severity = static_cast<std::size_t>(diagnosis.severity);
        content += paragraph(styled("b", classes.at(severity), titles.at(severity)) + diagnosis.finding + " " +
                             diagnosis.remedy);
    }
    if (const std::string probes = probesPhrase(*measurement); !probes.empty()) {
        content += paragraph(fmt::format("Probes: {}.", probes));
    }
    for (const MeasuredTable& plain : measuredTables(*measurement)) {
        content += measuredTable(plain);
    }
    return content;
}

} // namespace weir::report::html
