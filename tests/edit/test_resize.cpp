#include "edited.h"
#include "reference/interpreter.h"
#include "report/edits.h"
#include "support/compiled.h"
#include "support/model_builder.h"
#include "verify/run.h"
#include "verify/verification.h"

using namespace weir;
using namespace weir::test;

namespace {

ModelEdits sized(int height, int width)
{
    return {.inputSize = ImageSize{height, width}};
}

/// With every kind of size that a converter writes as a constant. One seed gives the same weights at any size.
Model builtAt(int height, int width)
{
    ModelBuilder net;
    const TensorId top = net.conv(net.input({1, height, width, 3}), 8, {.kernel = 3});
    const TensorId low = net.conv(top, 8, {.kernel = 3, .stride = 2});
    const TensorId up = net.apply(OpCode::ResizeNearestNeighbor, {low, net.integers({height, width})});
    const TensorId sum = net.add(net.add(top, up), net.transposeConv(low, 8, {.kernel = 3, .stride = 2}));
    const TensorId half =
        net.apply(OpCode::Slice, {sum, net.integers({0, 0, 0, 4}), net.integers({1, height, width, 4})});
    const TensorId evenRows =
        net.apply(OpCode::StridedSlice,
                  {half, net.integers({0, 0, 1, 0}), net.integers({1, height, width, 4}), net.integers({1, 2, 2, 1})});
    const TensorId pooled =
        net.averagePool(sum, {.kernel = height, .padding = PaddingMode::Valid, .kernelWidth = width});
    return net.finish({net.reshape(evenRows, {1, height * width / 2, 2}), net.dense(net.reshape(pooled, {1, 8}), 5)});
}

} // namespace

class TestResize : public QObject {
    Q_OBJECT

private slots:
    /// On the CPU too, where the file must hold the new sizes.
    void givesTheModelThatWasBuiltAtThatSize()
    {
        const auto source = loadBuilt(builtAt(8, 12));
        for (const ImageSize size : {ImageSize{16, 10}, {4, 6}}) {
            const auto expected = loadBuilt(builtAt(size.height, size.width));
            const Values inputs = seededInputs(*expected, 1);
            Settings settings = settingsWith({.inputSize = size});
            for (const bool isOnCpu : {false, true}) {
                for (const Operator& op : isOnCpu ? source->operators : IdVector<OperatorId, Operator>()) {
                    settings.ignoredOps.insert(op.code);
                }
                const Model exported = exportOf(*compiled(source, settings));
                QVERIFY(verify::run(exported, inputs).value().outputs ==
                        reference::runModel(*expected, inputs).value());
                QCOMPARE(exported.tensors[exported.outputs[0]].shape, expected->tensors[expected->outputs[0]].shape);
            }
        }
    }

    void convertedModelsFollow()
    {
        QCOMPARE(verifiedInterfaceOf(caseNamed("nets/unet_skips").model(), sized(32, 24)),
                 "int8 1x32x24x3 -> int8 1x32x24x3");
        QCOMPARE(verifiedInterfaceOf(caseNamed("nets/yolo_neck").model(), sized(32, 96)),
                 "int8 1x32x96x3 -> int8 1x96x7, int8 1x384x7");
    }

    void channelsMayComeFirst()
    {
        ModelBuilder net;
        const TensorId x = net.convert(net.input({1, 8, 6, 5}, DataType::Float32), DataType::Int8);
        const auto source = loadBuilt(net.finish({net.conv(net.transpose(x, {0, 2, 3, 1}), 4, {.kernel = 3})}));
        ModelEdits edits = sized(4, 10);
        QCOMPARE(verifiedInterfaceOf(source, edits), "float32 1x8x4x10 -> int8 1x4x10x4");
        edits.integerIo = edits.channelsLast = true;
        QCOMPARE(verifiedInterfaceOf(source, edits), "int8 1x4x10x8 -> int8 1x4x10x4");
    }

