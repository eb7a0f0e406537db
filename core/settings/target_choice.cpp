#include "settings/target_choice.h"

#include "settings/names.h"

#include <algorithm>
#include <set>

namespace weir {
namespace {

std::string withoutProductPrefix(const std::string& system)
{
    for (const Accelerator accelerator : allAccelerators) {
        if (const std::string prefix = std::string(specOf(accelerator).product.systemPrefix) + '_';
            system.starts_with(prefix)) {
            return system.substr(prefix.size());
        }
    }
    return system;
}

} // namespace

TargetChoice withAccelerator(TargetChoice choice, Accelerator accelerator)
{
    if (choice.configFiles.empty() && specOf(choice.accelerator).product != specOf(accelerator).product) {
        choice = {};
    }
    choice.accelerator = accelerator;
    return choice;
}

TargetChoice withAcceleratorInSameMode(const TargetChoice& choice, Accelerator accelerator)
{
    TargetChoice same = withAccelerator(choice, accelerator);
    same.memoryMode = choice.memoryMode;
    return resolveTarget(same) ? same : withAccelerator(choice, accelerator);
}

TargetChoice withSystem(TargetChoice choice, const std::string& system)
{
    choice.system = system;
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    if (configuration && !configuration->resolve(choice.accelerator, system, choice.memoryMode)) {
        choice.memoryMode = "Shared_Sram";
    }
    return choice;
}

std::vector<TargetChoice> otherMemoryModes(const TargetChoice& choice, const Target& present)
{
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    std::vector<TargetChoice> others;
    std::set<MemoryMode> seen = {present.mode()};
    for (const std::string& mode : configuration ? configuration->memoryModes() : std::vector<std::string>()) {
        TargetChoice other = choice;
        other.accelerator = present.accelerator;
        other.system = present.systemName;
        other.memoryMode = mode;
        if (const auto resolved = resolveTarget(other); resolved && seen.insert(resolved->target.mode()).second) {
            others.push_back(std::move(other));
        }
    }
    return others;
}

std::vector<std::string> systemsFor(const TargetChoice& choice)
{
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    std::vector<std::string> systems = configuration ? configuration->systems() : std::vector{choice.system};
    const std::vector<std::string> builtIn = Configuration::builtIn().systems();
    std::erase_if(systems, [&](const std::string& name) {
        return name != choice.system &&
               std::ranges::any_of(allAccelerators,
                                   [&](Accelerator other) {
                                       const Product& product = specOf(other).product;
                                       return product != specOf(choice.accelerator).product &&
                                              name.starts_with(product.systemPrefix);
                                   }) &&
               std::find(builtIn.begin(), builtIn.end(), name) != builtIn.end();
    });
    return systems;
}

std::string labelBeside(const Target& target, const Target& other)
{
    std::string label(specOf(target.accelerator).shortName);
    if (target.systemName != other.systemName &&
        specOf(target.accelerator).product == specOf(other.accelerator).product) {
        label += ", " + withoutProductPrefix(target.systemName);
    }
    return target.mode() == other.mode() ? label : label + ", " + labelOf(target.mode());
}

} // namespace weir
