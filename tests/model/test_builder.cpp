#include "reference/interpreter.h"
#include "support/case_rows.h"
#include "support/model_builder.h"
#include "support/runner.h"
#include "support/tflite_writer.h"

#include <set>

using namespace weir;

namespace {

Model deepNetwork(DataType type, std::uint64_t seed)
{
    ModelBuilder net(type, seed);
    TensorId x = net.conv(net.input({1, 16, 16, 3}), 8, {.kernel = 3, .activation = FusedActivation::Relu});
    for (int block = 0; block < 4; ++block) {
        x = net.add(x, net.conv(net.depthwise(net.conv(x, 24, {.activation = FusedActivation::Relu6})), 8));
    }
    x = net.concat({net.maxPool(x, {.kernel = 2, .stride = 2}), net.conv(x, 5, {.kernel = 3, .stride = 2})}, 3);
    return net.finish({net.dense(net.transposeConv(x, 4, {.kernel = 2, .stride = 2}), 200)});
}

} // namespace

class TestBuilder : public QObject {
    Q_OBJECT

private slots:
    void resultsAreNeitherFlatNorSaturated()
    {
        for (const DataType type : {DataType::Int8, DataType::UInt8, DataType::Int16}) {
            const auto model = test::loadBuilt(deepNetwork(type, 1));
            const auto values =
                integersOf(reference::runModel(*model, test::seededInputs(*model, 1)).value().front(), type, 200);
            QVERIFY(std::set(values.begin(), values.end()).size() > 50);
            QVERIFY(std::count(values.begin(), values.end(), rangeOf(type).highest) < 20);
        }
    }

    void theSeedDecidesTheBytes()
    {
        const auto bytesFor = [](int seed) { return tflite::writeModel(deepNetwork(DataType::Int8, seed)); };
        QVERIFY(bytesFor(1) == bytesFor(1));
        QVERIFY(bytesFor(1) != bytesFor(2));
    }
};

WEIR_TEST(TestBuilder)
#include "test_builder.moc"
