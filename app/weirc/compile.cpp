#include "app/weirc/listing_flags.h"
#include "app/weirc/output_flags.h"
#include "app/weirc/sections.h"
#include "app/weirc/tuned_projects.h"
#include "app/weirc/verbs.h"
#include "app/weirc/verdict.h"
#include "base/text.h"
#include "report/advice.h"
#include "report/budgets.h"
#include "report/exports.h"
#include "report/text.h"
#include "report/vela_formats.h"
#include "settings/text.h"

#include <chrono>

namespace weir::app {
namespace {

constexpr const char* compileDescription = "Compiles a TensorFlow Lite or TOSA model for an Arm Ethos-U55, U65 or U85.";
constexpr const char* compileFooter = R"(Other commands:
  weirc inspect FILE            Describe a model or a compiled model
  weirc advise MODEL            List the changes that would make it fit, or fit better
  weirc sweep MODEL             List the trade-off between SRAM and time
  weirc compare A [B]           Compare two results
  weirc verify COMPILED         Check a compiled model, and compare it with its source
  weirc run FILE                Run one inference
  weirc board-test MODEL        Write a test that checks and times it on your board

Examples:
  weirc model.tflite --accelerator-config ethos-u55-128 --arena-cache-size 400K
  weirc model.tflite --optimise Size --export c --verify
  weirc project.weir --output-dir build

Exit status:
  0 done, 1 bad input or failed verification, 2 usage, 3 does not fit, 70 a bug in Weir

Each command has its own --help and manual page. Vela's other flags are accepted too;
from-vela.md in the manual says what each does here.)";

std::string refusalOf(const Input& input, const Compilation& compilation, const report::Alternatives& alternatives)
{
    const Result<advise::Advice> advice =
        advise::findAdvice(*input.compiler, compilation, input.project.target, taskWithProgress());
    std::string text =
        fmt::format("{}: {}{}.\nRaise {}, or give --allow-overflow.\n{}", input.name(),
                    report::doesNotFitText(compilation), report::otherModesPhrase(alternatives.otherModes),
                    report::leastValuesPhrase(compilation), advice ? report::bestAdviceText(*advice) : "");
    text.pop_back();
    return text;
}

class CompileCommand {
public:
    void addTo(CommandLine& line)
    {
        line.addArgument("MODEL", "A .tflite or .tosa model, or a .weir project, whose settings the flags override",
                         m_file, false);
        m_common.addTo(line);
        line.addFlag("-q,--quiet", "Print only warnings and errors", m_quiet);
        addShowFlag(line, m_sections);
        line.addFlag("--verify", "Simulate the result beside the model before writing it", m_verify);
        line.addOption("--tuned-projects", "FOLDER", "Take the settings from the project there that is for this model",
                       m_tunedProjects);
        m_listing.addTo(line);
        addSettingFlags(line, m_flags);
        m_outputs.addTo(line);
        line.addFlag("--allow-overflow", "If nothing fits, write the schedule that comes nearest", m_allowOverflow);
        addVelaFlags(line, m_vela, m_flags, m_sections);
    }

    [[nodiscard]] int run() const
    {
        if (const std::optional<int> status = m_listing.run(m_common.json, m_flags)) {
            return *status;
        }
        if (m_file.empty()) {
            return refuse({"name a model or a project; 'weirc --help' shows the usage"}, exit_status::usage);
        }
        const bool mayBeCompiled = m_outputs.suitsCompiledFile() && !m_verify && !m_vela.rawOutput;
        return m_common.run([&] {
            return (mayBeCompiled ? openInput : openSource)(m_file, m_flags).and_then([this](const Input& input) {
                if (input.isCompiled) {
                    return exportCompiled(input);
                }
                const Result<Input> tuned = m_tunedProjects.empty() ? input : withTunedProject(input, m_tunedProjects);
                return tuned.and_then([this](const Input& chosen) { return compile(chosen); });
            });
        });
    }

private:
    using Clock = std::chrono::steady_clock;

