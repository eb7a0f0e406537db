#include "loop.h"

#include "compiler/behaviour_uses.h"
#include "formats/formats.h"
#include "report/deployment_checks.h"
#include "report/text.h"
#include "settings/configuration.h"
#include "support/case_rows.h"
#include "support/judge.h"
#include "support/model_builder.h"
#include "verify/run.h"

using namespace weir;

namespace {

/// Avoids, one at a time, each behaviour that the export would rely on.
std::string faultOfAvoiding(const test::Case& sample, const char* profile)
{
    Compiler compiler(sample.model());
    const Settings usual = test::profileNamed(profile);
    const SharedCompilation first = test::orThrow(compiler.compileOnce(usual));
    Behaviours used = behavioursOf(*first);
    std::erase_if(used, [](Behaviour one) { return nameOf(one).starts_with("weight-"); });
    std::string faults;
    for (const Behaviour behaviour : used) {
        Settings settings = usual;
        settings.avoided = {behaviour};
        // TOSA leaves the results of some random inputs unpredictable.
        const Model& model = *first->model;
        const test::DataSet data =
            first->isTosa() ? sample.dataSets().at(0) : test::referenceSet(model, test::seededInputs(model, 1));
        const test::Judgement judgement = test::judge(compiler, settings, {data});
        if (!judgement.fault.empty() || behavioursOf(*judgement.compilation).contains(behaviour)) {
            faults += fmt::format("{} without {}: {}\n", profile, nameOf(behaviour), judgement.fault);
        }
    }
    return faults;
}

std::string faultOfAvoidingAll(const test::Case& sample)
{
    Compiler compiler(sample.model());
    Settings settings = test::profileNamed(sample.name.size() % 2 == 0 ? "u55-128-size" : "u85-256-size");
    const std::vector<Behaviour> all = allBehaviours();
    settings.avoided = {all.begin(), all.end()};
    return test::judge(compiler, settings, {sample.dataSets().at(0)}).fault;
}

} // namespace

