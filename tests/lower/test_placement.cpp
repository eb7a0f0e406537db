#include "base/require.h"
#include "lower/lowered.h"
#include "support/runner.h"

#include <numeric>

using namespace weir;
using test::Lowered;
using Kind = graph::Outcome::Kind;

/// What stays on the CPU, why, and when it runs.
class TestPlacement : public QObject {
    Q_OBJECT

private slots:
    void aLongListOfIndicesIsGathered()
    {
        ModelBuilder net;
        std::vector<int> indices(2000);
        std::iota(indices.begin(), indices.end(), 5);
        const TensorId x = net.input({3000, 4});
        const test::Lowered lowered(net.finish({net.apply(OpCode::Gather, {x, net.integers(indices)})}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE(lowered.cpuOperators(), 0);
    }

    void parallelBranchesShareRegions()
    {
        const Lowered lowered(*test::caseNamed("nets/sandwich_parallel").model(),
                              {.ignoredOps = {OpCode::DepthToSpace}});
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE(lowered.cpuOperators(), 3);
        QCOMPARE(lowered.regions(), 2);
    }

    void dequantisingWaitsUntilTheEnd()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 4, 4, 3}), 8);
        const TensorId real = net.convert(x, DataType::Float32);
        const TensorId y = net.conv(net.maxPool(x, {.kernel = 2, .stride = 2}), 4);
        const Lowered lowered(net.finish({real, y}), {.ignoredOps = {OpCode::MaxPool2D}});
        WEIR_VERIFY_LOWERED(lowered, "conv cpu conv cpu");
        QCOMPARE(indexOf(lowered.graph.operations.back().operators.front()), 1);
    }

    void sideEffectsKeepTheirOrder()
    {
        const Lowered lowered(*test::caseNamed("forms/mixed_streaming").model());
        WEIR_VERIFY_EMPTY(lowered.fault());
        std::vector<OperatorId> calls;
        for (const graph::Operation& operation : lowered.graph.operations) {
            if (const auto* call = std::get_if<graph::CpuCall>(&operation.work);
                call && !call->isBoundary && operation.subgraph == 0) {
                calls.push_back(operation.operators.front());
            }
        }
        QCOMPARE(calls.size(), 4);
        QVERIFY(std::is_sorted(calls.begin(), calls.end()));
    }

    void dynamicFlattenDisappears()
    {
        const Lowered lowered(*test::caseNamed("nets/dynamic_batch_flatten").model());
        WEIR_VERIFY_LOWERED(lowered, "conv maxpool conv conv");
        for (const OperatorId id : lowered.model.operators.ids()) {
            if (const OpCode code = lowered.model.operators[id].code; code == OpCode::Shape || code == OpCode::Pack) {
                QCOMPARE(lowered.graph.outcomes[id].kind, Kind::Folded);
            }
        }
    }

    void aPositionThatFoldingRevealsIsChecked()
    {
        ModelBuilder net;
        const TensorId x = net.input({4, 3});
        const TensorId five = net.apply(OpCode::Add, {net.integers({2}), net.integers({3})});
        Tensor row = net[x];
        row.shape = {1, 3};
        const Model model = net.finish({net.applyAs({OpCode::Gather, {x, five}}, row)});
        for (const lower::LoweringSettings& settings :
             {lower::LoweringSettings{}, lower::LoweringSettings{.ignoredOps = {OpCode::Gather}}}) {
            WEIR_VERIFY_HOLDS(test::errorOf(attempt([&] { return lower::lowerModel(model, settings); })),
                              "operator 1 (GATHER): it gathers position 5");
        }
    }

    void deadOperatorIsDropped()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 4, 4, 3}), 8);
        net.convert(net.conv(x, 8), DataType::Float32);
        const Lowered lowered(net.finish({x}));
        WEIR_VERIFY_LOWERED(lowered, "conv");
        QCOMPARE(lowered.outcome(1).kind, Kind::Folded);
        QCOMPARE(lowered.outcome(2).kind, Kind::Folded);
    }

    void floatModelIsUnchanged()
    {
        const Lowered lowered(*test::caseNamed("nets/all_float").model());
        WEIR_VERIFY_LOWERED(lowered, "cpu cpu cpu cpu cpu");
        WEIR_VERIFY_HOLDS(lowered.outcome(3).reason.remedy, "integer quantisation");
    }

    void pinnedOperatorIsNotFused()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 4, 4, 3}), 8);
        const Lowered lowered(net.finish({net.mul(x, net.apply(OpCode::Logistic, {x}))}),
                              {.keptOnCpu = {OperatorId{1}}});
        WEIR_VERIFY_LOWERED(lowered, "conv cpu mul");
        WEIR_VERIFY_HOLDS(lowered.outcome(1).reason.finding, "#1");
    }

    void reasonNamesTheOffendingValue()
    {
        ModelBuilder net;
        const Lowered lowered(
            net.finish({net.depthwise(net.input({1, 70, 70, 1}), {.kernel = 66, .padding = PaddingMode::Valid})}));
        WEIR_VERIFY_LOWERED(lowered, "cpu");
        const graph::CpuReason& reason = lowered.outcome(0).reason;
        WEIR_VERIFY_HOLDS(reason.rule, "at most 64");
        WEIR_VERIFY_HOLDS(reason.finding, "66x66");
        WEIR_VERIFY_HOLDS(reason.remedy, "smaller window");
    }

    void conservativeLeavesDoubleRoundingOfInt16()
    {
        const Lowered lowered(*test::caseNamed("ops/conv_bias32_i16").model(), {.conservative = true});
        WEIR_VERIFY_LOWERED(lowered, "cpu");
        WEIR_VERIFY_HOLDS(lowered.outcome(0).reason.finding, "int32");
    }

    void stateCarriesOver()
    {
        ModelBuilder net;
        const Lowered lowered(net.finish({net.lstm(net.lstm(net.input({2, 3, 9}), 70), 12)}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE(lowered.cpuOperators(), 0);
    }

    void canBeCancelled()
    {
        const Task task;
        task.cancel();
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, static_cast<void>(lower::lowerModel(*test::caseNamed("ops/conv_1x1").model(), {}, task)));
    }
};

WEIR_TEST(TestPlacement)
#include "test_placement.moc"
