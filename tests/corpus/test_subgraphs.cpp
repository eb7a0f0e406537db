#include "corpus.h"
#include "formats/formats.h"
#include "formats/tflite/reader.h"
#include "formats/tflite/runtime_data.h"
#include "model/calls.h"
#include "support/profiles.h"
#include "support/runner.h"
#include "verify/verification.h"

using namespace weir;

namespace {

SharedCompilation compiledForSize(const std::shared_ptr<const Model>& model, std::set<OpCode> ignored = {})
{
    Settings settings = test::profileNamed("u55-128-size");
    settings.ignoredOps = std::move(ignored);
    return Compiler(model).compile(settings).value();
}

std::shared_ptr<const Model> withOtherBiasesIn(const Model& source, int subgraph)
{
    auto changed = std::make_shared<Model>(source);
    for (const OperatorId id : source.subgraph(subgraph).operators) {
        if (source.operators[id].code == OpCode::Conv2D) {
            Tensor& bias = changed->tensors[source.operators[id].inputs[2]];
            bias.data = share(bytesOf(std::vector<std::int64_t>(bias.elements(), 20'000), bias.type));
        }
    }
    return changed;
}

} // namespace

class TestSubgraphs : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data() { test::addCaseRows({"flow"}); }

    void exactAndLegal()
    {
        WEIR_VERIFY_EMPTY(test::faultsOf(test::currentCase()));
        const SharedCompilation compilation = compiledForSize(test::currentCase().model());
        const Model& model = *compilation->model;
        for (const OperatorId id : model.operators.ids()) {
            const bool hasWeights = model.operators[id].code == OpCode::Conv2D;
            QVERIFY(!hasWeights || compilation->outcomes[id].kind != graph::Outcome::Kind::Cpu);
        }
    }

    void eachSubgraphIsCountedAndTimed()
    {
        const analyse::Analysis analysis = compiledForSize(test::caseNamed("faults/while_body").model())->analysis;
        QStringList rows;
        Cycles cycles = 0;
        for (const analyse::SubgraphUse& use : analysis.subgraphs) {
            rows << QString::fromStdString(fmt::format("{} {} {}", use.role, use.npuOperators, use.cpuOperators));
            cycles += use.cycles;
        }
        QCOMPARE(rows.mid(1).join("; "), "the condition of WHILE #2 0 1; the body of WHILE #2 3 0");
        QCOMPARE(cycles, analysis.cycles);
        QCOMPARE(analysis.layers.count(), 8);
    }

    void signaturesTakeTurnsInTheArena()
    {
        const auto source = test::caseNamed("faults/two_signatures").model();
        const SharedCompilation compilation = compiledForSize(source);
        Bytes ends = 0;
        for (const auto& ids : {source->allInputs(), source->allOutputs()}) {
            for (const TensorId id : ids) {
                ends += source->tensors[id].bytes();
            }
        }
        QCOMPARE_LT(compilation->program.arenaBytes, ends);
        const Model compiled = formats::readModel(compilation->file).value();
        QCOMPARE(compiled.subgraph(1).signatureKey, source->subgraph(1).signatureKey);
        QVERIFY(!compiled.subgraph(1).signatureKey.empty());

        // TFLite Micro loads only what the first subgraph could call.
        QCOMPARE(entryPointsOf(tflite::withDormantCalls(compiled).value()), std::vector{0});
        QVERIFY(compilation->runtime.resolverMethods.contains("AddIf"));
    }

    void aFaultInAnySubgraphIsFound_data()
    {
        QTest::addColumn<int>("subgraph");
        QTest::newRow("faults/two_signatures") << 1;
        QTest::newRow("flow/while_convolutions") << 2;
        QTest::newRow("flow/if_convolutions") << 1;
        QTest::newRow("flow/if_convolutions ") << 2;
    }

    void aFaultInAnySubgraphIsFound()
    {
        QFETCH(int, subgraph);
        const auto source = test::caseNamed(QString(QTest::currentDataTag()).trimmed().toStdString()).model();
        const Model compiled = formats::readModel(compiledForSize(source)->file).value();
        // One run takes one branch.
        QCOMPARE(verify::keyOf(verify::verifyModel(compiled, {.source = source, .randomRuns = 1})->verdict), "exact");
        const verify::Verification wrong =
            verify::verifyModel(compiled, {.source = withOtherBiasesIn(*source, subgraph), .randomRuns = 1}).value();
        QCOMPARE(verify::keyOf(wrong.verdict), "mismatch");
        QCOMPARE(source->subgraphOf(wrong.firstDifference->layer), subgraph);
    }

    void aCompiledFileIsInspectedThroughItsCalls()
    {
        const SharedCompilation made = compiledForSize(test::caseNamed("flow/while_nested").model());
        const auto compiled = std::make_shared<const Model>(formats::readModel(made->file).value());
        const SharedCompilation read = inspectCompiled(compiled, made->settings.target).value();
        QVERIFY(read->findings.violations.empty());
        QCOMPARE(read->analysis.totals.kernels, made->analysis.totals.kernels);
        QCOMPARE(read->analysis.totals.cpuOperators, made->analysis.totals.cpuOperators);
        QCOMPARE(read->analysis.cycles, made->analysis.cycles);
    }

    /// TFLite Micro asks the first subgraph's entry whether the state is planned, and the state's own where it lies.
    void stateInABranchGetsMemory()
    {
        const auto source = test::caseNamed("faults/state_in_branch").model();
        const std::set allOnCpu = {OpCode::Conv2D, OpCode::Reshape};
        for (const bool usesNpu : {true, false}) {
            const SharedCompilation compilation = compiledForSize(source, usesNpu ? std::set<OpCode>() : allOnCpu);
            const Model compiled = formats::readModel(compilation->file).value();
            const std::vector<Bytes> plan = tflite::storedPlanOf(compiled);
            std::set<Bytes> offsets;
            for (const Subgraph& branch : compiled.furtherSubgraphs) {
                const TensorId state = compiled.operators[*branch.operators.begin()].inputs.back();
                QVERIFY(compiled.tensors[state].isVariable);
                QCOMPARE(plan.at(indexOf(state)) >= 0, usesNpu);
                QCOMPARE(plan.at(indexOf(state) - branch.tensors.first) >= 0, usesNpu);
                offsets.insert(plan.at(indexOf(state)));
            }
            QCOMPARE(offsets.size(), usesNpu ? 2U : 1U);
        }
    }
};

WEIR_TEST(TestSubgraphs)
#include "test_subgraphs.moc"