    void anOpenSizeCanBeGiven()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 1, 1, 3});
        const TensorId y = net.conv(x, 4, {.kernel = 3, .stride = 2});
        net[x].shapeSignature = {1, openSize, openSize, 3};
        net[y].shapeSignature = {1, openSize, openSize, 4};
        QCOMPARE(verifiedInterfaceOf(loadBuilt(net.finish({y})), sized(8, 6)), "int8 1x8x6x3 -> int8 1x4x3x4");
    }

    void theOperatorThatFixesTheSizeIsNamed()
    {
        const auto refusalAfter = [](ImageSize size, const std::function<TensorId(ModelBuilder&, TensorId)>& layer) {
            ModelBuilder net;
            const TensorId x = net.conv(net.input({1, 8, 8, 3}), 4);
            return refusalOf(loadBuilt(net.finish({layer(net, x)})), {.inputSize = size});
        };
        using Net = ModelBuilder;
        // Twice the size would pass for a batch of four.
        WEIR_VERIFY_HOLDS(refusalAfter({16, 16}, [](Net& net, TensorId x) { return net.dense(x, 2); }),
                          "--resize-input 16x16: operator 1 (FULLY_CONNECTED) fixes the size: its weights take 256");
        WEIR_VERIFY_HOLDS(refusalAfter({16, 16}, [](Net& net, TensorId x) { return net.reshape(x, {1, 2, 32, 4}); }),
                          "operator 1 (RESHAPE) fixes");
        WEIR_VERIFY_HOLDS(
            refusalAfter({1, 8}, [](Net& net, TensorId x) { return net.add(x, net.noise({1, 8, 8, 4}, x)); }),
            "operator 1 (ADD) fixes");
        WEIR_VERIFY_HOLDS(refusalAfter({16, 16},
                                       [](Net& net, TensorId x) {
                                           return net.apply(OpCode::ResizeBilinear, {x, net.integers({11, 11})});
                                       }),
                          "operator 1 (RESIZE_BILINEAR) fixes");
        WEIR_VERIFY_HOLDS(refusalAfter({16, 16},
                                       [](Net& net, TensorId x) {
                                           return net.apply(OpCode::Slice, {x, net.integers({0, 4, 0, 0}),
                                                                            net.integers({1, 4, 8, 4})});
                                       }),
                          "operator 1 (SLICE) fixes");
        WEIR_VERIFY_HOLDS(refusalAfter({2, 2},
                                       [](Net& net, TensorId x) {
                                           return net.conv(x, 4, {.kernel = 3, .padding = PaddingMode::Valid});
                                       }),
                          "its output would be empty");
        WEIR_VERIFY_HOLDS(refusalAfter({4, 4},
                                       [](Net& net, TensorId x) {
                                           return net.applyAs({.inputs = {x}, .customCode = "Decode"}, {.shape = {4}});
                                       }),
                          "operator 1 ('Decode') fixes");
        WEIR_VERIFY_HOLDS(refusalAfter({1 << 20, 1 << 20}, [](Net&, TensorId x) { return x; }), "beyond Weir's limit");
        WEIR_VERIFY_HOLDS(refusalOf(caseNamed("ops/fc_basic").model(), sized(4, 4)), "no input is an image");
    }

    void aCutFreesTheSize()
    {
        const auto source = caseNamed("nets/dynamic_batch_flatten").model();
        ModelEdits edits = sized(12, 16);
        WEIR_VERIFY_HOLDS(refusalOf(source, edits), "(FULLY_CONNECTED) fixes");
        edits.cutAt = {indexText(source->operators.at(6).outputs[0])};
        QCOMPARE(verifiedInterfaceOf(source, edits), "int8 1x12x16x3 -> int8 1x144");
    }

    void everythingSaysThatAccuracyIsUnchecked()
    {
        const auto source = loadBuilt(builtAt(8, 12));
        const SharedCompilation result = compiledWith(source, sized(4, 6));
        WEIR_VERIFY_HOLDS(result->warnings.at(0), "Check its accuracy again");
        WEIR_VERIFY_HOLDS(report::editNotes(*result).at(0), "from 8x12 to 4x6");
        WEIR_VERIFY_HOLDS(report::editNotes(*result).at(2), "Output 0 is now int8 1x12x2, not int8 1x48x2.");
        WEIR_VERIFY_HOLDS(verify::verifyModel(exportOf(*result), {.source = result->model}).value().summary,
                          "resized to 4x6 too, so this says nothing of accuracy");
        WEIR_VERIFY_HOLDS(compiledWith(source, sized(8, 12))->warnings.at(0), "changes nothing");
    }
};

WEIR_TEST(TestResize)
#include "test_resize.moc"
