#include "model/shapes.h"
#include "reference/interpreter.h"
#include "support/case_rows.h"
#include "support/model_builder.h"
#include "support/runner.h"

using namespace weir;

class TestInterpreter : public QObject {
    Q_OBJECT

private slots:
    void stateLastsFromOneInferenceToTheNext()
    {
        // The same seed gives the same weights, so two runs of three steps must equal one of six.
        const auto build = [](int steps) {
            ModelBuilder net;
            return net.finish({net.lstm(net.input({1, steps, 5}), 4)});
        };
        const Model whole = build(6);
        const Blob input = test::seededInputs(whole, 1).front();
        const Blob expected = reference::runModel(whole, {input}).value().front();

        const Model half = build(3);
        reference::Interpreter interpreter(half);
        Blob actual = interpreter.invoke({Blob(input.begin(), input.begin() + 15)}).value().front();
        const Blob rest(input.begin() + 15, input.end());
        const Blob later = interpreter.invoke({rest}).value().front();
        actual.insert(actual.end(), later.begin(), later.end());
        QCOMPARE(actual, expected);
        QVERIFY(reference::runModel(half, {rest}).value().front() != later);
    }

    void theObserverSeesEveryLayer()
    {
        ModelBuilder net;
        const Model model = net.finish({net.softmax(net.dense(net.conv(net.input({1, 4, 4, 2}), 3), 5))});
        std::vector<std::size_t> sizes;
        QVERIFY(reference::Interpreter(model).invoke(
            test::seededInputs(model, 1), {},
            [&](OperatorId, TensorId, BlobView value) { sizes.push_back(value.size()); }));
        QCOMPARE(sizes, (std::vector<std::size_t>{48, 5, 5}));
    }

    void badInputsAreNamed()
    {
        ModelBuilder net;
        const Model model = net.finish({net.softmax(net.input({1, 4}))});
        WEIR_VERIFY_HOLDS(test::errorOf(reference::runModel(model, {})), "has 1 inputs, but was given 0");
        WEIR_VERIFY_HOLDS(test::errorOf(reference::runModel(model, {Blob(3)})), "needs 4 bytes, but was given 3");
    }

    void aMissingKernelIsNamed()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 4});
        const Model model =
            net.finish({net.applyAs({.code = OpCode::Custom, .inputs = {x}, .customCode = "Mine"}, net[x])});
        QCOMPARE(test::errorOf(reference::runModel(model, {Blob(4)})),
                 "operator 0 ('Mine'): Weir has no kernel for it");
    }

    void indicesFromDataAreChecked()
    {
        ModelBuilder net;
        const TensorId table = net.input({5, 3});
        const Model model = net.finish({net.apply(OpCode::Gather, {table, net.input({1}, DataType::Int32)})});
        const auto gather = [&](std::int64_t index) {
            return reference::runModel(model, {Blob(15), bytesOf(std::vector{index}, DataType::Int32)});
        };
        QVERIFY(gather(4));
        WEIR_VERIFY_HOLDS(test::errorOf(gather(5)), "position 5 of an axis of 5");
    }

    void aSmallModelCannotDemandHours()
    {
        ModelBuilder net;
        const TensorId x = net.apply(OpCode::BroadcastTo, {net.input({1}), net.integers({1, 1000, 1000, 1})});
        const Model slow = net.finish({net.averagePool(x, {.kernel = 1000})});
        WEIR_VERIFY_HOLDS(test::errorOf(reference::runModel(slow, {Blob(1)})), "it takes 1000000000000 steps");

        ModelBuilder other;
        const Model large = other.finish({other.apply(OpCode::Tile, {other.input({1}), other.integers({1 << 27})})});
        WEIR_VERIFY_HOLDS(test::errorOf(reference::runModel(large, {Blob(1)})), "a tensor of 134217728 elements");
    }

    void anEndlessLoopIsStopped()
    {
        Model model;
        model.inputs = {model.tensors.add({.type = DataType::Bool})};
        model.outputs = model.inputs;
        const Model callee = model;
        model.outputs = {model.tensors.add({.type = DataType::Bool})};
        model.operators.add({OpCode::While, model.inputs, model.outputs, {.subgraph = 1, .secondSubgraph = 1}});
        model.addSubgraph(callee);
        QVERIFY(reference::runModel(*test::loadBuilt(model), {Blob{0}}));
        WEIR_VERIFY_HOLDS(test::errorOf(reference::runModel(model, {Blob{1}})), "still running after 100,000");
    }

    void cancelling()
    {
        ModelBuilder net;
        const Model model = net.finish({net.softmax(net.input({1, 4}))});
        const Task task;
        task.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, static_cast<void>(reference::runModel(model, {Blob(4)}, task)));
    }
};

WEIR_TEST(TestInterpreter)
#include "test_interpreter.moc"
