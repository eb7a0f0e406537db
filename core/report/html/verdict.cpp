#include "report/bottlenecks.h"
#include "report/headline.h"
#include "report/html/sections.h"
#include "report/measured_verdict.h"

namespace weir::report::html {
namespace {

std::string_view signOf(CheckVerdict verdict)
{
    static constexpr std::array signs = {"✓", "!", "✕", "–"};
    return signs.at(static_cast<std::size_t>(verdict));
}

Markup budgetCard(const Subject& subject, Resource resource, std::string_view key)
{
    const Check& check = *std::ranges::find(subject.checks, key, &Check::key);
    const HeadlineFigure figure =
        withMeasuredTime(headlineFigureOf(subject.compilation, resource), subject.compilation,
                         resource == Resource::Time ? subject.extras.measurement.get() : nullptr);
    const std::optional<double> budget = budgetOf(subject.compilation.settings, resource);
    const Markup verdict = budget ? badge(check.verdict) : styled("span", "faint", "No budget");
    const Markup amount = styled("span", "faint", figure.qualifier + ' ') + styled("span", "amount", figure.value) +
                          styled("span", "faint", budget ? " of " + budgetPhrase(resource, *budget) : "");
    return styled("div", "card",
                  paragraph(tag("span", check.title) + verdict, "label") + paragraph(amount) +
                      (budget ? meter(figure.amount / *budget, nameOf(check.verdict)) : Markup()) +
                      paragraph(figure.parts, "faint"));
}

} // namespace

Markup badge(CheckVerdict verdict)
{
    return styled("span", fmt::format("badge {}", nameOf(verdict)),
                  fmt::format("{} {}", signOf(verdict), labelOf(verdict)));
}

Markup verdictSection(const Subject& subject)
{
    const Compilation& c = subject.compilation;
    const Check overall = overallVerdict(c, subject.checks);
    Markup content = paragraph(fmt::format("{} {}", signOf(overall.verdict), overall.title),
                               fmt::format("headline {}", nameOf(overall.verdict)));
    content += paragraph(overall.finding + ' ' + element("a", {{"href", "#deployment"}}, "See them all."), "faint");
    content += measuredHeadline(subject);
    content += styled("div", "cards",
                      budgetCard(subject, Resource::Sram, "sram") + budgetCard(subject, Resource::Time, "time") +
                          budgetCard(subject, Resource::Flash, "flash"));
    for (const Check& check : subject.checks) {
        if (check.verdict == CheckVerdict::Failed || check.verdict == CheckVerdict::Warning) {
            content +=
                paragraph(styled("b", nameOf(check.verdict), check.title + ": ") + check.finding + " " + check.remedy);
        }
    }
    if (c.settings.edits != ModelEdits()) {
        content +=
            paragraph("These figures are of the edited model. Deployment says what the application must now do.");
    }
    return content + paragraph(timeBoundSentence(c)) + paragraph(leastSramSentence(c));
}

} // namespace weir::report::html
