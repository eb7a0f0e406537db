#include "compiler/compiler.h"

#include "analyse/model_size.h"
#include "base/parallel.h"
#include "base/require.h"
#include "base/text.h"
#include "compiler/behaviour_uses.h"
#include "compiler/export_check.h"
#include "compiler/recent.h"
#include "compiler/schedule_files.h"
#include "compiler/search_scope.h"
#include "edit/edit.h"
#include "emit/emit.h"
#include "formats/formats.h"
#include "graph/dump.h"
#include "lower/avoidance.h"
#include "model/pte.h"
#include "schedule/dump.h"

#include <algorithm>

namespace weir {

/// A model with its edits, and its schedules.
struct SearchResult {
    std::shared_ptr<const Model> model;
    schedule::Frontier frontier;
};

namespace {

lower::LoweringSettings loweringSettingsOf(const SearchSettings& settings)
{
    lower::LoweringSettings lowering = {&npu::capabilitiesOf(settings.target.accelerator), settings.conservative,
                                        settings.ignoredOps};
    lowering.chains = settings.allows(Technique::Chaining) && lowering.capabilities->chains.members > 1;
    if (!settings.allows(Technique::FewCommands)) {
        lowering.tileBound = lower::TileBound::None;
    } else if (settings.target.mode() == MemoryMode::DedicatedSram &&
               !lowering.capabilities->has(program::KernelKind::MatrixProduct)) {
        lowering.tileBound = lower::TileBound::ForCache;
    }
    lowering.avoided = settings.avoided;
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
    points.reserve(frontier.size());
    for (const auto& point : frontier) {
        const schedule::Schedule& schedule = point->schedule;
        const schedule::ProgramCost& cost = point->cost;
        points.push_back({schedule.sramBytes(), cost.cycles, schedule.arenaBytes, cost.constantBytes, cost.streamBytes,
                          static_cast<int>(schedule.cascades.size()), point->bytesWithThinnerStripes,
                          point->slowdownForFewCommands});
    }
    return points;
}

/// A window keeps its results for long, and a stream is built with room for waits that it may not need.
void releaseSpareRoom(program::Program& program)
{
    for (program::Segment& segment : program.segments) {
        segment.commands.shrink_to_fit();
        segment.words.shrink_to_fit();
    }
}

std::string separateIoWarning(const Model& model, const program::Program& program)
{
    return fmt::format("The inputs ({}) and outputs ({}) lie in regions 3 and 4, outside the arena and its limit. {}",
                       formatBytes(program.separateBytes(model, &program::Segment::inputs)),
                       formatBytes(program.separateBytes(model, &program::Segment::outputs)),
                       model.dialect == Dialect::Tosa ? "ExecuTorch runs such a model only under Linux."
                                                      : "TFLite Micro cannot run such a model.");
}

std::vector<std::string> warningsOf(const Compilation& result)
{
    std::vector<std::string> warnings =
        result.model->edits ? result.model->edits->warnings : std::vector<std::string>();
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

Assessment assessmentOf(const SearchResult& search, const Settings& settings, emit::Emitter& emitter, const Task& task)
{
    ScheduleFiles files(*search.model, search.frontier, settings, emitter, task);
    const ScheduleFile file = files.take(files.choose());
    const schedule::ProgramCost& least = search.frontier.front()->cost;
    FirmwareNeeds smallest = files.needsOf(0);
    // Where commands lie in SRAM, those of thin stripes can take more than the stripes save.
    smallest.sramBytes = std::min(smallest.sramBytes, file.needs.sramBytes);
    return {.needs = file.needs,
            .shortfalls = shortfallsOf(file.needs, settings),
            .modelBytes = analyse::modelSizeOf(file.program, *search.model).total(),
            .smallest = smallest,
            .smallestModelBytes = least.constantBytes + least.streamBytes,
            .missingKernels = static_cast<int>(file.runtime.missingKernels.size())};
}

} // namespace

/// Its functions refuse as require() does.
struct Compiler::Caches {
    using Bound = std::optional<schedule::SearchBound>;

    using Search = std::shared_ptr<const schedule::FrontierSearch>;

    std::shared_ptr<const Model> source;
    weights::Cache weights;
    emit::Emitter emitter;
    Recent<ModelEdits, Model> models{16};
    Recent<std::pair<ModelEdits, lower::LoweringSettings>, graph::Graph> graphs{8};
    Recent<SearchSettings, schedule::FrontierSearch> searches{2}; ///< These hold far more than their frontiers.
    Recent<SearchSettings, schedule::Frontier> wholeFrontiers{24};
    Recent<std::pair<SearchSettings, Bytes>, analyse::Analysis> smallestSchedules{2};

    std::shared_ptr<const Model> modelWith(const ModelEdits& edits, const Task& task)
    {
        require(!source->ptePart, "{}", pte::whyNotASource);
        require(!formats::isCompiled(*source),
                "the model is already compiled for an Ethos-U; use the .tflite that it was made from");
        if (edits == ModelEdits()) {
            return source;
        }
        return models.findOrMake(edits, task, [&] {
            Result<Model> edited = edit::applyEdits(source, edits);
            if (!edited) {
                refuse("{}", edited.error().message);
            }
            return std::move(*edited);
        });
    }

