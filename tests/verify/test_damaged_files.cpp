#include "editable_file.h"
#include "formats/formats.h"
#include "npu/read_program.h"
#include "support/case_rows.h"
#include "support/in_parallel.h"
#include "support/runner.h"
#include "verify/run.h"

#include <QTest>

#include <random>

using namespace weir;

namespace {

/// Changes a few bytes of the first stream or, less often, of its constants.
Model damaged(Model model, std::mt19937& random)
{
    const Operator& op = *std::find_if(model.operators.begin(), model.operators.end(), isNpuOperator);
    Tensor& tensor = model.tensors[op.inputs[random() % 4 == 0 ? 1 : 0]];
    Blob bytes = *tensor.data;
    for (unsigned changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
        // The upper half of a word is the parameter, where a change leaves the stream readable.
        std::uint8_t& byte = bytes[(random() | (random() % 4 == 0 ? 0 : 2)) % bytes.size()];
        byte = random() % 2 == 0 ? byte ^ 1 << random() % 8 : random();
    }
    tensor.data = share(std::move(bytes));
    return model;
}

QStringList verdictsAfterDamage(const test::Case& each, bool forU85, int seed)
{
    const auto files = forU85 ? each.velaU85Files() : each.velaFiles();
    if (files.empty()) {
        return {};
    }
    const auto compiled = test::modelAt(files.rbegin()->second);
    if (!formats::isCompiled(*compiled)) {
        return {};
    }
    std::mt19937 random(seed);
    const verify::VerificationRequest request{.source = each.model(), .randomRuns = 1};
    QStringList verdicts;
    for (int round = 0; round < std::max(forU85 ? 24 : 6, qEnvironmentVariableIntValue("WEIR_DAMAGE_ROUNDS"));
         ++round) {
        const Model model = damaged(*compiled, random);
        const Result<verify::Verification> verification = verify::verifyModel(model, request);
        if (verification && verification->passed() && !npu::readProgram(model)) {
            verdicts << "passed, although unreadable";
        } else {
            verdicts << (verification ? test::verdictOf(*verification) : "refused");
        }
    }
    return verdicts;
}

} // namespace

class TestDamagedFiles : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void randomDamageGetsAVerdict_data() { test::addNamedRows({"U55", "U85"}); }

    /// WEIR_DAMAGE_ROUNDS makes it run for longer.
    void randomDamageGetsAVerdict()
    {
        const bool forU85 = std::string_view(QTest::currentDataTag()) == "U85";
        const std::vector<test::Case> cases = test::casesOf("ops");
        std::map<QString, int> verdicts;
        for (const QStringList& ofOneCase : test::inParallel(Range{0, static_cast<int>(cases.size())}, [&](int index) {
                 return verdictsAfterDamage(cases[index], forU85, index);
             })) {
            for (const QString& verdict : ofOneCase) {
                ++verdicts[verdict];
            }
        }
        QCOMPARE(verdicts["passed, although unreadable"], 0);
        QVERIFY(verdicts["illegal"] > 100 && verdicts["mismatch"] > 100 && verdicts["refused"] > 0);
    }

    void aSmallFileCannotAskForGigabytes()
    {
        test::EditableFile editable("ops/conv_then_tanh", "u55-128-perf");
        editable.setArenaBytes(500'000'000);
        QVERIFY(test::mentions(verify::verifyModel(editable.rebuilt(), {}).error().message, "too large to simulate"));

        editable.setArenaBytes(4096);
        program::Kernel& kernel = *editable.kernels().back();
        kernel.size.height = kernel.size.width = 60'000;
        kernel.ifm.strideX = kernel.ifm.strideY = kernel.ofm.strideX = kernel.ofm.strideY = 0;
        QCOMPARE(test::rulesIn(editable.checked()), "self-overlap");
        QVERIFY(test::mentions(verify::verifyModel(editable.rebuilt(), {}).error().message, "too large to simulate"));
        QVERIFY(test::mentions(npu::readProgram(editable.rebuilt()).error().message, "larger than the arena"));
    }

    void aSmallFileCannotAskForHours()
    {
        test::EditableFile editable("ops/avgpool_3x3_same", "u55-128-perf");
        editable.setArenaBytes(4'000'000);
        program::Kernel& kernel = *editable.kernels().back();
        kernel.window.y = kernel.window.x = {.taps = 256};
        kernel.size = {1000, 1000, 1};
        kernel.ifmDepth = 1;
        kernel.ifm = {.width0 = 2000, .height0 = 2000, .strideY = 1255, .strideX = 1};
        kernel.ofm = {.bases = {2'000'000}, .width0 = 1000, .height0 = 1000, .strideY = 1000, .strideX = 1};
        QVERIFY(test::mentions(verify::verifyModel(editable.rebuilt(), {}).error().message, "many minutes"));
    }

    void operatorsCannotMultiplyOneStream()
    {
        test::EditableFile editable("ops/conv_then_tanh", "u55-128-perf");
        editable.commands().resize(5000, editable.commands().back());
        Model model = editable.rebuilt();
        model.operators.resize(5000, model.operators.front());
        QVERIFY(test::mentions(verify::checkStreams(model).error().message, "too long"));
        QVERIFY(test::mentions(npu::readProgram(model).error().message, "too long"));
    }

    void aFloodOfViolationsIsCutShort()
    {
        test::EditableFile editable("ops/conv_then_tanh", "u55-128-perf");
        editable.kernels().back()->ofm.bases[0] = 1'000'000;
        editable.commands().resize(5000, editable.commands().back());
        QCOMPARE(editable.verified().findings.violations.size(), 100U);
    }
};

WEIR_TEST(TestDamagedFiles)
#include "test_damaged_files.moc"
