#include "app/weirc/output_flags.h"

#include "base/text.h"
#include "report/files.h"
#include "report/raw_output.h"
#include "report/runtime.h"
#include "report/vela_debug_database.h"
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
    line.startGroup("Output");
    line.addOption("-o,--output-file", "FILE", "Write the compiled model here, and exports beside it", m_outputFile);
    m_exports.addWithModel(line);
    line.addOption("--save-project", "FILE", "Save the settings as a .weir project",
                   assignTo(m_projectFile, projectFileName));
    line.addOption("--depfile", "FILE", "Write the files that were read, as a rule for Make or Ninja", m_depfile);
}

bool OutputFlags::suitsCompiledFile() const
{
    return !m_exports.isEmpty() && !m_exports.has(ExportFlags::commandKind) &&
           (m_outputFile + m_projectFile + m_depfile).empty();
}

std::filesystem::path OutputFlags::folder() const
{
    return m_outputFile.empty() ? m_exports.folder()
                                : m_exports.folder(std::filesystem::path(m_outputFile).parent_path());
}

void OutputFlags::addExports(const Input& input, const Compilation& compilation,
                             const report::Alternatives& alternatives, const VelaFlags& vela, OutputFiles& files) const
{
    const std::string stem = m_exports.stem(input);
    if (const std::string warning = report::allowanceWarning(compilation, compilation.settings.runtimeAllowance);
        !warning.empty() && m_exports.has("c")) {
        printWarning(warning);
    }
    m_exports.addFiles(files, folder(), input, compilation, {.alternatives = alternatives});
    if (m_exports.has(ExportFlags::commandKind)) {
        files.add(folder() / (stem + "_command.sh"),
                  fmt::format("{}{}{}\n",
                              report::commandLine(input.project.modelPath, input.project.target, compilation.settings),
                              compilation.fits ? "" : " --allow-overflow",
                              vela.rawOutput ? " --output-format raw" : ""));
    }
    if (vela.perLayerCsv) {
        files.add(folder() / (stem + "_per-layer.csv"), report::velaLayersCsv(compilation));
    }
    if (vela.debugDatabase) {
        files.add(folder() / (stem + "_debug.xml"), report::velaDebugDatabase(compilation));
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

    std::filesystem::path path = folder() / report::fileNamesOf(report::Export::Model, m_exports.stem(input)).front();
    const Result<SharedBlob> bytes = vela.rawOutput ? report::rawArchive(compilation).map(share) : compilation.file;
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
