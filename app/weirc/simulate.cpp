#include "app/weirc/input.h"
#include "app/weirc/output_files.h"
#include "app/weirc/verbs.h"
#include "app/weirc/verdict.h"
#include "formats/formats.h"
#include "formats/npz/npy.h"
#include "lower/lower.h"
#include "report/budgets.h"
#include "report/text.h"
#include "verify/delegates.h"

#include <limits>

namespace weir::app {
namespace {

struct DataFlags {
    std::vector<std::string> files;
    int seed = 1;

    void addTo(CommandLine& line, const std::string& inputHelp)
    {
        line.addOption("-i,--input", "FILE", inputHelp, app::addTo(files, nonEmptyText));
        line.addOption("--seed", "N", "For the random data that is used without --input (default: 1)",
                       assignTo(seed, numberBetween(0, std::numeric_limits<int>::max())));
        line.reservePrefix("--se", "--seed");
    }

    /// Each set takes one file for each of the model's inputs.
    [[nodiscard]] Result<std::vector<verify::InputSet>> sets(const Model& model) const
    {
        const std::size_t each = std::max<std::size_t>(model.inputs.size(), 1);
        std::vector<verify::InputSet> all;
        for (std::size_t first = 0; first < files.size(); first += each) {
            const auto some = std::span(files).subspan(first, std::min(each, files.size() - first));
            Result<verify::InputSet> set = verify::readInputs(model, {some.begin(), some.end()});
            if (!set) {
                return fail(set.error());
            }
            all.push_back(std::move(*set));
        }
        return all;
    }
};

Result<SharedCompilation> compiledToSimulate(const Input& input)
{
    Result<SharedCompilation> compilation = compilationOf(input, FrontierExtent::UpToChoice);
    if (compilation && !(*compilation)->fits) {
        printWarning(report::doesNotFitText(**compilation));
    }
    return compilation;
}

/// What a compiler writes when nothing runs on the NPU: the model with a memory plan, or a float model unchanged.
bool isExportForTheCpu(const Input& input)
{
    const Result<formats::Package> container = formats::readPackage(*input.model);
    const bool isPlanned = container && !container->offsets.empty();
    return !isProjectPath(input.path) && (isPlanned || lower::isFloatModel(*input.model));
}

/// A model or a project, with the edits that the flags or the project name.
Result<std::shared_ptr<const Model>> editedSource(const std::string& file, const Overrides& flags)
{
    return openSource(file, flags).and_then([](const Input& source) {
        return source.compiler->editedModel(source.project.edits).map_error([&](const Error& error) {
            return Error{fmt::format("{}: {}", source.project.modelPath, error.message)};
        });
    });
}

Result<verify::Verification> verifyInput(const Input& input, const DataFlags& data, verify::VerificationRequest request)
{
    const auto verifyFile = [&](const Model& compiled) {
        return data.sets(compiled).and_then([&](std::vector<verify::InputSet> sets) {
            request.inputSets = std::move(sets);
            request.seed = data.seed;
            return verify::verifyModel(compiled, request, taskWithProgress()).map_error([&](const Error& error) {
                return Error{fmt::format("{}: {}", input.path, error.message)};
            });
        });
    };
    if (input.isCompiled || (request.source && isExportForTheCpu(input))) {
        if (const auto applied = applyProject(input.project, *input.model)) {
            request.confirmed = applied->settings.effectiveProfile().confirmed;
        }
        return verifyFile(*input.model);
    }
    if (request.source) {
        return fail("{}: it has no commands for an Ethos-U, so it is not the compiled file; leave out --model to "
                    "compile and verify it",
                    input.path);
    }
    return compiledToSimulate(input).and_then([&](const SharedCompilation& compilation) {
        request.source = compilation->model;
        request.program = &compilation->program;
        request.confirmed = compilation->settings.effectiveProfile().confirmed;
        return verifyFile(exportedModel(*compilation));
    });
}

/// Unless a part is named, the delegates of all its methods.
Result<verify::Verification> verifyProgram(const Input& input, bool isWholeFile, const DataFlags& data,
                                           const std::vector<std::string>& sources, verify::VerificationRequest request)
{
    const Model& part = *input.model;
    const auto partitions = verify::readPartitions({sources.begin(), sources.end()});
    if (!partitions) {
        return fail(partitions.error());
    }
    if (!data.files.empty()) {
        auto sets = pte::soleDelegateOf(part).and_then([&](const Model& delegate) { return data.sets(delegate); });
        if (!sets) {
            return fail("{}: {}", input.path, sets.error().message);
        }
        request.inputSets = std::move(*sets);
    }
    request.seed = data.seed;
    if (const auto applied = applyProject(input.project, part)) {
        request.confirmed = applied->settings.effectiveProfile().confirmed;
    }
    const std::vector<Model> delegates = pte::delegatesOf(part, isWholeFile && data.files.empty());
    return verify::verifyDelegates(part, delegates, *partitions, request, taskWithProgress())
        .map_error([&](const Error& error) { return Error{fmt::format("{}: {}", input.path, error.message)}; });
}

struct RunCommand {
    std::string file;
    CommonFlags common;
    DataFlags data;
    std::string folder;
    std::string format = "npy";
    pte::PartName part;

