#include "app/weirc/export_flags.h"
#include "app/weirc/verbs.h"
#include "compiler/source_match.h"
#include "report/comparison.h"
#include "settings/names.h"
#include "settings/target_choice.h"

namespace weir::app {
namespace {

struct Side {
    std::string name;
    Input input;
};
using Sides = std::array<Side, 2>;

/// A compiled file records its accelerator and no system; a bare model records neither. Each takes what it lacks from
/// the other side, so that both are timed on one target.
void borrowTarget(Input& input, const Input& other, const Overrides& flags)
{
    // A .pte has its own.
    if (isProjectPath(input.path) || input.model->ptePart) {
        return;
    }
    TargetChoice& target = input.project.target;
    const bool isOpen = !input.isCompiled && !flags.accelerator();
    if (isOpen || acceleratorOf(target) == acceleratorOf(other.project.target)) {
        target = isProjectPath(other.path) || other.isCompiled ? other.project.target : target;
    }
}

Result<Sides> twoFiles(const std::string& first, const std::string& second, const Overrides& flags,
                       const pte::PartName& part)
{
    const auto open = [&](const std::string& path) {
        return openInput(path, flags).and_then([&](const Input& input) {
            return input.model->ptePart && !part.empty() ? openPart(path, flags, part) : Result<Input>(input);
        });
    };
    Result<Input> before = open(first);
    Result<Input> after = before ? open(second) : before;
    if (!after) {
        return fail(after.error());
    }
    if (!part.empty() && !before->model->ptePart && !after->model->ptePart) {
        return fail(partFlagsMisused());
    }
    if (!before->model->ptePart || !after->model->ptePart) {
        before->model = counterpartIn(before->model, after->model, taskWithProgress());
        after->model = counterpartIn(after->model, before->model, taskWithProgress());
    }
    borrowTarget(*before, *after, flags);
    borrowTarget(*after, *before, flags);
    const std::filesystem::path firstName = std::filesystem::path(first).filename();
    const std::filesystem::path secondName = std::filesystem::path(second).filename();
    const bool differ = firstName != secondName;
    return Sides{{{differ ? firstName.string() : first, *before}, {differ ? secondName.string() : second, *after}}};
}

Result<Sides> twoStrategies(const std::string& file, const Overrides& flags)
{
    return openSource(file, flags).map([](const Input& input) {
        const auto side = [&](Strategy strategy) {
            Side made{nameOf(strategy), input};
            made.input.project.strategy = strategy;
            return made;
        };
        return Sides{side(Strategy::Size), side(Strategy::Performance)};
    });
}

/// A compiled file takes its layers from `--model`, which must be its source, or else from the other side, if it can.
Result<int> printComparison(const Sides& sides, const std::string& sourceFile, bool json, const ExportFlags& exports)
{
    if (!sourceFile.empty() && !sides[0].input.isCompiled && !sides[1].input.isCompiled) {
        return fail("--model names the source of a compiled model, and neither side is one");
    }
    std::array<SharedCompilation, 2> results;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        const Result<SharedCompilation> result =
            compilationOf(sides.at(side).input).and_then([&](const SharedCompilation& own) {
                return withSource(own, sourceFile).map_error([&](const Error& error) {
                    return Error{fmt::format("{} and {}", sides.at(side).name, error.message)};
                });
            });
        if (!result) {
            return fail(result.error());
        }
        results.at(side) = *result;
    }
    // The file may be of the model as it was read, or as it was edited.
    const auto sourcesOf = [&](std::size_t side) {
        const Input& input = sides.at(side).input;
        return input.isCompiled ? std::vector<std::shared_ptr<const Model>>()
                                : std::vector{input.model, results.at(side)->model};
    };
    const SharedCompilation before = matchedIfPossible(results[0], sourcesOf(1), taskWithProgress());
    const SharedCompilation after = matchedIfPossible(results[1], sourcesOf(0), taskWithProgress());
    printResult(
        (json ? report::comparisonJson : report::comparisonText)({sides[0].name, *before}, {sides[1].name, *after}));
    if (!exports.isEmpty()) {
        return exports.writeComparison(sides[1].input, *after, sides[0].input, {sides[0].name, before}, json);
    }
    return exit_status::done;
}

} // namespace

int compareVerb(const Arguments& arguments)
{
    CommandLine line("weirc compare",
                     "Compares two results: totals, settings, and layers by size of change, with the causes.\n"
                     "Models and projects are compiled first, and the flags apply to both. With one model, compares\n"
                     "Size with Performance.",
                     "Examples:\n  weirc compare model.tflite\n  weirc compare model_vela.tflite model.tflite\n"
                     "  weirc compare old_vela.tflite new_vela.tflite --model model.tflite\n"
                     "  weirc compare model.pte partition.tosa\n"
                     "  weirc compare before.weir after.weir --json");
    std::string first;
    std::string second;
    std::string sourceFile;
    CommonFlags common;
    Overrides flags;
    ExportFlags exports;
    pte::PartName part;
    line.addArgument("A", "The baseline: a model, a compiled model or a project", first);
    line.addArgument("B", "What to compare with it", second, false);
    common.addTo(line);
    line.addOption("--model", "SOURCE", "What compiled files were made from, if that is on neither side",
                   assignTo(sourceFile, nonEmptyText));
    line.suggest({.extensions = "tflite"});
    addPartFlags(line, part);
    addSettingFlags(line, flags);
    exports.addAlone(line, {"html"}, "html: write B's report, with the comparison");
    if (const auto status = line.parse(arguments)) {
        return *status;
    }
    return common.run([&] {
        return (second.empty() ? twoStrategies(first, flags) : twoFiles(first, second, flags, part))
            .and_then([&](const Sides& sides) { return printComparison(sides, sourceFile, common.json, exports); });
    });
}

} // namespace weir::app
