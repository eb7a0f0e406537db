#include "base/parallel.h"
#include "compiler/compiler.h"
#include "editable_file.h"
#include "formats/formats.h"
#include "support/command_at.h"
#include "support/model_builder.h"
#include "support/profiles.h"
#include "support/runner.h"

#include <QTest>

#include <numeric>

using namespace weir;

namespace {

std::shared_ptr<const Model> branchingNetwork()
{
    ModelBuilder net;
    const TensorId stem = net.conv(net.pad(net.input({1, 24, 24, 3}), {0, 0, 1, 1, 1, 1, 0, 0}), 16,
                                   {.kernel = 3, .padding = PaddingMode::Valid});
    const TensorId wide = net.apply(OpCode::Tanh, {net.conv(stem, 48)});
    const TensorId joined = net.add(stem, net.conv(net.depthwise(wide), 16));
    const TensorId both =
        net.concat({net.conv(joined, 8, {.stride = 2}), net.maxPool(joined, {.kernel = 2, .stride = 2})}, 3);
    return test::loadBuilt(net.finish({net.dense(both, 40)}));
}

} // namespace

/// Verify on files of Weir's own compiler, which come with notes.
class TestOwnFiles : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesTheLayerAndTheStripe_data()
    {
        QTest::addColumn<QString>("profile");
        for (const char* profile : {"u55-128-size", "u55-64-perf", "u65-512-ded"}) {
            QTest::newRow(profile) << profile;
        }
    }

    /// Gives one stripe of each operation in turn a wrong zero point.
    void namesTheLayerAndTheStripe()
    {
        QFETCH(QString, profile);
        const auto source = branchingNetwork();
        const SharedCompilation compilation =
            Compiler(source).compile(test::profileNamed(profile.toStdString())).value();
        test::EditableFile legal(source, formats::readModel(compilation->file).value(), compilation->program);
        QCOMPARE(test::verdictOf(legal.verified()), "exact");

        std::map<program::OperationId, std::vector<int>> stripes;
        for (int i = 0; i < std::ssize(legal.commands()); ++i) {
            if (std::holds_alternative<program::Kernel>(legal.commands()[i].action)) {
                stripes[legal.commands()[i].note.operation].push_back(i);
            }
        }
        QVERIFY(stripes.size() >= 8);
        for (const auto& [operation, commands] : stripes) {
            const int command = commands[commands.size() / 2];
            test::EditableFile faulty = legal;
            std::get<program::Kernel>(faulty.commands()[command].action).ofm.zeroPoint ^= 32;
            const verify::FirstDifference difference = faulty.verified().firstDifference.value();
            const std::vector<OperatorId>& layers = compilation->program.notes->operations[operation].operators;
            QVERIFY2(std::count(layers.begin(), layers.end(), difference.layer) > 0, difference.detail.c_str());
            QCOMPARE(test::commandAt(faulty.program().segments[0], difference.word), command);
        }
    }

    void verdictsDoNotDependOnTheThreads()
    {
        ModelBuilder net;
        const TensorId wide = net.depthwise(net.conv(net.input({1, 64, 64, 8}), 32, {.kernel = 3}));
        const auto source = test::loadBuilt(net.finish({net.conv(wide, 8)}));
        const SharedCompilation compilation = Compiler(source).compile(test::profileNamed("u55-128-perf")).value();
        test::EditableFile editable(source, formats::readModel(compilation->file).value(), compilation->program);
        editable.kernels().back()->arithmetic.rounding = program::Rounding::Natural;
        std::array<verify::Verification, 2> results;
        withThreadLimit(1, [&] { results[0] = editable.verified(); });
        results[1] = editable.verified();
        QCOMPARE(test::verdictOf(results[0]), "mismatch");
        QCOMPARE(results[1].summary, results[0].summary);
        QCOMPARE(results[1].firstDifference->word, results[0].firstDifference->word);
        QCOMPARE(results[1].outputs.at(0).expected, results[0].outputs.at(0).expected);
        QCOMPARE(results[1].outputs.at(0).actual, results[0].outputs.at(0).actual);
    }

    void narrowAccumulatorsAreNamedBeforeTheyOverflow()
    {
        ModelBuilder net(DataType::Int16);
        const auto source = test::loadBuilt(net.finish({net.dense(net.input({1, 4000}), 8)}));
        const SharedCompilation compilation = Compiler(source).compile(test::profileNamed("u55-128-size")).value();
        test::EditableFile editable(source, formats::readModel(compilation->file).value(), compilation->program);
        QVERIFY(!test::behavioursIn(editable.verified().findings).contains("accumulator-headroom"));
        for (program::Kernel* kernel : editable.kernels()) {
            kernel->arithmetic.wideAccumulators = false;
        }
        const verify::Verification verification = editable.verified();
        QCOMPARE(verification.outputs.at(0).differing, 0);
        QVERIFY(test::behavioursIn(verification.findings).contains("accumulator-headroom"));
    }

    void stateNeedsAnNpuOperatorAtTheEnd()
    {
        ModelBuilder net;
        const auto source = test::loadBuilt(net.finish({net.mean(net.lstm(net.input({1, 3, 8}), 8), {1})}));
        Settings settings = test::profileNamed("u55-128-size");
        settings.ignoredOps = {OpCode::Mean};
        Model compiled = formats::readModel(Compiler(source).compile(settings).value()->file).value();
        QVERIFY(!test::behavioursIn(verify::checkStreams(compiled).value()).contains("unguarded-state"));
        compiled.operators.pop_back();
        QVERIFY(test::behavioursIn(verify::checkStreams(compiled).value()).contains("unguarded-state"));
    }

    void namesEachChoiceOfItsWeightStreams_data()
    {
        QTest::addColumn<QList<int>>("weights");
        QTest::addColumn<QString>("names");
        QList<int> wide(255);
        std::iota(wide.begin(), wide.end(), -127);
        // The codes of -31 to 32 are 1 to 64. Less the offset, they fill 6 bits evenly.
        const QList<int> narrow = wide.mid(127 - 31, 64);
        QTest::newRow("all of int8") << wide << "weight-offset-one";
        QTest::newRow("-31 to 32") << narrow << "weight-beyond-width weight-narrow-raw weight-offset-one";
        QTest::newRow("-31 to 31") << narrow.first(63) << "weight-narrow-raw weight-offset-one";
    }

    void namesEachChoiceOfItsWeightStreams()
    {
        QFETCH(QList<int>, weights);
        ModelBuilder net;
        const TensorId output = net.conv(net.input({1, 16, 16, 64}), 64);
        const TensorId filter = net.lastOperator().input(1);
        Blob values(net[filter].data->size());
        std::ranges::generate(values, [&] { return weights[net.draw(0, weights.size() - 1)]; });
        net[filter].data = share(std::move(values));
        Compiler compiler(test::loadBuilt(net.finish({output})));
        // Read in place, and through copies on one core and on two.
        for (const char* profile : {"u55-256-sram", "u55-128-perf", "u65-512-ded"}) {
            Settings settings = test::profileNamed(profile);
            for (const bool conservative : {false, true}) {
                settings.conservative = conservative;
                const SharedCompilation compilation = compiler.compile(settings).value();
                const QString names = test::behavioursIn(compilation->findings);
                QCOMPARE(
                    test::behavioursIn(verify::checkStreams(formats::readModel(compilation->file).value()).value()),
                    names);
                if (conservative) {
                    QCOMPARE(names, "");
                } else {
                    QTEST(names, "names");
                }
            }
        }
    }

    void conservativeLaysOutputOverInputAndNamesNothing()
    {
        Compiler compiler(test::caseNamed("nets/cascade_conv_chain").model());
        Settings settings = test::profileNamed("u55-128-size");
        settings.conservative = true;
        const SharedCompilation overlaid = compiler.compile(settings).value();
        QCOMPARE(test::behavioursIn(overlaid->findings), "");
        settings.disabled = {Technique::Overlay};
        QCOMPARE_LT(overlaid->sramBytes(), compiler.compile(settings).value()->sramBytes());
    }
};

WEIR_TEST(TestOwnFiles)
#include "test_own_files.moc"
