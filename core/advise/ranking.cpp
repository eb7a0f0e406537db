#include "advise/ranking.h"

namespace weir::advise {
namespace {

/// A smaller share of SRAM, flash or time is not worth a change.
constexpr double noticeableGain = 0.05;

/// Two exact edits together still disrupt less than a cut, and anything exact less than another chip.
int disruptionOf(const Option& option, const Assessment& present)
{
    static constexpr std::array costs = {1, 2, 3, 6, 8, 10, 12, 20, 24, 30};
    // Without an SRAM budget anything fits, but a mode that takes twice the SRAM is no mild change.
    const bool takesMuchSram =
        !budgetOf(option.settings, Resource::Sram) && option.result.needs.sramBytes > 2 * present.needs.sramBytes;
    int sum = takesMuchSram ? costs.back() : 0;
    for (const Change& change : option.changes) {
        sum += costs.at(static_cast<std::size_t>(change.kind));
    }
    return sum;
}

/// The worst need over its budget; 1 if all are met.
double excessOf(const Assessment& result)
{
    double excess = 1;
    for (const Shortfall& shortfall : result.shortfalls) {
        excess = std::max(excess, shortfall.needed / std::max(shortfall.budget, 1e-9));
    }
    return excess;
}

bool isNoticeablyLess(double amount, double other)
{
    return amount < (1 - noticeableGain) * other;
}

bool hasOnlySomeChangesOf(const Option& part, const Option& whole)
{
    return part.changes.size() < whole.changes.size() &&
           std::ranges::all_of(
               part.changes,
               [&](const Change& change) {
                   return std::ranges::count(whole.changes, change.title, &Change::title) > 0;
               });
}

/// The cut that drops least is tried first.
bool isShorterCutOf(const Option& other, const Option& option)
{
    const auto isAlike = [](const Change& a, const Change& b) {
        return a.kind == b.kind && (a.kind == ChangeKind::Cut || a.title == b.title);
    };
    return &other < &option && hasChange(option, ChangeKind::Cut) &&
           std::ranges::equal(other.changes, option.changes, isAlike);
}

} // namespace

bool hasChange(const Candidate& candidate, ChangeKind kind)
{
    return std::ranges::count(candidate.changes, kind, &Change::kind) > 0;
}

bool isShippable(const Assessment& result)
{
    return result.fits() && result.missingKernels == 0;
}

bool gainsOver(const Assessment& result, const Assessment& other)
{
    if (result.fits() != other.fits()) {
        return result.fits();
    }
    if (result.missingKernels != other.missingKernels) {
        return result.missingKernels < other.missingKernels;
    }
    if (!result.fits()) {
        return isNoticeablyLess(excessOf(result), excessOf(other));
    }
    // A time that leaves out operators is only a lower bound.
    if (result.needs.cpu.untimedOperators != other.needs.cpu.untimedOperators) {
        return result.needs.cpu.untimedOperators < other.needs.cpu.untimedOperators;
    }
    return std::ranges::any_of(std::array{Resource::Flash, Resource::Time},
                               [&](Resource resource) {
                                   return isNoticeablyLess(amountOf(result.needs, resource),
                                                           amountOf(other.needs, resource));
                               }) ||
           isNoticeablyLess(amountOf(result.smallest, Resource::Sram), amountOf(other.smallest, Resource::Sram));
}

std::vector<Option> ranked(const Assessment& present, const std::vector<Option>& tried)
{
    std::vector<Option> options;
    std::ranges::copy_if(tried, std::back_inserter(options), [&](const Option& option) {
        return gainsOver(option.result, present) && std::ranges::all_of(tried, [&](const Option& other) {
                   const bool isMilder = hasOnlySomeChangesOf(other, option) || isShorterCutOf(other, option);
                   return !isMilder || gainsOver(option.result, other.result);
               });
    });
    std::ranges::stable_sort(options, {}, [&](const Option& option) {
        const Assessment& result = option.result;
        return std::tuple(!isShippable(result), excessOf(result), disruptionOf(option, present),
                          result.needs.seconds());
    });
    return options;
}

} // namespace weir::advise
