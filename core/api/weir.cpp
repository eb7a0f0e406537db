#include "weir/weir.h"

#include "base/version.h"
#include "compiler/compiler.h"
#include "formats/formats.h"
#include "report/exports.h"
#include "report/runtime.h"
#include "report/text.h"
#include "settings/names.h"
#include "settings/overrides.h"

namespace weir::api {
namespace {

template <typename T>
T valueOf(Result<T> result, const std::string& place = {})
{
    if (!result) {
        throw Error((place.empty() ? "" : place + ": ") + result.error().message);
    }
    return std::move(*result);
}

template <typename T>
std::optional<T> parseIfGiven(const std::string& text, Result<T> (*parse)(std::string_view), const char* field)
{
    return text.empty() ? std::nullopt : std::optional(valueOf(parse(text), field));
}

template <typename List, typename Parse>
List parseEach(const std::vector<std::string>& texts, Parse parse, const char* field)
{
    List list;
    for (const std::string& text : texts) {
        list.insert(list.end(), valueOf(parse(text), field));
    }
    return list;
}

Overrides overridesOf(const Options& options)
{
    if (options.arenaCacheSize.value_or(0) < 0) {
        throw Error("arenaCacheSize: it is negative");
    }
    if (options.cpuTensorAlignment) {
        valueOf(checkedTensorAlignment(*options.cpuTensorAlignment), "cpuTensorAlignment");
    }
    return {.accelerator = parseIfGiven(options.acceleratorConfig, parseAccelerator, "acceleratorConfig"),
            .configFiles = options.config,
            .system = options.systemConfig,
            .memoryMode = options.memoryMode,
            .strategy = parseIfGiven(options.optimise, parseStrategy, "optimise"),
            .limit = options.arenaCacheSize,
            .conservative = options.conservative,
            .disabled = parseEach<std::set<Technique>>(options.disable, parseTechnique, "disable"),
            .ignoredOps = parseEach<std::set<OpCode>>(options.ignoreOps, parseOpCode, "ignoreOps"),
            .pins = parseEach<std::vector<Pin>>(options.pins, parsePin, "pins"),
            .cop2 = parseIfGiven(options.copFormat, parseIsCop2, "copFormat"),
            .separateIo = options.separateIoRegions,
            .tensorAlignment = options.cpuTensorAlignment};
}

CompiledModel resultOf(const Compilation& compilation, const Project& project, const Options& options)
{
    const std::filesystem::path path = project.modelPath;
    report::CSources sources = report::cSources(
        compilation, {options.cName.empty() ? path.stem().string() : options.cName, project.runtimeAllowance});
    const analyse::Totals& totals = compilation.analysis.totals;
    return {.tflite = *compilation.file,
            .cHeader = {std::move(sources.headerName), std::move(sources.header)},
            .cSource = {std::move(sources.sourceName), std::move(sources.source)},
            .fits = compilation.fits,
            .sramBytes = totals.sramBytes,
            .arenaBytes = totals.arenaBytes,
            .flashBytes = totals.flashBytes,
            .cycles = compilation.analysis.cycles,
            .seconds = totals.seconds,
            .cpuOperators = totals.cpuOperators,
            .warnings = compilation.warnings,
            .summary = report::summaryText(compilation),
            .reportJson = report::reportJson(compilation, path.filename().string())};
}

CompiledModel compileProject(const LoadedProject& loaded, const std::shared_ptr<const Model>& model,
                             const Options& options)
{
    const Project project = overridesOf(options).over(loaded.project);
    const AppliedProject applied = valueOf(applyProject(project, *model));
    const SharedCompilation compilation = valueOf(Compiler(model).compile(applied.settings), project.modelPath);
    if (!compilation->fits && !options.allowOverflow) {
        throw DoesNotFit(report::doesNotFitText(*compilation), compilation->sramBytes());
    }
    CompiledModel result = resultOf(*compilation, project, options);
    for (const std::vector<std::string>* warnings : {&applied.warnings, &loaded.warnings}) {
        result.warnings.insert(result.warnings.begin(), warnings->begin(), warnings->end());
    }
    for (const UnmetPin& unmet : compilation->unmetPins) {
        result.warnings.push_back(fmt::format("The pin {} is not met: {}", spellPin(unmet.pin), unmet.reason));
    }
    for (const report::Problem& problem : report::findMissingKernels(*compilation)) {
        result.warnings.push_back(report::sentencesOf(problem));
    }
    if (std::string warning = report::allowanceWarning(*compilation, project.runtimeAllowance); !warning.empty()) {
        result.warnings.push_back(std::move(warning));
    }
    return result;
}

} // namespace

CompiledModel compileFile(const std::string& path, const Options& options)
{
    const LoadedProject loaded = valueOf(loadProjectOrModel(path));
    return compileProject(loaded, valueOf(loadModel(loaded.project.modelPath)), options);
}

CompiledModel compile(std::vector<std::uint8_t> tflite, const Options& options)
{
    return compileProject({}, std::make_shared<const Model>(valueOf(formats::readModel(share(std::move(tflite))))),
                          options);
}

std::string version()
{
    return std::string(weir::version());
}

} // namespace weir::api
