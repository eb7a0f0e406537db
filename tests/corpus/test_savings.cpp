#include "corpus.h"
#include "support/compiled.h"
#include "support/judge.h"
#include "support/model_builder.h"
#include "support/runner.h"

using namespace weir;

namespace {

/// Of the least arena, which has the most wraps, with and without `--conservative`.
std::string faultOfSchedules(const std::shared_ptr<const Model>& model)
{
    Compiler compiler(model);
    const test::DataSet set = test::referenceSet(*model, test::seededInputs(*model, 1));
    Settings conservative = test::profileNamed("u55-128-size");
    conservative.conservative = true;
    return test::judge(compiler, conservative, {set}).fault +
           test::judge(compiler, test::profileNamed("u55-128-size"), {set}).fault;
}

} // namespace

/// What the forms of lowering save once they are scheduled.
class TestSavings : public QObject {
    Q_OBJECT

private slots:
    void leastArena_data()
    {
        QTest::addColumn<int>("most");
        QTest::newRow("faults/dense_concatenations") << 120'000; // The last concatenation is 114,688 bytes.
        QTest::newRow("faults/stride4_audio") << 4'400;          // Each input is 4,096.
        QTest::newRow("faults/stride4_pool") << 4'600;
        QTest::newRow("faults/long_stream_softmax") << 34'000; // The input is 32,768.
        QTest::newRow("faults/slow_attention") << 48'000;
    }

    void leastArena()
    {
        QFETCH(int, most);
        const auto model = test::currentCase().model();
        Compiler compiler(model);
        const test::Judgement judgement = test::judge(compiler, test::profileNamed("u55-128-size"),
                                                      {test::referenceSet(*model, test::seededInputs(*model, 1))});
        WEIR_VERIFY_EMPTY(judgement.fault);
        QCOMPARE_LE(judgement.compilation->sramBytes(), most);
    }

    void cascadesPassWideStrides_data()
    {
        QTest::addColumn<int>("kind");
        QTest::addColumn<int>("kernel");
        QTest::addColumn<int>("stride");
        QTest::newRow("patches") << 0 << 8 << 8;
        QTest::newRow("overlapping convolution") << 0 << 7 << 4;
        QTest::newRow("depthwise") << 1 << 5 << 4;
        QTest::newRow("max pool") << 2 << 4 << 4;
        QTest::newRow("overlapping max pool") << 2 << 6 << 4;
        QTest::newRow("average") << 3 << 4 << 4;
    }

    void cascadesPassWideStrides()
    {
        QFETCH(int, kind);
        QFETCH(int, kernel);
        QFETCH(int, stride);
        ModelBuilder net;
        const TensorId wide = net.conv(net.input({1, 96, 32, 1}), 32, {.kernel = 3});
        const WindowSpec window{.kernel = kernel, .stride = stride};
        const TensorId small = kind == 0   ? net.conv(wide, 16, window)
                               : kind == 1 ? net.depthwise(wide, window)
                               : kind == 2 ? net.maxPool(wide, window)
                                           : net.averagePool(wide, window);
        const auto model = test::loadBuilt(net.finish({net.conv(small, 4)}));
        WEIR_VERIFY_EMPTY(faultOfSchedules(model));
        QCOMPARE_LE(test::compiled(model, test::profileNamed("u55-128-size"))->sramBytes(), net[wide].bytes() / 4);
    }

    void attentionNeverHoldsAllItsScores()
    {
        for (const bool isTransposed : {false, true}) {
            ModelBuilder net;
            const TensorId x = net.input({1, 2, 200, 8});
            const TensorId scores = net.apply(OpCode::BatchMatmul, {x, x}, {.adjointRight = true});
            const TensorId weights = net.softmax(net.mul(scores, net.noise({1}, scores)));
            const auto model =
                test::loadBuilt(net.finish({isTransposed ? net.apply(OpCode::BatchMatmul, {x, weights},
                                                                     {.adjointLeft = true, .adjointRight = true})
                                                         : net.apply(OpCode::BatchMatmul, {weights, x})}));
            WEIR_VERIFY_EMPTY(faultOfSchedules(model));
            QCOMPARE_LE(test::compiled(model, test::profileNamed("u55-128-size"))->sramBytes(),
                        net[scores].bytes() * 3 / 5);
        }
    }

    void cascadesPassDilatedSequences()
    {
        ModelBuilder net;
        TensorId x = net.conv(net.input({1, 1, 1024, 1}), 24, {.kernelWidth = 3});
        for (const int dilation : {4, 8}) {
            x = net.conv(x, 24, {.kernelWidth = 3, .dilationWidth = dilation});
        }
        const auto model = test::loadBuilt(net.finish({net.conv(x, 1)}));
        WEIR_VERIFY_EMPTY(faultOfSchedules(model));
        QCOMPARE_LE(test::compiled(model, test::profileNamed("u55-128-size"))->sramBytes(), net[x].bytes() / 4);
    }
};

WEIR_TEST(TestSavings)
#include "test_savings.moc"
