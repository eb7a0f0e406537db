#include "formats/formats.h"
#include "hostile.h"
#include "report/exports.h"
#include "report/runtime.h"
#include "report/text.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace weir;

namespace {

QJsonObject runtimeOf(const Compilation& compilation)
{
    return QJsonDocument::fromJson(QByteArray::fromStdString(report::reportJson(compilation, "m")))["runtime"]
        .toObject();
}

std::string headerOf(const Compilation& compilation)
{
    return report::cSources(compilation, {"n"}).header;
}

SharedCompilation reopened(const Compilation& compilation)
{
    return test::orThrow(
        inspectCompiled(std::make_shared<const Model>(formats::readModel(compilation.file).value()), {}));
}

/// A convolution, then an operator of this type that is kept on the CPU.
SharedCompilation endingOnCpu(DataType type, OpCode code, const std::string& customCode = "")
{
    ModelBuilder net(type);
    const TensorId x = net.conv(net.input({1, 4, 4, 4}), 4);
    Model model = net.finish({net.mul(x, x)});
    model.operators.back().code = code;
    model.operators.back().customCode = customCode;
    Settings settings = test::profileNamed("u55-128-size");
    settings.ignoredOps = {OpCode::Mul};
    return test::compiled(test::loadBuilt(model), settings);
}

} // namespace

class TestRuntime : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theArenaHoldsWhatMicroNeeds_data()
    {
        QTest::addColumn<int>("beyondPlan");
        QTest::addColumn<int>("variables");
        // Measured with the real TFLite Micro.
        QTest::newRow("nets/cascade_separable") << 480 << 0;
        QTest::newRow("faults/arena_post_processing") << 458'128 << 0;
        QTest::newRow("faults/arena_variable") << 17'072 << 1;
        QTest::newRow("faults/arena_transpose_conv") << 74'448 << 0;
    }

    void theArenaHoldsWhatMicroNeeds()
    {
        QFETCH(int, beyondPlan);
        QFETCH(int, variables);
        Settings settings = test::profileNamed("u55-128-size");
        settings.ignoredOps = {OpCode::TransposeConv};
        const SharedCompilation compilation = test::compiled(test::currentCase().model(), settings);
        const Bytes least = compilation->program.arenaBytes + beyondPlan;

        WEIR_VERIFY_HOLDS(headerOf(*compilation), fmt::format("#define N_RUNTIME_BYTES {}\n", beyondPlan + 128));
        WEIR_VERIFY_HOLDS(headerOf(*compilation), fmt::format("#define N_LEAST_ARENA_BYTES {}\n", least));
        WEIR_VERIFY_HOLDS(headerOf(*compilation), fmt::format("#define N_RESOURCE_VARIABLE_COUNT {}\n", variables));
        WEIR_VERIFY_HOLDS(headerOf(*compilation), "#define N_ALIGNMENT 32\n");
        const std::string header = headerOf(*compilation);
        QVERIFY(header.find("UNKNOWN_OPERATORS") == std::string::npos && header.find("MISSING") == std::string::npos);
        for (const SharedCompilation& each : {compilation, reopened(*compilation)}) {
            QCOMPARE(runtimeOf(*each)["arena_bytes"].toInteger(), least + 128);
            QCOMPARE(runtimeOf(*each)["resource_variables"], variables);
            WEIR_VERIFY_HOLDS(report::summaryText(*each), formatCount(least + 128) + " bytes");
        }
    }

    void anAllowanceThatIsTooSmallIsNamed()
    {
        const SharedCompilation compilation = test::compiled("nets/cascade_separable", "u55-128-size");
        WEIR_VERIFY_EMPTY(report::allowanceWarning(*compilation, {}));
        WEIR_VERIFY_EMPTY(report::allowanceWarning(*compilation, 480));
        WEIR_VERIFY_HOLDS(report::allowanceWarning(*compilation, 479), "needs 480 to load the model.");
    }

    void aKernelThatMicroLacks()
    {
        const SharedCompilation compilation = test::compiled("faults/no_kernel_topk", "u55-128-size");
        for (const SharedCompilation& each : {compilation, reopened(*compilation)}) {
            const report::Problem problem = report::findProblems(*each).at(0);
            QCOMPARE(problem.kind, "missing-kernel");
            QCOMPARE(problem.severity, report::Severity::Warning);
            QCOMPARE(each->analysis.layers[problem.cases.at(0).layer].type, "TOPK_V2");
            WEIR_VERIFY_HOLDS(report::summaryText(*each), "warning: TFLite Micro has no kernel for TOPK_V2.");
            WEIR_VERIFY_HOLDS(report::summaryText(*each), "for the unknown needs of TOPK_V2");
            QCOMPARE(runtimeOf(*each)["unknown_operators"], QJsonArray{"TOPK_V2"});
        }
        WEIR_VERIFY_HOLDS(headerOf(*compilation), "#define N_MISSING_OPERATORS \"TOPK_V2\"");
        WEIR_VERIFY_HOLDS(headerOf(*compilation), "#define N_UNKNOWN_OPERATORS \"TOPK_V2\"");
        WEIR_VERIFY_HOLDS(headerOf(*compilation), "#define N_OPERATOR_COUNT 2");
        WEIR_VERIFY_HOLDS(headerOf(*compilation), fmt::format("#define N_RUNTIME_BYTES {}\n",
                                                              report::leastRuntimeBytes(*compilation) + 128 + 5120));
    }

    void aTypeThatMicroLacks()
    {
        QVERIFY(report::findMissingKernels(*endingOnCpu(DataType::Int8, OpCode::Mul)).empty());
        const SharedCompilation compilation = endingOnCpu(DataType::UInt8, OpCode::Mul);
        const report::Problem problem = report::findMissingKernels(*compilation).at(0);
        QCOMPARE(problem.title, "TFLite Micro's MUL does not take uint8");
        QVERIFY(problem.remedy.starts_with("Stop keeping it on the CPU"));
        WEIR_VERIFY_HOLDS(report::problemsText(*reopened(*compilation)), "int8 in place of uint8");
        WEIR_VERIFY_HOLDS(headerOf(*compilation), "#define N_MISSING_OPERATORS \"MUL (uint8)\"");
        WEIR_VERIFY_HOLDS(headerOf(*compilation), "#define N_OPERATOR_COUNT 2");
    }

    void aCustomOperatorsNameStaysText()
    {
        const SharedCompilation compilation = endingOnCpu(DataType::Int8, OpCode::Custom, test::hostileName);
        QCOMPARE(report::findMissingKernels(*compilation).size(), 1U);
        QVERIFY((report::summaryText(*compilation) + headerOf(*compilation)).find('\x1b') == std::string::npos);
    }

    void aCompiledFileIsNotToldToCompile()
    {
        Compilation compilation = *test::compiled("ops/abs", "u55-128-size");
        compilation.findings.unconfirmed = {{"some-use", "Some use.", 1}};
        WEIR_VERIFY_HOLDS(report::inspectText(compilation), "compile conservatively");
        compilation.isInspection = true;
        WEIR_VERIFY_HOLDS(report::inspectText(compilation), "Some use.");
        QVERIFY(report::inspectText(compilation).find("onservative") == std::string::npos);
    }
};

WEIR_TEST(TestRuntime)
#include "test_runtime.moc"
