#include "report/comparison.h"

#include "analyse/names.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "report/boards.h"
#include "report/table.h"
#include "report/text.h"
#include "settings/names.h"
#include "settings/setting_table.h"

#include <algorithm>
#include <cmath>

namespace weir::report {
namespace {

using analyse::Layer;
using analyse::LayerId;

constexpr std::size_t layersInText = 15;

std::string settingPhrase(const Setting& setting, const Settings& settings)
{
    const SettingValue value = setting.reportedFor(settings);
    if (const auto* isOn = std::get_if<bool>(&value)) {
        return *isOn ? "yes" : "no";
    }
    if (const auto* bytes = std::get_if<Bytes>(&value); bytes != nullptr && setting.field.kind == ValueKind::Size) {
        return counted(*bytes, "byte");
    }
    std::string phrase;
    for (const std::string& text : textsOf(value)) {
        phrase += (phrase.empty() ? "" : ", ") + text;
    }
    return phrase.empty() ? "none" : phrase;
}

std::vector<SettingChange> compareSettings(const Compilation& before, const Compilation& after)
{
    std::vector<SettingChange> changes;
    const auto add = [&](const char* label, const auto& textOf) {
        SettingChange change{label, printable(textOf(before.settings)), printable(textOf(after.settings))};
        if (change.before != change.after) {
            changes.push_back(std::move(change));
        }
    };
    using S = const Settings&;
    add("Board", [](S s) { return s.target.board ? s.target.board->name : "none"; });
    add("Accelerator", [](S s) { return specOf(s.target.accelerator).shortName; });
    add("System", [](S s) { return s.target.systemName; });
    add("Memory mode", [](S s) { return s.target.memoryModeName; });
    add("Clock", [](S s) { return fmt::format("{:g} MHz", s.target.clockHz / 1e6); });
    if (before.settings.target.systemName == after.settings.target.systemName) {
        add("Bandwidth", [](S s) { return bandwidthPhrase(s.target); });
    }
    if (before.isInspection || after.isInspection) {
        return changes;
    }
    for (const bool isLast : {false, true}) {
        for (const Setting& setting : settingTable()) {
            if (!setting.label.empty() && setting.isComparedLast == isLast) {
                add(setting.label.c_str(), [&](S s) { return settingPhrase(setting, s); });
            }
        }
    }
    return changes;
}

std::string remarkOn(const Layer& before, const Layer& after)
{
    if (before.placement != after.placement) {
        return fmt::format("{} to {}", nameOf(before.placement), nameOf(after.placement));
    }
    std::string remark;
    if (before.stripes != after.stripes) {
        remark = fmt::format("{} to {}", before.stripes, counted(after.stripes, "stripe"));
    }
    if (before.bound != after.bound && before.bound != analyse::Bound::None && after.bound != analyse::Bound::None) {
        remark +=
            fmt::format("{}bound by {}, was {}", remark.empty() ? "" : "; ", nameOf(after.bound), nameOf(before.bound));
    }
    return remark;
}

/// Layers match by type and name, and namesakes in their order. In one model, that is by index.
std::vector<LayerChange> compareLayers(const analyse::Analysis& before, const analyse::Analysis& after)
{
    std::multimap<std::pair<std::string_view, std::string_view>, LayerId> unmatched;
    for (const LayerId id : before.layers.ids()) {
        unmatched.insert({{before.layers[id].type, before.layers[id].fullName}, id});
    }
    std::vector<LayerChange> changes;
    for (const LayerId id : after.layers.ids()) {
        const Layer& now = after.layers[id];
        const std::pair<std::string_view, std::string_view> key{now.type, now.fullName};
        const auto match = unmatched.lower_bound(key);
        if (match == unmatched.end() || match->first != key) {
            changes.push_back({id, none<LayerId>, now.cycles, now.liveBytes, "new"});
            continue;
        }
        const Layer& old = before.layers[match->second];
        LayerChange change{id, match->second, now.cycles - old.cycles, now.liveBytes - old.liveBytes,
                           remarkOn(old, now)};
        unmatched.erase(match);
        if (std::abs(change.cycles) >= 0.5 || change.liveBytes != 0 || !change.remark.empty()) {
            changes.push_back(std::move(change));
        }
    }
    for (const auto& [key, id] : unmatched) {
        changes.push_back({none<LayerId>, id, -before.layers[id].cycles, -before.layers[id].liveBytes, "gone"});
    }
    std::stable_sort(changes.begin(), changes.end(), [](const LayerChange& a, const LayerChange& b) {
        return std::pair{std::round(std::abs(a.cycles)), std::abs(a.liveBytes)} >
               std::pair{std::round(std::abs(b.cycles)), std::abs(b.liveBytes)};
    });
    return changes;
}

std::vector<std::string> caveatsOn(const Compilation& before, const Compilation& after)
{
    std::vector<std::string> caveats;
    if (before.analysis.totals.cpuOperators != after.analysis.totals.cpuOperators) {
        const bool isKnown = before.needs.cpu.untimedOperators + after.needs.cpu.untimedOperators == 0;
        caveats.push_back(fmt::format("The two leave different work to the CPU, whose time is {}.",
                                      isKnown ? "only good to a factor of two" : "partly unknown"));
    }
    if (before.isInspection || after.isInspection) {
        caveats.push_back(fmt::format("A compiled file does not record its system, so it is timed as {}.",
                                      targetPhrase((before.isInspection ? before : after).settings.target)));
    }
    if (!before.fits || !after.fits) {
        caveats.emplace_back("One does not fit, and stands here with the schedule that comes nearest.");
    }
    return caveats;
}

} // namespace

std::vector<TotalChange> compareTotals(const Compilation& before, const Compilation& after)
{
    std::vector<TotalChange> totals;
    const auto add = [&](const char* key, const char* label, Unit unit, const auto& valueOf) {
        totals.push_back({key, label, unit, static_cast<double>(valueOf(before.analysis)),
                          static_cast<double>(valueOf(after.analysis))});
    };
    const bool usesCpu = before.analysis.totals.cpuOperators + after.analysis.totals.cpuOperators > 0;
    using A = const analyse::Analysis&;
    add("sram_bytes", "SRAM", Unit::Size, [](A a) { return a.totals.sramBytes; });
    if (before.analysis.memories.size() > 1 || after.analysis.memories.size() > 1) {
        add("arena_bytes", "Arena", Unit::Size, [](A a) { return a.totals.arenaBytes; });
    }
    if (before.analysis.totals.npuRegions > 0 && after.analysis.totals.npuRegions > 0) {
        add("seconds", usesCpu ? "Est. NPU time" : "Est. time", Unit::Seconds, [](A a) { return a.totals.seconds; });
        add("cycles", "Cycles", Unit::Count, [](A a) { return std::round(a.cycles); });
    }
    if (usesCpu && before.needs.cpu.untimedOperators + after.needs.cpu.untimedOperators == 0) {
        totals.push_back({"inference_seconds", "With the CPU, roughly", Unit::Seconds, before.needs.seconds(),
                          after.needs.seconds()});
    }
    add("flash_bytes", "Model size", Unit::Size, [](A a) { return a.totals.flashBytes; });
    totals.push_back({"total_sram_bytes", "SRAM in all", Unit::Size, static_cast<double>(before.needs.sramBytes),
                      static_cast<double>(after.needs.sramBytes)});
    add("cpu_operators", "CPU operators", Unit::Count, [](A a) { return a.totals.cpuOperators; });
    add("cascades", "Cascades", Unit::Count, [](A a) { return a.cascades.size(); });
    add("kernels", "Kernels", Unit::Count, [](A a) { return a.totals.kernels; });
    add("dmas", "DMAs", Unit::Count, [](A a) { return a.totals.dmas; });
    return totals;
}

Comparison compare(const Compilation& before, const Compilation& after)
{
    Comparison comparison{compareTotals(before, after), compareSettings(before, after), {}, caveatsOn(before, after)};
    if (!before.isInspection && !after.isInspection) {
        comparison.layers = compareLayers(before.analysis, after.analysis);
    }
    return comparison;
}

std::string labelOf(const LayerChange& change, const Compilation& before, const Compilation& after)
{
    return exists(change.layer) ? analyse::labelOf(after.analysis, change.layer)
                                : analyse::labelOf(before.analysis, change.layerBefore);
}

std::string formatValue(double value, Unit unit)
{
    if (unit == Unit::Seconds) {
        return formatSeconds(value);
    }
    return unit == Unit::Size ? formatBytes(std::llround(value)) : formatCount(std::llround(value));
}

std::string formatDifference(double difference, Unit unit)
{
    const std::string size = formatValue(std::abs(difference), unit);
    return size == formatValue(0, unit) ? "same" : (difference > 0 ? "+" : "-") + size;
}

std::string formatRatio(const TotalChange& change)
{
    const bool isTally = change.unit == Unit::Count && change.key != "cycles";
    return isTally || change.before == change.after || change.before <= 0
               ? ""
               : fmt::format("{:+.1f}%", 100 * (change.after / change.before - 1));
}

std::string comparisonText(const Named& before, const Named& after)
{
    const Comparison comparison = compare(before.compilation, after.compilation);
    std::vector<Row> rows = {{"", printable(before.name), printable(after.name), "Change"}};
    for (const TotalChange& total : comparison.totals) {
        rows.push_back({total.label, formatValue(total.before, total.unit), formatValue(total.after, total.unit),
                        formatDifference(total.after - total.before, total.unit), formatRatio(total)});
    }
    for (const SettingChange& setting : comparison.settings) {
        rows.push_back({setting.label, setting.before, setting.after});
    }
    std::string text = formatTable(rows, "lrrrr");
    if (!comparison.layers.empty()) {
        rows = {{"Layer", "Cycles", "Live bytes"}};
        for (std::size_t i = 0; i < std::min(comparison.layers.size(), layersInText); ++i) {
            const LayerChange& change = comparison.layers[i];
            rows.push_back({elided(labelOf(change, before.compilation, after.compilation), 40),
                            formatDifference(change.cycles, Unit::Count),
                            formatDifference(static_cast<double>(change.liveBytes), Unit::Size), change.remark});
        }
        if (comparison.layers.size() > layersInText) {
            rows.push_back({fmt::format("and {} more", comparison.layers.size() - layersInText)});
        }
        text += '\n' + formatTable(rows, "lrrl");
    }
    for (const std::string& caveat : comparison.caveats) {
        text += "note: " + caveat + '\n';
    }
    return text;
}

} // namespace weir::report
