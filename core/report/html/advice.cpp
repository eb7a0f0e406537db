#include "report/advice.h"

#include "base/text.h"
#include "report/headline.h"
#include "report/html/sections.h"
#include "report/text.h"

namespace weir::report::html {
namespace {

Markup outcomeOf(const advise::Option& option)
{
    const Assessment& result = option.result;
    const bool hasBound = std::ranges::any_of(
        allResources, [&](Resource resource) { return budgetOf(option.settings, resource).has_value(); });
    const bool isUnsure = budgetOf(option.settings, Resource::Time) && result.needs.cpu.untimedOperators > 0;
    const Markup fit = !result.fits() ? paragraph("Does not fit", "badge failed")
                       : isUnsure     ? paragraph("Time unknown", "badge not-checked")
                       : hasBound     ? paragraph("Fits", "badge passed")
                                      : Markup();
    return fit +
           paragraph(result.missingKernels > 0 ? "Lacks " + counted(result.missingKernels, "kernel") : "", "failed");
}

TableRow optionRow(const Markup& rank, const Markup& change, const advise::Option& option)
{
    const Assessment& result = option.result;
    return {{rank, change, kibPhrase(result.needs.sramBytes), kibPhrase(result.smallest.sramBytes),
             inferenceTimePhrase(result.needs), kibPhrase(result.needs.flashBytes), outcomeOf(option)}};
}

} // namespace

Markup adviceSection(const Subject& subject)
{
    if (!subject.extras.advice) {
        return {};
    }
    const Result<advise::Advice>& advice = *subject.extras.advice;
    if (!advice) {
        return paragraph("There is no advice: " + advice.error().message);
    }
    if (advice->options.empty()) {
        return paragraph("No change that Weir knows gains 5% or more.");
    }
    std::vector<TableRow> rows = {optionRow({}, "The present settings", advice->present)};
    for (const advise::Option& option : advice->options) {
        const Markup change = paragraph(tag("b", titleOf(option))) + paragraph(asksOf(option), "faint") +
                              paragraph(tag("code", flagChangesPhrase(advice->present, option)));
        rows.push_back(optionRow(std::to_string(rows.size()), change, option));
    }
    return paragraph("Each row was compiled. What meets the budgets with the least disruption comes first.", "faint") +
           table({{}, "Change", "SRAM in all", "Least SRAM", "Time", "Flash", {}}, rows, "rwrrrrl");
}

} // namespace weir::report::html
