#include "random_graph.h"

#include "base/files.h"
#include "formats/formats.h"
#include "property/trial.h"
#include "support/case_rows.h"

using namespace weir;

struct GraphResult {
    bool isCompared = false;
    std::string fault;
    std::string description;
};

namespace {

GraphResult tryGraph(const Blob& file, int seed)
{
    const Result<Model> model = formats::readModel(share(Blob(file)));
    if (!model) {
        return {false, "it cannot be read: " + model.error().message};
    }
    const test::Trial trial = test::runTrial(*model, seed);
    return {trial.isCompared, trial.judgement.fault, test::describeTrial(*model, trial.settings)};
}

/// Prints the shortest start of the graph that fails, and saves it if WEIR_SAVE names a folder.
void reportShortest(int seed)
{
    for (int steps = 1;; ++steps) {
        const Blob file = test::writeTosa(test::randomTosaGraph(seed, steps));
        if (const GraphResult result = tryGraph(file, seed); !result.fault.empty()) {
            fmt::print("seed {}: {}\n{}\n", seed, result.fault, result.description);
            std::fflush(stdout);
            if (const char* folder = std::getenv("WEIR_SAVE")) {
                QVERIFY(writeFile(fmt::format("{}/seed_{}.tosa", folder, seed), file).has_value());
            }
            return;
        }
    }
}

} // namespace

class TestRandomGraphs : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void exactAndLegal()
    {
        const Range seeds = test::seedsToTry(300);
        const auto results = test::inParallel(
            seeds, [](int seed) { return tryGraph(test::writeTosa(test::randomTosaGraph(seed)), seed); });
        int failures = 0;
        int uncompared = 0;
        for (int seed = seeds.begin; seed < seeds.end; ++seed) {
            const GraphResult& result = results[seed - seeds.begin];
            uncompared += result.isCompared ? 0 : 1;
            if (!result.fault.empty()) {
                ++failures;
                reportShortest(seed);
            }
        }
        qInfo("%d graphs, of which %d have unpredictable results on the inputs drawn", seeds.size(), uncompared);
        QCOMPARE(failures, 0);
        QVERIFY(uncompared <= 1 + seeds.size() / 20);
    }
};

WEIR_TEST(TestRandomGraphs)
#include "test_random_graphs.moc"
