#pragma once

#include "report/exports.h"

#include <filesystem>

/// Which files an export makes and what they are called, for both programs.
namespace weir::report {

enum class Export { Model, Sources, Report, Layers, Trace };
inline constexpr std::array allExports = {Export::Model, Export::Sources, Export::Report, Export::Layers,
                                          Export::Trace};

struct ExportRequest {
    std::string modelName; ///< The source's file name, for the report.
    std::string stem;      ///< What the files' names begin with.
    std::set<Export> kinds;
    std::optional<Bytes> runtimeBytes;        ///< As in SourceOptions.
    std::optional<Alternatives> alternatives; ///< For the report.
};

/// "<stem>_vela.tflite"; "<prefix>_model.h" and ".c"; "<stem>_report.json"; "<stem>_layers.csv"; "<stem>_trace.json".
[[nodiscard]] std::vector<std::string> fileNamesOf(Export kind, const std::string& stem);

/// In the order of fileNamesOf().
[[nodiscard]] std::vector<std::string> contentsOf(Export kind, const Compilation& compilation,
                                                  const ExportRequest& request);

/// Writes all of the files or none, and returns their paths. The model takes its name last, so that not even a crash
/// leaves a new one beside old sources.
[[nodiscard]] Result<std::vector<std::filesystem::path>>
writeExports(const Compilation& compilation, const ExportRequest& request, const std::filesystem::path& folder);

} // namespace weir::report