    Search searchFor(const SearchSettings& settings, const Task& task)
    {
        const SearchSettings key = searchKeyOf(settings);
        return searches.findOrMake(key, task, [&] {
            const std::shared_ptr<const Model> model = modelWith(settings.edits, task);
            task.report("Lowering");
            const lower::LoweringSettings lowering = loweringSettingsOf(key);
            const auto graph = graphs.findOrMake({settings.edits, lowering}, task,
                                                 [&] { return lower::lowerAvoiding(*model, lowering, task); });
            SearchSettings allowed = key;
            if (lower::isExportedUnchanged(*model)) {
                allowed.disabled.insert(Technique::Reordering); // The file keeps its own order.
            }
            const auto measure = [this](const schedule::Schedule& schedule) { return emitter.measure(schedule); };
            return schedule::FrontierSearch(graph, allowed, weights, measure, task);
        });
    }

    std::shared_ptr<const schedule::Frontier> wholeFrontier(const SearchSettings& settings, const Task& task)
    {
        return wholeFrontiers.findOrMake(searchKeyOf(settings), task,
                                         [&] { return searchFor(settings, task)->frontier({}, task); });
    }

    /// With the schedule that the settings' own limit gives, if that is none of the frontier's. Where it takes more
    /// commands to meet the limit or a budget, it has those.
    SearchResult schedulesFor(const Settings& settings, Bound bound, const Task& task)
    {
        const Search search = bound ? searchFor(settings, task) : nullptr;
        schedule::Frontier frontier = bound ? search->frontier(bound, task) : *wholeFrontier(settings, task);
        const std::shared_ptr<const Model> model = modelWith(settings.edits, task);
        const std::optional<Bytes> limit = settings.effectiveLimit();
        const auto meetsLimit = [&](const auto& point) { return point->schedule.sramBytes() == limit; };
        if (const std::optional<Bytes> room = roomForThinnerStripes(*model, frontier, settings, emitter, task)) {
            frontier = searchFor(withAnyCommands(settings), task)->withThinnerStripes(std::move(frontier), *room, task);
        } else if (limit && settings.strategy != Strategy::Size && std::ranges::none_of(frontier, meetsLimit)) {
            frontier = (search ? search : searchFor(settings, task))->refinedFor(std::move(frontier), *limit, task);
        }
        SearchResult found = {model, std::move(frontier)};
        return settings.effectiveBudgets().seconds ? nearerToTimeBudget(std::move(found), settings, task) : found;
    }

    /// If the time budget is missed: with a faster schedule of more commands, unless that misses another budget.
    SearchResult nearerToTimeBudget(SearchResult found, const Settings& settings, const Task& task)
    {
        const auto needsWith = [&](const schedule::Frontier& frontier) {
            ScheduleFiles files(*found.model, frontier, settings, emitter, task);
            return files.needsOf(files.choose());
        };
        if (std::ranges::none_of(found.frontier, spendsTimeOnFewCommands)) {
            return found;
        }
        const FirmwareNeeds usual = needsWith(found.frontier);
        if (std::ranges::count(shortfallsOf(usual, settings), Resource::Time, &Shortfall::resource) == 0) {
            return found;
        }
        const schedule::SearchBound fastest = {.upTo = boundFor(settings).upTo, .slack = 1};
        const schedule::Frontier longer = schedulesFor(withAnyCommands(settings), fastest, task).frontier;
        schedule::Frontier both = found.frontier;
        both.push_back(longer[ScheduleFiles(*found.model, longer, settings, emitter, task).choose()]);
        both = schedule::undominated(std::move(both));
        const FirmwareNeeds needs = needsWith(both);
        const auto isOfTime = [](const Shortfall& shortfall) { return shortfall.resource == Resource::Time; };
        if (needs.npuSeconds < usual.npuSeconds && std::ranges::all_of(shortfallsOf(needs, settings), isOfTime)) {
            found.frontier = std::move(both);
        }
        return found;
    }

