#include "trial.h"

#include "growth.h"
#include "support/case_rows.h"
#include "support/profiles.h"
#include "support/runner.h"

#include <set>

using namespace weir;

class TestRandomNetworks : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal()
    {
        const Range seeds = test::seedsToTry(300);
        const int count = seeds.size();
        struct NetworkResult {
            bool isCompared = false;
            bool hasFailed = false;
            int operators = 0;
            int cpuOperators = 0;
        };
        const auto results = test::inParallel(seeds, [](int seed) {
            const Model model = test::randomNetwork(seed);
            const auto [settings, judgement, isCompared] = test::runTrial(model, seed);
            return NetworkResult{isCompared, !judgement.fault.empty(), model.operators.count(), judgement.cpuOperators};
        });
        int failures = 0;
        int operators = 0;
        int cpuOperators = 0;
        for (int seed = seeds.begin; seed < seeds.end; ++seed) {
            const NetworkResult& result = results[seed - seeds.begin];
            QVERIFY2(result.isCompared, std::to_string(seed).c_str());
            operators += result.operators;
            cpuOperators += result.cpuOperators;
            if (result.hasFailed) {
                ++failures;
                test::reportFailure(test::randomNetwork(seed), seed);
            }
        }
        qInfo("%d networks of %d operators in all, of which %d stayed on the CPU", count, operators, cpuOperators);
        QCOMPARE(failures, 0);
        // Whatever stays on the CPU is right without effort.
        QVERIFY(count < 100 || cpuOperators < operators / 5);
    }

    /// Each once failed, with the settings of the seed that ends its name.
    void reducedCasesStayMended_data()
    {
        QTest::addColumn<int>("seed");
        for (const auto& entry : std::filesystem::directory_iterator(test::dataDirectory() / "reduced")) {
            const std::string name = entry.path().stem().string();
            QTest::newRow(name.c_str()) << std::stoi(name.substr(name.rfind('_') + 1));
        }
    }

    void reducedCasesStayMended()
    {
        QFETCH(int, seed);
        const auto model =
            test::modelAt(test::dataDirectory() / "reduced" / (std::string(QTest::currentDataTag()) + ".tflite"));
        WEIR_VERIFY_EMPTY(test::runTrial(*model, seed).judgement.fault);
        Compiler compiler(model);
        const test::DataSet set = test::referenceSet(*model, test::seededInputs(*model, seed));
        for (const test::Profile& profile : test::profiles()) {
            WEIR_VERIFY_EMPTY(test::judge(compiler, profile.settings, {set}).fault);
        }
    }

    /// A flat output would hide a wrong one.
    void outputsAreNotFlat()
    {
        int outputs = 0;
        int flat = 0;
        std::set<OpCode> codes;
        for (int seed = 1; seed <= 600; ++seed) {
            const auto model = test::loadBuilt(test::randomNetwork(seed));
            for (const Blob& output : test::referenceSet(*model, test::seededInputs(*model, seed)).outputs) {
                outputs += output.size() >= 64 ? 1 : 0;
                flat += output.size() >= 64 && std::set(output.begin(), output.end()).size() < 8 ? 1 : 0;
            }
            for (const Operator& op : model->operators) {
                codes.insert(op.code);
            }
        }
        qInfo("%d of %d outputs are flat; %d kinds of operator", flat, outputs, static_cast<int>(codes.size()));
        QVERIFY(flat < outputs / 8);
        QVERIFY(codes.size() >= 70);
    }
};

WEIR_TEST(TestRandomNetworks)
#include "test_random_networks.moc"
