#include "settings/configuration.h"

#include "base/invariant.h"
#include "base/text.h"
#include "settings/board_keys.h"
#include "settings/config_keys.h"
#include "settings/inheritance.h"
#include "settings/names.h"
#include "settings/text.h"
#include "settings/text_file.h"

#include <algorithm>
#include <span>

namespace weir {

/// resources/systems/built-in.ini
std::string_view builtInSystemsText();

/// resources/boards/built-in.ini
std::string_view builtInBoardsText();

namespace {

using Sections = std::vector<IniSection>;

const Sections& builtInSections()
{
    static const Sections sections = parseIni(builtInSystemsText(), "built-in").value();
    return sections;
}

const Sections& builtInBoardSections()
{
    static const Sections sections = parseIni(builtInBoardsText(), "built-in boards").value();
    return sections;
}

bool hasPrefix(const IniSection& section, std::string_view prefix)
{
    return lowerCased(section.name).starts_with(lowerCased(prefix));
}

std::vector<std::string> namesAfter(std::string_view prefix, std::span<const IniSection> sections)
{
    std::vector<std::string> names;
    for (const IniSection& section : sections) {
        if (hasPrefix(section, prefix)) {
            names.push_back(section.name.substr(prefix.size()));
        }
    }
    return names;
}

Result<Sections> sectionsOfText(std::string_view text, const std::string& file)
{
    auto sections = parseIni(text, file);
    if (sections && sections->empty()) {
        return fail("{}: it has no sections; a configuration needs [{}NAME], [{}NAME] or [{}NAME]", file,
                    config::systemPrefix, config::modePrefix, config::boardPrefix);
    }
    return sections;
}

Result<Sections> sectionsOfFile(const std::string& file)
{
    if (file == bundledConfigName) {
        return builtInSections();
    }
    return readTextFile(file).and_then([&](const std::string& text) { return sectionsOfText(text, file); });
}

void mergeSection(const IniSection& section, Sections& merged)
{
    const auto earlier =
        std::find_if(merged.begin(), merged.end(), [&](const IniSection& one) { return one.name == section.name; });
    if (earlier == merged.end()) {
        merged.push_back(section);
        return;
    }
    std::erase_if(earlier->entries, [&](const IniEntry& entry) { return section.find(entry.key) != nullptr; });
    earlier->entries.insert(earlier->entries.end(), section.entries.begin(), section.entries.end());
}

std::string suggestion(std::string_view given, const std::vector<std::string>& names)
{
    // The name of this key until 2021, which is too unlike its successor to be found by distance.
    const auto nearest = lowerCased(given) == "cache_sram_size" ? "arena_cache_size" : nearestName(given, names);
    return nearest ? fmt::format("; did you mean {}?", *nearest) : "";
}

/// What one size of an NPU gets wrong, another may. What it gets right says nothing of another.
void adoptProfile(const BoardDescription& board, Target& target)
{
    target.profile.refuted.insert(board.profile.refuted.begin(), board.profile.refuted.end());
    if (board.accelerator == target.accelerator) {
        target.profile.confirmed.insert(board.profile.confirmed.begin(), board.profile.confirmed.end());
    }
}

bool isReferredTo(const IniEntry& entry, const IniSection& section)
{
    const std::string reference = fmt::format("%({})s", lowerCased(entry.key));
    return std::any_of(section.entries.begin(), section.entries.end(), [&](const IniEntry& other) {
        return other.value.find('%') != std::string::npos &&
               lowerCased(other.value).find(reference) != std::string::npos;
    });
}

void warnOfUnknownNames(const IniSection& section, std::vector<std::string>& warnings)
{
    const bool isSystem = hasPrefix(section, config::systemPrefix);
    const bool isBoard = hasPrefix(section, config::boardPrefix);
    if (!isSystem && !isBoard && !hasPrefix(section, config::modePrefix)) {
        if (lowerCased(section.name) != "default") {
            const std::string prefix = section.name.substr(0, section.name.find('.')) + '.';
            warnings.push_back(
                fmt::format("{}: unknown section {} is ignored{}", section.origin.text(), inQuotes(section.name),
                            suggestion(prefix, {std::string(config::systemPrefix), std::string(config::modePrefix),
                                                std::string(config::boardPrefix)})));
        }
        return;
    }
    const std::vector<std::string>& known = isSystem  ? config::systemKeys()
                                            : isBoard ? config::boardKeys()
                                                      : config::modeKeys();
    for (const IniEntry& entry : section.entries) {
        const auto isSame = [key = lowerCased(entry.key)](const std::string& name) { return lowerCased(name) == key; };
        if (std::none_of(known.begin(), known.end(), isSame) && !isReferredTo(entry, section)) {
            warnings.push_back(fmt::format("{}: unknown key {} is ignored{}", entry.origin.text(), inQuotes(entry.key),
                                           suggestion(entry.key, known)));
        }
    }
}

} // namespace

Configuration::Configuration(const std::vector<Sections>& files)
{
    for (const Sections& file : files) {
        for (const IniSection& section : file) {
            warnOfUnknownNames(section, m_warnings);
            mergeSection(section, m_sections);
        }
    }
    m_ownSections = m_sections.size();
    const Sections own = m_sections;
    const auto isFree = [&](const IniSection& section) { return config::findSection(own, section.name) == nullptr; };
    std::ranges::copy_if(builtInSections(), std::back_inserter(m_sections), isFree);
    m_listedSections = m_sections.size();
    std::ranges::copy_if(builtInBoardSections(), std::back_inserter(m_sections), isFree);
}

const Configuration& Configuration::builtIn()
{
    static const Configuration configuration{std::vector<Sections>()};
    return configuration;
}

Result<Configuration> Configuration::load(const std::vector<std::string>& files)
{
    constexpr std::size_t mostFiles = 100;
    if (files.size() > mostFiles) {
        return fail("there are {} configuration files, and Weir's limit is {}", formatCount(std::ssize(files)),
                    mostFiles);
    }
    std::vector<Sections> contents;
    for (const std::string& file : files) {
        auto sections = sectionsOfFile(file);
        if (!sections) {
            return fail(sections.error());
        }
        contents.push_back(std::move(*sections));
    }
    return Configuration(contents);
}

Result<Configuration> Configuration::parse(std::string_view text, const std::string& file)
{
    const auto sections = sectionsOfText(text, file);
    if (!sections) {
        return fail(sections.error());
    }
    return Configuration(std::vector<Sections>(1, *sections));
}

std::vector<std::string> Configuration::systems() const
{
    return namesAfter(config::systemPrefix, std::span(m_sections).first(m_listedSections));
}

std::vector<std::string> Configuration::memoryModes() const
{
    return namesAfter(config::modePrefix, m_sections);
}

std::vector<std::string> Configuration::boards() const
{
    return namesAfter(config::boardPrefix, m_sections);
}

std::vector<std::string> Configuration::ownBoards() const
{
    return namesAfter(config::boardPrefix, std::span(m_sections).first(m_ownSections));
}

Result<BoardDescription> Configuration::board(std::string_view name) const
{
    const IniSection* section = config::findSection(m_sections, fmt::format("{}{}", config::boardPrefix, name));
    if (section == nullptr) {
        return fail(unknownBoard(name));
    }
    if (name.empty()) {
        return fail("{}: a board needs a name, as in [{}my-board]", section->origin.text(), config::boardPrefix);
    }
    return config::flatten(*section, m_sections).and_then([&](IniSection flat) {
        flat.name.erase(0, config::boardPrefix.size());
        return config::readBoard(*section, flat);
    });
}

/// A part of a name or a title, such as "e7" or "grove", says more than a likeness does.
Error Configuration::unknownBoard(std::string_view name) const
{
    constexpr std::size_t mostOffered = 4;
    std::vector<std::string> offered;
    for (const IniSection& section : m_sections) {
        const IniEntry* title = section.find("title");
        if (hasPrefix(section, config::boardPrefix)) {
            const std::string known = section.name.substr(config::boardPrefix.size());
            if (lowerCased(known + '\n' + (title ? title->value : "")).find(lowerCased(name)) != std::string::npos) {
                offered.push_back(known);
            }
        }
    }
    if (const auto nearest = nearestName(name, boards()); nearest && offered.empty()) {
        offered = {*nearest};
    }
    const bool isOffering = !offered.empty() && offered.size() <= mostOffered;
    return {fmt::format("there is no board {}; {}'weirc --list-boards' lists them", inQuotes(name),
                        isOffering ? fmt::format("did you mean {}? ", listOfChoices(offered)) : "")};
}

Result<IniSection> Configuration::choose(std::string_view prefix, std::string_view name,
                                         std::string_view defaultName) const
{
    const std::string_view what = prefix == config::systemPrefix ? "system" : "memory mode";
    const std::vector<std::string> own = namesAfter(prefix, std::span(m_sections).first(m_ownSections));
    if (name.empty() && own.size() > 1 && !chooseName(what, defaultName, own)) {
        return fail("the configuration has more than one {}; name {}", what, listOfChoices(own));
    }
    if (name.empty() || name == "internal-default") {
        name = name.empty() && own.size() == 1 ? own.front() : defaultName;
    }
    const std::vector<std::string> names = namesAfter(prefix, m_sections);
    const auto position = chooseName(what, name, names);
    if (!position) {
        return fail(chooseName(what, name, namesAfter(prefix, std::span(m_sections).first(m_listedSections))).error());
    }
    auto flat = config::flatten(*config::findSection(m_sections, std::string(prefix) + names[*position]), m_sections);
    if (flat) {
        flat->name = names[*position];
    }
    return flat;
}

Result<ResolvedTarget> Configuration::resolve(Accelerator accelerator, std::string_view system,
                                              std::string_view memoryMode) const
{
    const Product& product = specOf(accelerator).product;
    const auto systemSection = choose(config::systemPrefix, system, product.defaultSystem);
    const auto modeSection = choose(config::modePrefix, memoryMode, product.defaultMemoryMode);
    if (!systemSection || !modeSection) {
        return fail(systemSection ? modeSection.error() : systemSection.error());
    }
    auto resolved = config::readTarget(accelerator, *systemSection, *modeSection);
    if (resolved) {
        resolved->warnings = m_warnings;
    } else if (!m_warnings.empty()) {
        // A misspelt key is the usual reason for a missing one.
        resolved.error().message += fmt::format(" (also {})", m_warnings.front());
    }
    return resolved;
}

Result<ResolvedTarget> Configuration::resolveOnBoard(const TargetChoice& choice) const
{
    const Result<BoardDescription> described = board(choice.board);
    if (!described) {
        return fail(described.error());
    }
    auto resolved = resolve(choice.accelerator.value_or(described->accelerator),
                            choice.system.empty() ? described->system : choice.system,
                            choice.memoryMode.empty() ? described->memoryMode : choice.memoryMode);
    const std::string name = inQuotes(described->name);
    if (!resolved) {
        const bool isBoardsFault = choice.system.empty() && choice.memoryMode.empty();
        return fail("{}board {}: {}", isBoardsFault ? described->origin.text() + ": " : "", name,
                    resolved.error().message);
    }
    Target& target = resolved->target;
    target.board = static_cast<const Board&>(*described);
    adoptProfile(*described, target);
    if (const auto usual = resolve(described->accelerator, described->system, described->memoryMode)) {
        target.board->hasDram = std::ranges::count(usual->target.ports, MemoryKind::Dram, &Memory::kind) > 0;
    }
    if (!described->arrangements.contains(target.mode())) {
        resolved->warnings.push_back(fmt::format(
            "board {} is not known to work in {} mode, or to be timed rightly in it", name, labelOf(target.mode())));
    }
    // Without a board, the files' only system would have been taken.
    const std::vector<std::string> own = namesAfter(config::systemPrefix, std::span(m_sections).first(m_ownSections));
    if (choice.system.empty() && own.size() == 1 && own.front() != target.systemName && ownBoards().empty()) {
        resolved->warnings.push_back(
            fmt::format("system {} is not used, since board {} has its own; --system-config chooses it",
                        inQuotes(own.front()), name));
    }
    return resolved;
}

/// A file that was saved from a board test is obeyed even if its board is not named.
void Configuration::adoptProfileOfSystem(Target& target) const
{
    for (const std::string& name : ownBoards()) {
        if (const auto described = board(name);
            described && lowerCased(described->system) == lowerCased(target.systemName)) {
            adoptProfile(*described, target);
        }
    }
}

Result<ResolvedTarget> Configuration::resolve(const TargetChoice& choice) const
{
    auto resolved = choice.board.empty() ? resolve(*choice.statedAccelerator(), choice.system, choice.memoryMode)
                                         : resolveOnBoard(choice);
    if (resolved) {
        applyOverrides(choice.overrides, *resolved);
    }
    if (resolved && choice.board.empty()) {
        adoptProfileOfSystem(resolved->target);
    }
    return resolved;
}

Result<ResolvedTarget> resolveTarget(const TargetChoice& choice)
{
    return Configuration::load(choice.configFiles).and_then([&](const Configuration& configuration) {
        return configuration.resolve(choice);
    });
}

Result<std::string> formatConfiguration(const Target& target)
{
    for (const std::string& name : {target.systemName, target.memoryModeName}) {
        if (name.empty() || trimmed(name) != printable(name) || name.find_first_of("[];#") != std::string::npos) {
            return fail("{} cannot name a section; use letters, digits and underscores", inQuotes(name));
        }
    }
    if (target.ports[0].kind == target.ports[1].kind && target.ports[0] != target.ports[1]) {
        return fail("both ports have one kind of memory, so a configuration file cannot give them different values");
    }
    std::string text = config::writeTarget(target);
    const auto readBack = Configuration::parse(text, "the new file").and_then([&](const Configuration& written) {
        return written.resolve(target.accelerator, "", "");
    });
    if (!readBack) {
        return fail(readBack.error());
    }
    return text;
}

Result<std::string> formatBoard(const std::string& name, const Target& target)
{
    if (name.empty() || trimmed(name) != printable(name) || name.find_first_of("[];#") != std::string::npos) {
        return fail("{} cannot name a board; use letters, digits and hyphens", inQuotes(name));
    }
    // Vela misses the sections that follow a value of several lines.
    return formatConfiguration(target).map(
        [&](const std::string& sections) { return sections + '\n' + config::writeBoard(name, target); });
}

Target defaultTarget(Accelerator accelerator)
{
    return builtInTarget(accelerator, "", "");
}

Target builtInTarget(Accelerator accelerator, std::string_view system, std::string_view memoryMode)
{
    auto resolved = Configuration::builtIn().resolve(accelerator, system, memoryMode);
    if (!resolved) {
        breakInvariant(resolved.error().message);
    }
    return std::move(resolved->target);
}

} // namespace weir
