#include "compiler/compiler.h"

#include "base/invariant.h"
#include "base/require.h"
#include "compiler/export_check.h"
#include "compiler/recent.h"
#include "emit/emit.h"
#include "formats/formats.h"
#include "graph/dump.h"
#include "lower/lower.h"
#include "model/limits.h"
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

/// What the file format and the driver cannot hold, however much memory the board has.
Result<> checkCapacity(const program::Program& program)
{
    constexpr std::size_t mostWords = (std::size_t{1} << 22) - 1;
    if (const Bytes bytes = std::max(program.arenaBytes, program.cacheBytes); bytes > limits::tensorElements) {
        return fail("the model needs an arena of {}, and Weir's limit is {}", formatBytes(bytes),
                    formatBytes(limits::tensorElements));
    }
    for (const program::Segment& segment : program.segments) {
        if (segment.words.size() > mostWords) {
            return fail(
                "a command stream has {} words, and the driver takes {} at most; allow more SRAM, for fewer stripes",
                segment.words.size(), mostWords);
        }
    }
    return {};
}

std::string separateIoWarning(const Model& model, const program::Program& program)
{
    return fmt::format("The inputs ({}) and outputs ({}) lie in regions 3 and 4, outside the arena and its limit. "
                       "TFLite Micro cannot run such a model.",
                       formatBytes(program.separateBytes(model, &program::Segment::inputs)),
                       formatBytes(program.separateBytes(model, &program::Segment::outputs)));
}

cpu::RuntimeNeeds runtimeNeedsOfExport(const Compilation& compilation)
{
    if (compilation.file == compilation.model->file) {
        return cpu::runtimeNeedsOf(*compilation.model);
    }
    const std::vector<program::Segment>& segments = compilation.program.segments;
    const auto onNpu = std::ranges::find_if_not(segments, &program::Segment::onCpu);
    const SharedBlob constants = onNpu == segments.end() ? nullptr : onNpu->constants;
    const Result<Model> file = formats::readModelSharing(compilation.file, constants);
    ensure(file.has_value(), "a file that Weir wrote can be read back");
    return cpu::runtimeNeedsOf(*file);
}

} // namespace

struct Compiler::Caches {
    weights::Cache weights;
    Recent<lower::LoweringSettings, graph::Graph> graphs{4};
    Recent<std::pair<SearchSettings, std::optional<Bytes>>, schedule::Frontier> frontiers{12};

    Result<std::shared_ptr<const schedule::Frontier>> frontierOf(const Model& model, const SearchSettings& settings,
                                                                 std::optional<Bytes> upTo, const Task& task)
    {
        if (formats::isCompiled(model)) {
            return fail("the model is already compiled for an Ethos-U; use the .tflite that it was made from");
        }
        const SearchSettings forSearch = searchKeyOf(settings);
        const auto search = [&] {
            task.report("Lowering");
            const lower::LoweringSettings lowering = loweringSettingsOf(settings);
            auto graph = graphs.findOrMake(lowering, task, [&] { return lower::lowerModel(model, lowering, task); });
            return schedule::searchFrontier(std::move(graph), forSearch, upTo, weights, emit::measureSchedule, task);
        };
        return attempt([&] { return frontiers.findOrMake({forSearch, upTo}, task, search); });
    }
};

Compiler::Compiler(std::shared_ptr<const Model> model) : m_model(std::move(model)), m_caches(std::make_unique<Caches>())
{
}

Compiler::~Compiler() = default;

Result<std::vector<FrontierPoint>> Compiler::sweep(const SearchSettings& settings, const Task& task)
{
    return m_caches->frontierOf(*m_model, settings, {}, task).map([](const auto& found) { return pointsOf(*found); });
}

Result<std::string> Compiler::dump(Stage stage, const Settings& settings, const Task& task)
{
    return m_caches->frontierOf(*m_model, settings, {}, task).map([&](const auto& frontier) {
        const int chosen = choosePoint(pointsOf(*frontier), settings.strategy, settings.effectiveLimit());
        const schedule::Schedule& schedule = (*frontier)[chosen].schedule;
        return stage == Stage::Graph ? graph::dump(*schedule.workload->graph) : schedule::dump(schedule);
    });
}

Result<SharedCompilation> Compiler::compile(const Settings& settings, const Task& task)
{
    return compileUpTo(settings, {}, task);
}

Result<SharedCompilation> Compiler::compileOnce(const Settings& settings, const Task& task)
{
    const Bytes limit = settings.effectiveLimit().value_or(std::numeric_limits<Bytes>::max());
    return compileUpTo(settings, settings.strategy == Strategy::Size ? 0 : limit, task);
}

Result<SharedCompilation> Compiler::compileUpTo(const Settings& settings, std::optional<Bytes> upTo, const Task& task)
{
    const auto frontier = m_caches->frontierOf(*m_model, settings, upTo, task);
    if (!frontier) {
        return fail(frontier.error());
    }
    const std::optional<Bytes> limit = settings.effectiveLimit();
    auto result = std::make_shared<Compilation>();
    result->model = m_model;
    result->settings = settings;
    result->frontier = pointsOf(**frontier);
    result->frontierIsWhole = !upTo;
    result->chosen = choosePoint(result->frontier, settings.strategy, limit);
    result->fits = !limit || result->frontier[result->chosen].sramBytes <= *limit;

    const schedule::Schedule& schedule = (**frontier)[result->chosen].schedule;
    const graph::Graph& graph = *schedule.workload->graph;
    result->outcomes = graph.outcomes;
    for (const schedule::PinFailure& failure : schedule.workload->pinFailures) {
        result->unmetPins.push_back({failure.pin, failure.reason});
    }

    task.report("Writing commands");
    result->program = emit::emitProgram(schedule);
    if (lower::isExportedUnchanged(*m_model)) {
        result->file = m_model->file;
        result->warnings.emplace_back("This is a float model, so nothing runs on the NPU and it is written unchanged. "
                                      "Convert it with full integer quantisation.");
    } else if (const Result<> capacity = checkCapacity(result->program); !capacity) {
        return fail(capacity.error());
    } else if (Result<Blob> file = emit::writeProgram(*m_model, graph, result->program, settings.deployment.cop2)) {
        result->file = share(std::move(*file));
    } else {
        return fail(file.error());
    }

    task.report("Checking");
    if (result->file != m_model->file) {
        result->findings =
            checkExport(result->file, result->program, expectedAccessesOf(*m_model, schedule, result->program), task);
        if (result->program.separateIo) {
            result->warnings.push_back(separateIoWarning(*m_model, result->program));
        }
    }
    result->runtime = runtimeNeedsOfExport(*result);
    result->analysis = analyse::analyseProgram(result->program, *m_model, settings.target);
    return result;
}

} // namespace weir
