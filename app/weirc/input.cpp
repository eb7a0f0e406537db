#include "app/weirc/input.h"

#include "base/invariant.h"
#include "base/parallel.h"
#include "compiler/source_match.h"
#include "formats/formats.h"
#include "npu/read_program.h"
#include "settings/names.h"
#include "settings/target_choice.h"

#include <chrono>

namespace weir::app {
namespace {

Result<> adoptAccelerator(Input& input, const Overrides& flags)
{
    const Result<program::Program> program = npu::readProgram(*input.model);
    if (!program || (input.model->ptePart && input.model->ptePart->firstEthosDelegate() == nullptr)) {
        // The checker may still say what is wrong with such a file, so the verb decides what to do with it.
        return {};
    }
    if (const std::optional<Accelerator> asked = flags.accelerator(); asked && *asked != program->accelerator) {
        return fail("{}: it was compiled for {}, not {}", input.project.modelPath, nameOf(program->accelerator),
                    nameOf(*asked));
    }
    TargetChoice& target = input.project.target;
    // A board that cannot be read has an error of its own.
    if (!target.statedAccelerator() && boardOf(target) && acceleratorOf(target) != program->accelerator) {
        return fail("{}: {}", input.project.modelPath, wrongBoardPhrase(target, program->accelerator));
    }
    target.accelerator = program->accelerator;
    target = withRecordedTarget(target, *input.model);
    return {};
}

Result<> checkPins(const Input& input, const Overrides& flags)
{
    for (const SavedPin& given : flags.over({}).pins) {
        if (const Pin& pin = given.pin; !input.model->operators.has(pin.op)) {
            return fail("--pin {}: {} has no operator #{}; 'weirc inspect' lists them", spellPin(pin), input.name(),
                        indexOf(pin.op));
        }
    }
    return {};
}

Result<Input> readInput(const std::string& path, const Overrides& flags)
{
    Result<LoadedProject> loaded = projectFor(path, flags);
    if (!loaded) {
        return fail(loaded.error());
    }
    printWarnings(loaded->warnings);
    auto model = loadModel(loaded->project.modelPath);
    if (!model) {
        return fail("{}{}", model.error().message,
                    isProjectPath(path) ? fmt::format(" (it is the \"model\" of {})", path) : "");
    }
    return Input{path, std::move(loaded->project), *model, formats::isCompiled(**model)};
}

} // namespace

std::string Input::name() const
{
    return std::filesystem::path(project.modelPath).filename().string();
}

std::string Input::stem() const
{
    return std::filesystem::path(project.modelPath).stem().string();
}

std::vector<std::string> Input::files() const
{
    std::vector<std::string> all = project.target.configFiles;
    all.insert(all.end(), {path, project.modelPath});
    return all;
}

Result<Input> openInput(const std::string& path, const Overrides& flags)
{
    return openPart(path, flags, {});
}

Result<Input> openPart(const std::string& path, const Overrides& flags, const pte::PartName& part)
{
    return readInput(path, flags).and_then([&](Input input) -> Result<Input> {
        if (!part.empty()) {
            Result<Model> chosen = input.model->ptePart ? pte::partNamed(*input.model, part) : fail(partFlagsMisused());
            if (!chosen) {
                return fail("{}: {}", input.project.modelPath, chosen.error().message);
            }
            input.model = std::make_shared<const Model>(std::move(*chosen));
        }
        return (input.isCompiled ? adoptAccelerator(input, flags) : checkPins(input, flags)).map([&] { return input; });
    });
}

Result<Input> openSource(const std::string& path, const Overrides& flags)
{
    return readInput(path, flags).and_then([&](const Input& input) -> Result<Input> {
        if (input.model->ptePart) {
            return fail("{}: {}, or use 'weirc inspect'", input.project.modelPath, pte::whyNotASource);
        }
        if (input.isCompiled) {
            return fail(
                "{}: it is already compiled for an Ethos-U; give the model that it came from, or use 'weirc inspect'",
                input.project.modelPath);
        }
        return checkPins(input, flags).map([&] { return input; });
    });
}

Result<Settings> settingsOf(const Input& input)
{
    // Two sides of a comparison may share an `.ini` file, and its warnings need saying only once.
    static std::set<std::string> said;
    return applyProject(input.project, *input.model).map([](const AppliedProject& applied) {
        for (const std::string& warning : applied.warnings) {
            if (said.insert(warning).second) {
                printWarning(warning);
            }
        }
        return applied.settings;
    });
}

Result<SharedCompilation> compilationOf(const Input& input, FrontierExtent frontier)
{
    const Result<Settings> settings = settingsOf(input);
    if (!settings) {
        return fail(settings.error());
    }
    const Task task = taskWithProgress();
    const auto compile = frontier == FrontierExtent::Whole ? &Compiler::compile : &Compiler::compileOnce;
    auto compilation = input.isCompiled ? inspectCompiled(input.model, settings->target, task, *settings)
                                        : (*input.compiler.*compile)(*settings, task);
    if (!compilation) {
        return fail("{}: {}", input.project.modelPath, compilation.error().message);
    }
    return compilation;
}

Result<SharedCompilation> withSource(const SharedCompilation& compilation, const std::string& sourcePath)
{
    if (sourcePath.empty() || compilation->hasSourceLayers()) {
        return compilation;
    }
    return loadModel(sourcePath).and_then([&](const std::shared_ptr<const Model>& source) {
        return matchToSource(*compilation, source, taskWithProgress()).map_error([&](const Error& error) {
            return Error{fmt::format("{}: {}", sourcePath, error.message)};
        });
    });
}

Model exportedModel(const Compilation& compilation)
{
    Result<Model> model = formats::readModel(compilation.file);
    ensure(model.has_value(), "a file that Weir wrote can be read back");
    return std::move(*model);
}

Task taskWithProgress()
{
    using Clock = std::chrono::steady_clock;
    constexpr auto interval = std::chrono::milliseconds(200);
    auto due = std::make_shared<std::atomic<Clock::time_point>>(Clock::now() + interval);
    return Task([due, interval](std::string_view phase, double fraction) {
        if (const auto now = Clock::now(); now >= due->load()) {
            due->store(now + interval);
            showProgress(fraction > 0 ? fmt::format("{}: {:.0f}%", phase, 100 * fraction) : std::string(phase));
        }
    });
}

void CommonFlags::addTo(CommandLine& line)
{
    constexpr int mostThreads = 1024;
    line.addFlag("--json", "Print the result as JSON", json);
    line.addOption("--threads", "N", "Use at most this many; the result is the same",
                   assignTo(threads, numberBetween(1, mostThreads)));
}

int CommonFlags::run(const std::function<Result<int>()>& work) const
{
    Result<int> status;
    if (threads > 0) {
        withThreadLimit(threads, [&] { status = work(); });
    } else {
        status = work();
    }
    return status ? *status : refuse(status.error());
}

} // namespace weir::app
