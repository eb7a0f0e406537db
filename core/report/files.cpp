#include "report/files.h"

#include "base/files.h"
#include "report/raw_output.h"

namespace weir::report {

std::string_view nameOf(Export kind)
{
    static constexpr std::array names = {"", "c", "json", "csv", "trace", "html"};
    return names.at(static_cast<std::size_t>(kind));
}

void completeRequest(ExportRequest& request, const Compilation& compilation, const TargetChoice& target,
                     Compiler* compiler, const Task& task)
{
    if (compiler != nullptr && request.kinds.contains(Export::Report) && !request.alternatives) {
        request.alternatives = findAlternatives(compilation, target, *compiler, task);
    }
    if (!request.kinds.contains(Export::Html)) {
        return;
    }
    request.extras.commandLine = portableCommandLine(request.modelName, target, compilation);
    if (compiler != nullptr) {
        request.extras.advice = advise::findAdvice(*compiler, compilation, target, task);
    }
}

std::vector<std::string> contentsOf(Export kind, const Compilation& compilation, const ExportRequest& request)
{
    switch (kind) {
    case Export::Model: return {std::string(compilation.file->begin(), compilation.file->end())};
    case Export::Report:
        return {
            request.alternatives
                ? reportJson(compilation, request.modelName, *request.alternatives, request.extras.measurement.get())
                : reportJson(compilation, request.modelName, false, request.extras.measurement.get())};
    case Export::Layers: return {layersCsv(compilation)};
    case Export::Trace: return {traceJson(compilation)};
    case Export::Html: return {htmlReport(compilation, request.modelName, request.extras)};
    case Export::Sources: break;
    }
    CSources sources = cSources(compilation, request.stem);
    return {std::move(sources.header), std::move(sources.source)};
}

std::vector<std::string> fileNamesOf(Export kind, const std::string& stem, bool isRaw)
{
    switch (kind) {
    case Export::Model: return {stem + (isRaw ? "_vela.npz" : "_vela.tflite")};
    case Export::Report: return {stem + "_report.json"};
    case Export::Layers: return {stem + "_layers.csv"};
    case Export::Trace: return {stem + "_trace.json"};
    case Export::Html: return {stem + "_report.html"};
    case Export::Sources: break;
    }
    return {cPrefixOf(stem) + "_model.h", cPrefixOf(stem) + "_model.c"};
}

Result<std::vector<std::filesystem::path>> writeExports(const Compilation& compilation, const ExportRequest& request,
                                                        const std::filesystem::path& folder)
{
    std::vector<std::filesystem::path> paths;
    std::vector<Blob> contents;
    for (auto kind = request.kinds.rbegin(); kind != request.kinds.rend(); ++kind) {
        for (const std::string& name : fileNamesOf(*kind, request.stem, request.isRaw)) {
            paths.push_back(folder / name);
        }
        if (*kind == Export::Model && request.isRaw) {
            Result<Blob> archive = rawArchive(compilation);
            if (!archive) {
                return fail(archive.error());
            }
            contents.push_back(std::move(*archive));
            continue;
        }
        for (const std::string& content : contentsOf(*kind, compilation, request)) {
            contents.emplace_back(content.begin(), content.end());
        }
    }
    std::vector<FileContent> files;
    files.reserve(paths.size());
    for (std::size_t i = 0; i < paths.size(); ++i) {
        files.push_back({paths[i], contents[i]});
    }
    return writeFiles(files).map([&] { return paths; });
}

} // namespace weir::report
