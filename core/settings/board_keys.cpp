#include "settings/board_keys.h"

#include "settings/config_keys.h"
#include "settings/key_reader.h"
#include "settings/names.h"
#include "settings/text.h"

#include <fmt/ranges.h>

namespace weir::config {
namespace {

Result<std::string> asPlainText(std::string_view text)
{
    return printable(text);
}

/// So that a board can cancel what it inherits.
template <typename Parse>
auto orNone(Parse parse)
{
    using Value = std::optional<typename decltype(parse(""))::value_type>;
    return [parse](std::string_view text) -> Result<Value> {
        if (text.empty() || lowerCased(text) == "none") {
            return Value();
        }
        return parse(text).map([](const auto& value) { return Value(value); });
    };
}

Result<std::optional<CpuCore>> parseBoardsCore(std::string_view text)
{
    if (lowerCased(text) == "other") {
        return std::optional<CpuCore>();
    }
    if (const Result<CpuCore> core = parseCpuCore(text)) {
        return std::optional(*core);
    }
    return fail("Weir has no figures for {}; choose {}, or write other to leave the CPU's time unknown", inQuotes(text),
                listOfChoices(namesOf(allCpuCores)));
}

Result<std::set<MemoryMode>> parseArrangements(std::string_view text)
{
    std::set<MemoryMode> modes;
    do {
        const std::string_view name = text.substr(0, text.find(','));
        const auto position = chooseName("arrangement", trimmed(name), namesOf(allMemoryModes));
        if (!position) {
            return fail(position.error());
        }
        modes.insert(allMemoryModes.at(*position));
        text.remove_prefix(std::min(name.size() + 1, text.size()));
    } while (!text.empty());
    return modes;
}

Result<Behaviours> parseBehaviours(std::string_view text)
{
    Behaviours behaviours;
    while (!text.empty()) {
        const std::string_view name = text.substr(0, text.find_first_of(", \t\n"));
        text.remove_prefix(std::min(name.size() + 1, text.size()));
        if (name.empty() || lowerCased(name) == "none") {
            continue;
        }
        const Result<Behaviour> behaviour = parseBehaviour(name);
        if (!behaviour) {
            return fail(behaviour.error());
        }
        behaviours.insert(*behaviour);
    }
    return behaviours;
}

std::string behavioursEntry(std::string_view key, const Behaviours& behaviours)
{
    constexpr int namesOnLine = 4;
    std::string text = fmt::format("{}=", key);
    int count = 0;
    for (const Behaviour behaviour : behaviours) {
        text += (count == 0 ? "" : count % namesOnLine == 0 ? ",\n    " : ", ") + nameOf(behaviour);
        ++count;
    }
    return text + (count == 0 ? "none\n" : "\n");
}

std::string firmwareEntries(const Board& board)
{
    std::string text = fmt::format("arrangements={}\ncpu_core={}\n", fmt::join(namesOf(board.arrangements), ", "),
                                   board.cpu.core ? nameOf(*board.cpu.core) : "other");
    const auto addIfSet = [&](std::string_view key, const auto& value, auto spell) {
        text += value ? fmt::format("{}={}\n", key, spell(*value)) : "";
    };
    addIfSet("cpu_clock", board.cpu.clockHz, spellFrequency);
    addIfSet("sram_budget", board.budgets.sramBytes, spellByteSize);
    addIfSet("flash_budget", board.budgets.flashBytes, spellByteSize);
    addIfSet("time_budget", board.budgets.seconds, spellDuration);
    return text;
}

} // namespace

const std::vector<std::string>& boardKeys()
{
    static const std::vector<std::string> keys = {"inherit",       "accelerator_config",
                                                  "system_config", "memory_mode",
                                                  "arrangements",  "cpu_core",
                                                  "cpu_clock",     "sram_budget",
                                                  "flash_budget",  "time_budget",
                                                  "title",         "chip",
                                                  "note",          "source",
                                                  "confirmed",     "refuted"};
    return keys;
}

Result<BoardDescription> readBoard(const IniSection& own, const IniSection& flat)
{
    BoardDescription board;
    board.name = flat.name;
    board.origin = flat.origin;
    board.cpu.core = CpuCore::CortexM55;
    board.arrangements = {allMemoryModes.begin(), allMemoryModes.end()};

    KeyReader reader;
    reader.require(flat, "accelerator_config", board.accelerator, parseAccelerator);
    reader.read(flat, "system_config", board.system, "the default", asPlainText);
    reader.read(flat, "memory_mode", board.memoryMode, "the default", asPlainText);
    reader.read(flat, "arrangements", board.arrangements, "any", parseArrangements);
    reader.read(flat, "cpu_core", board.cpu.core, nameOf(CpuCore::CortexM55), parseBoardsCore);
    reader.read(flat, "cpu_clock", board.cpu.clockHz, "the NPU's", orNone(parseFrequency));
    reader.read(flat, "sram_budget", board.budgets.sramBytes, "none", orNone(parseBudget));
    reader.read(flat, "flash_budget", board.budgets.flashBytes, "none", orNone(parseBudget));
    reader.read(flat, "time_budget", board.budgets.seconds, "none", orNone(parseDuration));
    reader.read(flat, "confirmed", board.profile.confirmed, "none", parseBehaviours);
    reader.read(flat, "refuted", board.profile.refuted, "none", parseBehaviours);

    // These describe one board, and would be untrue of another that only inherits its figures.
    const auto ownText = [&](std::string_view key) {
        const IniEntry* entry = own.find(key) != nullptr ? flat.find(key) : nullptr;
        return entry != nullptr ? printable(entry->value) : std::string();
    };
    board.title = ownText("title").empty() ? printable(board.name) : ownText("title");
    board.chip = ownText("chip");
    board.note = ownText("note");
    board.source = ownText("source");
    return reader.values().map([&](const std::vector<ResolvedValue>& values) {
        board.values = values;
        return board;
    });
}

std::string writeBoard(const std::string& name, const Target& target)
{
    return fmt::format("[{}{}]\naccelerator_config={}\nsystem_config={}\nmemory_mode={}\n", boardPrefix, name,
                       nameOf(target.accelerator), target.systemName, target.memoryModeName) +
           (target.board ? firmwareEntries(*target.board) : "") +
           behavioursEntry("confirmed", target.profile.confirmed) + behavioursEntry("refuted", target.profile.refuted);
}

} // namespace weir::config