    /// Those among which the settings' choice must lie.
    SearchResult schedulesForOnce(const Settings& settings, const Task& task, bool triesNextToLeast = false)
    {
        if (wholeFrontiers.find(searchKeyOf(settings))) {
            return schedulesFor(settings, {}, task);
        }
        schedule::SearchBound bound = boundFor(settings);
        bound.triesNextToLeast = triesNextToLeast && bound.upTo == 0;
        SearchResult found = schedulesFor(settings, bound, task);
        if (const std::optional<Bytes> budget = settings.effectiveBudgets().sramBytes) {
            // A larger schedule may come nearer to a missed budget: its file or the runtime's part may be smaller.
            ScheduleFiles files(*found.model, found.frontier, settings, emitter, task);
            if (const Bytes needed = files.needsOf(files.choose()).sramBytes; needed > *budget) {
                bound.upTo = std::max(bound.upTo, needed);
                return schedulesFor(settings, bound, task);
            }
        }
        return found;
    }
};

Compiler::Compiler(std::shared_ptr<const Model> model) : m_caches(std::make_unique<Caches>())
{
    m_caches->source = std::move(model);
}

Compiler::~Compiler() = default;

const Model& Compiler::model() const
{
    return *m_caches->source;
}

Result<std::shared_ptr<const Model>> Compiler::editedModel(const ModelEdits& edits, const Task& task)
{
    return attempt([&] { return m_caches->modelWith(edits, task); });
}

Result<std::vector<FrontierPoint>> Compiler::sweep(const SearchSettings& settings, const Task& task)
{
    return attempt([&] { return pointsOf(*m_caches->wholeFrontier(settings, task)); });
}

Result<Assessment> Compiler::assess(const Settings& settings, const Task& task)
{
    return attempt(
        [&] { return assessmentOf(m_caches->schedulesFor(settings, {}, task), settings, m_caches->emitter, task); });
}

Result<Assessment> Compiler::assessOnce(const Settings& settings, const Task& task)
{
    return attempt(
        [&] { return assessmentOf(m_caches->schedulesForOnce(settings, task), settings, m_caches->emitter, task); });
}

bool Compiler::hasWholeFrontier(const SearchSettings& settings) const
{
    return m_caches->wholeFrontiers.find(searchKeyOf(settings)) != nullptr;
}

Result<std::map<OperatorId, graph::CpuReason>> Compiler::refusals(const SearchSettings& settings,
                                                                  const Task& task) const
{
    return attempt(
        [&] { return lower::refusalsAvoiding(*m_caches->source, loweringSettingsOf(searchKeyOf(settings)), task); });
}

Result<std::string> Compiler::dump(Stage stage, const Settings& settings, const Task& task)
{
    return attempt([&] {
        const auto [model, frontier] = m_caches->schedulesFor(settings, {}, task);
        const schedule::Schedule& schedule =
            frontier[ScheduleFiles(*model, frontier, settings, m_caches->emitter, task).choose()]->schedule;
        return stage == Stage::Graph ? graph::dump(*schedule.workload->graph) : schedule::dump(schedule);
    });
}

Result<SharedCompilation> Compiler::compile(const Settings& settings, const Task& task)
{
    return attempt([&] { return compileWith(settings, true, task); });
}

Result<SharedCompilation> Compiler::compileOnce(const Settings& settings, const Task& task)
{
    return attempt([&] { return compileWith(settings, false, task); });
}

SharedCompilation Compiler::compileWith(const Settings& settings, bool wholeFrontier, const Task& task)
{
    const SearchResult search =
        wholeFrontier ? m_caches->schedulesFor(settings, {}, task) : m_caches->schedulesForOnce(settings, task, true);
    const Model& model = *search.model;
    const schedule::Frontier& frontier = search.frontier;
    auto result = std::make_shared<Compilation>();
    result->model = search.model;
    result->settings = settings;
    result->frontier = pointsOf(frontier);
    result->frontierIsWhole = wholeFrontier;

    task.report("Writing commands");
    ScheduleFiles files(model, frontier, settings, m_caches->emitter, task);
    result->chosen = files.choose();
    ScheduleFile file = files.take(result->chosen);
    result->program = std::move(file.program);
    if (result->frontierIsWhole) {
        releaseSpareRoom(result->program);
    }
    result->file = std::move(file.bytes);
    result->runtime = std::move(file.runtime);
    result->needs = file.needs;
    result->shortfalls = shortfallsOf(result->needs, settings);
    result->fits = result->shortfalls.empty();
    result->warnings = warningsOf(*result);

    const schedule::Schedule& schedule = frontier[result->chosen]->schedule;
    result->outcomes = schedule.workload->graph->outcomes;
    for (const schedule::PinFailure& failure : schedule.workload->pinFailures) {
        result->unmetPins.push_back({failure.pin, failure.reason});
    }

    task.report("Checking");
    const auto analysisOf = [&](const program::Program& program) {
        return analyse::analyseProgram(program, model, settings.target, settings.effectiveCpu());
    };
    parallelFor(2, [&](int job) {
        if (job == 1) {
            result->analysis = analysisOf(result->program);
        } else if (result->file != model.file) {
            result->findings =
                checkExport(result->file, result->program, expectedAccessesOf(model, schedule, result->program), task);
        }
    });
    verify::setAsideConfirmed(result->findings, settings.effectiveProfile().confirmed);
    for (const Behaviour behaviour : refutedBehavioursOf(*result)) {
        refuse("no schedule was found that does without {}; keep the layer that needs it on the CPU",
               nameOf(behaviour));
    }
    if (result->frontierIsWhole && result->chosen > 0) {
        const schedule::Schedule& first = frontier.front()->schedule;
        result->smallest = m_caches->smallestSchedules.findOrMake({searchKeyOf(settings), first.sramBytes()}, task,
                                                                  [&] { return analysisOf(emit::emitProgram(first)); });
    }
    return result;
}

} // namespace weir
