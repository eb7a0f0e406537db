#include "tosa.h"

#include "compile.h"
#include "table.h"

#include <algorithm>

namespace weir::bench {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> tosaFoldersIn(const fs::path& corpus, const std::set<std::string>& names)
{
    std::set<fs::path> folders;
    for (const std::string_view group : {"tosa", "tosa-field"}) {
        for (const auto& entry : fs::directory_iterator(corpus / group)) {
            const std::string name = entry.path().filename().string();
            const bool isNetwork = name.starts_with("net_") || name.starts_with("et_") || group == "tosa-field";
            if (entry.is_directory() && (names.empty() ? isNetwork : names.contains(name))) {
                folders.insert(entry.path());
            }
        }
    }
    return folders;
}

/// Its cycles say nothing where its results are wrong.
bool isVelaWrong(const fs::path& folder)
{
    return std::set<fs::path>{"et_mlp", "et_transformer", "net_transformer"}.contains(folder.filename());
}

Row tosaRowOf(const fs::path& folder, const Target& target, const fs::path& scratch)
{
    const fs::path file = folder / "model.tosa";
    const Compiled vela = compileWith("vela", file, {target, Strategy::Performance}, scratch, 1);
    const Compiled cold = compileWith(weircOfThisBuild(), file, {target, Strategy::Performance}, scratch, 3);
    Compiler compiler(mustLoad(file));
    const Figures least = compileAndMeasure(compiler, {target, Strategy::Size});
    Settings limited{target, Strategy::Performance};
    limited.limit = vela.figures.arena;
    const Figures within = compileAndMeasure(compiler, limited);
    return {{static_cast<double>(least.arena) / static_cast<double>(vela.figures.arena)},
            {within.cycles / vela.figures.cycles, within.arena <= vela.figures.arena && !isVelaWrong(folder)},
            {static_cast<double>(within.flash) / static_cast<double>(vela.figures.flash)},
            {vela.cost.seconds / cold.cost.seconds}};
}

} // namespace

void compareOnTosa(const fs::path& corpus, const Target& target, const std::set<std::string>& names,
                   const fs::path& scratch)
{
    printHeading("Weir / Vela", {"Least scratch", "Cycles in Vela's scratch", "Flash", "Times as quick to compile"});
    std::vector<Row> rows;
    std::string failures;
    for (const fs::path& folder : tosaFoldersIn(corpus, names)) {
        try {
            rows.push_back(tosaRowOf(folder, target, scratch));
            printRow(folder.filename().string(), rows.back());
        } catch (const std::runtime_error& error) {
            failures += fmt::format("{}: {}\n", folder.filename().string(), error.what());
        }
    }
    printRow("Geometric mean", geometricMeans(rows));
    fmt::print("\nA figure in brackets is left out of the mean: Vela's results are wrong, or Weir does not fit in its\n"
               "scratch.\n{}",
               failures);
}

} // namespace weir::bench
