#include "capped.h"
#include "support/model_builder.h"
#include "support/runner.h"
#include "support/tflite_writer.h"

#include <QTest>

#include <algorithm>

using namespace weir;

namespace {

using Network = std::function<Model(ModelBuilder&)>;
using Layer = std::function<TensorId(ModelBuilder&, TensorId)>;

Network chainOf(const Shape& input, int length, const Layer& layer)
{
    return [=](ModelBuilder& net) {
        TensorId x = net.input(input);
        for (int i = 0; i < length; ++i) {
            x = layer(net, x);
        }
        return net.finish({x});
    };
}

/// The last operator again, on the same weights.
TensorId lastLayerAgain(ModelBuilder& net, TensorId x)
{
    Operator op = net.lastOperator();
    op.inputs.front() = x;
    return net.applyAs(op, net[op.outputs.front()]);
}

Model hundredMegabytes(ModelBuilder& net)
{
    TensorId x = net.dense(net.input({1, 1000}), 1000);
    for (int layer = 1; layer < 100; ++layer) {
        x = lastLayerAgain(net, x);
    }
    Model model = net.finish({x});
    // Drawing them all would take longer than compiling them.
    for (int layer = 1; layer < 100; ++layer) {
        TensorId& weights = model.operators[static_cast<OperatorId>(layer)].inputs[1];
        Blob bytes = *model.tensors[weights].data;
        std::rotate(bytes.begin(), bytes.begin() + layer, bytes.end());
        weights = model.tensors.add(model.tensors[weights]);
        model.tensors[weights].data = share(std::move(bytes));
    }
    return model;
}

Model sharedWeights(ModelBuilder& net)
{
    TensorId x = net.dense(net.input({1, 1024}), 1024);
    for (int layer = 0; layer < 5000; ++layer) {
        x = lastLayerAgain(net, x);
    }
    return net.finish({x});
}

Model manyOutputs(ModelBuilder& net)
{
    std::vector<TensorId> outputs = {net.maxPool(net.input({1, 2, 2, 8}), {.kernel = 2})};
    while (outputs.size() < 6000) {
        outputs.push_back(lastLayerAgain(net, outputs.back()));
    }
    return net.finish(outputs);
}

/// Joining a constant to itself doubles it, and the pools then take 2^36 steps each.
Model growingConstant(ModelBuilder& net)
{
    const TensorId x = net.input({1});
    TensorId constant = net.noise({1, 1, 500, 1}, x);
    for (int i = 0; i < 9; ++i) {
        constant = net.concat({constant, constant}, 1);
    }
    for (int i = 0; i < 20; ++i) {
        constant = net.averagePool(constant, {.kernel = 500});
    }
    return net.finish({net.add(x, constant)});
}

Model slowBranch(ModelBuilder& net)
{
    Model model = chainOf({1, 400, 400, 1}, 40, [](auto& n, auto x) { return n.maxPool(x, {.kernel = 400}); })(net);
    const Model callee = model;
    const TensorId condition = model.tensors.add({.type = DataType::Bool, .data = share({1})});
    model.operators = {{OpCode::If, {condition, model.inputs[0]}, model.outputs, {.subgraph = 1, .secondSubgraph = 1}}};
    model.addSubgraph(callee);
    return model;
}

void addRefusal(const char* verb, const char* message, const Network& network)
{
    QTest::newRow(message) << QString(verb) << network;
}

} // namespace

/// docs/reliability.md states the limits.
class TestLimits : public QObject {
    Q_OBJECT

    static test::Outcome run(const QString& verb, const Network& network, int mebibytes, int seconds)
    {
        const test::Workbench bench;
        ModelBuilder net;
        bench.write("m.tflite", test::byteArrayOf(tflite::writeModel(network(net))));
        return runCapped(bench, verb + " m.tflite", mebibytes, seconds);
    }

private Q_SLOTS:
    void largeModelsCompile_data()
    {
        QTest::addColumn<Network>("network");
        QTest::newRow("100 MB") << Network(hundredMegabytes);
        QTest::newRow("20,000 operators") << chainOf({1, 4, 4, 8}, 5000, [](ModelBuilder& net, TensorId x) {
            return net.add(x, net.conv(net.depthwise(net.conv(x, 8)), 8));
        });
    }

