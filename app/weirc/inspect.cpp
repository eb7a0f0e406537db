#include "app/weirc/export_flags.h"
#include "app/weirc/measured_flags.h"
#include "app/weirc/sections.h"
#include "app/weirc/verbs.h"
#include "base/text.h"
#include "report/budgets.h"
#include "report/exports.h"
#include "report/measured.h"
#include "report/text.h"
#include "settings/text.h"

namespace weir::app {
namespace {

Result<Stage> parseStage(const std::string& name)
{
    return chooseName("stage", name, {"graph", "schedule"}).map([](std::size_t position) {
        return position == 0 ? Stage::Graph : Stage::Schedule;
    });
}

Result<int> printDump(const Input& input, Stage stage)
{
    return settingsOf(input)
        .and_then([&](const Settings& settings) { return input.compiler->dump(stage, settings); })
        .map([](const std::string& text) {
            printResult(text);
            return exit_status::done;
        });
}

/// What is to be printed and written.
struct Description {
    std::vector<std::string> sections;
    bool withSteps = false;
    ExportFlags exports;
    MeasuredFlags measured;

    [[nodiscard]] std::string text(const Input& input, const Compilation& compilation,
                                   const board::Measurement* measurement) const
    {
        const std::string title = printable(input.name()) + '\n';
        const std::string shown = sectionsText(sections, input, compilation);
        if (measurement != nullptr) {
            return (shown.empty() ? title : shown + '\n') + report::measuredText(compilation, *measurement);
        }
        return sections.empty() && exports.isEmpty() ? title + report::inspectText(compilation) : shown;
    }

    [[nodiscard]] Result<int> print(const Input& input, const Compilation& compilation, bool asJson) const
    {
        const auto measurement = measured.read(compilation);
        if (!measurement) {
            return fail(measurement.error());
        }
        // An export of C sources has its own words for that.
        if (!compilation.fits && !exports.has("c")) {
            printWarning(report::doesNotFitText(compilation));
        }
        printResult(asJson ? report::reportJson(compilation, input.name(), withSteps, measurement->get())
                           : text(input, compilation, measurement->get()));
        Result<int> status =
            exports.isEmpty() ? exit_status::done : exports.writeAlone(input, compilation, asJson, *measurement);
        if (status == exit_status::done && *measurement) {
            return measured.finish(input, compilation, **measurement, asJson);
        }
        return status;
    }
};

} // namespace

int inspectVerb(const Arguments& arguments)
{
    CommandLine line("weirc inspect",
                     "Describes a compiled model, from Weir or Vela, or the schedule that a model would get.",
                     "Examples:\n  weirc inspect model_vela.tflite --system-config Ethos_U55_Deep_Embedded\n"
                     "  weirc inspect model_vela.tflite --model model.tflite --show layers\n"
                     "  weirc inspect model.pte --delegate 1 --show commands\n"
                     "  weirc inspect model.tflite --optimise Size --show cascades,peak\n"
                     "  weirc inspect model.tflite --board himax-we2 --measured log.txt --save-board mine.ini\n"
                     "  weirc inspect model_vela.tflite --show deploy --export c,html --output-dir firmware");
    std::string file;
    std::string sourceFile;
    CommonFlags common;
    Overrides flags;
    Description description;
    std::optional<Stage> stage;
    pte::PartName part;
    line.addArgument("FILE", "A model, a compiled model or a project", file);
    common.addTo(line);
    line.addOption("--model", "SOURCE", "What FILE was compiled from, for its layers and their names",
                   assignTo(sourceFile, nonEmptyText));
    line.suggest({.extensions = "tflite"});
    addPartFlags(line, part);
    line.addFlag("--steps", "With --json, list every command too", description.withSteps);
    addShowFlag(line, description.sections);
    line.addOption("--dump", "STAGE", "Print the compiler's own graph or schedule instead",
                   assignTo(stage, parseStage));
    line.suggestWords({"graph", "schedule"});
    addSettingFlags(line, flags);
    description.measured.addTo(line);
    description.exports.addAlone(
        line, {"c", "json", "csv", "trace", "html"},
        "Write: c (sources), json (report), csv (layers),\ntrace (for Perfetto), html (a report to send)");
    if (const auto status = line.parse(arguments)) {
        return *status;
    }
    if (stage && (common.json || !description.exports.isEmpty())) {
        return refuse({fmt::format("give --dump or {}, not both", common.json ? "--json" : "--export")},
                      exit_status::usage);
    }
    if (stage && (!sourceFile.empty() || description.measured.isGiven())) {
        return refuse({fmt::format("give --dump or {}, not both", sourceFile.empty() ? "--measured" : "--model")},
                      exit_status::usage);
    }
    if (stage) {
        return common.run([&] {
            return openSource(file, flags).and_then([&](const Input& input) { return printDump(input, *stage); });
        });
    }

    return common.run([&] {
        return openPart(file, flags, part).and_then([&](const Input& input) -> Result<int> {
            if (!input.isCompiled && !sourceFile.empty()) {
                return fail("--model names the source of a compiled model, and {} is not compiled", input.name());
            }
            return compilationOf(input)
                .and_then([&](const SharedCompilation& result) { return withSource(result, sourceFile); })
                .and_then(
                    [&](const SharedCompilation& result) { return description.print(input, *result, common.json); });
        });
    });
}

} // namespace weir::app
