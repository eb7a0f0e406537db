// Compiles families of networks with weirc and with the `vela` on PATH, and lists where Weir is worse
// (docs/benchmarks.md).
//
//     bench_families [--u85] [FAMILY[:SIZE] | MODEL.tflite]...

#include "support/families.h"
#include "compile.h"
#include "table.h"

namespace weir::bench {
namespace {

namespace fs = std::filesystem;

struct Measure {
    std::string name;
    double allowed = 1; ///< Weir's figure over Vela's.
};

/// In the order of a row.
const std::vector<Measure> measures = {{"Least arena"},
                                       {"Cycles, Size arena", 1.02},
                                       {"Cycles, Performance arena", 1.02},
                                       {"Cycles, dedicated", 1.02},
                                       {"Flash, Size arena", 1.02},
                                       {"Flash, Performance arena", 1.02},
                                       {"Flash, dedicated", 1.02},
                                       {"Compile time"},
                                       {"Peak memory", 2}};

template <typename T>
double over(T ours, T theirs)
{
    return static_cast<double>(ours) / static_cast<double>(theirs);
}

class FamilyBenchmark {
public:
    FamilyBenchmark(Targets targets, fs::path scratch) : m_targets(std::move(targets)), m_scratch(std::move(scratch)) {}

    void run(const std::string& name, const fs::path& model)
    {
        try {
            const Row& row = m_rows.emplace_back(rowFor(model));
            printRow(name, row);
            for (std::size_t column = 0; column < row.size(); ++column) {
                if (row[column].counts && row[column].value > measures[column].allowed) {
                    m_losses.push_back(fmt::format("- {}: {}, {:.3f}", name, measures[column].name, row[column].value));
                }
            }
        } catch (const std::runtime_error& error) {
            fmt::print("| {} | {} |\n", name, error.what());
            if (!std::string_view(error.what()).starts_with("vela")) {
                m_losses.push_back(fmt::format("- {}: {}", name, error.what()));
            }
        }
    }

    void printSummary() const
    {
        printRow("Geometric mean", geometricMeans(m_rows));
        fmt::print(
            "\nTime and memory are the worst of the three compiles. A figure in brackets is left out, since the\n"
            "two leave different operators on the CPU.\n\nWeir is worse in {} of these figures.\n",
            m_losses.size());
        for (const std::string& loss : m_losses) {
            fmt::print("{}\n", loss);
        }
    }

private:
    /// One short run is too noisy to call either compiler the slower.
    [[nodiscard]] Compiled steadyCompile(const std::string& program, const fs::path& model,
                                         const Settings& settings) const
    {
        Compiled once = compileWith(program, model, settings, m_scratch / "out", 1);
        if (once.cost.seconds > 1) {
            return once;
        }
        return compileWith(program, model, settings, m_scratch / "out", 3);
    }

    [[nodiscard]] Row rowFor(const fs::path& model) const
    {
        Ratio arena;
        Row cycles;
        Row flash;
        Ratio time;
        Ratio memory;
        Compiler compiler(mustLoad(model));
        for (const Settings& settings :
             {Settings{m_targets.shared, Strategy::Size}, Settings{m_targets.shared}, m_targets.dedicated}) {
            const Compiled vela = steadyCompile("vela", model, settings);
            if (vela.figures.cycles == 0) {
                throw std::runtime_error("vela leaves it all on the CPU");
            }
            const Compiled ours = steadyCompile(m_weirc, model, settings);
            time.value = std::max(time.value, ours.cost.seconds / vela.cost.seconds);
            memory.value = std::max(memory.value, over(ours.cost.peakMemory, vela.cost.peakMemory));
            if (settings.strategy == Strategy::Size) {
                arena.value = over(ours.figures.arena, vela.figures.arena);
            }
            Settings inVelasSram = settings;
            inVelasSram.strategy = Strategy::Performance;
            inVelasSram.limit = settings.target == m_targets.shared ? vela.figures.arena : settings.limit;
            const Figures alike = compileLike(vela.figures, compiler, inVelasSram);
            const bool isComparable = alike.cpuOperators == vela.figures.cpuOperators;
            cycles.push_back({alike.cycles / vela.figures.cycles, isComparable});
            flash.push_back({over(alike.flash, vela.figures.flash), isComparable});
        }
        return {arena, cycles[0], cycles[1], cycles[2], flash[0], flash[1], flash[2], time, memory};
    }

    Targets m_targets;
    fs::path m_scratch;
    fs::path m_weirc = weircOfThisBuild();
    std::vector<Row> m_rows;
    std::vector<std::string> m_losses;
};

void compareFamilies(std::vector<std::string> names, const fs::path& scratch)
{
    FamilyBenchmark benchmark(takeTargets(names), scratch);
    if (!costOfRunning({"vela", "--version"}, 1)) {
        throw std::runtime_error("there is no `vela` on PATH to compare with");
    }
    if (names.empty()) {
        std::ranges::transform(test::families(), std::back_inserter(names),
                               [](const test::Family& family) { return std::string(family.name); });
    }
    std::vector<std::string> columns;
    std::ranges::transform(measures, std::back_inserter(columns), &Measure::name);
    printHeading("Weir / Vela", columns);
    for (const std::string& name : names) {
        if (name.ends_with(".tflite")) {
            const fs::path path = name;
            benchmark.run((path.stem() == "model" ? path.parent_path() : path).stem().string(), path);
            continue;
        }
        const std::size_t colon = name.find(':');
        const test::Family& family = test::familyNamed(name.substr(0, colon));
        const std::vector<int> sizes = colon == std::string::npos
                                           ? std::vector(family.sizes.begin(), family.sizes.end())
                                           : std::vector{std::stoi(name.substr(colon + 1))};
        for (const int size : sizes) {
            const fs::path file = scratch / "family.tflite";
            writeModel(file, family.build(size));
            benchmark.run(fmt::format("{} {}", family.name, size), file);
        }
    }
    benchmark.printSummary();
}

} // namespace
} // namespace weir::bench

int main(int argc, char** argv)
{
    return weir::bench::runWithScratch({argv, argv + argc}, weir::bench::compareFamilies);
}