    void largeModelsCompile()
    {
        if (test::isSanitised) {
            QSKIP("This is about the caps, which do not hold under a sanitiser");
        }
        QFETCH(Network, network);
        const test::Outcome outcome = run("compile", network, 2048, 200);
        QCOMPARE(outcome.err, "");
        QCOMPARE(outcome.status, 0);
    }

    /// A row's name is part of the message that it must give.
    void smallFilesCannotDemandMuch_data()
    {
        QTest::addColumn<QString>("verb");
        QTest::addColumn<Network>("network");
        const auto convolve = [](ModelBuilder& net, TensorId x) { return net.conv(x, 2, {.kernel = 3}); };
        addRefusal("compile", "more NPU operations than", chainOf({4096, 3, 3, 2}, 100, convolve));
        addRefusal("compile", "pairs that share a tensor", chainOf({4096, 3, 3, 2}, 4, convolve));
        addRefusal("compile", "tensors live at each", manyOutputs);
        addRefusal("compile", "constants unfold to more than", sharedWeights);
        addRefusal("compile", "NPU operations, and Weir's limit", [](ModelBuilder& net) {
            const TensorId left = net.input({11, 1, 11, 1, 11, 1, 11, 1});
            return net.finish({net.add(left, net.input({1, 11, 1, 11, 1, 11, 1, 11}))});
        });
        addRefusal("compile", "(RESIZE_NEAREST_NEIGHBOR): compiling it would take a table",
                   chainOf({1, 3, 1, 1}, 1, [](ModelBuilder& net, TensorId x) {
                       return net.apply(OpCode::ResizeNearestNeighbor, {x, net.integers({1 << 26, 1})});
                   }));
        addRefusal("compile", "(DEPTHWISE_CONV_2D): compiling it would take a table",
                   chainOf({1, 5, 5, 16384}, 1,
                           [](ModelBuilder& net, TensorId x) { return net.depthwise(x, {.kernel = 9}, 4); }));
        addRefusal("compile", "needs an arena of", [](ModelBuilder& net) {
            const TensorId rows = net.input({8'388'604, 5});
            return net.finish(
                {net.apply(OpCode::FullyConnected, {rows, net.input({10, 5}), net.integers(std::vector(10, 1))})});
        });
        addRefusal("run", "many minutes on the CPU", growingConstant);
        addRefusal("run", "the subgraphs that it calls would take many minutes", slowBranch);
    }

    void smallFilesCannotDemandMuch()
    {
        QFETCH(QString, verb);
        QFETCH(Network, network);
        const test::Outcome outcome = run(verb, network, 1536, 20);
        WEIR_VERIFY_HAS(outcome.err, QTest::currentDataTag());
        QCOMPARE(outcome.status, 1);
    }

    void foldingConstantsStopsInTime() { QCOMPARE(run("compile", growingConstant, 256, 20).status, 0); }

    void aTensorOfCountlessRowsTakesLittleMemory()
    {
        const auto twoBytesOfMany = [](ModelBuilder& net, TensorId x) {
            const TensorId two = net.apply(OpCode::Slice, {x, net.integers({0, 0, 0, 0}), net.integers({1, 2, 1, 1})});
            return net.maxPool(two, {.kernel = 2});
        };
        const test::Outcome outcome = run("compile", chainOf({1, 200'000'000, 1, 1}, 1, twoBytesOfMany), 256, 20);
        QCOMPARE(outcome.err, "");
        QCOMPARE(outcome.status, 0);
    }

    void aHugeFileIsRefusedUnread()
    {
        const test::Workbench bench;
        QCOMPARE(bench.shell("truncate -s 1025M m.tflite").status, 0);
        WEIR_VERIFY_HAS(runCapped(bench, "m.tflite", 256, 20).err, "the limit is 1 GiB");
    }
};

WEIR_TEST(TestLimits)
#include "test_limits.moc"
