#pragma once

#include "report/exports.h"
#include "report/html_report.h"

#include <filesystem>

/// Which files an export makes and what they are called, for both programs.
namespace weir::report {

enum class Export { Model, Sources, Report, Layers, Trace, Html };
inline constexpr std::array allExports = {Export::Model,  Export::Sources, Export::Report,
                                          Export::Layers, Export::Trace,   Export::Html};

/// As `--export` takes it: "c", "json", "csv", "trace", "html". The model has none.
[[nodiscard]] std::string_view nameOf(Export kind);

struct ExportRequest {
    std::string modelName; ///< The source's file name, for the reports.
    std::string stem;      ///< What the files' names begin with.
    std::set<Export> kinds;
    std::optional<Alternatives> alternatives; ///< For the JSON report.
    ReportExtras extras;                      ///< For the HTML report.
    std::filesystem::path sourcePath;         ///< What a compiled file has been tied to, for the command line.
    bool isRaw = false;                       ///< The model is written as `--output-format raw` writes it.
};

/// Adds what the requested reports hold beyond the compilation, which takes more searches. `compiler` is that of the
/// compilation's model, and null for a compiled file.
void completeRequest(ExportRequest& request, const Compilation& compilation, const TargetChoice& target,
                     Compiler* compiler, const Task& task = {});

/// "<stem>_vela.tflite" or ".npz"; "<prefix>_model.h" and ".c"; "<stem>_report.json"; "<stem>_layers.csv";
/// "<stem>_trace.json";
/// "<stem>_report.html".
[[nodiscard]] std::vector<std::string> fileNamesOf(Export kind, const std::string& stem, bool isRaw = false);

/// In the order of fileNamesOf(). The model is never raw.
[[nodiscard]] std::vector<std::string> contentsOf(Export kind, const Compilation& compilation,
                                                  const ExportRequest& request);

/// Writes all of the files or none, and returns their paths. The model takes its name last, so that not even a crash
/// leaves a new one beside old sources.
[[nodiscard]] Result<std::vector<std::filesystem::path>>
writeExports(const Compilation& compilation, const ExportRequest& request, const std::filesystem::path& folder);

/// The `weirc` line, quoted for a POSIX shell, that writes the same files to `folder` and no others, wherever it is
/// run. A comparison with a baseline is not part of it.
[[nodiscard]] std::string exportCommandLine(const std::filesystem::path& modelPath, const TargetChoice& target,
                                            const Compilation& compilation, const ExportRequest& request,
                                            const std::filesystem::path& folder);

/// The line for a report, which names files without their folders: those mean nothing to its reader.
[[nodiscard]] std::string portableCommandLine(std::string_view modelName, const TargetChoice& target,
                                              const Compilation& compilation);

} // namespace weir::report
