#include "report/alternatives.h"

#include "compiler/compiler.h"
#include "settings/names.h"
#include "settings/target_choice.h"

#include <algorithm>

namespace weir::report {

const UnmetPin* findUnmet(const Compilation& compilation, const Constraint& constraint)
{
    const auto found = std::find_if(compilation.unmetPins.begin(), compilation.unmetPins.end(),
                                    [&](const UnmetPin& unmet) { return Constraint(unmet.pin) == constraint; });
    return found == compilation.unmetPins.end() ? nullptr : &*found;
}

ConstraintCost costAgainst(const Compilation& compilation, const Assessment& unconstrained)
{
    const FirmwareNeeds& taken = compilation.needs;
    const FirmwareNeeds& other = unconstrained.needs;
    return {.sramBytes = taken.limitedBytes - other.limitedBytes,
            .cycles = (taken.npuSeconds - other.npuSeconds) * compilation.settings.target.clockHz,
            .leastSramBytes = compilation.frontier.front().sramBytes - unconstrained.smallest.limitedBytes,
            .cpuSeconds = taken.cpu.seconds - other.cpu.seconds,
            .preventsFitting = !compilation.fits && unconstrained.fits()};
}

std::vector<Settings> inOtherModes(const TargetChoice& choice, const Settings& settings)
{
    std::vector<Settings> others;
    for (const TargetChoice& other : otherMemoryModes(choice, settings.target)) {
        if (const Result<ResolvedTarget> resolved = resolveTarget(other)) {
            others.emplace_back(settings).target = resolved->target;
        }
    }
    return others;
}

ModeFit fitOn(const Compilation& compilation, const Target& target, const Assessment& assessment)
{
    const Bytes least =
        assessment.smallest.limitedBytes + (target.mode() == MemoryMode::SramOnly ? assessment.smallestModelBytes : 0);
    return {target, least, assessment.fits() && least <= compilation.settings.effectiveLimit().value_or(least)};
}

Alternatives findAlternatives(const Compilation& compilation, const TargetChoice& choice, Compiler& compiler,
                              const Task& task)
{
    Alternatives found;
    for (const Constraint& constraint : constraintsOf(compilation.settings)) {
        auto& cost = found.costs.emplace_back(constraint, std::nullopt).second;
        if (findUnmet(compilation, constraint) != nullptr) {
            continue;
        }
        if (const Result<Assessment> lifted = compiler.assess(without(compilation.settings, constraint), task)) {
            cost = costAgainst(compilation, *lifted);
        }
    }
    if (compilation.fits) {
        return found;
    }
    for (const Settings& other : inOtherModes(choice, compilation.settings)) {
        if (const Result<Assessment> assessment = compiler.assess(other, task)) {
            found.otherModes.push_back(fitOn(compilation, other.target, *assessment));
        }
    }
    return found;
}

std::string otherModesPhrase(const std::vector<ModeFit>& modes)
{
    std::string names;
    for (const ModeFit& mode : modes) {
        if (mode.fits) {
            names += fmt::format("{}{}", names.empty() ? "" : " or ", labelOf(mode.target.mode()));
        }
    }
    return names.empty() ? "No other memory mode of this system fits" : "It would fit in " + names + " mode";
}

} // namespace weir::report
