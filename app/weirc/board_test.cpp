#include "app/weirc/input.h"
#include "app/weirc/verbs.h"
#include "base/text.h"
#include "report/board_test_files.h"
#include "report/budgets.h"
#include "report/json.h"
#include "report/table.h"
#include "report/text.h"

namespace weir::app {
namespace {

using WrittenPaths = std::vector<std::filesystem::path>;

std::string boardTestJson(const Compilation& compilation, const report::BoardTestFiles& test, const WrittenPaths& paths)
{
    report::Json document = report::startDocument("weir-board-test");
    document.update({{"target", report::targetJson(compilation.settings.target)},
                     {"export_hash", board::exportHashOf(compilation)},
                     {"data_bytes", test.dataBytes},
                     {"arena_bytes", test.arenaBytes},
                     {"fast_bytes", test.fastBytes},
                     {"files", report::arrayOf(paths, [](const auto& path) { return path.string(); })}});
    return report::finishDocument(document);
}

std::string boardTestText(const Compilation& compilation, const report::BoardTestFiles& test, const WrittenPaths& paths)
{
    const Target& target = compilation.settings.target;
    const analyse::Totals& totals = compilation.analysis.totals;
    std::vector<report::Row> rows = {
        {"Target", report::targetPhrase(target)},
        {"Export", board::exportHashOf(compilation)},
        {"Data", fmt::format("{} in {}, of which the model has {}", formatBytes(test.dataBytes),
                             report::constantsMemory(target), formatBytes(totals.constantBytes + totals.streamBytes))},
        {"Arena", formatBytes(test.arenaBytes)}};
    if (test.fastBytes > 0) {
        rows.push_back({"Fast memory", formatBytes(test.fastBytes)});
    }
    std::string text = report::formatTable(rows, "ll");
    for (const std::filesystem::path& path : paths) {
        text += fmt::format("Wrote {}\n", printable(path.string()));
    }
    return text + (paths.size() < test.files.size() ? "Kept the port file that was there\n" : "") +
           fmt::format("Run it on the board as its README says, and then:\n  {} --measured log.txt\n", test.command);
}

Result<int> writeBoardTestOf(const Input& input, const Compilation& compilation, const std::string& folder, bool asJson)
{
    if (!compilation.fits) {
        printWarning(report::doesNotFitText(compilation));
    }
    const Result<report::BoardTestFiles> test =
        report::boardTestFiles(compilation, input.project.modelPath, input.project.target, taskWithProgress());
    if (!test) {
        return fail("{}: {}", input.path, test.error().message);
    }
    return report::writeBoardTest(*test, folder).map([&](const WrittenPaths& paths) {
        printResult(asJson ? boardTestJson(compilation, *test, paths) : boardTestText(compilation, *test, paths));
        return exit_status::done;
    });
}

} // namespace

int boardTestVerb(const Arguments& arguments)
{
    CommandLine line("weirc board-test",
                     "Writes a test in C that checks a model on your board, and times it. It needs only Arm's driver.\n"
                     "'weirc inspect --measured' reads the log that it prints.",
                     "Example:\n  weirc board-test model.tflite --board himax-we2 --output-dir firmware/test");
    std::string file;
    std::string folder = "output/board-test";
    CommonFlags common;
    Overrides flags;
    pte::PartName part;
    line.addArgument("FILE", "A model, a compiled model or a project", file);
    common.addTo(line);
    line.addOption("--output-dir", "FOLDER", "For the sources (default: output/board-test)",
                   assignTo(folder, nonEmptyText));
    addPartFlags(line, part);
    addSettingFlags(line, flags);
    if (const auto status = line.parse(arguments)) {
        return *status;
    }
    return common.run([&] {
        return openPart(file, flags, part).and_then([&](const Input& input) {
            return compilationOf(input, FrontierExtent::UpToChoice).and_then([&](const SharedCompilation& compilation) {
                return writeBoardTestOf(input, *compilation, folder, common.json);
            });
        });
    });
}

} // namespace weir::app