    [[nodiscard]] Result<int> run(const Input& input) const
    {
        if (input.model->ptePart) {
            const Result<Model> delegate = pte::soleDelegateOf(*input.model);
            if (delegate && input.model->operators.count() > 1) {
                printNote("only the delegate is run, on its own inputs: Weir does not run ExecuTorch's kernels");
            }
            return delegate ? run(input, *delegate) : fail("{}: {}", input.path, delegate.error().message);
        }
        if (input.isCompiled || !isProjectPath(input.path)) {
            return run(input, *input.model);
        }
        return compiledToSimulate(input).and_then(
            [&](const auto& result) { return run(input, exportedModel(*result)); });
    }

    [[nodiscard]] Result<int> run(const Input& input, const Model& model) const
    {
        const auto inputs =
            data.files.empty() ? verify::randomInputs(model, data.seed) : verify::readInputs(model, data.files);
        if (!inputs) {
            return fail(inputs.error());
        }
        const Result<verify::RunResult> result = verify::run(model, *inputs, taskWithProgress());
        if (!result) {
            return fail("{}: {}", input.path, result.error().message);
        }
        if (!result->findings.violations.empty()) {
            printResult(common.json ? outputsJson(model, {.findings = result->findings}, input.name()) : "");
            return fail("{}: it does not run soundly. {}", input.path, violationsText(result->findings));
        }
        const OutputFiles files = filesFor(input, model, result->outputs);
        std::vector<std::string> sources = input.files();
        sources.insert(sources.end(), data.files.begin(), data.files.end());
        return files.write(sources).map([&] {
            printResult(common.json ? outputsJson(model, *result, input.name())
                                    : outputsText(model, *result) + files.listing());
            return exit_status::done;
        });
    }

    [[nodiscard]] OutputFiles filesFor(const Input& input, const Model& model, const std::vector<Blob>& outputs) const
    {
        OutputFiles files;
        for (std::size_t i = 0; i < outputs.size() && !folder.empty(); ++i) {
            files.add(std::filesystem::path(folder) / fmt::format("{}_output{}.{}", input.stem(), i, format),
                      share(format == "npy" ? npz::npyOf(model.tensors[model.outputs[i]], outputs[i]) : outputs[i]));
        }
        return files;
    }
};

} // namespace

int runVerb(const Arguments& arguments)
{
    CommandLine line("weirc run",
                     "Runs one inference: of a compiled model or a project on the NPU simulator, and of any other\n"
                     "model on the reference kernels.",
                     "Example:\n  weirc run model_vela.tflite --input image.npy --output-dir results");
    RunCommand command;
    line.addArgument("FILE", "A model, a compiled model or a project", command.file);
    command.common.addTo(line);
    command.data.addTo(line, "A .npy or raw .bin file; give one for each input, in order");
    line.addOption("--output-dir", "FOLDER", "Write each output there, as <model>_output<index>.npy", command.folder);
    line.addOption("--output-format", "FORMAT", "npy (default), or bin for raw bytes",
                   assignTo(command.format, oneOf("format", {"npy", "bin"})));
    line.suggestWords({"npy", "bin"});
    addPartFlags(line, command.part);
    if (const auto status = line.parse(arguments)) {
        return *status;
    }
    return command.common.run([&] {
        return openPart(command.file, {}, command.part).and_then([&](const Input& input) {
            return command.run(input);
        });
    });
}

int verifyVerb(const Arguments& arguments)
{
    constexpr int mostRuns = 10'000;
    CommandLine line(
        "weirc verify",
        "Checks a compiled model, from Weir or Vela, against the hardware's rules, and simulates it beside\n"
        "its source. A model or project is compiled first. Exits with 1 if it is illegal or wrong.",
        "Examples:\n  weirc verify output/model_vela.tflite --model model.tflite\n"
        "  weirc verify model.pte --model intermediates/\n"
        "  weirc verify project.weir --input image.npy");
    std::string file;
    std::vector<std::string> sources;
    pte::PartName part;
    CommonFlags common;
    DataFlags data;
    Overrides flags;
    verify::VerificationRequest request;
    line.addArgument("FILE", "A compiled model, a model or a project", file);
    common.addTo(line);
    line.addOption("--model", "SOURCE",
                   "What FILE was compiled from; without it, nothing is compared.\nGive the edits that FILE was "
                   "compiled with too.\n"
                   "For a .pte: each partition's .tosa, or their folder",
                   [&](const std::string& path) {
                       sources.push_back(path);
                       return Result<>();
                   });
    line.suggest({.extensions = "tflite|tosa"});
    addPartFlags(line, part);
    data.addTo(line, "A .npy or raw .bin file; one for each input, for each run");
    line.addOption("--runs", "N", "How many sets of random data to try (default: 3)",
                   assignTo(request.randomRuns, numberBetween(1, mostRuns)));
    addSettingFlags(line, flags);
    if (const auto status = line.parse(arguments)) {
        return *status;
    }

    const auto verificationOf = [&](const Input& input) {
        if (input.model->ptePart) {
            return verifyProgram(input, part.empty(), data, sources, request);
        }
        const std::string sourceFile = sources.empty() ? "" : sources.back();
        return (sourceFile.empty() ? std::shared_ptr<const Model>() : editedSource(sourceFile, flags))
            .and_then([&](std::shared_ptr<const Model> source) {
                request.source = std::move(source);
                return verifyInput(input, data, request);
            });
    };
    const auto judge = [&](const Input& input) {
        return verificationOf(input).map([&](const verify::Verification& verification) {
            printResult(common.json ? verificationJson(verification, input.name()) : verificationText(verification));
            return verification.passed() ? exit_status::done : exit_status::badInput;
        });
    };
    return common.run([&] { return openPart(file, flags, part).and_then(judge); });
}

} // namespace weir::app
