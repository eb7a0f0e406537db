#include "app/weirc/output_files.h"
#include "app/weirc/sections.h"
#include "app/weirc/verbs.h"
#include "app/weirc/verdict.h"
#include "report/exports.h"
#include "report/text.h"
#include "settings/text.h"

namespace weir::app {
namespace {

constexpr const char* compileDescription = "Compiles a TensorFlow Lite model for an Arm Ethos-U55 or U65.";
constexpr const char* compileFooter = R"(Other commands, each with its own --help:
  weirc inspect FILE            Describe a model or a compiled model
  weirc sweep MODEL             List the trade-off between SRAM and time
  weirc compare A [B]           Compare two results
  weirc verify COMPILED         Check a compiled model, and compare it with its source
  weirc run FILE                Run one inference

Examples:
  weirc model.tflite --accelerator-config ethos-u55-128 --arena-cache-size 400K
  weirc model.tflite --optimise Size --export c --verify
  weirc project.weir --output-dir build

Exit status: 0 done, 1 bad input or failed verification, 2 usage, 3 does not fit, 70 a bug in Weir.)";

class CompileCommand {
public:
    void addTo(CommandLine& line)
    {
        line.addArgument("MODEL", "A .tflite model, or a .weir project, whose settings the flags override", m_file);
        m_common.addTo(line);
        line.addFlag("-q,--quiet", "Print only warnings and errors", m_quiet);
        addShowFlag(line, m_sections);
        line.addFlag("--verify", "Simulate the result beside the model before writing it", m_verify);
        addSettingFlags(line, m_flags);
        line.addFlag("--allow-overflow", "If nothing fits the limit, write the smallest schedule", m_allowOverflow);

        line.startGroup("Output");
        line.addOption("--output-dir", "FOLDER", "For <model>_vela.tflite and the exports (default: output)", m_folder);
        line.addOption("-o,--output-file", "FILE", "Write the compiled model here instead", m_outputFile);
        line.addList("--export", "KIND",
                     "Also write: c (sources), json (report), csv (layers),\ntrace (for Perfetto), command (the "
                     "equivalent command line)",
                     app::addTo(m_exports, oneOf("export", {"c", "json", "csv", "trace", "command"})));
        line.addOption("--c-name", "NAME", "The prefix of the C names and files (default: the model's)", m_cName);
        line.addOption("--runtime-allowance", "SIZE", "What the C header adds to the arena for TFLite Micro",
                       assignTo(m_runtimeAllowance, parseByteSize));
        line.addOption("--save-project", "FILE", "Save the settings as a .weir project",
                       assignTo(m_projectFile, projectFileName));
    }

    [[nodiscard]] int run() const
    {
        return m_common.run([this] {
            return openSource(m_file, m_flags).and_then([this](const Input& input) {
                return compilationOf(input).and_then(
                    [&](const SharedCompilation& result) { return deliver(input, *result); });
            });
        });
    }

private:
    static Result<std::string> projectFileName(const std::string& path)
    {
        if (!isProjectPath(path)) {
            return fail("a project's name ends in {}", projectExtension);
        }
        return path;
    }

    [[nodiscard]] Result<int> deliver(const Input& input, const Compilation& compilation) const
    {
        if (!compilation.fits && !m_allowOverflow) {
            printResult(m_common.json ? report::reportJson(compilation, input.name()) : "");
            return refuse({fmt::format("{}: {}Raise --arena-cache-size to {}, or give --allow-overflow.", input.name(),
                                       report::doesNotFitText(compilation), compilation.sramBytes())},
                          exit_status::doesNotFit);
        }
        if (!compilation.fits) {
            printWarning(fmt::format("{}: {}", input.name(), report::doesNotFitText(compilation)));
        }
        const Result<std::string> verdict = m_verify ? verified(input, compilation) : "";
        if (!verdict) {
            return fail(verdict.error());
        }
        const Result<OutputFiles> files = filesFor(input, compilation);
        if (const Result<> written = files.and_then([&](const auto& all) { return all.write(input.files()); });
            !written) {
            return fail(written.error());
        }

        const std::string summary = report::summaryText(compilation);
        const auto [table, warnings] = splitWarnings(summary);
        printWarnings(warnings);
        if (m_common.json) {
            printResult(report::reportJson(compilation, input.name()));
        } else if (!m_quiet) {
            const std::string sections = sectionsText(m_sections, input, compilation);
            printResult(fmt::format("{}{}{}\n{}{}{}{}", sections, sections.empty() ? "" : "\n", printable(input.name()),
                                    table, cpuOperatorsText(compilation), *verdict, files->listing()));
        }
        return exit_status::done;
    }

