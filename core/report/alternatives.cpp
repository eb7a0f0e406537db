#include "report/alternatives.h"

#include "compiler/compiler.h"
#include "report/frontier.h"
#include "settings/names.h"

#include <algorithm>

namespace weir::report {

std::vector<Constraint> constraintsOf(const Settings& settings)
{
    std::vector<Constraint> constraints(settings.pins.begin(), settings.pins.end());
    constraints.insert(constraints.end(), settings.ignoredOps.begin(), settings.ignoredOps.end());
    return constraints;
}

Settings without(Settings settings, const Constraint& constraint)
{
    if (const auto* pin = std::get_if<Pin>(&constraint)) {
        std::erase(settings.pins, *pin);
    } else {
        settings.ignoredOps.erase(std::get<OpCode>(constraint));
    }
    return settings;
}

const UnmetPin* findUnmet(const Compilation& compilation, const Constraint& constraint)
{
    const auto found = std::find_if(compilation.unmetPins.begin(), compilation.unmetPins.end(),
                                    [&](const UnmetPin& unmet) { return Constraint(unmet.pin) == constraint; });
    return found == compilation.unmetPins.end() ? nullptr : &*found;
}

std::optional<ConstraintCost> costAgainst(const Compilation& compilation,
                                          const std::vector<FrontierPoint>& unconstrained)
{
    if (unconstrained.empty() || compilation.frontier.empty()) {
        return std::nullopt;
    }
    const std::optional<Bytes> limit = compilation.settings.effectiveLimit();
    const FrontierPoint& taken = compilation.frontier[compilation.chosen];
    const FrontierPoint& other = unconstrained[choosePoint(unconstrained, compilation.settings.strategy, limit)];
    return ConstraintCost{.sramBytes = taken.sramBytes - other.sramBytes,
                          .cycles = taken.cycles - other.cycles,
                          .leastSramBytes = compilation.frontier.front().sramBytes - unconstrained.front().sramBytes,
                          .preventsFitting = !compilation.fits && other.sramBytes <= limit};
}

std::vector<Settings> inOtherModes(const TargetChoice& choice, const Settings& settings)
{
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    if (!configuration) {
        return {};
    }
    std::vector<Settings> others;
    std::set<MemoryMode> seen = {settings.target.mode()};
    for (const std::string& mode : configuration->memoryModes()) {
        const auto resolved = configuration->resolve(settings.target.accelerator, settings.target.systemName, mode);
        if (resolved && seen.insert(resolved->target.mode()).second) {
            others.emplace_back(settings).target = resolved->target;
        }
    }
    return others;
}

std::optional<ModeFit> fitOn(const Compilation& compilation, const Target& target,
                             const std::vector<FrontierPoint>& frontier)
{
    if (frontier.empty()) {
        return std::nullopt;
    }
    const Bytes least = sramInAll(frontier.front(), target);
    return ModeFit{target, least, least <= compilation.settings.effectiveLimit().value_or(least)};
}

Alternatives findAlternatives(const Compilation& compilation, const TargetChoice& choice, Compiler& compiler,
                              const Task& task)
{
    const auto frontierFor = [&](const SearchSettings& settings) {
        return compiler.sweep(settings, task).value_or(std::vector<FrontierPoint>{});
    };
    Alternatives found;
    for (const Constraint& constraint : constraintsOf(compilation.settings)) {
        auto& cost = found.costs.emplace_back(constraint, std::nullopt).second;
        if (findUnmet(compilation, constraint) == nullptr) {
            cost = costAgainst(compilation, frontierFor(without(compilation.settings, constraint)));
        }
    }
    if (compilation.fits) {
        return found;
    }
    for (const Settings& other : inOtherModes(choice, compilation.settings)) {
        if (const std::optional<ModeFit> fit = fitOn(compilation, other.target, frontierFor(other))) {
            found.otherModes.push_back(*fit);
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
