#include "lower/form.h"
#include "lower/lowered.h"
#include "lower/tflite/manual.h"
#include "support/runner.h"

using namespace weir;
using program::KernelKind;
using test::Lowered;

namespace {

npu::Capabilities usual()
{
    return npu::capabilitiesOf(Accelerator::U55x128);
}

Model modelNamed(const char* name)
{
    return *test::caseNamed(name).model();
}

} // namespace

/// Lowering for NPUs that do not exist. Each result is checked against their capabilities, and must still be exact.
class TestCapabilities : public QObject {
    Q_OBJECT

private slots:
    void withoutAKernelTheNextFormIsTaken()
    {
        const Model model = modelNamed("ops/leaky_relu_same_scale_i16");
        WEIR_VERIFY_LOWERED(Lowered(model), "lrelu");
        npu::Capabilities capabilities = usual();
        capabilities.kernels.erase(KernelKind::LeakyRelu);
        WEIR_VERIFY_LOWERED(Lowered(model, {&capabilities}), "average average max");
    }

    void withoutUpscalingResizesTakeOtherForms()
    {
        npu::Capabilities capabilities = usual();
        capabilities.upscalingKernels.clear();
        for (const char* name : {"ops/resize_bilinear_x2", "ops/resize_nearest_x2"}) {
            QCOMPARE(Lowered(modelNamed(name)).kernel(0).window.upscale, program::Upscale::Nearest);
            const Lowered lowered(modelNamed(name), {&capabilities});
            WEIR_VERIFY_EMPTY(lowered.fault());
            QCOMPARE(lowered.cpuOperators(), 0);
            QCOMPARE(lowered.kernel(0).window.upscale, program::Upscale::None);
        }
    }

    void withoutAnyFormItStaysOnTheCpu()
    {
        npu::Capabilities capabilities = usual();
        capabilities.kernels.erase(KernelKind::Clz);
        ModelBuilder net;
        const Lowered lowered(net.finish({net.softmax(net.input({1, 10}))}), {&capabilities});
        WEIR_VERIFY_LOWERED(lowered, "cpu");
        WEIR_VERIFY_HOLDS(lowered.outcome(0).reason.rule, "lacks a kernel");
        WEIR_VERIFY_HOLDS(lower::tflite::operatorManual(), "fixed-point steps in");
        QVERIFY(lower::tflite::operatorManual({{"U55", &capabilities}}).find("fixed-point steps in") ==
                std::string::npos);
    }

    void aFormWhoseConditionBreaksGivesWayToTheNext()
    {
        const auto formFinding = [](const lower::Finding& finding) {
            return lower::Form{"", {{"A rule.", "A remedy.", [=](const lower::OperatorContext&) { return finding; }}}};
        };
        const Model model = modelNamed("ops/conv_1x1");
        const lower::LoweringSettings settings;
        const lower::OperatorContext context{model, model.operators.front(), settings};
        std::vector forms = {formFinding("First."), formFinding("Second.")};
        QCOMPARE(lower::chooseForm(forms, context).error().finding, "Second.");
        forms.resize(4, formFinding(std::nullopt));
        QCOMPARE(lower::chooseForm(forms, context).value(), &forms[2]);
    }

    void aReasonTakesItsNumbersFromTheCapabilities()
    {
        npu::Capabilities capabilities = usual();
        capabilities.maxFilterHeight = 4;
        capabilities.maxFilterArea = 1000;
        ModelBuilder net;
        const Model model = net.finish({net.conv(net.input({1, 8, 8, 32}), 8, {.kernel = 5})});
        WEIR_VERIFY_LOWERED(Lowered(model), "conv");
        const Lowered lowered(model, {&capabilities});
        WEIR_VERIFY_LOWERED(lowered, "cpu");
        WEIR_VERIFY_HOLDS(lowered.outcome(0).reason.rule, "at most 4 on its shorter side and 1,000 in area");
    }

    void tighterLimitsTakeMoreKernels()
    {
        npu::Capabilities capabilities = usual();
        capabilities.maxSize = 16;
        capabilities.maxStride = 1;
        ModelBuilder net;
        const TensorId x = net.input({1, 20, 6, 8});
        const Model model = net.finish({net.depthwise(net.add(x, x), {.kernel = 3, .stride = 2})});
        WEIR_VERIFY_LOWERED(Lowered(model), "average depthwise");
        const Lowered lowered(model, {&capabilities});
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE(lowered.cpuOperators(), 0);
        QCOMPARE(lowered.graph.operations.count(), 2 + 2 * 3);
    }

    void aTableIsFusedOnlyWhereTheNpuHasOne()
    {
        npu::Capabilities capabilities = usual();
        capabilities.tables[1].after.erase(KernelKind::Convolution);
        ModelBuilder net;
        const Model model = net.finish({net.apply(OpCode::Tanh, {net.conv(net.input({1, 8, 8, 8}), 8)})});
        WEIR_VERIFY_LOWERED(Lowered(model), "conv");
        WEIR_VERIFY_LOWERED(Lowered(model, {&capabilities}), "conv average");
    }
};

WEIR_TEST(TestCapabilities)
#include "test_capabilities.moc"
