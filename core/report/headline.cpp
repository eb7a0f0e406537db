#include "report/headline.h"

#include "base/text.h"
#include "report/budgets.h"
#include "report/executorch.h"
#include "report/problems.h"
#include "report/text.h"

#include <fmt/ranges.h>

#include <cmath>

namespace weir::report {
namespace {

std::string kibNumber(Bytes bytes)
{
    const Bytes tenths = ceilDiv(bytes * 10, Bytes{1024});
    return fmt::format("{}.{}", formatCount(tenths / 10), tenths % 10);
}

/// An excess of a few bytes is not a tenth of a KiB.
std::string gapPhrase(Resource resource, double gap)
{
    if (resource == Resource::Time) {
        return formatSeconds(gap);
    }
    return gap < 1024 ? formatBytes(std::llround(gap)) : kibPhrase(std::llround(gap));
}

Headline missedHeadline(const Compilation& c)
{
    static constexpr std::array names = {"the limit", "the SRAM budget", "the flash budget", "the time budget"};
    std::vector<std::string> excesses;
    excesses.reserve(c.shortfalls.size());
    for (const Shortfall& one : c.shortfalls) {
        excesses.push_back(fmt::format("{} over {}", gapPhrase(one.resource, one.needed - one.budget),
                                       names.at(static_cast<std::size_t>(one.resource))));
    }
    const bool isOnlySlow = c.shortfalls.size() == 1 && c.exceeds(Resource::Time);
    return {Standing::Missed, isOnlySlow ? "Too slow" : "Does not fit", fmt::to_string(fmt::join(excesses, "; "))};
}

/// For one that meets all that was asked.
Headline metHeadline(const Compilation& c)
{
    const Budgets budgets = c.settings.effectiveBudgets();
    const std::optional<Bytes> limit = c.isInspection ? std::nullopt : c.settings.effectiveLimit();
    if (isOverLimitInAll(c)) {
        return {Standing::Unjudged, "The plan fits the limit",
                fmt::format("In all it needs {} of SRAM", kibPhrase(c.needs.sramBytes))};
    }
    std::vector<std::string_view> met;
    for (const auto& [name, isSet] : {std::pair{"SRAM", budgets.sramBytes.has_value()},
                                      {"time", budgets.seconds.has_value()},
                                      {"flash", budgets.flashBytes.has_value()}}) {
        if (isSet) {
            met.emplace_back(name);
        }
    }
    if (met.empty()) {
        return limit ? Headline{Standing::Met, "Fits", "Within the limit of " + roundKibPhrase(*limit)}
                     : Headline{Standing::Unjudged, "No budget yet", "Choose a board, or type a budget"};
    }
    const std::string_view last = met.back();
    met.pop_back();
    return {Standing::Met, isSoleDelegate(c) || c.isTosa() ? "This delegate fits" : "Fits",
            met.empty() ? fmt::format("Within the {} budget", last)
                        : fmt::format("Within the {} and {} budgets", fmt::join(met, ", "), last)};
}

HeadlineFigure sramHeadlineFigure(const Compilation& c)
{
    const Target& target = c.settings.target;
    const FirmwareNeeds& needs = c.needs;
    const Bytes fileBytes = isInSram(target, target.constantsPort) ? needs.flashBytes : 0;
    const Bytes beyondPlan = std::max<Bytes>(needs.sramBytes - needs.limitedBytes, 0);
    const std::string model = fileBytes > 0 ? " + model " + kibNumber(fileBytes) : "";
    const Bytes planned = methodMemoryBytes(*c.model, c.settings);
    const char* rest = planned > 0 ? "planned" : c.program.separateIo ? "I/O" : "runtime";
    const bool hasRest = planned > 0 || c.program.separateIo || !c.isForExecuTorch();
    const std::string beyond = hasRest ? fmt::format(" + {} {}", rest, kibNumber(beyondPlan - fileBytes)) : "";
    const std::string parts = isInSram(target, target.arenaPort)
                                  ? fmt::format("{} {}{}{} KiB", c.isForExecuTorch() ? "scratch" : "plan",
                                                kibNumber(needs.limitedBytes), beyond, model)
                                  : fmt::format(fmt::runtime(c.isForExecuTorch() ? "fast scratch{}; {} more in DRAM"
                                                                                 : "cache{}; arena of {} in DRAM"),
                                                model, kibPhrase(needs.tensorArenaBytes + planned));
    return {.value = kibPhrase(needs.sramBytes),
            .parts = parts,
            .explanation =
                fmt::format("All that the model needs in SRAM: {}. {} {} of them.", counted(needs.sramBytes, "byte"),
                            c.isPte() ? "The NPU works in" : "The limit applies to", formatCount(needs.limitedBytes)),
            .amount = amountOf(needs, Resource::Sram),
            .secondPart = static_cast<double>(beyondPlan)};
}

HeadlineFigure timeHeadlineFigure(const Compilation& c)
{
    const cpu::CpuTime& cpu = c.needs.cpu;
    const bool usesCpu = cpu.timedOperators + cpu.untimedOperators > 0;
    const bool isLowerBound = cpu.untimedOperators > 0;
    const bool isUnknown = isLowerBound && c.needs.seconds() <= 0;
    const std::string onCpu =
        cpu.isUnknown() ? "CPU unknown"
                        : fmt::format("CPU roughly {}{}", formatSeconds(cpu.seconds), isLowerBound ? " + unknown" : "");
    const std::string onNpu = c.needs.npuSeconds > 0 ? "NPU " + formatSeconds(c.needs.npuSeconds) + " + " : "";
    // Beside a budget, "over" would read as a verdict.
    const char* qualifier = isLowerBound ? "at least" : usesCpu ? "roughly" : "est.";
    return {.qualifier = isUnknown ? "" : qualifier,
            .value = isUnknown ? "unknown" : formatSeconds(c.needs.seconds()),
            .parts = usesCpu ? onNpu + onCpu : "all on the NPU",
            .explanation = fmt::format("One inference. NPU: an estimated {} cycles at {:g} MHz.{}",
                                       formatCount(std::llround(c.analysis.cycles)), c.settings.target.clockHz / 1e6,
                                       usesCpu ? "\nCPU: " + cpuTimePhrase(c) + '.' : ""),
            .amount = c.needs.seconds(),
            .secondPart = cpu.seconds,
            .isLowerBound = isLowerBound};
}

HeadlineFigure flashHeadlineFigure(const Compilation& c)
{
    const analyse::Totals& totals = c.analysis.totals;
    const std::string_view memory = constantsMemory(c.settings.target);
    const Bytes otherBytes = c.needs.flashBytes - totals.flashBytes;
    const std::string other = otherBytes * 20 >= c.needs.flashBytes ? ", other " + kibNumber(otherBytes) : "";
    const std::string parts = memory == "flash" ? fmt::format("constants {}, commands {}{} KiB",
                                                              kibNumber(totals.constantBytes + totals.cpuConstantBytes),
                                                              kibNumber(totals.streamBytes), other)
                                                : fmt::format("the model's file, which runs from {}", memory);
    return {.value = kibPhrase(c.needs.flashBytes),
            .parts = parts,
            .explanation = fmt::format("The {}: {}.\nNPU constants: {}; commands: {}; CPU constants: {}.",
                                       isSoleDelegate(c) ? "delegate" : "compiled file",
                                       counted(c.needs.flashBytes, "byte"), formatCount(totals.constantBytes),
                                       formatCount(totals.streamBytes), formatCount(totals.cpuConstantBytes)),
            .amount = amountOf(c.needs, Resource::Flash)};
}

} // namespace

std::string kibPhrase(Bytes bytes)
{
    return kibNumber(bytes) + " KiB";
}

std::string roundKibPhrase(Bytes bytes)
{
    return bytes % 1024 == 0 ? formatCount(bytes / 1024) + " KiB" : kibPhrase(bytes);
}

std::string budgetPhrase(Resource resource, double budget)
{
    if (resource != Resource::Time) {
        return roundKibPhrase(std::llround(budget));
    }
    return budget < 1e-3 ? fmt::format("{:.4g} µs", budget * 1e6)
           : budget < 1  ? fmt::format("{:.4g} ms", budget * 1e3)
                         : fmt::format("{:.4g} s", budget);
}

Headline headlineOf(const Compilation& compilation)
{
    if (!compilation.fits) {
        return missedHeadline(compilation);
    }
    if (compilation.isPte() && compilation.model->ptePart->firstEthosDelegate() == nullptr) {
        return {Standing::Doubtful, "No Ethos-U delegate", "Nothing runs on the NPU"};
    }
    if (needsQuantisation(compilation)) {
        return {Standing::Doubtful, "Float model", "Nothing runs on the NPU"};
    }
    if (const std::optional<Board>& board = compilation.settings.target.board;
        board && compilation.analysis.totals.npuRegions > 0 && board->accelerator != compilation.program.accelerator) {
        return {Standing::Doubtful, "Will not run as it is",
                fmt::format("The board's NPU is a {}", specOf(board->accelerator).shortName)};
    }
    if (const auto missing = std::ssize(compilation.runtime.missingKernels); missing > 0) {
        return {Standing::Doubtful, "Will not run as it is", "TFLite Micro cannot run " + counted(missing, "operator")};
    }
    const cpu::CpuTime& cpu = compilation.needs.cpu;
    const std::optional<double> deadline = budgetOf(compilation.settings, Resource::Time);
    if (deadline && cpu.untimedOperators > 0) {
        return {Standing::Doubtful, "May be too slow",
                fmt::format("The time of {} is unknown", counted(cpu.untimedOperators, "CPU operator"))};
    }
    if (deadline && compilation.needs.seconds() + cpu.seconds > *deadline) {
        return {Standing::Doubtful, "May be too slow", "In time, but the CPU's share could be double"};
    }
    return metHeadline(compilation);
}

HeadlineFigure headlineFigureOf(const Compilation& compilation, Resource resource)
{
    return resource == Resource::Time    ? timeHeadlineFigure(compilation)
           : resource == Resource::Flash ? flashHeadlineFigure(compilation)
                                         : sramHeadlineFigure(compilation);
}

std::string changePhrase(const FirmwareNeeds& before, const FirmwareNeeds& after, Resource resource)
{
    const double change = amountOf(after, resource) - amountOf(before, resource);
    const std::string size = gapPhrase(resource, std::abs(change));
    const bool isUnknown = resource == Resource::Time && before.cpu.untimedOperators + after.cpu.untimedOperators > 0;
    return isUnknown || size == gapPhrase(resource, 0) ? "" : (change > 0 ? "+" : "-") + size;
}

} // namespace weir::report
