// Compares Weir's schedules with Vela's for every model in CORPUS/real (docs/benchmarks.md).
//
//     bench_schedules CORPUS [--techniques] [MODEL...]

#include "figures.h"
#include "table.h"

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

Subject subjectAt(const std::filesystem::path& corpus, const std::string& name)
{
    const std::filesystem::path folder = corpus / "real" / name;
    const auto fileOf = [&](const std::string& profile) { return folder / "vela" / (profile + ".tflite"); };
    Subject subject = {.name = name,
                       .model = mustLoad(folder / "model.tflite"),
                       .velaSize = figuresOf(*mustLoad(fileOf("u55-128-size")), sharedTarget()),
                       .velaDedicated = figuresOf(*mustLoad(fileOf("u65-512-ded")), dedicatedTarget())};
    if (std::filesystem::exists(fileOf("u55-128-perf"))) {
        subject.velaPerformance = figuresOf(*mustLoad(fileOf("u55-128-perf")), sharedTarget());
    } else {
        subject.velaPerformance = recordedFigures(corpus / "vela-measured.csv", name, "u55-128-perf");
        subject.velaPerformance.cpuOperators = subject.velaSize.cpuOperators;
    }
    return subject;
}

/// Leaves on the CPU the types of operator that Vela does, so that cycles can be compared.
Settings withCpuOperatorsOf(const Figures& vela, Settings settings)
{
    for (const std::string& name : vela.cpuOperators) {
        if (const std::optional<OpCode> code = opCodeNamed(name)) {
            settings.ignoredOps.insert(*code);
        }
    }
    return settings;
}

Row measure(const Subject& subject, const SearchOptions& options)
{
    Compiler compiler(subject.model);
    Settings base;
    static_cast<SearchOptions&>(base) = options;
    const auto like = [&](const Figures& vela, const Target& target, std::optional<Bytes> limit) {
        Settings settings = base;
        settings.target = target;
        settings.limit = limit;
        Figures ours = compileAndMeasure(compiler, settings);
        if (ours.cpuOperators == vela.cpuOperators) {
            return ours;
        }
        const Figures matched = compileAndMeasure(compiler, withCpuOperatorsOf(vela, settings));
        return matched.cpuOperators == vela.cpuOperators ? matched : ours;
    };
    const auto cycles = [](const Figures& ours, const Figures& vela, bool fits) {
        return Ratio{ours.cycles / vela.cycles, fits && ours.cpuOperators == vela.cpuOperators};
    };
    const auto bytes = [](Bytes ours, Bytes vela) { return static_cast<double>(ours) / static_cast<double>(vela); };

    Settings smallest = base;
    smallest.target = sharedTarget();
    smallest.strategy = Strategy::Size;
    const Figures atSize = like(subject.velaSize, sharedTarget(), subject.velaSize.arena);
    const Figures atPerformance = like(subject.velaPerformance, sharedTarget(), subject.velaPerformance.arena);
    Row row(Columns);
    row[SizeArena] = {bytes(compileAndMeasure(compiler, smallest).arena, subject.velaSize.arena),
                      subject.velaSize.arena >= leastArenaToCount};
    row[CyclesAtSize] = cycles(atSize, subject.velaSize, atSize.arena <= subject.velaSize.arena);
    row[CyclesAtPerformance] =
        cycles(atPerformance, subject.velaPerformance, atPerformance.arena <= subject.velaPerformance.arena);
    row[CyclesDedicated] = cycles(like(subject.velaDedicated, dedicatedTarget(), {}), subject.velaDedicated, true);
    row[FlashAtSize] = {bytes(atSize.flash, subject.velaSize.flash)};
    row[FlashAtPerformance] = {bytes(atPerformance.flash, subject.velaPerformance.flash)};
    return row;
}

void printMeans(std::string_view name, const std::vector<Subject>& subjects, const SearchOptions& base,
                bool showsModels)
{
    std::vector<Row> rows;
    for (const Subject& subject : subjects) {
        rows.push_back(measure(subject, base));
        if (showsModels) {
            printRow(subject.name, rows.back());
        }
    }
    printRow(name, geometricMeans(rows));
}

void runBenchmark(std::vector<std::string> arguments)
{
    const std::filesystem::path corpus = arguments.front();
    arguments.erase(arguments.begin());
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
        subjects.push_back(subjectAt(corpus, name));
    }

    printHeading("Weir / Vela", {"Size arena", "Cycles in Vela's Size arena", "Cycles in its Performance arena",
                                 "Cycles, dedicated", "Flash, Size arena", "Flash, Performance arena"});
    printMeans("Geometric mean", subjects, {}, true);
    if (weighsTechniques) {
        for (const Technique technique : allTechniques) {
            printMeans(fmt::format("no {}", nameOf(technique)), subjects, {.disabled = {technique}}, false);
        }
        printMeans("conservative", subjects, {.conservative = true}, false);
    }
    fmt::print("\nA figure in brackets is left out of the mean: the arena is under {} bytes, Weir does not fit in\n"
               "Vela's arena, or the two leave different operators on the CPU.\n",
               leastArenaToCount);
}

} // namespace

int main(int argc, char** argv)
{
    try {
        if (argc < 2) {
            std::fputs("usage: bench_schedules CORPUS [--techniques] [MODEL...]\n", stderr);
            return 2;
        }
        runBenchmark({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bench_schedules: %s\n", error.what());
        return 1;
    }
}
