// Compares Weir's schedules with Vela's for every model in CORPUS/real (docs/benchmarks.md).
//
//     bench_schedules CORPUS [--u85] [--techniques | --tosa] [MODEL...]

#include "compile.h"
#include "table.h"
#include "tosa.h"

#include "settings/names.h"

#include <algorithm>

using namespace weir;
using namespace weir::bench;

namespace {

/// The Size ratio leaves out models that are too small for their schedule to matter.
constexpr Bytes leastArenaToCount = 16000;

enum Column { SizeArena, CyclesAtSize, CyclesAtPerformance, CyclesDedicated, FlashAtSize, FlashAtPerformance, Columns };

struct Subject {
    std::string name;
    std::shared_ptr<const Model> model;
    Figures velaSize;
    Figures velaPerformance;
    Figures velaDedicated;
};

Subject subjectAt(const std::filesystem::path& corpus, const std::string& name, const Targets& targets)
{
    const std::filesystem::path folder = corpus / "real" / name;
    Subject subject = {.name = name, .model = mustLoad(folder / "model.tflite")};
    const auto figuresFor = [&](const std::string& profile, const Target& target) {
        const std::filesystem::path file = folder / targets.velaFolder / (profile + ".tflite");
        if (std::filesystem::exists(file)) {
            return figuresOf(*mustLoad(file), target);
        }
        Figures recorded = recordedFigures(corpus / targets.velaTable, name, profile);
        recorded.cpuOperators = subject.velaSize.cpuOperators;
        return recorded;
    };
    subject.velaSize = figuresFor(targets.sizeProfile, targets.shared);
    subject.velaPerformance = figuresFor(targets.performanceProfile, targets.shared);
    subject.velaDedicated = figuresFor(targets.dedicatedProfile, targets.dedicated.target);
    return subject;
}

Row measure(const Subject& subject, const Targets& targets, const SearchOptions& options)
{
    Compiler compiler(subject.model);
    Settings base;
    static_cast<SearchOptions&>(base) = options;
    const auto like = [&](const Figures& vela, const Target& target, std::optional<Bytes> limit) {
        Settings settings = base;
        settings.target = target;
        settings.limit = limit;
        return compileLike(vela, compiler, settings);
    };
    const auto cycles = [](const Figures& ours, const Figures& vela, bool fits) {
        return Ratio{ours.cycles / vela.cycles, fits && ours.cpuOperators == vela.cpuOperators};
    };
    const auto bytes = [](Bytes ours, Bytes vela) { return static_cast<double>(ours) / static_cast<double>(vela); };

    Settings smallest = base;
    smallest.target = targets.shared;
    smallest.strategy = Strategy::Size;
    const Figures atSize = like(subject.velaSize, targets.shared, subject.velaSize.arena);
    const Figures atPerformance = like(subject.velaPerformance, targets.shared, subject.velaPerformance.arena);
    Row row(Columns);
    row[SizeArena] = {bytes(compileAndMeasure(compiler, smallest).arena, subject.velaSize.arena),
                      subject.velaSize.arena >= leastArenaToCount};
    row[CyclesAtSize] = cycles(atSize, subject.velaSize, atSize.arena <= subject.velaSize.arena);
    row[CyclesAtPerformance] =
        cycles(atPerformance, subject.velaPerformance, atPerformance.arena <= subject.velaPerformance.arena);
    row[CyclesDedicated] =
        cycles(like(subject.velaDedicated, targets.dedicated.target, {}), subject.velaDedicated, true);
    row[FlashAtSize] = {bytes(atSize.flash, subject.velaSize.flash)};
    row[FlashAtPerformance] = {bytes(atPerformance.flash, subject.velaPerformance.flash)};
    return row;
}

void printMeans(std::string_view name, const std::vector<Subject>& subjects, const Targets& targets,
                const SearchOptions& base, bool showsModels)
{
    std::vector<Row> rows;
    for (const Subject& subject : subjects) {
        rows.push_back(measure(subject, targets, base));
        if (showsModels) {
            printRow(subject.name, rows.back());
        }
    }
    printRow(name, geometricMeans(rows));
}

void runBenchmark(std::vector<std::string> arguments, const std::filesystem::path& scratch)
{
    const std::filesystem::path corpus = arguments.front();
    arguments.erase(arguments.begin());
    const Targets targets = takeTargets(arguments);
    if (std::erase(arguments, "--tosa") > 0) {
        return compareOnTosa(corpus, targets.shared, {arguments.begin(), arguments.end()}, scratch);
    }
    const bool weighsTechniques = std::erase(arguments, "--techniques") > 0;
    std::set<std::string> names(arguments.begin(), arguments.end());
    for (const auto& entry : std::filesystem::directory_iterator(corpus / "real")) {
        if (arguments.empty() && entry.is_directory()) {
            names.insert(entry.path().filename().string());
        }
    }
    std::vector<Subject> subjects;
    subjects.reserve(names.size());
    for (const std::string& name : names) {
        subjects.push_back(subjectAt(corpus, name, targets));
    }

    printHeading("Weir / Vela", {"Size arena", "Cycles in Vela's Size arena", "Cycles in its Performance arena",
                                 "Cycles, dedicated", "Flash, Size arena", "Flash, Performance arena"});
    printMeans("Geometric mean", subjects, targets, {}, true);
    if (weighsTechniques) {
        for (const Technique technique : allTechniques) {
            printMeans(fmt::format("no {}", nameOf(technique)), subjects, targets, {.disabled = {technique}}, false);
        }
        printMeans("conservative", subjects, targets, {.conservative = true}, false);
    }
    fmt::print("\nA figure in brackets is left out of the mean: the arena is under {} bytes, Weir does not fit in\n"
               "Vela's arena, or the two leave different operators on the CPU.\n",
               leastArenaToCount);
}

} // namespace

int main(int argc, char** argv)
{
    if (argc < 2) {
        std::fputs("usage: bench_schedules CORPUS [--u85] [--techniques | --tosa] [MODEL...]\n", stderr);
        return 2;
    }
    return runWithScratch({argv, argv + argc}, runBenchmark);
}
