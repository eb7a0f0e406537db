#include "report/boards.h"

#include "base/text.h"
#include "report/json.h"
#include "report/table.h"
#include "settings/names.h"

#include <cmath>

namespace weir::report {
namespace {

std::string atClock(std::string_view processor, double clockHz)
{
    return fmt::format("{} at {:g} MHz", processor, clockHz / 1e6);
}

std::string npuOfBoard(const ListedBoard& board)
{
    return atClock(specOf(board.target.accelerator).shortName, board.target.clockHz);
}

std::string cpuOfBoard(const ListedBoard& board)
{
    const CpuSpec cpu = Settings(board.target).effectiveCpu();
    return cpu.core ? atClock(weir::labelOf(*cpu.core), cpu.clockHz) : "not timed";
}

std::string boardBudgetCell(std::optional<Bytes> bytes)
{
    constexpr Bytes kib = 1024;
    if (!bytes) {
        return "none";
    }
    return *bytes % kib == 0 ? formatCount(*bytes / kib) + " KiB" : counted(*bytes, "byte");
}

Json boardJson(const ListedBoard& listed)
{
    const BoardDescription& board = listed.description;
    const CpuSpec cpu = Settings(listed.target).effectiveCpu();
    const auto orNull = [](const auto& value) { return value ? Json(*value) : Json(); };
    const auto unlessEmpty = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    Json json = {{"name", board.name}, {"title", board.title}, {"chip", unlessEmpty(board.chip)}};
    json.update(targetJson(listed.target));
    json.erase("board");
    json.update({{"cpu_core", cpu.core ? Json(weir::nameOf(*cpu.core)) : Json()},
                 {"cpu_clock_hz", cpu.clockHz},
                 {"sram_budget_bytes", orNull(board.budgets.sramBytes)},
                 {"flash_budget_bytes", orNull(board.budgets.flashBytes)},
                 {"time_budget_seconds", orNull(board.budgets.seconds)},
                 {"note", unlessEmpty(board.note)},
                 {"source", unlessEmpty(board.source)}});
    return json;
}

} // namespace

Result<ListedBoard> listedBoard(const Configuration& configuration, const std::string& name)
{
    return configuration.board(name).and_then([&](const BoardDescription& description) {
        return configuration.resolve(TargetChoice{.board = name}).map([&](const ResolvedTarget& resolved) {
            return ListedBoard{description, resolved.target};
        });
    });
}

Result<std::vector<ListedBoard>> listedBoards(const Configuration& configuration)
{
    std::vector<ListedBoard> boards;
    for (const std::string& name : configuration.boards()) {
        Result<ListedBoard> board = listedBoard(configuration, name);
        if (!board) {
            return fail(board.error());
        }
        boards.push_back(std::move(*board));
    }
    return boards;
}

std::string boardsText(const std::vector<ListedBoard>& boards)
{
    std::vector<Row> rows = {{"Board", "NPU", "Memory mode", "CPU", "SRAM", "Flash", "Title"}};
    for (const ListedBoard& board : boards) {
        const BoardDescription& description = board.description;
        rows.push_back({printable(description.name), npuOfBoard(board), weir::labelOf(board.target.mode()),
                        cpuOfBoard(board), boardBudgetCell(description.budgets.sramBytes),
                        boardBudgetCell(description.budgets.flashBytes), description.title});
    }
    return formatTable(rows, "llllrrl") +
           "SRAM and flash are the default budgets, and leave nothing for the application: give --sram-budget and\n"
           "--flash-budget for what it can spare. With --json, each board has its notes and sources.\n";
}

std::string boardsJson(const std::vector<ListedBoard>& boards)
{
    Json document = startDocument("weir-listing");
    document["boards"] = arrayOf(boards, boardJson);
    return finishDocument(document);
}

std::string boardDetails(const ListedBoard& board)
{
    const BoardDescription& description = board.description;
    return fmt::format("{}\nNPU: {}, {}\nCPU: {}\nBandwidth: {}\nBudgets: SRAM {}, flash {}{}{}", description.title,
                       npuOfBoard(board), weir::labelOf(board.target.mode()), cpuOfBoard(board),
                       bandwidthPhrase(board.target), boardBudgetCell(description.budgets.sramBytes),
                       boardBudgetCell(description.budgets.flashBytes), description.note.empty() ? "" : "\n",
                       description.note);
}

std::string bandwidthPhrase(const Target& target)
{
    std::string phrase;
    for (const BandwidthSetting& setting : bandwidthSettings) {
        if (const std::optional<double> bandwidth = bandwidthOf(target, setting)) {
            const double megabytes = *bandwidth / 1e6;
            phrase +=
                fmt::format("{}{} {} MB/s", phrase.empty() ? "" : ", ", setting.memory,
                            megabytes < 100 ? fmt::format("{:.3g}", megabytes) : formatCount(std::llround(megabytes)));
        }
    }
    return phrase;
}

} // namespace weir::report
