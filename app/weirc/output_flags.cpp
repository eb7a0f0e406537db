#include "app/weirc/output_flags.h"

#include "app/weirc/raw_output.h"
#include "base/text.h"
#include "report/files.h"
#include "report/runtime.h"
#include "report/vela_formats.h"
#include "settings/text.h"

#include <algorithm>

namespace weir::app {
namespace {

Result<std::string> projectFileName(const std::string& path)
{
    if (!isProjectPath(path)) {
        return fail("a project's name ends in {}", projectExtension);
    }
    return path;
}

/// With the model's hash and pins as they are now, and all that an earlier project held.
Project currentProject(const Input& input, const Settings& settings)
{
    Project project = makeProject(input.project.modelPath, *input.model, input.project.target, settings);
    for (const UnmatchedPin& pin : matchPins(input.project.pins, *input.model).unmatched) {
        project.pins.push_back(pin.saved);
    }
    project.unknownKeys = input.project.unknownKeys;
    return project;
}

std::string summaryFileName(const std::string& stem, std::string system)
{
    std::replace(system.begin(), system.end(), '/', '_');
    return fmt::format("{}_summary_{}.csv", stem, printable(system));
}

std::string makeWord(const std::filesystem::path& path)
{
    std::string word;
    for (const char c : path.generic_string()) {
        word += c == ' ' || c == '#' ? "\\" : (c == '$' ? "$" : "");
        word += c;
    }
    return word;
}

std::string dependencyRule(const std::filesystem::path& target, const Input& input)
{
    std::set<std::string> words;
    for (const std::string& file : input.files()) {
        // The built-in configuration has a name but no file.
        if (std::error_code absent; std::filesystem::exists(file, absent)) {
            words.insert(makeWord(std::filesystem::absolute(file, absent)));
        }
    }
    std::string rule = makeWord(target) + ':';
    for (const std::string& word : words) {
        rule += ' ' + word;
    }
    return rule + '\n';
}

} // namespace

void OutputFlags::addTo(CommandLine& line)
{
    const std::vector<std::string> kinds = {"c", "json", "csv", "trace", "command"};
    line.startGroup("Output");
    line.addOption("--output-dir", "FOLDER", "For <model>_vela.tflite and the rest (default: output)", m_folder);
    line.addOption("-o,--output-file", "FILE", "Write the compiled model here, and exports beside it", m_outputFile);
    line.addList("--export", "KIND",
                 "Also write: c (sources), json (report), csv (layers),\ntrace (for Perfetto), command (the equivalent "
                 "command line)",
                 app::addTo(m_exports, oneOf("export", kinds)));
    line.suggestWords(kinds);
    line.addOption("--c-name", "NAME", "The prefix of the C names and files (default: the model's)", m_cName);
    line.addOption("--save-project", "FILE", "Save the settings as a .weir project",
                   assignTo(m_projectFile, projectFileName));
    line.addOption("--depfile", "FILE", "Write the files that were read, as a rule for Make or Ninja", m_depfile);
}

std::filesystem::path OutputFlags::folder() const
{
    if (!m_folder.empty()) {
        return m_folder;
    }
    return m_outputFile.empty() ? "output" : std::filesystem::path(m_outputFile).parent_path();
}

void OutputFlags::addExports(const Input& input, const Compilation& compilation,
                             const report::Alternatives& alternatives, const VelaFlags& vela, OutputFiles& files) const
{
    const std::string stem = input.stem();
    if (const std::string warning = report::allowanceWarning(compilation, compilation.settings.runtimeAllowance);
        !warning.empty() && m_exports.contains("c")) {
        printWarning(warning);
    }
    for (const auto& [key, kind] : {std::pair{"c", report::Export::Sources},
                                    {"json", report::Export::Report},
                                    {"csv", report::Export::Layers},
                                    {"trace", report::Export::Trace}}) {
        if (!m_exports.contains(key)) {
            continue;
        }
        const std::string prefix = kind == report::Export::Sources && !m_cName.empty() ? m_cName : stem;
        const std::vector<std::string> names = report::fileNamesOf(kind, prefix);
        const std::vector<std::string> contents =
            report::contentsOf(kind, compilation,
                               {.modelName = input.name(),
                                .stem = prefix,
                                .runtimeBytes = compilation.settings.runtimeAllowance,
                                .alternatives = alternatives});
        for (std::size_t i = 0; i < names.size(); ++i) {
            files.add(folder() / names[i], contents[i]);
        }
    }
    if (m_exports.contains("command")) {
        files.add(folder() / (stem + "_command.sh"),
                  fmt::format("{}{}{}\n",
                              report::commandLine(input.project.modelPath, input.project.target, compilation.settings),
                              compilation.fits ? "" : " --allow-overflow",
                              vela.rawOutput ? " --output-format raw" : ""));
    }
    if (vela.perLayerCsv) {
        files.add(folder() / (stem + "_per-layer.csv"), report::velaLayersCsv(compilation));
    }
    if (m_outputFile.empty()) {
        files.add(folder() / summaryFileName(stem, compilation.settings.target.systemName),
                  report::velaSummaryCsv(compilation, stem));
    }
}

Result<OutputFiles> OutputFlags::filesFor(const Input& input, const Compilation& compilation,
                                          const report::Alternatives& alternatives, const VelaFlags& vela) const
{
    OutputFiles files;
    addExports(input, compilation, alternatives, vela, files);
    if (!m_projectFile.empty()) {
        const Result<std::string> text = formatProject(currentProject(input, compilation.settings), m_projectFile);
        if (!text) {
            return fail(text.error());
        }
        files.add(m_projectFile, *text);
    }

    std::filesystem::path path = folder() / report::fileNamesOf(report::Export::Model, input.stem()).front();
    const Result<SharedBlob> bytes = vela.rawOutput ? rawArchive(compilation).map(share) : compilation.file;
    if (!bytes) {
        return fail(bytes.error());
    }
    if (vela.rawOutput) {
        path.replace_extension(".npz");
    }
    path = m_outputFile.empty() ? path : std::filesystem::path(m_outputFile);
    if (!m_depfile.empty()) {
        files.add(m_depfile, dependencyRule(path, input));
    }
    // Last, so that a build system never sees a new model beside old exports.
    files.add(path, *bytes);
    return files;
}

} // namespace weir::app