    static Result<std::string> verified(const Input& input, const Compilation& compilation)
    {
        const auto verification = verify::verifyModel(
            exportedModel(compilation), {.source = input.model, .program = &compilation.program}, taskWithProgress());
        if (verification && !verification->passed()) {
            return fail("nothing was written, because verification failed; please report this.\n{}",
                        verificationText(*verification));
        }
        return verification.map([](const verify::Verification& passed) { return printable(passed.summary) + '\n'; });
    }

    [[nodiscard]] Result<OutputFiles> filesFor(const Input& input, const Compilation& compilation) const
    {
        const std::filesystem::path folder = m_folder;
        const std::string stem = input.stem();
        const std::optional<Bytes> allowance = m_runtimeAllowance ? m_runtimeAllowance : input.project.runtimeAllowance;
        OutputFiles files;
        if (m_exports.contains("c")) {
            const report::CSources sources =
                report::cSources(compilation, {m_cName.empty() ? stem : m_cName, allowance});
            files.add(folder / sources.headerName, sources.header);
            files.add(folder / sources.sourceName, sources.source);
        }
        if (m_exports.contains("json")) {
            files.add(folder / (stem + "_report.json"), report::reportJson(compilation, input.name()));
        }
        if (m_exports.contains("csv")) {
            files.add(folder / (stem + "_layers.csv"), report::layersCsv(compilation));
        }
        if (m_exports.contains("trace")) {
            files.add(folder / (stem + "_trace.json"), report::traceJson(compilation));
        }
        if (m_exports.contains("command")) {
            files.add(folder / (stem + "_command.sh"),
                      report::commandLine(input.project.modelPath, input.project.target, compilation.settings) +
                          (compilation.fits ? "\n" : " --allow-overflow\n"));
        }
        if (!m_projectFile.empty()) {
            const Result<std::string> text =
                formatProject(currentProject(input, compilation.settings, allowance), m_projectFile);
            if (!text) {
                return fail(text.error());
            }
            files.add(m_projectFile, *text);
        }
        // Last, so that a build system never sees a new model beside old exports.
        files.add(m_outputFile.empty() ? folder / (stem + "_vela.tflite") : std::filesystem::path(m_outputFile),
                  compilation.file);
        return files;
    }

    static Project currentProject(const Input& input, const Settings& settings, std::optional<Bytes> allowance)
    {
        Project project = makeProject(input.project.modelPath, *input.model, input.project.target, settings);
        for (const UnmatchedPin& pin : matchPins(input.project.pins, *input.model).unmatched) {
            project.pins.push_back(pin.saved);
        }
        project.runtimeAllowance = allowance;
        project.unknownKeys = input.project.unknownKeys;
        return project;
    }

    std::string m_file;
    CommonFlags m_common;
    SettingFlags m_flags;
    bool m_quiet = false;
    bool m_verify = false;
    bool m_allowOverflow = false;
    std::vector<std::string> m_sections;
    std::string m_folder = "output";
    std::string m_outputFile;
    std::set<std::string> m_exports;
    std::string m_cName;
    std::optional<Bytes> m_runtimeAllowance;
    std::string m_projectFile;
};

} // namespace

int compileVerb(const Arguments& arguments)
{
    CommandLine line("weirc", compileDescription, compileFooter);
    CompileCommand command;
    command.addTo(line);
    const std::optional<int> status = line.parse(arguments);
    return status ? *status : command.run();
}

} // namespace weir::app
