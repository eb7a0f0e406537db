#include "compiler/compiler.h"

#include "analyse/model_size.h"
#include "base/require.h"
#include "base/text.h"
#include "compiler/export_check.h"
#include "compiler/recent.h"
#include "compiler/schedule_files.h"
#include "emit/emit.h"
#include "formats/formats.h"
#include "graph/dump.h"
#include "lower/lower.h"
#include "schedule/dump.h"

#include <algorithm>

namespace weir {
namespace {

lower::LoweringSettings loweringSettingsOf(const SearchSettings& settings)
{
    lower::LoweringSettings lowering = {&npu::capabilitiesOf(settings.target.accelerator), settings.conservative,
                                        settings.ignoredOps};
    for (const Pin& pin : settings.pins) {
        if (pin.kind == PinKind::KeepOnCpu) {
            lowering.keptOnCpu.insert(pin.op);
        }
    }
    return lowering;
}

std::vector<FrontierPoint> pointsOf(const schedule::Frontier& frontier)
{
    std::vector<FrontierPoint> points;
    for (const auto& [schedule, cost] : frontier) {
        points.push_back({schedule.sramBytes(), cost.cycles, schedule.arenaBytes, cost.constantBytes, cost.streamBytes,
                          static_cast<int>(schedule.cascades.size())});
    }
    return points;
}

std::string separateIoWarning(const Model& model, const program::Program& program)
{
    return fmt::format("The inputs ({}) and outputs ({}) lie in regions 3 and 4, outside the arena and its limit. "
                       "TFLite Micro cannot run such a model.",
                       formatBytes(program.separateBytes(model, &program::Segment::inputs)),
                       formatBytes(program.separateBytes(model, &program::Segment::outputs)));
}

std::vector<std::string> warningsOf(const Compilation& result)
{
    std::vector<std::string> warnings;
    if (result.file == result.model->file) {
        warnings.emplace_back("This is a float model, so nothing runs on the NPU and it is written unchanged. "
                              "Convert it with full integer quantisation.");
    } else if (result.program.separateIo) {
        warnings.push_back(separateIoWarning(*result.model, result.program));
    }
    const int untimed = result.needs.cpu.untimedOperators;
    if (untimed > 0 && result.settings.effectiveBudgets().seconds && !result.exceeds(Resource::Time)) {
        warnings.push_back(fmt::format("The time budget may not be met: the time of {} is unknown, and is not counted.",
                                       counted(untimed, "CPU operator")));
    }
    return warnings;
}

} // namespace

struct Compiler::Caches {
    using SearchKey = std::pair<SearchSettings, std::optional<Bytes>>;

    weights::Cache weights;
    Recent<lower::LoweringSettings, graph::Graph> graphs{4};
    Recent<SearchKey, schedule::Frontier> frontiers{24};
    Recent<SearchSettings, analyse::Analysis> smallestSchedules{2};

