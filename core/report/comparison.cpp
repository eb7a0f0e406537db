#include "report/comparison.h"

#include "base/text.h"
#include "report/boards.h"
#include "report/executorch.h"
#include "report/layer_changes.h"
#include "report/table.h"
#include "report/text.h"
#include "settings/names.h"
#include "settings/setting_table.h"

#include <algorithm>
#include <cmath>

namespace weir::report {
namespace {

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

void addLayers(Comparison& comparison, const Compilation& before, const Compilation& after)
{
    // Times are compared in whole cycles, so that rounding errors do not order the rows.
    const double clockHz = after.analysis.totals.clockHz;
    const auto sizeOf = [&](const LayerChange& change) {
        return std::pair{std::round(std::abs(change.seconds()) * clockHz), std::abs(change.liveBytes)};
    };
    for (LayerChange& change : layerChangesOf(before, after)) {
        const bool isSame = sizeOf(change) == std::pair<double, Bytes>() && change.causes.empty();
        (isSame ? comparison.unchangedLayers : comparison.layers).push_back(std::move(change));
    }
    std::ranges::stable_sort(comparison.layers, std::greater(), sizeOf);
}

std::string layerTable(const Comparison& comparison)
{
    const bool showsCpu = std::ranges::any_of(comparison.layers, [](const LayerChange& change) {
        return change.before.cpuSeconds != change.after.cpuSeconds || change.before.isUntimed != change.after.isUntimed;
    });
    std::vector<Row> rows = {{"Layer", "Cycles before", "After", "Change", "With the CPU", "Live bytes", "Cause"}};
    for (const LayerChange& change : comparison.layers) {
        rows.push_back({elided(change.label, 40), formatValue(change.before.cycles, Unit::Count),
                        formatValue(change.after.cycles, Unit::Count), formatDifference(change.cycles, Unit::Count),
                        formatTimeDifference(change), formatLiveDifference(change), change.remark});
    }
    if (!comparison.unchangedLayers.empty()) {
        std::array<Cycles, 2> cycles{};
        for (const LayerChange& change : comparison.unchangedLayers) {
            cycles = {cycles[0] + change.before.cycles, cycles[1] + change.after.cycles};
        }
        rows.push_back({counted(std::ssize(comparison.unchangedLayers), "other layer"),
                        formatValue(cycles[0], Unit::Count), formatValue(cycles[1], Unit::Count), "same", "same",
                        "same"});
    }
    if (!showsCpu) {
        std::ranges::for_each(rows, [](Row& row) { row.erase(row.begin() + 4); });
    }
    return formatTable(rows, showsCpu ? "lrrrrrl" : "lrrrrl");
}

/// Empty unless it is a compiled file that is timed on a system which it does not record.
std::string originCaveat(const Compilation& side)
{
    if (!side.isInspection || isShownAsRecorded(side)) {
        return "";
    }
    const std::string recorded = recordedTargetPhrase(side);
    return fmt::format("{} it is timed as {}.",
                       recorded.empty() ? "A compiled file does not record its system, so"
                                        : "The .pte was compiled for " + recorded + ", but",
                       targetPhrase(side.settings.target));
}

std::string programCaveat(const Compilation& before, const Compilation& after)
{
    const Compilation& program = before.isPte() ? before : after;
    const bool isUnlike = (before.isTosa() || after.isTosa()) && !isSoleDelegate(program);
    return fmt::format("A .pte names no layers, so {} compares by totals alone.{}", program.model->ptePart->phrase(),
                       isUnlike ? " Those are a whole method's, and a TOSA graph is one delegate." : "");
}

std::vector<std::string> caveatsOn(const Compilation& before, const Compilation& after)
{
    std::vector<std::string> caveats;
    if (before.analysis.totals.cpuOperators != after.analysis.totals.cpuOperators) {
        const bool isKnown = before.needs.cpu.untimedOperators + after.needs.cpu.untimedOperators == 0;
        caveats.push_back(fmt::format("The two leave different work to the CPU, whose time is {}.",
                                      isKnown ? "only good to a factor of two" : "partly unknown"));
    }
    for (const Compilation* side : {&before, &after}) {
        if (const std::string sentence = originCaveat(*side); !sentence.empty()) {
            caveats.push_back(sentence);
            break;
        }
    }
    if (before.isPte() || after.isPte()) {
        caveats.push_back(programCaveat(before, after));
    }
    for (const Compilation* side : {&before, &after}) {
        if (!side->hasSourceLayers() && !before.isPte() && !after.isPte()) {
            caveats.push_back(side->warnings.empty()
                                  ? "Without its source model, a compiled file compares by totals alone."
                                  : printable(side->warnings.front()));
            break;
        }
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
    add("sram_bytes", before.isPte() || after.isPte() ? "Scratch in SRAM" : "SRAM planned", Unit::Size,
        [](A a) { return a.totals.sramBytes; });
    totals.push_back({"total_sram_bytes", "SRAM in all", Unit::Size, static_cast<double>(before.needs.sramBytes),
                      static_cast<double>(after.needs.sramBytes)});
    if (before.analysis.memories.size() > 1 || after.analysis.memories.size() > 1) {
        add("arena_bytes", after.isForExecuTorch() ? "Scratch" : "Arena", Unit::Size,
            [](A a) { return a.totals.arenaBytes; });
    }
    if (before.analysis.totals.npuRegions > 0 && after.analysis.totals.npuRegions > 0) {
        add("seconds", usesCpu ? "Est. NPU time" : "Est. time", Unit::Seconds, [](A a) { return a.totals.seconds; });
        add("cycles", "Cycles", Unit::Count, [](A a) { return std::round(a.cycles); });
    }
    if (usesCpu && before.needs.cpu.untimedOperators + after.needs.cpu.untimedOperators == 0) {
        totals.push_back(
            {"cpu_seconds", "CPU time, roughly", Unit::Seconds, before.needs.cpu.seconds, after.needs.cpu.seconds});
        totals.push_back({"inference_seconds", "With the CPU, roughly", Unit::Seconds, before.needs.seconds(),
                          after.needs.seconds()});
    }
    add("flash_bytes", "Constants + commands", Unit::Size, [](A a) { return a.totals.flashBytes; });
    totals.push_back({"file_bytes", "Flash in all", Unit::Size, static_cast<double>(before.needs.flashBytes),
                      static_cast<double>(after.needs.flashBytes)});
    add("cpu_operators", "CPU operators", Unit::Count, [](A a) { return a.totals.cpuOperators; });
    add("cascades", "Cascades", Unit::Count, [](A a) { return a.cascades.size(); });
    add("kernels", "Kernels", Unit::Count, [](A a) { return a.totals.kernels; });
    add("dmas", "DMAs", Unit::Count, [](A a) { return a.totals.dmas; });
    return totals;
}

Comparison compare(const Compilation& before, const Compilation& after)
{
    Comparison comparison{.totals = compareTotals(before, after),
                          .settings = compareSettings(before, after),
                          .caveats = caveatsOn(before, after)};
    if (before.hasSourceLayers() && after.hasSourceLayers()) {
        addLayers(comparison, before, after);
    }
    return comparison;
}

std::string formatTime(const LayerCost& cost)
{
    return cost.isUntimed ? "unknown" : (cost.cpuSeconds > 0 ? "~" : "") + formatSeconds(cost.seconds());
}

std::string formatTimeDifference(const LayerChange& change)
{
    if (change.before.isUntimed != change.after.isUntimed) {
        return "unknown";
    }
    return (change.before.cpuSeconds != change.after.cpuSeconds ? "~ " : "") +
           formatDifference(change.seconds(), Unit::Seconds);
}

std::string formatLiveDifference(const LayerChange& change)
{
    return (change.before.liveBytes == 0) != (change.after.liveBytes == 0)
               ? ""
               : formatDifference(static_cast<double>(change.liveBytes), Unit::Size);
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

std::string matchPhrase(const SourceMatch& match)
{
    return exists(match.unmatched) ? fmt::format("{:.1f}% of the cycles are tied to layers; the rest are unmatched",
                                                 std::min(std::floor(1000 * match.tiedShare) / 10, 99.9))
                                   : "every command is tied to a layer";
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
        text += '\n' + layerTable(comparison);
    }
    for (const std::string& caveat : comparison.caveats) {
        text += "note: " + caveat + '\n';
    }
    return text;
}

} // namespace weir::report
