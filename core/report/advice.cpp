#include "report/advice.h"

#include "base/text.h"
#include "report/budgets.h"
#include "report/exports.h"
#include "report/json.h"
#include "report/table.h"
#include "report/text.h"
#include "settings/setting_table.h"
#include "settings/text.h"

#include <fmt/ranges.h>

#include <cctype>

namespace weir::report {
namespace {

using advise::Option;
using Words = std::vector<std::string>;

/// The flags of `option` that `other` lacks. A list's values are joined with commas.
Words flagsBeyond(const Option& option, const Option& other, bool skipsReplaced)
{
    const std::vector<FlagValue> others = flagValuesOf(other.target, other.settings);
    std::vector<FlagValue> values;
    for (const FlagValue& value : flagValuesOf(option.target, option.settings)) {
        const SettingField& field = (*settingWithFlag(value.first))->field;
        const auto isSame = [&](const FlagValue& one) {
            return skipsReplaced && !field.isList ? one.first == value.first : one == value;
        };
        if (std::ranges::any_of(others, isSame)) {
            continue;
        }
        if (field.kind != ValueKind::Path && !values.empty() && values.back().first == value.first) {
            values.back().second += ',' + value.second;
        } else if (field.kind == ValueKind::Size) {
            values.emplace_back(value.first, parseByteSize(value.second).map(spellByteSize).value_or(value.second));
        } else {
            values.push_back(value);
        }
    }
    return argumentsOf(values);
}

std::string verdictOf(const Option& option)
{
    static constexpr std::array excesses = {"over the limit", "over the SRAM budget", "over the flash budget",
                                            "too slow"};
    const Assessment& result = option.result;
    Words parts;
    for (const Shortfall& shortfall : result.shortfalls) {
        parts.emplace_back(excesses.at(static_cast<std::size_t>(shortfall.resource)));
    }
    if (parts.empty()) {
        const bool isUnsure = budgetOf(option.settings, Resource::Time) && result.needs.cpu.untimedOperators > 0;
        parts.emplace_back(isUnsure ? "fits the memory, but its time is unknown" : "fits");
    }
    if (result.missingKernels > 0) {
        parts.push_back("lacks " + counted(result.missingKernels, "kernel"));
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

Row figuresOf(std::string rank, const Option& option)
{
    const Assessment& result = option.result;
    return {std::move(rank),
            formatBytes(result.needs.sramBytes),
            formatBytes(result.smallest.sramBytes),
            formatBytes(result.needs.flashBytes),
            inferenceTimePhrase(result.needs),
            verdictOf(option)};
}

Json optionJson(const Option& present, const Option& option)
{
    static constexpr std::array kinds = {"drop-constraint", "integer-io", "channels-last", "memory-mode", "cut",
                                         "other-npu",       "more-sram",  "resize-input",  "larger-npu",  "more-sram"};
    const Assessment& result = option.result;
    Json json = {{"title", titleOf(option)},
                 {"changes", arrayOf(option.changes,
                                     [](const advise::Change& change) {
                                         return kinds.at(static_cast<std::size_t>(change.kind));
                                     })},
                 {"asks", asksOf(option)},
                 {"flags", flagsOf(option.target, option.settings)},
                 {"added_flags", flagsBeyond(option, present, false)},
                 {"removed_flags", flagsBeyond(present, option, true)},
                 {"fits", result.fits()},
                 {"shortfalls", shortfallsJson(result.shortfalls)},
                 {"missing_kernels", result.missingKernels},
                 {"sram_bytes", result.needs.limitedBytes},
                 {"least_sram_bytes", result.smallest.limitedBytes},
                 {"flash_bytes", result.modelBytes}};
    json.update(needsJson(result.needs));
    return json;
}

} // namespace

std::string titleOf(const Option& option)
{
    std::string title;
    for (const advise::Change& change : option.changes) {
        std::string part = change.title;
        if (!title.empty()) {
            part[0] = static_cast<char>(std::tolower(part[0]));
            title += &change == &option.changes.back() ? ", and " : ", ";
        }
        title += part;
    }
    return title;
}

std::string asksOf(const Option& option)
{
    std::string asks;
    for (const advise::Change& change : option.changes) {
        asks += (asks.empty() || change.asks.empty() ? "" : " ") + change.asks;
    }
    return asks;
}

std::string flagChangesPhrase(const Option& present, const Option& option)
{
    const Words added = flagsBeyond(option, present, false);
    const Words removed = flagsBeyond(present, option, true);
    return fmt::format("{}{}{}", removed.empty() ? "" : "drop " + shellWords(removed),
                       removed.empty() || added.empty() ? "" : " and ",
                       added.empty() ? "" : "add " + shellWords(added));
}

std::string adviceText(const advise::Advice& advice)
{
    std::vector<Row> rows = {{"", "SRAM in all", "Least SRAM", "File", "Inference", ""},
                             figuresOf("Now", advice.present)};
    std::string details;
    for (const Option& option : advice.options) {
        const std::string rank = std::to_string(rows.size() - 1);
        rows.push_back(figuresOf(rank, option));
        const std::string asks = asksOf(option);
        details +=
            fmt::format("{}. {}: {}\n{}", rank, printable(titleOf(option)),
                        printable(flagChangesPhrase(advice.present, option)), asks.empty() ? "" : "   " + asks + '\n');
    }
    return formatTable(rows, "rrrrrl") + '\n' +
           (details.empty() ? "No change that Weir knows gains 5% or more.\n" : details);
}

std::string adviceJson(const advise::Advice& advice, std::string_view modelName)
{
    Json document = startDocument("weir-advice");
    document["model"] = modelName;
    document["target"] = targetJson(advice.present.settings.target);
    document["present"] = optionJson(advice.present, advice.present);
    document["options"] =
        arrayOf(advice.options, [&](const Option& option) { return optionJson(advice.present, option); });
    return finishDocument(document);
}

std::string bestAdviceText(const advise::Advice& advice)
{
    constexpr int mostOptions = 2;
    std::string text;
    int count = 0;
    for (const Option& option : advice.options) {
        if (option.result.fits() && ++count <= mostOptions) {
            const int missing = option.result.missingKernels;
            text += fmt::format("  {} ({} of SRAM in all, {}{}): {}\n", printable(titleOf(option)),
                                formatBytes(option.result.needs.sramBytes), inferenceTimePhrase(option.result.needs),
                                missing > 0 ? "; it still lacks " + counted(missing, "kernel") : "",
                                printable(flagChangesPhrase(advice.present, option)));
        }
    }
    return text.empty() ? "No change that Weir knows makes it fit.\n"
                        : fmt::format("{} would make it fit; 'weirc advise' says more:\n{}",
                                      count > 1 ? "Either of these" : "This", text);
}

} // namespace weir::report
