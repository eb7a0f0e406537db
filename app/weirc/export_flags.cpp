#include "app/weirc/export_flags.h"

#include "base/text.h"
#include "report/budgets.h"
#include "report/deployment_checks.h"
#include "report/executorch.h"
#include "report/text.h"

namespace weir::app {
namespace {

Result<std::string> parseStem(const std::string& text)
{
    if (text.empty() || text.find('/') != std::string::npos) {
        return fail("{} is no name for a file; --output-dir names the folder", inQuotes(text));
    }
    return text;
}

Result<int> writeAndList(const OutputFiles& files, const std::vector<std::string>& inputs, bool isQuiet)
{
    return files.write(inputs).map([&] {
        printResult(isQuiet ? "" : files.listing());
        return exit_status::done;
    });
}

} // namespace

void ExportFlags::addKindsAndNames(CommandLine& line, const std::vector<std::string>& kinds, const std::string& help)
{
    line.addList("--export", "KIND", help, app::addTo(m_kinds, oneOf("export", kinds)));
    line.suggestWords(kinds);
    line.addOption("--name", "NAME", "What the files' names begin with (default: the model's)",
                   assignTo(m_stem, parseStem));
    if (std::ranges::count(kinds, "c") > 0) {
        line.addOption("--c-name", "NAME", "The prefix of the C names and files (default: the same)", m_cName);
    }
}

void ExportFlags::addWithModel(CommandLine& line)
{
    line.addOption("--output-dir", "FOLDER", "For <model>_vela.tflite and the rest (default: output)", m_folder);
    addKindsAndNames(line, {"c", "json", "csv", "trace", "html", commandKind},
                     "Also write: c (sources), json (report), csv (layers), trace (for Perfetto),\n"
                     "html (a report to send), command (the equivalent command line)");
}

void ExportFlags::addAlone(CommandLine& line, const std::vector<std::string>& kinds, const std::string& help)
{
    line.startGroup("Output");
    addKindsAndNames(line, kinds, help);
    line.addOption("--output-dir", "FOLDER", "For those files (default: output)", m_folder);
    line.addCheck([this]() -> Result<> {
        if (m_kinds.empty() && !(m_folder + m_stem + m_cName).empty()) {
            return fail("say what to write with --export");
        }
        return {};
    });
}

std::filesystem::path ExportFlags::folder(const std::filesystem::path& otherwise) const
{
    return m_folder.empty() ? otherwise : std::filesystem::path(m_folder);
}

void ExportFlags::addFiles(OutputFiles& files, const std::filesystem::path& folder, const Input& input,
                           const Compilation& compilation, report::ExportRequest request) const
{
    request.modelName = input.name();
    for (const report::Export kind : report::allExports) {
        if (has(report::nameOf(kind))) {
            request.kinds.insert(kind);
        }
    }
    report::completeRequest(request, compilation, input.project.target,
                            input.isCompiled ? nullptr : input.compiler.get(), taskWithProgress());
    for (const report::Export kind : request.kinds) {
        request.stem = kind == report::Export::Sources && !m_cName.empty() ? m_cName : stem(input);
        const std::vector<std::string> names = report::fileNamesOf(kind, request.stem);
        const std::vector<std::string> contents = report::contentsOf(kind, compilation, request);
        for (std::size_t i = 0; i < names.size(); ++i) {
            files.add(folder / names[i], contents[i]);
        }
    }
}

Result<int> ExportFlags::writeAlone(const Input& input, const Compilation& compilation, bool isQuiet,
                                    board::SharedMeasurement measurement) const
{
    if (has("c") && !input.isCompiled && !compilation.fits) {
        return refuse({fmt::format("{}: no C sources are written for a model that does not fit. Raise {}, or compile "
                                   "it with --allow-overflow",
                                   input.name(), report::leastValuesPhrase(compilation))},
                      exit_status::doesNotFit);
    }
    if (has("c") && report::isSoleDelegate(compilation)) {
        return fail("{}: C sources hold the whole program, so leave out --delegate", input.name());
    }
    if (has("c")) {
        printWarnings(report::exportWarnings(report::deploymentChecks(compilation)));
    }
    if (has("c") && input.isCompiled && !isQuiet && !compilation.settings.target.board &&
        report::recordedTargetPhrase(compilation).empty()) {
        printNote(fmt::format("the file does not record its memories, so the header names those of {}",
                              report::targetPhrase(compilation.settings.target)));
    }
    OutputFiles files;
    addFiles(files, folder(), input, compilation, {.extras = {.measurement = std::move(measurement)}});
    return writeAndList(files, input.files(), isQuiet);
}

Result<int> ExportFlags::writeComparison(const Input& input, const Compilation& compilation, const Input& other,
                                         report::Baseline baseline, bool isQuiet) const
{
    OutputFiles files;
    addFiles(files, folder(), input, compilation, {.extras = {.baseline = std::move(baseline)}});
    std::vector<std::string> inputs = input.files();
    std::ranges::move(other.files(), std::back_inserter(inputs));
    return writeAndList(files, inputs, isQuiet);
}

} // namespace weir::app