    /// Refuses as require() does.
    std::shared_ptr<const schedule::Frontier> frontierOf(const Model& model, const SearchSettings& settings,
                                                         std::optional<Bytes> upTo, const Task& task)
    {
        require(!formats::isCompiled(model),
                "the model is already compiled for an Ethos-U; use the .tflite that it was made from");
        const SearchSettings forSearch = searchKeyOf(settings);
        return frontiers.findOrMake({forSearch, upTo}, task, [&] {
            task.report("Lowering");
            const lower::LoweringSettings lowering = loweringSettingsOf(settings);
            auto graph = graphs.findOrMake(lowering, task, [&] { return lower::lowerModel(model, lowering, task); });
            return schedule::searchFrontier(std::move(graph), forSearch, upTo, weights, emit::measureSchedule, task);
        });
    }
};

Compiler::Compiler(std::shared_ptr<const Model> model) : m_model(std::move(model)), m_caches(std::make_unique<Caches>())
{
}

Compiler::~Compiler() = default;

Result<std::vector<FrontierPoint>> Compiler::sweep(const SearchSettings& settings, const Task& task)
{
    return attempt([&] { return pointsOf(*m_caches->frontierOf(*m_model, settings, {}, task)); });
}

Result<Assessment> Compiler::assess(const Settings& settings, const Task& task)
{
    return attempt([&] {
        const auto frontier = m_caches->frontierOf(*m_model, settings, {}, task);
        ScheduleFiles files(*m_model, *frontier, settings, task);
        const ScheduleFile file = files.take(files.choose());
        return Assessment{.needs = file.needs,
                          .shortfalls = shortfallsOf(file.needs, settings),
                          .modelBytes = analyse::modelSizeOf(file.program, *m_model).total(),
                          .smallest = files.needsOf(0),
                          .smallestModelBytes =
                              frontier->front().cost.constantBytes + frontier->front().cost.streamBytes,
                          .missingKernels = static_cast<int>(file.runtime.missingKernels.size())};
    });
}

Result<std::string> Compiler::dump(Stage stage, const Settings& settings, const Task& task)
{
    return attempt([&] {
        const auto frontier = m_caches->frontierOf(*m_model, settings, {}, task);
        const int chosen = ScheduleFiles(*m_model, *frontier, settings, task).choose();
        const schedule::Schedule& schedule = (*frontier)[chosen].schedule;
        return stage == Stage::Graph ? graph::dump(*schedule.workload->graph) : schedule::dump(schedule);
    });
}

Result<SharedCompilation> Compiler::compile(const Settings& settings, const Task& task)
{
    return attempt([&] { return compileUpTo(settings, {}, task); });
}

Result<SharedCompilation> Compiler::compileOnce(const Settings& settings, const Task& task)
{
    // A budget can rule out any schedule, and so make any other the choice.
    if (settings.effectiveBudgets() != Budgets()) {
        return compile(settings, task);
    }
    const Bytes limit = settings.effectiveLimit().value_or(std::numeric_limits<Bytes>::max());
    return attempt([&] { return compileUpTo(settings, settings.strategy == Strategy::Size ? 0 : limit, task); });
}

SharedCompilation Compiler::compileUpTo(const Settings& settings, std::optional<Bytes> upTo, const Task& task)
{
    const Model& model = *m_model;
    const auto frontier = m_caches->frontierOf(model, settings, upTo, task);
    auto result = std::make_shared<Compilation>();
    result->model = m_model;
    result->settings = settings;
    result->frontier = pointsOf(*frontier);
    result->frontierIsWhole = !upTo;

    task.report("Writing commands");
    ScheduleFiles files(model, *frontier, settings, task);
    result->chosen = files.choose();
    ScheduleFile file = files.take(result->chosen);
    result->program = std::move(file.program);
    result->file = std::move(file.bytes);
    result->runtime = std::move(file.runtime);
    result->needs = file.needs;
    result->shortfalls = shortfallsOf(result->needs, settings);
    result->fits = result->shortfalls.empty();
    result->warnings = warningsOf(*result);

    const schedule::Schedule& schedule = (*frontier)[result->chosen].schedule;
    result->outcomes = schedule.workload->graph->outcomes;
    for (const schedule::PinFailure& failure : schedule.workload->pinFailures) {
        result->unmetPins.push_back({failure.pin, failure.reason});
    }

    task.report("Checking");
    if (result->file != model.file) {
        result->findings =
            checkExport(result->file, result->program, expectedAccessesOf(model, schedule, result->program), task);
    }
    const auto analysisOf = [&](const program::Program& program) {
        return analyse::analyseProgram(program, model, settings.target, settings.effectiveCpu());
    };
    result->analysis = analysisOf(result->program);
    if (result->frontierIsWhole && result->chosen > 0) {
        result->smallest = m_caches->smallestSchedules.findOrMake(
            searchKeyOf(settings), task, [&] { return analysisOf(emit::emitProgram(frontier->front().schedule)); });
    }
    return result;
}

} // namespace weir
