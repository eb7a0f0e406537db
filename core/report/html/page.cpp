#include "base/text.h"
#include "base/version.h"
#include "report/executorch.h"
#include "report/html/sections.h"
#include "report/measured_verdict.h"
#include "report/table.h"
#include "report/text.h"

namespace weir::report {
namespace html {
namespace {

struct SectionEntry {
    const char* id;
    const char* title;
    Markup (*write)(const Subject&);
};

/// In the order of a reader's questions. The longest comes last.
constexpr std::array<SectionEntry, 10> sectionTable = {{{"verdict", "Verdict", verdictSection},
                                                        {"measured", "Measured", measuredSection},
                                                        {"advice", "Advice", adviceSection},
                                                        {"tradeoff", "Trade-off", tradeoffSection},
                                                        {"timeline", "Timeline", timelineSection},
                                                        {"peak", "Peak", peakSection},
                                                        {"comparison", "Comparison", comparisonSection},
                                                        {"problems", "Problems", problemsSection},
                                                        {"deployment", "Deployment", deploymentSection},
                                                        {"layers", "Layers", layersSection}}};

/// The policy makes a browser refuse scripts and requests, whatever the file holds.
constexpr std::string_view pageLayout = R"(<!DOCTYPE html>
<html lang="en-GB">
<head>
<meta charset="utf-8"/>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
{}
<style>{}</style>
</head>
{}
</html>
)";

/// With the board's title in place of its name.
std::string boardAndTarget(Target target)
{
    const std::optional<Board> board = std::exchange(target.board, std::nullopt);
    return (board ? board->title + ": " : "") + targetPhrase(target);
}

std::string originSentence(const Compilation& c)
{
    return c.isPte()
               ? fmt::format(" That is the target, {}. This is {}.", targetOriginPhrase(c), c.model->ptePart->phrase())
               : " The file was compiled before, and records only the accelerator.";
}

Markup pageHeader(const Subject& subject, const Markup& links)
{
    const Compilation& c = subject.compilation;
    const std::string target = fmt::format("{}, at {:g} MHz.{}", boardAndTarget(c.settings.target),
                                           c.settings.target.clockHz / 1e6, c.isInspection ? originSentence(c) : "");
    const std::string& line = subject.extras.commandLine;
    return tag("header", tag("h1", subject.name) + paragraph(target, "faint") +
                             (line.empty() ? Markup() : tag("pre", line)) + tag("nav", links));
}

Markup pageBody(const Subject& subject)
{
    const Markup lineBreak = Markup::trusted("\n");
    Markup links;
    Markup sections;
    for (const SectionEntry& entry : sectionTable) {
        if (const Markup content = entry.write(subject); !content.empty()) {
            links += element("a", {{"href", fmt::format("#{}", entry.id)}}, entry.title);
            sections += lineBreak + element("section", {{"id", entry.id}}, tag("h2", entry.title) + content);
        }
    }
    const std::string ending =
        fmt::format("Written by Weir {}. Sizes are worked out from the compiled file. Times are "
                    "estimates{}, and the CPU's are good only to a factor of two.",
                    version(), subject.extras.measurement ? " unless they are labelled as measured" : "");
    return tag("body", pageHeader(subject, links) + tag("main", sections) + styled("footer", "faint", ending));
}

} // namespace

std::string Subject::caption() const
{
    return elided(printable(fmt::format("{} on {}", name, boardAndTarget(compilation.settings.target))), 130);
}

} // namespace html

std::string htmlReport(const Compilation& compilation, std::string_view modelName, const ReportExtras& extras)
{
    const html::Subject subject{compilation, elided(printable(modelName), 80), extras,
                                withMeasurement(deploymentChecks(compilation), compilation, extras.measurement.get())};
    return fmt::format(html::pageLayout, html::tag("title", subject.name + ": Weir report").source(),
                       html::styleSheet(), html::pageBody(subject).source());
}

} // namespace weir::report
