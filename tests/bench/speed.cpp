// Times weirc beside the `vela` on PATH, in one run (docs/benchmarks.md).
//
//     bench_speed [--u85] FOLDER...     each holding <case>/model.tflite

#include "compile.h"
#include "growth.h"
#include "table.h"

#include <algorithm>
#include <chrono>

namespace weir::bench {
namespace {

namespace fs = std::filesystem;

struct SpeedProfile {
    std::string name;
    Settings settings;
};

/// With too little SRAM for the smallest schedule, which makes the list longest.
std::vector<std::string> adviceCommandFor(const std::string& weirc, const fs::path& model, const Settings& settings)
{
    const Bytes least = Compiler(mustLoad(model)).assess(settings).value().smallest.sramBytes;
    std::vector<std::string> command = commandFor(weirc, model, settings);
    command.insert(command.begin() + 1, "advise");
    command.push_back(fmt::format("--sram-budget={}", std::max<Bytes>(least * 3 / 4, 1)));
    return command;
}

/// From a new limit to a new Compilation, with its file, checks and analysis, once the frontier is known.
double medianDragSeconds(const fs::path& model, Settings settings)
{
    constexpr int positions = 15;
    Compiler compiler(mustLoad(model));
    const std::vector<FrontierPoint> frontier = compiler.sweep(settings).value();
    settings.strategy = Strategy::Performance;
    std::vector<double> seconds;
    for (int position = 0; position < positions; ++position) {
        settings.limit = frontier[frontier.size() * position / positions].sramBytes;
        const auto start = std::chrono::steady_clock::now();
        compiler.compile(settings).value();
        seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(seconds.begin(), seconds.end());
    return seconds[positions / 2];
}

class SpeedBenchmark {
public:
    SpeedBenchmark(fs::path weirc, fs::path scratch) : m_weirc(std::move(weirc)), m_scratch(std::move(scratch)) {}

    void printTable(const fs::path& folder, const SpeedProfile& profile) const
    {
        printHeading(profile.name, {"Times faster, cold", "Without Vela's start-up", "Dragging", "Whole frontier",
                                    "Advice", "Verify", "Peak memory, Weir / Vela", "Constants, Weir / Vela"});
        std::set<fs::path> cases;
        for (const auto& entry : fs::directory_iterator(folder)) {
            if (fs::exists(entry.path() / "model.tflite")) {
                cases.insert(entry.path());
            }
        }
        std::vector<Row> rows;
        for (const fs::path& path : cases) {
            try {
                printRow(path.filename().string(), rows.emplace_back(rowFor(path / "model.tflite", profile.settings)));
            } catch (const std::runtime_error& error) {
                fmt::print("| {} | {} |\n", path.filename().string(), error.what());
            }
        }
        printRow("Geometric mean", geometricMeans(rows));
    }

private:
    [[nodiscard]] Row rowFor(const fs::path& model, const Settings& settings) const
    {
        // Smaller constants are mostly padding and tables.
        constexpr Bytes leastConstantsToCount = 10000;
        // Beside each row, since a shared machine changes its pace.
        const double velaStartUp = costOfRunning({"vela", "--version"}, 1).value().seconds;
        const auto [vela, velaFile, velaPath] = compileWith("vela", model, settings, m_scratch, 3);
        const auto [ours, ourFile, ourPath] = compileWith(m_weirc, model, settings, m_scratch, 3);
        std::vector<std::string> sweep = commandFor(m_weirc, model, settings);
        sweep.insert(sweep.begin() + 1, "sweep");
        const std::optional<ProcessCost> verified =
            costOfRunning({m_weirc, "verify", ourPath, "--model", model, "--runs=1"}, 1);
        // On a tiny model, what is left after the start-up is within the noise of measuring it.
        const double afterStartUp = std::max(vela.seconds - velaStartUp, 1e-3);
        return {{vela.seconds / ours.seconds},
                {afterStartUp / ours.seconds, afterStartUp > velaStartUp / 10},
                {vela.seconds / medianDragSeconds(model, settings)},
                {vela.seconds / costOfRunning(sweep, 1).value().seconds},
                {vela.seconds / costOfRunning(adviceCommandFor(m_weirc, model, settings), 1).value().seconds},
                {verified ? vela.seconds / verified->seconds : 0, verified.has_value()},
                {static_cast<double>(ours.peakMemory) / static_cast<double>(vela.peakMemory)},
                {static_cast<double>(ourFile.constants) / static_cast<double>(velaFile.constants),
                 velaFile.constants > leastConstantsToCount}};
    }

    fs::path m_weirc;
    fs::path m_scratch;
};

void compareSpeeds(std::vector<std::string> folders, const fs::path& scratch)
{
    const Targets targets = takeTargets(folders);
    const fs::path weirc = weircOfThisBuild();
    printGrowth(weirc, targets, scratch);
    const std::optional<ProcessCost> startUp = costOfRunning({"vela", "--version"}, 5);
    if (!startUp) {
        fmt::print("\nThere is no `vela` on PATH, so nothing is compared with it.\n");
        return;
    }
    fmt::print("\nVela starts in {}.\n", formatSeconds(startUp->seconds));
    const SpeedBenchmark benchmark(weirc, scratch);
    for (const SpeedProfile& profile : {SpeedProfile{targets.performanceProfile, {targets.shared}},
                                        SpeedProfile{targets.sizeProfile, {targets.shared, Strategy::Size}},
                                        SpeedProfile{targets.dedicatedProfile, targets.dedicated}}) {
        for (const std::string& folder : folders) {
            benchmark.printTable(folder, profile);
        }
    }
}

} // namespace
} // namespace weir::bench

int main(int argc, char** argv)
{
    return weir::bench::runWithScratch({argv, argv + argc}, weir::bench::compareSpeeds);
}
