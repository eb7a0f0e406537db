#pragma once

#include "app/weirc/input.h"
#include "app/weirc/output_files.h"
#include "report/files.h"

namespace weir::app {

/// `--export` and the flags that name its files, for every command that can write them.
class ExportFlags {
public:
    /// What `--export` offers besides the kinds of report::Export.
    static constexpr const char* commandKind = "command";

    /// For a compile, which also has a model to place.
    void addWithModel(CommandLine& line);

    /// For a command that writes nothing unless it is asked to.
    void addAlone(CommandLine& line, const std::vector<std::string>& kinds, const std::string& help);

    [[nodiscard]] bool isEmpty() const { return m_kinds.empty(); }
    [[nodiscard]] bool has(std::string_view kind) const { return m_kinds.contains(std::string(kind)); }

    /// `--output-dir`, or else `otherwise`.
    [[nodiscard]] std::filesystem::path folder(const std::filesystem::path& otherwise = "output") const;
    [[nodiscard]] std::string stem(const Input& input) const { return m_stem.empty() ? input.stem() : m_stem; }

    /// `request` brings what the caller has already: alternatives, or a baseline.
    void addFiles(OutputFiles& files, const std::filesystem::path& folder, const Input& input,
                  const Compilation& compilation, report::ExportRequest request = {}) const;

    /// Writes the exports and no model, and lists them unless `isQuiet`. Returns the exit status.
    [[nodiscard]] Result<int> writeAlone(const Input& input, const Compilation& compilation, bool isQuiet,
                                         board::SharedMeasurement measurement = {}) const;

    /// The same for the report of `input` against `other`, whose result is `baseline`.
    [[nodiscard]] Result<int> writeComparison(const Input& input, const Compilation& compilation, const Input& other,
                                              report::Baseline baseline, bool isQuiet) const;

private:
    void addKindsAndNames(CommandLine& line, const std::vector<std::string>& kinds, const std::string& help);

    std::set<std::string> m_kinds;
    std::string m_folder;
    std::string m_stem;
    std::string m_cName;
};

} // namespace weir::app
