#include "base/text.h"
#include "model/validate.h"
#include "support/case_rows.h"
#include "support/model_builder.h"
#include "support/runner.h"

using namespace weir;

namespace {

using Damage = std::function<void(Model&)>;

enum SampleLayer { Convolution, Transposition, Padding, Addition };

Model soundSample()
{
    ModelBuilder net;
    const TensorId x = net.pad(net.transpose(net.conv(net.input({1, 6, 6, 3}), 4, {.kernel = 3}), {0, 2, 1, 3}),
                               {0, 0, 1, 1, 1, 1, 0, 0});
    return net.finish({net.add(x, net.noise({4}, x))});
}

Operator& layerOf(Model& model, SampleLayer layer)
{
    return model.operators[static_cast<OperatorId>(layer)];
}

Tensor& operandOf(Model& model, SampleLayer layer, int position)
{
    return model.tensors[layerOf(model, layer).inputs[position]];
}

void setValues(Tensor& tensor, const std::vector<std::int64_t>& values)
{
    tensor.data = share(bytesOf(values, tensor.type));
}

void addDamage(const char* expected, const Damage& damage)
{
    QTest::newRow(expected) << damage;
}

void addTensorDamage()
{
    addDamage("has a negative size", [](Model& m) { operandOf(m, Convolution, 0).shape[1] = -1; });
    addDamage("beyond Weir's limit", [](Model& m) { operandOf(m, Convolution, 0).shape = Shape(4, 1 << 30); });
    addDamage("it has 9 axes", [](Model& m) { operandOf(m, Convolution, 0).shape = Shape(9, 1); });
    addDamage("tensor 1 ('weights_1'): its buffer has 5 bytes",
              [](Model& m) { operandOf(m, Convolution, 1).data = share(Blob(5)); });
    addDamage("its scale is 0", [](Model& m) { operandOf(m, Addition, 0).quantisation.scales = {0}; });
    addDamage("its scale is -1", [](Model& m) { operandOf(m, Convolution, 1).quantisation.scales[2] = -1; });
    addDamage("its scale is nan", [](Model& m) { operandOf(m, Addition, 0).quantisation.scales = {std::nanf("")}; });
    addDamage("its zero point, 200, is outside",
              [](Model& m) { operandOf(m, Addition, 0).quantisation.zeroPoints = {200}; });
    addDamage("4 scales along axis 1", [](Model& m) { operandOf(m, Convolution, 1).quantisation.axis = 1; });
    addDamage("4 scales but 2 zero points",
              [](Model& m) { operandOf(m, Convolution, 1).quantisation.zeroPoints.resize(2); });
    addDamage("in all, and Weir's limit", [](Model& m) { m.tensors.resize(100, {.shape = {1 << 27}}); });
}

void addGraphDamage()
{
    addDamage("operator 3 (ADD): input 1 is tensor 99",
              [](Model& m) { layerOf(m, Addition).inputs[1] = TensorId{99}; });
    addDamage("output 0 is tensor -1", [](Model& m) { layerOf(m, Addition).outputs[0] = none<TensorId>; });
    addDamage("the graph's output 0 is tensor 50", [](Model& m) { m.outputs = {TensorId{50}}; });
    addDamage("the graph has a cycle", [](Model& m) { layerOf(m, Padding).inputs[0] = m.outputs[0]; });
    addDamage("has no data and is never written", [](Model& m) { operandOf(m, Convolution, 1).data = nullptr; });
    addDamage("already has a value",
              [](Model& m) { layerOf(m, Transposition).outputs = layerOf(m, Convolution).outputs; });
    addDamage("is listed twice", [](Model& m) { m.inputs.push_back(m.inputs[0]); });
    addDamage("), is never written", [](Model& m) { m.operators.pop_back(); });
    addDamage("calls subgraph 1",
              [](Model& m) { m.operators.add({.code = OpCode::CallOnce, .options = {.subgraph = 1}}); });
    addDamage("call each other in a circle",
              [](Model& m) { m.addSubgraph({.operators = {{.code = OpCode::CallOnce, .options = {.subgraph = 1}}}}); });
}

void addOperatorDamage()
{
    addDamage("its output is 1x6x6x4, but its inputs give 1x3x6x4",
              [](Model& m) { layerOf(m, Convolution).options.strideHeight = 2; });
    addDamage("its stride is 0", [](Model& m) { layerOf(m, Convolution).options.strideWidth = 0; });
    addDamage("do not suit an input of depth 5", [](Model& m) { operandOf(m, Convolution, 0).shape[3] = 5; });
    addDamage("where 4 axes are needed", [](Model& m) { operandOf(m, Convolution, 0).shape = {6, 6, 3}; });
    addDamage("input 1 is missing", [](Model& m) { layerOf(m, Convolution).inputs.resize(1); });
    addDamage("it has 108 biases for 4",
              [](Model& m) { layerOf(m, Convolution).inputs[2] = layerOf(m, Convolution).inputs[1]; });
    addDamage("its fused activation, 9",
              [](Model& m) { layerOf(m, Addition).options.activation = FusedActivation{9}; });
    addDamage("names axis 1 twice", [](Model& m) { setValues(operandOf(m, Transposition, 1), {0, 1, 1, 3}); });
    addDamage("names axis 7", [](Model& m) { setValues(operandOf(m, Transposition, 1), {0, 7, 1, 3}); });
    addDamage("it pads by -1", [](Model& m) { setValues(operandOf(m, Padding, 1), {0, 0, -1, 3, 1, 1, 0, 0}); });
    addDamage("an axis of size 4294967300",
              [](Model& m) { setValues(operandOf(m, Padding, 1), {0, 0, 2147483647, 2147483647, 1, 1, 0, 0}); });
    addDamage("cannot be broadcast", [](Model& m) { operandOf(m, Addition, 1).shape = {2, 2}; });
    addDamage("it mixes int8 with int16", [](Model& m) { m.tensors[m.outputs[0]].type = DataType::Int16; });
}

} // namespace

class TestValidate : public QObject {
    Q_OBJECT

private slots:
    void aSoundModelPasses() { QVERIFY(validate(soundSample())); }

    /// A row's name is part of the message that it must give.
    void damageIsNamed_data()
    {
        QTest::addColumn<Damage>("damage");
        addTensorDamage();
        addGraphDamage();
        addOperatorDamage();
    }

    void damageIsNamed()
    {
        QFETCH(Damage, damage);
        Model model = soundSample();
        damage(model);
        WEIR_VERIFY_HOLDS(test::errorOf(validate(model)), QTest::currentDataTag());
    }

    void namesStayOnOneShortLine()
    {
        QCOMPARE(inQuotes("a\nb\x1b"), "'a?b?'");
        QCOMPARE(inQuotes(std::string(79, 'x') + "é"), "'" + std::string(79, 'x') + "...'");
    }
};

WEIR_TEST(TestValidate)
#include "test_validate.moc"
