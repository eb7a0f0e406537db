#include "corpus.h"
#include "support/profiles.h"
#include "support/runner.h"

using namespace weir;

namespace {

test::Judgement judgeIgnoring(const test::Case& sample, std::set<OpCode> ignored, std::string_view profile)
{
    Settings settings = test::profileNamed(profile);
    settings.ignoredOps = std::move(ignored);
    Compiler compiler(sample.model());
    return test::judge(compiler, settings, sample.dataSets());
}

std::string faultWithEachTypeOnTheCpu(const test::Case& sample)
{
    const auto model = sample.model();
    std::set<OpCode> codes;
    for (const Operator& op : model->operators) {
        // Arithmetic on shapes is folded away, even if its operators are ignored.
        if (model->tensors[op.outputs.front()].type != DataType::Int32) {
            codes.insert(op.code);
        }
    }
    bool isDedicated = false;
    for (const OpCode code : codes) {
        isDedicated = !isDedicated;
        const test::Judgement judgement = judgeIgnoring(sample, {code}, isDedicated ? "u65-256-ded" : "u55-128-size");
        if (!judgement.fault.empty() || judgement.cpuOperators == 0) {
            return nameOf(code) + ": " + (judgement.fault.empty() ? "nothing stays on the CPU" : judgement.fault);
        }
    }
    return {};
}

} // namespace

/// Graphs that are split between NPU and CPU.
class TestMixed : public QObject {
    Q_OBJECT

private slots:
    void regionsAreFew_data()
    {
        QTest::addColumn<int>("cpuOperators");
        QTest::addColumn<int>("npuRegions");
        QTest::newRow("nets/sandwich_simple") << 1 << 2;
        QTest::newRow("nets/sandwich_parallel") << 3 << 2;
        QTest::newRow("nets/sandwich_options") << 4 << 3;
        QTest::newRow("nets/reshape_after_cpu") << 2 << 2;
        QTest::newRow("nets/float_interface") << 2 << 1;
        QTest::newRow("nets/all_float") << 5 << 0;
        QTest::newRow("forms/mixed_if") << 1 << 4;
        QTest::newRow("forms/mixed_while") << 2 << 3;
        QTest::newRow("forms/mixed_embedding") << 1 << 1;
        QTest::newRow("forms/mixed_folded_operand") << 3 << 2;
        // The second region only stops the runtime from putting the CPU's work buffers on the LSTM's state.
        QTest::newRow("forms/mixed_lstm_then_cpu") << 1 << 2;
    }

    void regionsAreFew()
    {
        const test::Case sample = test::currentCase();
        Settings settings = test::profileNamed("u55-128-size");
        settings.ignoredOps = {OpCode::DepthToSpace, OpCode::Gather};
        Compiler compiler(sample.model());
        const test::Judgement judgement =
            test::judge(compiler, settings, {test::referenceSet(*sample.model(), sample.dataSets().front().inputs)});
        WEIR_VERIFY_EMPTY(judgement.fault);
        QTEST(judgement.cpuOperators, "cpuOperators");
        QTEST(judgement.npuRegions, "npuRegions");
    }

    void anyOperatorMayStayOnTheCpu_data() { test::addJudgedCases({"nets"}, faultWithEachTypeOnTheCpu); }
    void anyOperatorMayStayOnTheCpu() { WEIR_VERIFY_JUDGED_ROW(); }
};

WEIR_TEST(TestMixed)
#include "test_mixed.moc"