class TestAvoiding : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachBehaviourAloneLeavesTheExportExact_data()
    {
        test::addJudgedCases({"ops", "nets", "tosa"}, [](const test::Case& sample) {
            return faultOfAvoiding(sample, "u55-128-size") + faultOfAvoiding(sample, "u85-256-size");
        });
    }

    void eachBehaviourAloneLeavesTheExportExact() { WEIR_VERIFY_JUDGED_ROW(); }

    void anExactAlternativeKeepsTheOperatorOnTheNpu()
    {
        for (const char* profile : {"u55-128-perf", "u85-256-perf"}) {
            Settings settings = test::profileNamed(profile);
            settings.avoided = {Behaviour::AverageLastBit, Behaviour::MatrixLayout};
            for (const auto& model : {test::smallNetwork(), test::caseNamed("ops/matmul_broadcast").model()}) {
                QCOMPARE(test::compiled(model, settings)->analysis.totals.cpuOperators, 0);
            }
        }
    }

    void withoutOneTheOperatorGoesToTheCpuWithThatReason()
    {
        ModelBuilder net(DataType::Int16);
        const TensorId curved = net.apply(OpCode::Tanh, {net.maxPool(net.input({1, 4, 4, 8}), {.kernel = 2})});
        const auto model = test::loadBuilt(net.finish({net.apply(OpCode::Logistic, {curved})}));
        Settings settings = test::profileNamed("u55-128-perf");
        settings.target.profile.refuted = {Behaviour::TanhLastBit};
        const SharedCompilation compilation = test::compiled(model, settings);
        QCOMPARE(compilation->analysis.totals.cpuOperators, 1);
        QCOMPARE(compilation->outcomes[OperatorId{1}].reason.finding.c_str(),
                 "Every exact form of it relies on tanh-last-bit.");
    }

    void aSquaredDifferenceOfBytesNeedsNoInferredTypes()
    {
        for (const DataType type : {DataType::Int8, DataType::UInt8}) {
            ModelBuilder net(type);
            const TensorId left = net.input({1, 5, 6, 11});
            const auto model =
                test::loadBuilt(net.finish({net.apply(OpCode::SquaredDifference, {left, net.input({1, 5, 6, 11})})}));
            Settings settings = test::profileNamed("u85-256-size");
            settings.avoided = {Behaviour::InferredTypes};
            Compiler compiler(model);
            const test::Judgement judgement =
                test::judge(compiler, settings, {test::referenceSet(*model, test::seededInputs(*model, 1))});
            WEIR_VERIFY_EMPTY(judgement.fault);
            QCOMPARE(judgement.cpuOperators, 0);
        }
    }

    void sumsThatMayOverflowAreNamedAndCanBeAvoided()
    {
        ModelBuilder net(DataType::Int16);
        const TensorId output = net.dense(net.input({1, 4000}), 8);
        Tensor& bias = net[net.lastOperator().inputs[2]];
        bias.type = DataType::Int32;
        bias.data = share(Blob(8 * sizeof(std::int32_t)));
        const auto model = test::loadBuilt(net.finish({output}));
        const test::DataSet data = test::referenceSet(*model, test::seededInputs(*model, 1));
        Compiler compiler(model);
        Settings settings = test::profileNamed("u85-256-size");
        for (const bool avoids : {false, true}) {
            settings.avoided = avoids ? Behaviours{Behaviour::AccumulatorHeadroom} : Behaviours();
            const test::Judgement judgement = test::judge(compiler, settings, {data});
            WEIR_VERIFY_EMPTY(judgement.fault);
            QCOMPARE(judgement.cpuOperators, 0);
            const auto runs = verify::runEach(formats::readModel(judgement.compilation->file).value(), {data.inputs});
            QCOMPARE(std::ranges::count(runs.value().front().findings.unconfirmed, "accumulator-headroom",
                                        &verify::UnconfirmedUse::name),
                     avoids ? 0 : 1);
            QCOMPARE(mayRelyOn(*judgement.compilation, Behaviour::AccumulatorHeadroom), !avoids);
        }
    }

    void aTosaGraphIsExactWithoutThemAll_data() { test::addJudgedCases({"tosa"}, faultOfAvoidingAll); }

    void aTosaGraphIsExactWithoutThemAll() { WEIR_VERIFY_JUDGED_ROW(); }

    void onlyALongSoftmaxShiftsTooFar()
    {
        Settings settings = test::profileNamed("u55-128-perf");
        settings.avoided = {Behaviour::ShiftOutOfRange};
        for (const auto& [shape, onCpu] : {std::pair{Shape{1, 600}, 1}, {Shape{600, 10}, 0}}) {
            ModelBuilder net;
            const auto model = test::loadBuilt(net.finish({net.softmax(net.input(shape))}));
            QCOMPARE(test::compiled(model, settings)->analysis.totals.cpuOperators, onCpu);
        }
    }

    void aSavedFileIsObeyedWithOrWithoutItsBoard()
    {
        Target target = defaultTarget(Accelerator::U55x256);
        target.systemName = "mine";
        target.profile = {{Behaviour::WeightOffsetOne}, {Behaviour::WrappedNhwc}};
        const Configuration file = Configuration::parse(formatBoard("mine", target).value(), "mine.ini").value();
        QVERIFY(file.resolve({.board = "mine"}).value().target.profile == target.profile);
        QVERIFY(file.resolve(TargetChoice()).value().target.profile == target.profile);
        const BehaviourProfile onAnother = file.resolve({.accelerator = Accelerator::U55x64}).value().target.profile;
        QVERIFY(onAnother.confirmed.empty() && onAnother.refuted == target.profile.refuted);

        const auto misspelt =
            Configuration::parse("[Board.b]\ninherit=Board.himax-we2\nrefuted=wraped-nhwc\n", "b.ini");
        QVERIFY(misspelt->board("b").error().message.find("did you mean wrapped-nhwc") != std::string::npos);
    }

    void whatIsConfirmedIsNotWarnedOfAndChangesNoByte()
    {
        Settings settings = test::profileNamed("u55-128-size");
        const SharedCompilation before = test::compiled(test::smallNetwork(), settings);
        QVERIFY(report::summaryText(*before).find("Unconfirmed") != std::string::npos);
        settings.confirmed = behavioursOf(*before);
        const SharedCompilation after = test::compiled(test::smallNetwork(), settings);
        QVERIFY(report::inspectText(*after).find("nconfirmed") == std::string::npos);
        QVERIFY(*after->file == *before->file);
    }

    void anOpenedFileThatReliesOnWhatIsRefutedFailsItsCheck()
    {
        Settings settings = test::profileNamed("u55-128-perf");
        settings.target.profile.refuted = {Behaviour::TanhLastBit};
        const auto vela = test::modelAt(test::caseNamed("ops/tanh_i16").velaFiles().begin()->second);
        settings.target.accelerator = test::orThrow(inspectCompiled(vela, {}))->program.accelerator;
        const auto checks = report::deploymentChecks(*test::orThrow(inspectCompiled(vela, settings.target)));
        QCOMPARE(std::ranges::find(checks, "unconfirmed", &report::Check::key)->verdict, report::CheckVerdict::Failed);
    }
};

WEIR_TEST(TestAvoiding)
#include "test_avoiding.moc"