    /// There is nothing to compile, so this is `weirc inspect --export`.
    [[nodiscard]] Result<int> exportCompiled(const Input& input) const
    {
        return compilationOf(input).and_then([&](const SharedCompilation& result) {
            printResult(m_common.json ? report::reportJson(*result, input.name())
                                      : sectionsText(m_sections, input, *result));
            return m_outputs.exports().writeAlone(input, *result, m_quiet || m_common.json);
        });
    }

    [[nodiscard]] Result<int> compile(const Input& input) const
    {
        const Clock::time_point start = Clock::now();
        const bool showsFrontier = m_common.json || !m_sections.empty() || m_outputs.exportsReport();
        Result<SharedCompilation> compilation =
            compilationOf(input, showsFrontier ? FrontierExtent::Whole : FrontierExtent::UpToChoice);
        if (compilation && m_vela.timing) {
            printNote("compiling took " + formatSeconds(std::chrono::duration<double>(Clock::now() - start).count()));
        }
        return compilation.and_then([&](const SharedCompilation& result) {
            // The process is about to end, and freeing these would take a twentieth of its time.
            [[maybe_unused]] static const auto* const volatile kept = new std::pair(input.compiler, result);
            return deliver(input, *result);
        });
    }

    [[nodiscard]] Result<int> deliver(const Input& input, const Compilation& compilation) const
    {
        const bool isRefused = !compilation.fits && !m_allowOverflow;
        report::Alternatives alternatives;
        if (isRefused || m_common.json || m_outputs.exportsReport()) {
            alternatives =
                report::findAlternatives(compilation, input.project.target, *input.compiler, taskWithProgress());
        }
        const std::string json = m_common.json ? report::reportJson(compilation, input.name(), alternatives) : "";
        if (isRefused) {
            printResult(json);
            return refuse({refusalOf(input, compilation, alternatives)}, exit_status::doesNotFit);
        }
        if (!compilation.fits) {
            printWarning(fmt::format("{}: {}", input.name(), report::doesNotFitText(compilation)));
        }
        const Result<std::string> verdict = m_verify ? verified(compilation) : "";
        if (!verdict) {
            return fail(verdict.error());
        }
        return m_outputs.filesFor(input, compilation, alternatives, m_vela).and_then([&](const OutputFiles& files) {
            return files.write(input.files()).map([&] {
                printOutcome(input, compilation, json, *verdict + files.listing());
                return exit_status::done;
            });
        });
    }

    static Result<std::string> verified(const Compilation& compilation)
    {
        const auto verification = verify::verifyModel(exportedModel(compilation),
                                                      {.source = compilation.model,
                                                       .program = &compilation.program,
                                                       .confirmed = compilation.settings.effectiveProfile().confirmed},
                                                      taskWithProgress());
        if (verification && !verification->passed()) {
            return fail("nothing was written, because verification failed; please report this.\n{}",
                        verificationText(*verification));
        }
        return verification.map([](const verify::Verification& passed) { return printable(passed.summary) + '\n'; });
    }

    void printOutcome(const Input& input, const Compilation& compilation, const std::string& json,
                      const std::string& ending) const
    {
        const auto [table, warnings] = splitWarnings(report::summaryText(compilation));
        printWarnings(warnings);
        if (m_common.json) {
            printResult(json);
        } else if (!m_quiet) {
            const std::string sections = sectionsText(m_sections, input, compilation);
            printResult(fmt::format("{}{}{}\n{}{}{}", sections, sections.empty() ? "" : "\n", printable(input.name()),
                                    table, cpuOperatorsText(compilation), ending));
            // Build scripts look for these lines, and a person has just read the same.
            printResult(isOutputATerminal() ? "" : '\n' + report::velaSummaryLines(compilation));
        }
    }

    std::string m_file;
    std::string m_tunedProjects;
    CommonFlags m_common;
    ListingFlags m_listing;
    Overrides m_flags;
    OutputFlags m_outputs;
    VelaFlags m_vela;
    bool m_quiet = false;
    bool m_verify = false;
    bool m_allowOverflow = false;
    std::vector<std::string> m_sections;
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
