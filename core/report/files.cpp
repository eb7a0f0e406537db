#include "report/files.h"

#include "base/files.h"

namespace weir::report {

std::vector<std::string> contentsOf(Export kind, const Compilation& compilation, const ExportRequest& request)
{
    switch (kind) {
    case Export::Model: return {std::string(compilation.file->begin(), compilation.file->end())};
    case Export::Report:
        return {request.alternatives ? reportJson(compilation, request.modelName, *request.alternatives)
                                     : reportJson(compilation, request.modelName)};
    case Export::Layers: return {layersCsv(compilation)};
    case Export::Trace: return {traceJson(compilation)};
    case Export::Sources: break;
    }
    CSources sources = cSources(compilation, {request.stem, request.runtimeBytes});
    return {std::move(sources.header), std::move(sources.source)};
}

std::vector<std::string> fileNamesOf(Export kind, const std::string& stem)
{
    switch (kind) {
    case Export::Model: return {stem + "_vela.tflite"};
    case Export::Report: return {stem + "_report.json"};
    case Export::Layers: return {stem + "_layers.csv"};
    case Export::Trace: return {stem + "_trace.json"};
    case Export::Sources: break;
    }
    return {cPrefixOf(stem) + "_model.h", cPrefixOf(stem) + "_model.c"};
}

Result<std::vector<std::filesystem::path>> writeExports(const Compilation& compilation, const ExportRequest& request,
                                                        const std::filesystem::path& folder)
{
    // All are made before any is written, so that a bug in making one changes nothing.
    std::vector<std::pair<std::string, std::string>> files;
    for (auto kind = request.kinds.rbegin(); kind != request.kinds.rend(); ++kind) {
        const std::vector<std::string> names = fileNamesOf(*kind, request.stem);
        std::vector<std::string> contents = contentsOf(*kind, compilation, request);
        for (std::size_t i = 0; i < names.size(); ++i) {
            files.emplace_back(names[i], std::move(contents[i]));
        }
    }
    std::vector<std::filesystem::path> written;
    std::string names;
    for (const auto& [name, content] : files) {
        if (const Result<> saved = writeFile(written.emplace_back(folder / name), content); !saved) {
            return fail("{}. {}", saved.error().message,
                        names.empty() ? "No file was changed." : "Only these were written: " + names + '.');
        }
        names += (names.empty() ? "" : ", ") + name;
    }
    return written;
}

} // namespace weir::report
