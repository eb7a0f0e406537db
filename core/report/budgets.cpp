#include "report/budgets.h"

#include "base/text.h"
#include "report/bottlenecks.h"
#include "report/text.h"

#include <fmt/ranges.h>

#include <cmath>

namespace weir::report {
namespace {

std::string amountPhrase(Resource resource, double amount)
{
    return resource == Resource::Time ? formatSeconds(amount) : formatBytes(std::llround(amount));
}

bool isConstrainedBesides(const Compilation& c, Resource resource)
{
    return std::ranges::any_of(allResources,
                               [&](Resource other) { return other != resource && budgetOf(c.settings, other); });
}

std::string timeShortfallPhrase(const Compilation& c, const Shortfall& shortfall)
{
    const bool isHeldBack = c.chosen + 1 < std::ssize(c.frontier);
    const std::string_view subject = c.isInspection ? "it"
                                     : isHeldBack   ? "the fastest schedule that the memory allows"
                                                    : "the fastest schedule";
    const std::string cpuShare =
        c.needs.cpu.seconds > 0 ? fmt::format(", roughly {} of it on the CPU", formatSeconds(c.needs.cpu.seconds)) : "";
    return fmt::format("{} takes est. {}{}, and the time budget is {}", subject, formatSeconds(shortfall.needed),
                       cpuShare, formatSeconds(shortfall.budget));
}

} // namespace

std::string_view nameOf(Resource resource)
{
    static constexpr std::array names = {"limit", "sram", "flash", "time"};
    return names.at(static_cast<std::size_t>(resource));
}

std::string_view flagOf(Resource resource)
{
    static constexpr std::array flags = {"--arena-cache-size", "--sram-budget", "--flash-budget", "--time-budget"};
    return flags.at(static_cast<std::size_t>(resource));
}

std::string bothSizes(Bytes bytes)
{
    return bytes < 1024 ? counted(bytes, "byte") : fmt::format("{} ({} bytes)", formatBytes(bytes), formatCount(bytes));
}

std::string verdictPhrase(const Compilation& compilation, Resource resource)
{
    const std::optional<double> budget = budgetOf(compilation.settings, resource);
    if (!budget || (resource == Resource::Limit && compilation.isInspection)) {
        return "";
    }
    const bool isUnsure = resource == Resource::Time && compilation.needs.cpu.untimedOperators > 0;
    const std::string_view verdict = compilation.exceeds(resource) ? "does not fit" : isUnsure ? "unknown" : "fits";
    return fmt::format(", {} {}: {}", resource == Resource::Limit ? "limit" : "budget", amountPhrase(resource, *budget),
                       verdict);
}

bool isOverLimitInAll(const Compilation& compilation)
{
    const std::optional<Bytes> limit = compilation.settings.effectiveLimit();
    return limit && !compilation.isInspection && !compilation.exceeds(Resource::Limit) &&
           !budgetOf(compilation.settings, Resource::Sram) && compilation.needs.sramBytes > *limit;
}

std::string shortfallPhrase(const Compilation& compilation, const Shortfall& shortfall)
{
    if (shortfall.resource == Resource::Time) {
        return timeShortfallPhrase(compilation, shortfall);
    }
    const Bytes needed = std::llround(shortfall.needed);
    const Bytes budget = std::llround(shortfall.budget);
    const std::string excess = fmt::format("{}: {} too many", bothSizes(budget), counted(needed - budget, "byte"));
    const std::string_view subject = compilation.isInspection ? "it" : "the smallest schedule";
    if (shortfall.resource == Resource::Limit) {
        return fmt::format("{} needs {} of {}, and the limit is {}", subject, bothSizes(needed),
                           compilation.analysis.sram().name, excess);
    }
    if (shortfall.resource == Resource::Sram) {
        return fmt::format("{} needs {} of SRAM in all, and the SRAM budget is {}", subject, bothSizes(needed), excess);
    }
    const bool lacksSram = compilation.exceeds(Resource::Limit) || compilation.exceeds(Resource::Sram);
    const std::string_view file = compilation.isInspection || lacksSram ? "its file"
                                  : isConstrainedBesides(compilation, Resource::Flash)
                                      ? "the smallest file within the other budgets"
                                      : "the smallest file";
    return fmt::format("{} takes {}, and the flash budget is {}", file, bothSizes(needed), excess);
}

std::string leastValueFor(const Shortfall& shortfall)
{
    if (shortfall.resource != Resource::Time) {
        return std::to_string(std::llround(shortfall.needed));
    }
    // Always above the need, so that the text still does when it is read back.
    const double microseconds = std::floor(shortfall.needed * 1e6) + 1;
    return microseconds < 1000 ? fmt::format("{:.0f}us", microseconds) : fmt::format("{:.3f}ms", microseconds / 1000);
}

std::string leastValuesPhrase(const Compilation& compilation)
{
    std::vector<std::string> parts;
    parts.reserve(compilation.shortfalls.size());
    for (const Shortfall& shortfall : compilation.shortfalls) {
        parts.push_back(fmt::format("{} to {}", flagOf(shortfall.resource), leastValueFor(shortfall)));
    }
    return fmt::to_string(fmt::join(parts, " and "));
}

std::string doesNotFitText(const Compilation& compilation)
{
    std::string text;
    for (const Shortfall& shortfall : compilation.shortfalls) {
        text += fmt::format("{} {}.\n", text.empty() ? "The model does not fit:" : "Also,",
                            shortfallPhrase(compilation, shortfall));
    }
    const bool lacksSram = compilation.exceeds(Resource::Limit) || compilation.exceeds(Resource::Sram);
    if (lacksSram) {
        return text + peakText(compilation);
    }
    return compilation.exceeds(Resource::Time) ? text + timeBoundSentence(compilation) + '\n' : text;
}

} // namespace weir::report
