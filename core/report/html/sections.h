#pragma once

#include "report/deployment_checks.h"
#include "report/html/markup.h"
#include "report/html_report.h"

/// The parts of the report. Each is empty if it has nothing to say, and is then left out.
namespace weir::report::html {

struct Subject {
    const Compilation& compilation;
    std::string name; ///< The model's file, cut short.
    const ReportExtras& extras;
    std::vector<Check> checks;

    /// For a figure: the model and the target.
    [[nodiscard]] std::string caption() const;
};

[[nodiscard]] Markup verdictSection(const Subject& subject);
[[nodiscard]] Markup measuredSection(const Subject& subject);
[[nodiscard]] Markup adviceSection(const Subject& subject);
[[nodiscard]] Markup tradeoffSection(const Subject& subject);
[[nodiscard]] Markup timelineSection(const Subject& subject);
[[nodiscard]] Markup peakSection(const Subject& subject);
[[nodiscard]] Markup comparisonSection(const Subject& subject);
[[nodiscard]] Markup problemsSection(const Subject& subject);
[[nodiscard]] Markup deploymentSection(const Subject& subject);
[[nodiscard]] Markup layersSection(const Subject& subject);

/// The live SRAM of the subject and of its baseline, on one scale. Empty if neither has a known time.
[[nodiscard]] Markup bothTimelinesFigure(const Subject& subject);

/// The board's verdict and time in a line. Empty if nothing was measured.
[[nodiscard]] Markup measuredHeadline(const Subject& subject);

/// A verdict as a sign and a word, so that it needs no colour.
[[nodiscard]] Markup badge(CheckVerdict verdict);

[[nodiscard]] std::string_view styleSheet();

} // namespace weir::report::html
