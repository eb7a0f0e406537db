#include "base/require.h"
#include "lower/lowered.h"
#include "support/runner.h"

using namespace weir;
using test::Lowered;

namespace {

using Movement = std::function<TensorId(ModelBuilder&, TensorId)>;

TensorId floatCurveOf(ModelBuilder& net, TensorId x)
{
    return net.apply(OpCode::Sin, {net.convert(x, DataType::Float32)});
}

/// An 8-bit layer, float functions on both sides of the movement, and 8 bits again.
Model aroundMovement(const Movement& move)
{
    ModelBuilder net;
    const TensorId moved = move(net, floatCurveOf(net, net.conv(net.input({1, 4, 6, 3}), 8)));
    const TensorId result = net.convert(net.apply(OpCode::Cos, {moved}), DataType::Int8);
    net[result].quantisation = {{1.0F / 250}, {-128}};
    return net.finish({result});
}

TensorId floats(ModelBuilder& net, const std::vector<float>& values, Shape shape)
{
    const TensorId id = net.integers(std::vector<int>(values.size()), std::move(shape));
    net[id].type = DataType::Float32;
    net[id].data = share(bytesOf(values));
    return id;
}

} // namespace

Q_DECLARE_METATYPE(Movement)

class TestFunctions : public QObject {
    Q_OBJECT

private slots:
    void tablesPassThroughMovement_data()
    {
        QTest::addColumn<Movement>("move");
        const auto row = [](const char* name, const Movement& move) { QTest::newRow(name) << move; };
        row("reshape", [](ModelBuilder& net, TensorId x) { return net.reshape(x, {1, 24, 8}); });
        row("transpose and reshape",
            [](ModelBuilder& net, TensorId x) { return net.reshape(net.transpose(x, {0, 3, 1, 2}), {8, 24}); });
        row("split", [](ModelBuilder& net, TensorId x) { return net.split(x, 2, 3)[1]; });
        row("pad", [](ModelBuilder& net, TensorId x) { return net.pad(x, {0, 0, 1, 2, 0, 1, 0, 0}); });
        row("pad with a value", [](ModelBuilder& net, TensorId x) {
            const TensorId amounts = net.integers({0, 0, 1, 0, 0, 0, 0, 3}, Shape{4, 2});
            return net.apply(OpCode::Padv2, {x, amounts, floats(net, {0.8F}, {})});
        });
        row("tile",
            [](ModelBuilder& net, TensorId x) { return net.apply(OpCode::Tile, {x, net.integers({1, 2, 1, 1})}); });
        row("gather", [](ModelBuilder& net, TensorId x) {
            return net.apply(OpCode::Gather, {x, net.integers({3, 0})}, {.axis = 1});
        });
        row("join two tensors and a constant", [](ModelBuilder& net, TensorId x) {
            const TensorId other = net.convert(net.input({1, 4, 6, 2}), DataType::Float32);
            return net.concat({x, other, floats(net, std::vector(24, 0.5F), {1, 4, 6, 1})}, 3);
        });
    }

    void tablesPassThroughMovement()
    {
        QFETCH(Movement, move);
        const Lowered lowered(aroundMovement(move));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE(lowered.cpuOperators(), 0);
    }

    void aTableFusesIntoItsProducerThroughAReshape()
    {
        const Lowered lowered(aroundMovement([](ModelBuilder& net, TensorId x) { return net.reshape(x, {1, 192}); }));
        WEIR_VERIFY_LOWERED(lowered, "conv");
    }

    void aMovementThatIsKeptOnTheCpuEndsTheTable()
    {
        const Lowered lowered(aroundMovement([](ModelBuilder& net, TensorId x) { return net.reshape(x, {1, 192}); }),
                              {.ignoredOps = {OpCode::Reshape}});
        WEIR_VERIFY_LOWERED(lowered, "conv cpu cpu cpu cpu cpu");
    }

