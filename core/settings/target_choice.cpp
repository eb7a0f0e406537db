#include "settings/target_choice.h"

#include "base/text.h"
#include "settings/names.h"

#include <algorithm>
#include <set>
#include <utility>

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

Accelerator acceleratorOf(const TargetChoice& choice)
{
    if (const std::optional<Accelerator> stated = choice.statedAccelerator()) {
        return *stated;
    }
    return boardOf(choice).value_or(BoardDescription()).accelerator;
}

Result<BoardDescription> boardOf(const TargetChoice& choice)
{
    return Configuration::load(choice.configFiles).and_then([&](const Configuration& configuration) {
        return configuration.board(choice.board);
    });
}

TargetChoice withBoard(const TargetChoice& choice, const std::string& board)
{
    return {.configFiles = choice.configFiles, .board = board};
}

TargetChoice withoutBoard(const TargetChoice& choice)
{
    TargetChoice bare = {.accelerator = acceleratorOf(choice), .configFiles = choice.configFiles};
    if (const Result<ResolvedTarget> present = resolveTarget(choice); present && !resolveTarget(bare)) {
        bare.system = present->target.systemName;
        bare.memoryMode = present->target.memoryModeName;
    }
    return bare;
}

TargetChoice withoutBoardDefaults(TargetChoice choice)
{
    if (choice.board.empty()) {
        return choice;
    }
    if (const Result<ResolvedTarget> usual = resolveTarget(withBoard(choice, choice.board))) {
        const Target& target = usual->target;
        choice.accelerator = choice.accelerator == target.accelerator ? std::nullopt : choice.accelerator;
        choice.system = choice.system == target.systemName ? "" : choice.system;
        choice.memoryMode = choice.memoryMode == target.memoryModeName ? "" : choice.memoryMode;
    }
    return choice;
}

TargetChoice withAccelerator(TargetChoice choice, Accelerator accelerator)
{
    if (choice.configFiles.empty() && specOf(acceleratorOf(choice)).product != specOf(accelerator).product) {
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
    if (std::exchange(choice.system, system) != system) {
        choice.overrides = {};
    }
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    if (configuration && !configuration->resolve(choice)) {
        choice.memoryMode = "Shared_Sram";
    }
    return choice;
}

std::vector<TargetChoice> otherMemoryModes(const TargetChoice& choice, const Target& present)
{
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    if (!configuration) {
        return {};
    }
    std::vector<std::string> names = configuration->memoryModes();
    std::set<MemoryMode> wanted(allMemoryModes.begin(), allMemoryModes.end());
    if (const Result<BoardDescription> board = configuration->board(choice.board)) {
        wanted = board->arrangements;
        // The board's own may have a limit that others of its kind lack.
        names.insert(names.begin(), board->memoryMode);
    }
    wanted.erase(present.mode());

    std::vector<TargetChoice> others;
    for (const std::string& name : names) {
        TargetChoice other = choice;
        other.accelerator = present.accelerator;
        other.system = present.systemName;
        other.memoryMode = name;
        if (const auto resolved = configuration->resolve(other);
            resolved && wanted.erase(resolved->target.mode()) > 0) {
            others.push_back(withoutBoardDefaults(std::move(other)));
        }
    }
    return others;
}

std::vector<BoardDescription> otherNpus(const TargetChoice& choice)
{
    const Result<BoardDescription> present = boardOf(choice);
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    if (!present || !configuration || present->chip.empty()) {
        return {};
    }
    std::vector<BoardDescription> others;
    for (const std::string& name : configuration->boards()) {
        if (auto other = configuration->board(name); other && other->chip == present->chip && name != present->name) {
            others.push_back(std::move(*other));
        }
    }
    return others;
}

std::string wrongBoardPhrase(const TargetChoice& choice, Accelerator compiledFor)
{
    std::string phrase = fmt::format("it was compiled for {}, and board {} has an {}", nameOf(compiledFor),
                                     inQuotes(choice.board), nameOf(acceleratorOf(choice)));
    for (const BoardDescription& other : otherNpus(choice)) {
        if (other.accelerator == compiledFor) {
            phrase += fmt::format("; it suits the chip's other NPU, {}", printable(other.name));
        }
    }
    return phrase;
}

std::vector<std::string> systemsFor(const TargetChoice& choice)
{
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    std::vector<std::string> systems = configuration ? configuration->systems() : std::vector<std::string>();
    const std::vector<std::string> builtIn = Configuration::builtIn().systems();
    const Product& own = specOf(acceleratorOf(choice)).product;
    std::erase_if(systems, [&](const std::string& name) {
        return name != choice.system &&
               std::ranges::any_of(allAccelerators,
                                   [&](Accelerator other) {
                                       const Product& product = specOf(other).product;
                                       return product != own && name.starts_with(product.systemPrefix);
                                   }) &&
               std::find(builtIn.begin(), builtIn.end(), name) != builtIn.end();
    });
    const Result<ResolvedTarget> board = resolveTarget(withBoard(choice, choice.board));
    for (const std::string& name : {choice.system, board && board->target.board ? board->target.systemName : ""}) {
        if (!name.empty() && std::ranges::count(systems, name) == 0) {
            systems.insert(systems.begin(), name);
        }
    }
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
