#include "report/comparison.h"

#include "report/html/sections.h"

namespace weir::report::html {
namespace {

constexpr std::size_t mostChangedLayers = 30;

Markup totalsTable(const Comparison& comparison, const std::string& baselineName)
{
    std::vector<TableRow> rows;
    for (const TotalChange& total : comparison.totals) {
        const std::string ratio = formatRatio(total);
        const char* judgement = ratio.empty() ? "" : total.after < total.before ? "passed" : "failed";
        rows.push_back({{total.label, formatValue(total.before, total.unit), formatValue(total.after, total.unit),
                         styled("span", judgement, formatDifference(total.after - total.before, total.unit)),
                         styled("span", judgement, ratio)}});
    }
    for (const SettingChange& setting : comparison.settings) {
        rows.push_back({{setting.label, shortened(setting.before), shortened(setting.after)}, "faint"});
    }
    return table({{}, "Baseline: " + shortened(baselineName), "This result", "Change", {}}, rows, "lrrrr");
}

Markup changedLayersTable(const Comparison& comparison)
{
    if (comparison.layers.empty()) {
        return {};
    }
    std::vector<TableRow> rows;
    for (std::size_t i = 0; i < std::min(comparison.layers.size(), mostChangedLayers); ++i) {
        const LayerChange& change = comparison.layers[i];
        rows.push_back({{shortened(change.label), formatTime(change.before), formatTime(change.after),
                         formatTimeDifference(change),
                         formatDifference(static_cast<double>(change.liveBytes), Unit::Size), change.remark}});
    }
    if (comparison.layers.size() > mostChangedLayers) {
        rows.push_back(
            {{fmt::format("and {} smaller changes", comparison.layers.size() - mostChangedLayers)}, "faint"});
    }
    return tag("h3", "Layers, by size of change") +
           table({"Layer", "Baseline", "This result", "Change", "Live SRAM", "Cause"}, rows, "lrrrrw");
}

} // namespace

Markup comparisonSection(const Subject& subject)
{
    if (!subject.extras.baseline) {
        return {};
    }
    const Baseline& baseline = *subject.extras.baseline;
    const Comparison comparison = compare(*baseline.compilation, subject.compilation);
    Markup content = totalsTable(comparison, baseline.name);
    for (const std::string& caveat : comparison.caveats) {
        content += paragraph(caveat, "faint");
    }
    return content + bothTimelinesFigure(subject) + changedLayersTable(comparison);
}

} // namespace weir::report::html
