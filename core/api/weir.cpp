#include "weir/weir.h"

#include "base/version.h"
#include "compiler/compiler.h"
#include "formats/formats.h"
#include "report/advice.h"
#include "report/boards.h"
#include "report/budgets.h"
#include "report/edits.h"
#include "report/exports.h"
#include "report/runtime.h"
#include "report/text.h"
#include "settings/names.h"
#include "settings/overrides.h"
#include "settings/setting_table.h"

#include <cmath>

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

Project withOptions(Project project, const Options& options)
{
    Overrides overrides;
    const auto add = [&](const std::string& field, const std::string& flag, const std::string& text) {
        if (const Result<> added = overrides.add(flag, text); !added) {
            throw Error(field + ": " + added.error().message);
        }
    };
    const auto addIfGiven = [&](const char* field, const char* flag, const std::string& text) {
        if (!text.empty()) {
            add(field, flag, text);
        }
    };
    const auto addEach = [&](const char* field, const char* flag, const std::vector<std::string>& texts) {
        for (const std::string& text : texts) {
            add(field, flag, text);
        }
    };
    // No flag could spell the largest numbers, so the limit does not go by way of text.
    if (options.arenaCacheSize.value_or(0) < 0) {
        throw Error("arenaCacheSize: it is negative");
    }
    project.limit = options.arenaCacheSize ? options.arenaCacheSize : project.limit;
    addIfGiven("cpuTensorAlignment", "--cpu-tensor-alignment",
               options.cpuTensorAlignment ? std::to_string(*options.cpuTensorAlignment) : "");
    addIfGiven("board", "--board", options.board);
    addIfGiven("acceleratorConfig", "--accelerator-config", options.acceleratorConfig);
    addEach("config", "--config", options.config);
    addIfGiven("systemConfig", "--system-config", options.systemConfig);
    addIfGiven("memoryMode", "--memory-mode", options.memoryMode);
    addIfGiven("optimise", "--optimise", options.optimise);
    addIfGiven("conservative", "--conservative", options.conservative ? "true" : "");
    addEach("disable", "--disable", options.disable);
    addEach("ignoreOps", "--ignore-ops", options.ignoreOps);
    addEach("pins", "--pin", options.pins);
    addIfGiven("copFormat", "--cop-format", options.copFormat);
    addIfGiven("separateIoRegions", "--separate-io-regions", options.separateIoRegions ? "true" : "");
    for (const auto& [flag, text] : options.settings) {
        add(flag, flag, text);
    }
    return overrides.over(std::move(project));
}

CompiledModel resultOf(const Compilation& compilation, const Project& project, const Options& options)
{
    const std::filesystem::path path = project.modelPath;
    report::CSources sources =
        report::cSources(compilation, options.cName.empty() ? path.stem().string() : options.cName);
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
            .reportJson = report::reportJson(compilation, path.filename().string()),
            .totalSramBytes = compilation.needs.sramBytes,
            .tensorArenaBytes = compilation.needs.tensorArenaBytes,
            .cpuSeconds = compilation.needs.cpu.seconds,
            .inferenceSeconds = compilation.needs.seconds(),
            .untimedCpuOperators = compilation.needs.cpu.untimedOperators,
            .editNotes = report::editNotes(compilation)};
}

Bytes neededBytesOf(const Compilation& compilation)
{
    const Shortfall& first = compilation.shortfalls.front();
    return first.resource == Resource::Time ? compilation.sramBytes() : std::llround(first.needed);
}

AdviceOption adviceOptionOf(const advise::Option& option)
{
    const FirmwareNeeds& needs = option.result.needs;
    return {.title = report::titleOf(option),
            .asks = report::asksOf(option),
            .settings = flagValuesOf(option.target, option.settings),
            .fits = option.result.fits(),
            .sramBytes = needs.limitedBytes,
            .totalSramBytes = needs.sramBytes,
            .flashBytes = option.result.modelBytes,
            .inferenceSeconds = needs.seconds(),
            .missingKernels = option.result.missingKernels};
}

CompiledModel compileProject(const LoadedProject& loaded, const std::shared_ptr<const Model>& model,
                             const Options& options)
{
    const Project project = withOptions(loaded.project, options);
    const AppliedProject applied = valueOf(applyProject(project, *model));
    Compiler compiler(model);
    const SharedCompilation compilation = valueOf(compiler.compile(applied.settings), project.modelPath);
    if (!compilation->fits && !options.allowOverflow) {
        const advise::Advice advice = valueOf(advise::findAdvice(compiler, *compilation, project.target));
        throw DoesNotFit(report::doesNotFitText(*compilation) + report::bestAdviceText(advice),
                         neededBytesOf(*compilation));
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

std::vector<AdviceOption> adviseFile(const std::string& path, const Options& options)
{
    const Project project = withOptions(valueOf(loadProjectOrModel(path)).project, options);
    Compiler compiler(valueOf(loadModel(project.modelPath)));
    const Settings settings = valueOf(applyProject(project, compiler.model())).settings;
    const SharedCompilation present = valueOf(compiler.compile(settings), project.modelPath);
    const advise::Advice advice = valueOf(advise::findAdvice(compiler, *present, project.target));
    std::vector<AdviceOption> found;
    std::ranges::transform(advice.options, std::back_inserter(found), adviceOptionOf);
    return found;
}

std::vector<BoardInfo> listBoards(const std::vector<std::string>& config)
{
    const auto infoOf = [](const report::ListedBoard& board) {
        return BoardInfo{.name = board.description.name,
                         .title = board.description.title,
                         .acceleratorConfig = nameOf(board.target.accelerator),
                         .systemConfig = board.target.systemName,
                         .memoryMode = board.target.memoryModeName,
                         .sramBudget = board.description.budgets.sramBytes,
                         .flashBudget = board.description.budgets.flashBytes};
    };
    std::vector<BoardInfo> boards;
    std::ranges::transform(valueOf(Configuration::load(config).and_then(report::listedBoards)),
                           std::back_inserter(boards), infoOf);
    return boards;
}

std::string version()
{
    return std::string(weir::version());
}

} // namespace weir::api
