#include "compiler/compiler.h"
#include "editable_file.h"
#include "formats/formats.h"
#include "support/profiles.h"
#include "support/runner.h"
#include "verify/run.h"

#include <QTest>

using namespace weir;
using namespace weir::verify;

namespace {

std::shared_ptr<const Model> firstVelaFileOf(const test::Case& each)
{
    return test::modelAt(each.velaFiles().begin()->second);
}

/// The model, with its first operator of a type turned into one that Weir has no kernel for.
Model withUnknownOperator(Model model, OpCode code)
{
    Operator& op = *std::find_if(model.operators.begin(), model.operators.end(),
                                 [code](const Operator& each) { return each.code == code; });
    op.code = OpCode::Custom;
    op.customCode = "Mystery";
    return model;
}

} // namespace

class TestVerification : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// With random inputs, and state that carries over from run to run.
    void flagsJustTheCasesThatVelaGetsWrong()
    {
        QStringList flagged;
        for (const test::Case& each : test::casesOf("ops")) {
            const Verification verification = verifyModel(*firstVelaFileOf(each), {.source = each.model()}).value();
            if (!verification.passed()) {
                flagged << QString::fromStdString(each.name).mid(4);
                QCOMPARE(indexOf(verification.firstDifference->layer), 0);
                QVERIFY(verification.firstDifference->word > 0);
            } else {
                QVERIFY2(verification.outputs.at(0).isCompared, each.name.c_str());
            }
        }
        QCOMPARE(
            flagged.join(' '),
            "add_plain_i32 matmul_broadcast mul_plain_i32 reduce_max_over_depth sum_over_hw transpose_from_nchw_u8");
    }

    void usesTheInputsThatItIsGiven()
    {
        const test::Case each = test::caseNamed("nets/multi_io");
        const test::DataSet data = each.dataSets().front();
        VerificationRequest request{.source = each.model(), .inputSets = {data.inputs}};
        const Verification verification = verifyModel(*firstVelaFileOf(each), request).value();
        QCOMPARE(test::verdictOf(verification), "exact");
        QCOMPARE(verification.runs, 1);
        QVERIFY(verification.outputs.at(1).actual == data.outputs[1]);
        QVERIFY(run(*each.model(), data.inputs).value().outputs == data.outputs);

        request.inputSets[0][1].pop_back();
        QVERIFY(test::mentions(verifyModel(*firstVelaFileOf(each), request).error().message, "input 1"));
    }

    void runsWithoutASource()
    {
        const Verification fine = verifyModel(*firstVelaFileOf(test::caseNamed("ops/abs")), {}).value();
        QCOMPARE(test::verdictOf(fine), "not-compared");
        QVERIFY(fine.passed() && !fine.outputs.at(0).actual.empty() && fine.leftOut.size() == 1);

        const Verification faulty = verifyModel(*firstVelaFileOf(test::caseNamed("ops/matmul_broadcast")), {}).value();
        QCOMPARE(test::rulesIn(faulty.findings), "unwritten-read");
        QVERIFY(!faulty.passed());
    }

    void refusesTheWrongSource()
    {
        const auto compiled = firstVelaFileOf(test::caseNamed("ops/abs"));
        const auto other = test::caseNamed("ops/conv_then_tanh").model();
        QVERIFY(test::mentions(verifyModel(*compiled, {.source = other}).error().message, "not made from"));
        QVERIFY(test::mentions(verifyModel(*compiled, {.source = compiled}).error().message, "itself been compiled"));
        auto rescaled = std::make_shared<Model>(*test::caseNamed("ops/abs").model());
        rescaled->tensors[rescaled->outputs[0]].quantisation.scales[0] *= 2;
        QVERIFY(test::mentions(verifyModel(*compiled, {.source = rescaled}).error().message, "has the scale"));
    }

    void comparesBothSidesOfAnUnknownOperator()
    {
        const test::Case each = test::caseNamed("nets/sandwich_simple");
        const Model legal = *firstVelaFileOf(each);
        const OpCode onCpu = legal.operators.at(1).code;
        const auto source = std::make_shared<const Model>(withUnknownOperator(*each.model(), onCpu));
        const Model compiled = withUnknownOperator(legal, onCpu);
        QVERIFY(test::mentions(run(compiled, each.dataSets()[0].inputs).error().message, "Mystery"));

        const Verification verification = verifyModel(compiled, {.source = source}).value();
        // The output comes from made-up values, so only the unknown operator's input is the source's.
        QCOMPARE(test::verdictOf(verification), "not-compared");
        QCOMPARE(verification.outputs.size(), 2U);
        QVERIFY(!verification.outputs[0].isCompared && verification.outputs[1].isCompared);
        QVERIFY(test::mentions(verification.summary, "Not compared: '" + verification.outputs[0].tensor.name));
        QVERIFY(test::mentions(verification.leftOut.at(0), "Mystery"));

        for (const OperatorId layer : {OperatorId{0}, OperatorId{source->operators.count() - 1}}) {
            auto other = std::make_shared<Model>(*source);
            other->tensors[other->operators[layer].inputs.at(1)].quantisation.scales.at(0) *= 1.5F;
            QCOMPARE(indexOf(verifyModel(compiled, {.source = other}).value().firstDifference.value().layer),
                     indexOf(layer));
        }
    }

    void exactMeansEveryOutput()
    {
        const auto source = test::caseNamed("faults/no_kernel_topk").model();
        const SharedBlob file = Compiler(source).compile(test::profileNamed("u55-128-size")).value()->file;
        const Verification verification = verifyModel(formats::readModel(file).value(), {.source = source}).value();
        QCOMPARE(test::verdictOf(verification), "not-compared");
        QVERIFY(verification.passed());
        QVERIFY(test::mentions(verification.summary, "In agreement with the source model: '" +
                                                         verification.outputs.at(2).tensor.name + "'. Not compared:"));
    }

    void flagsAShapeThatTheRuntimeWouldGetWrong()
    {
        const auto source = test::caseNamed("faults/dynamic_dilated").model();
        const Findings findings = checkStreams(*source).value();
        QCOMPARE(findings.violations.at(0).rule, "stale-shape");

        Settings settings = test::profileNamed("u55-128-size");
        settings.ignoredOps = {OpCode::SpaceToBatchNd, OpCode::Conv2D, OpCode::Reshape};
        const Model compiled = formats::readModel(Compiler(source).compile(settings).value()->file).value();
        QVERIFY(
            std::ranges::none_of(compiled.tensors, [](const Tensor& each) { return each.statedShape.has_value(); }));
        QCOMPARE(test::verdictOf(verifyModel(compiled, {.source = source}).value()), "exact");
    }

    void doesNotVouchForWhatItCannotWorkOut()
    {
        const test::Case each = test::caseNamed("ops/conv_then_tanh");
        const auto source = std::make_shared<const Model>(withUnknownOperator(*each.model(), OpCode::Tanh));
        const Verification verification = verifyModel(*firstVelaFileOf(each), {.source = source}).value();
        QCOMPARE(test::verdictOf(verification), "not-compared");
        QVERIFY(!verification.outputs.at(0).isCompared);
    }

    void toleratesOneStepOfAnInt16Table()
    {
        test::EditableFile editable("ops/exp_i16", "u55-128-perf");
        const auto raiseKnots = [&] {
            for (Bytes at = 0; at < 2048; at += 4) {
                std::uint8_t& low =
                    editable.constants()[std::get<program::Dma>(editable.commands()[0].action).source + at];
                low += low < 250 ? 1 : 0;
            }
            return editable.verified();
        };
        const Verification close = raiseKnots();
        QCOMPARE(test::verdictOf(close), "within-tolerance");
        QVERIFY(close.passed() && close.outputs[0].tolerance == 1 && !close.outputs[0].toleranceReason.empty());
        QCOMPARE(test::verdictOf(raiseKnots()), "mismatch");
    }

    void seesStateThatIsLostBetweenInferences()
    {
        test::EditableFile editable("ops/lstm_time_major_clip", "u55-128-perf");
        const Model compiled = editable.rebuilt();
        for (const auto& [tensor, offset] : editable.program().offsets) {
            if (compiled.tensors[tensor].isVariable) {
                editable.commands().push_back({program::Wait{program::Wait::Queue::Kernels}});
                editable.commands().push_back(
                    {program::Dma{program::constantsRegion, 0, program::arenaRegion, offset, 16}});
            }
        }
        QCOMPARE(editable.verified().firstDifference.value().run, 1);
    }

    void reportsProgressAndStopsWhenCancelled()
    {
        const test::Case each = test::caseNamed("nets/cascade_separable");
        std::vector<double> fractions;
        const Task task([&](std::string_view /*phase*/, double fraction) { fractions.push_back(fraction); });
        QVERIFY(verifyModel(*firstVelaFileOf(each), {.source = each.model()}, task).value().passed());
        QVERIFY(fractions.size() > 20 && std::is_sorted(fractions.begin(), fractions.end()) && fractions.back() == 1);

        const Task halting([&](std::string_view /*phase*/, double fraction) {
            if (fraction > 0.1) {
                halting.cancel();
            }
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, (void)verifyModel(*firstVelaFileOf(each), {}, halting));
    }
};

WEIR_TEST(TestVerification)
#include "test_verification.moc"