    void wideCurvesTakeAnyScaleBelowOverflow()
    {
        for (const OpCode code : {OpCode::Logistic, OpCode::Tanh}) {
            for (const float scale : {1e-7F, 0.3F, 1.0F, 2.0F, 2.7F, 5.33F, 5.34F}) {
                ModelBuilder net(DataType::Int16);
                const TensorId x = net.input({1, 8, 8, 8});
                net[x].quantisation.scales = {scale};
                const Lowered lowered(net.finish({net.apply(code, {x})}));
                WEIR_VERIFY_EMPTY(lowered.fault());
                QCOMPARE(lowered.cpuOperators(), scale < 16.0F / 3 ? 0 : 1);
            }
        }
    }

    void productsOfBytesTakeHugeFactors()
    {
        for (const DataType type : {DataType::UInt8, DataType::Int8}) {
            for (const float factor : {2e4F, 4e4F, 3e6F, 1e9F}) {
                ModelBuilder net(type);
                const TensorId a = net.input({1, 8, 8, 8});
                const TensorId b = net.input({1, 1, 8, 8});
                const TensorId product = net.mul(a, b);
                net[product].quantisation.scales = {net[a].scale() * net[b].scale() / factor};
                const Lowered lowered(net.finish({product}));
                WEIR_VERIFY_EMPTY(lowered.fault());
                QCOMPARE(lowered.cpuOperators(), 0);
            }
        }
    }

    void selectionsAreMasks()
    {
        for (const DataType type : {DataType::Int8, DataType::UInt8, DataType::Int16}) {
            for (const OpCode code : {OpCode::Select, OpCode::SelectV2}) {
                ModelBuilder net(type);
                const TensorId a = net.input({3, 5, 8});
                const Shape flags = code == OpCode::Select ? Shape{3} : Shape{5, 1};
                const TensorId left = net.input(flags);
                const TensorId condition = net.apply(OpCode::Less, {left, net.input(flags)});
                const TensorId b = code == OpCode::Select ? net.input({3, 5, 8}) : net.noise({8}, a);
                const Lowered lowered(net.finish({net.applyAs({code, {condition, a, b}}, net[a])}));
                WEIR_VERIFY_EMPTY(lowered.fault());
                QCOMPARE(lowered.cpuOperators(), 0);
            }
        }
    }

    void floorDivisionIsExactForAnyDividend()
    {
        constexpr int most = std::numeric_limits<int>::max();
        for (const OpCode code : {OpCode::FloorDiv, OpCode::FloorMod}) {
            for (const int divisor : {1, 2, 3, 7, 48, 65'537, (1 << 28) - 1, 1 << 28}) {
                ModelBuilder net;
                const TensorId edges =
                    net.integers({-most - 1, -divisor - 1, -divisor, -1, 0, divisor - 1, divisor, most});
                const TensorId x = net.concat({net.input({200}, DataType::Int32), edges}, 0);
                const Lowered lowered(net.finish({net.apply(code, {x, net.integers({divisor}, Shape())})}));
                WEIR_VERIFY_EMPTY(lowered.fault());
                QCOMPARE(lowered.cpuOperators(), 0);
            }
        }
    }

    void floatsInTheMiddleGetARemedyOfTheirOwn()
    {
        ModelBuilder net;
        const TensorId left = net.convert(net.input({1, 8}), DataType::Float32);
        const TensorId sum =
            net.convert(net.add(left, net.convert(net.input({1, 8}), DataType::Float32)), DataType::Int8);
        const Lowered lowered(net.finish({net.convert(net.dense(sum, 4), DataType::Float32)}));
        WEIR_VERIFY_HOLDS(lowered.outcome(2).reason.remedy, "The converter left this part in float");
        WEIR_VERIFY_HOLDS(lowered.outcome(5).reason.remedy, "full integer quantisation");
    }

    void anUnknownShapeIsRefusedWithItsCause()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 4, 4, 3}), 8);
        const TensorId places = net.applyAs(
            {OpCode::Where, {x}}, {.shape = {1, 4}, .type = DataType::Int64, .shapeSignature = {{openSize, 4}}});
        const auto lower = [](const Model& built) {
            return attempt([&] { return lower::lowerModel(*test::loadBuilt(built), {}); });
        };
        WEIR_VERIFY_HOLDS(test::errorOf(lower(net.finish({x, places}))),
                          "operator 1 (WHERE) makes cannot be worked out: it depends on the data");
        QVERIFY(lower(net.finish({x})));
    }
};

WEIR_TEST(TestFunctions)
#include "test_functions.moc"
