#include "app/weirc/input.h"
#include "app/weirc/verbs.h"
#include "base/text.h"
#include "report/frontier.h"
#include "report/text.h"
#include "settings/names.h"

namespace weir::app {
namespace {

/// A system belongs to one family of accelerators, so one of the other family gets its default.
Target targetWith(Accelerator accelerator, Target target)
{
    if (specOf(accelerator).product != specOf(target.accelerator).product) {
        return defaultTarget(accelerator);
    }
    target.accelerator = accelerator;
    return target;
}

Result<std::vector<report::Curve>> curvesOf(const Input& input, SearchSettings settings,
                                            const std::vector<Accelerator>& others)
{
    std::vector<report::Curve> curves = {{settings.target}};
    for (const Accelerator accelerator : others) {
        curves.push_back({targetWith(accelerator, settings.target)});
    }
    for (report::Curve& curve : curves) {
        settings.target = curve.target;
        auto points = input.compiler->sweep(settings, taskWithProgress());
        if (!points) {
            return fail("{}: {}", input.project.modelPath, points.error().message);
        }
        curve.points = std::move(*points);
        if (const std::optional<Bytes> least = curve.points.front().bytesWithThinnerStripes) {
            printNote(fmt::format("{}: a limit below the first schedule's SRAM tries thinner stripes, down to about {}",
                                  report::targetPhrase(curve.target), formatBytes(*least)));
        }
    }
    return curves;
}

/// Keeps the smallest schedule of each curve that is fast enough, and says which curves have none.
std::vector<report::Curve> withinBudget(const std::vector<report::Curve>& curves, double seconds)
{
    std::vector<report::Curve> kept;
    for (const report::Curve& curve : curves) {
        if (const auto point = report::smallestWithin(curve, seconds)) {
            kept.push_back({curve.target, {curve.points.begin() + *point, curve.points.end()}});
        } else {
            printWarning(fmt::format("{}: no schedule takes {} or less; the fastest takes {}",
                                     report::targetPhrase(curve.target), formatSeconds(seconds),
                                     formatSeconds(curve.secondsAt(static_cast<int>(curve.points.size()) - 1))));
        }
    }
    return kept;
}

} // namespace

int sweepVerb(const Arguments& arguments)
{
    CommandLine line(
        "weirc sweep",
        "Lists the schedules that no other beats on both SRAM and time. To get one, compile with its SRAM\n"
        "as --arena-cache-size. Times are the NPU's alone. With --time-budget, only schedules that fast are\n"
        "listed, the least SRAM first, and the exit status is 3 if there is none.",
        "Examples:\n  weirc sweep model.tflite --accelerator-config ethos-u55-128 --also ethos-u55-256\n"
        "  weirc sweep model.tflite --time-budget 15ms");
    std::string file;
    CommonFlags common;
    Overrides flags;
    bool csv = false;
    std::vector<Accelerator> others;
    line.addArgument("MODEL", "A model or a project", file);
    common.addTo(line);
    line.addFlag("--csv", "Print the result as CSV", csv);
    line.addList("--also", "ACCELERATOR", "Add a curve for each of these", addTo(others, parseAccelerator));
    line.suggestWords(namesOf(allAccelerators));
    addSettingFlags(line, flags);
    if (const auto status = line.parse(arguments)) {
        return *status;
    }
    if (csv && common.json) {
        return refuse({"give --csv or --json, not both"}, exit_status::usage);
    }

    const auto print = [&](const std::vector<report::Curve>& all, std::optional<double> budget) {
        const std::vector<report::Curve> curves = budget ? withinBudget(all, *budget) : all;
        printResult(common.json ? report::frontierJson(curves)
                    : csv       ? report::frontierCsv(curves)
                                : report::frontierText(curves));
        return curves.empty() ? exit_status::doesNotFit : exit_status::done;
    };
    return common.run([&] {
        return openSource(file, flags).and_then([&](const Input& input) {
            return settingsOf(input).and_then([&](const Settings& settings) {
                return curvesOf(input, settings, others).map([&](const std::vector<report::Curve>& all) {
                    return print(all, settings.effectiveBudgets().seconds);
                });
            });
        });
    });
}

} // namespace weir::app
