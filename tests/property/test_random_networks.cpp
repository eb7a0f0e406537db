#include "trial.h"

#include "base/files.h"
#include "growth.h"
#include "support/case_rows.h"
#include "support/runner.h"
#include "tflite/writer.h"

#include <set>

using namespace weir;

namespace {

int numberFrom(const char* variable, int otherwise)
{
    return qEnvironmentVariableIsSet(variable) ? qEnvironmentVariableIntValue(variable) : otherwise;
}

void reportFailure(const Model& failing, int seed)
{
    const Model model = test::reduced(failing, seed);
    const test::Trial trial = test::runTrial(model, seed);
    fmt::print("seed {}: {}\n{}\n", seed, trial.judgement.fault, test::describeTrial(model, trial.settings));
    std::fflush(stdout);
    if (const std::string folder = qEnvironmentVariable("WEIR_SAVE").toStdString(); !folder.empty()) {
        QVERIFY(writeFile(fmt::format("{}/seed_{}.tflite", folder, seed), tflite::writeModel(model)));
    }
}

} // namespace

/// WEIR_NETWORKS says how many to try, WEIR_SEED the first, and WEIR_SAVE a folder for those that fail, reduced.
class TestRandomNetworks : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal()
    {
        const int first = numberFrom("WEIR_SEED", 1);
        const int count = numberFrom("WEIR_NETWORKS", 300);
        int failures = 0;
        int operators = 0;
        int cpuOperators = 0;
        for (int seed = first; seed < first + count; ++seed) {
            const Model model = test::randomNetwork(seed);
            const test::Judgement judgement = test::runTrial(model, seed).judgement;
            operators += model.operators.count();
            cpuOperators += judgement.cpuOperators;
            if (!judgement.fault.empty()) {
                ++failures;
                reportFailure(model, seed);
            }
        }
        qInfo("%d networks of %d operators in all, of which %d stayed on the CPU", count, operators, cpuOperators);
        QCOMPARE(failures, 0);
        // Whatever stays on the CPU is right without effort.
        QVERIFY(count < 100 || cpuOperators < operators / 5);
    }

    /// A flat output would hide a wrong one.
    void networksAreGoodWitnesses()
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
