#include "analyse/kernel_facts.h"
#include "analyse/macs.h"
#include "analyse/queries.h"
#include "analyse/rewrites.h"
#include "npu/npu.h"
#include "support/case_rows.h"
#include "support/compiled.h"
#include "support/model_builder.h"

#include <fmt/ranges.h>

using namespace weir;
using namespace weir::analyse;

namespace {

SharedCompilation compiledFor(const Model& model, const char* profile = "u55-128-perf")
{
    return test::compiled(test::loadBuilt(model), test::profileNamed(profile));
}

std::string rewritesText(const Compilation& c, int layer)
{
    return fmt::format("{}", fmt::join(rewritesOf(c.analysis, c.program, *c.model, LayerId{layer}), " "));
}

} // namespace

class TestFacts : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theModelsOwnAttributesAndOperands()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 16, 16, 8});
        net[x].quantisation = {{0.5F}, {-3}};
        const Model model = net.finish({net.conv(
            x, 4,
            {.kernel = 3, .stride = 2, .activation = FusedActivation::Relu6, .kernelWidth = 5, .strideWidth = 1})});
        std::string text;
        for (const Fact& fact : attributesOf(model, model.operators.front())) {
            text += fmt::format("{} {}; ", fact.name, fact.value);
        }
        QCOMPARE(text, "Kernel 3x5; Stride 2x1; Padding SAME; Activation RELU6; ");
        const std::vector<OperandFact> operands = operandsOf(model, model.operators.front());
        QCOMPARE(operands.size(), 4U);
        QCOMPARE(operands[1].role, "Weights");
        QCOMPARE(quantisationPhrase(model.tensors[operands[0].tensor].quantisation), "scale 0.5, zero point -3");
        QVERIFY(quantisationPhrase(model.tensors[operands[1].tensor].quantisation).starts_with("4 scales from "));
    }

    void foldedColumnsAreToldInTheModelsTerms()
    {
        ModelBuilder net;
        const SharedCompilation c =
            compiledFor(net.finish({net.conv(net.input({1, 48, 48, 3}), 16, {.kernel = 6, .stride = 2})}));
        WEIR_VERIFY_HOLDS(rewritesText(*c, 0), "The model's 6x6 on 48x48x3 runs as 6x3 on 48x24x6: 2 columns");
        QCOMPARE(c->analysis.operations.front().type, "convolution 6x3");
        QCOMPARE(modelTypeOf(c->analysis, *c->model, OperationId{0}), "convolution 6x6");
    }

    void aPlainLayerHasNoRewriteButNamesWhatIsFused()
    {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 8, 8, 32}), 16, {.kernel = 3});
        const SharedCompilation c = compiledFor(net.finish({net.softmax(net.apply(OpCode::Tanh, {x}))}));
        QCOMPARE(rewriteOf(c->analysis, c->program, *c->model, LayerId{0}), "");
        WEIR_VERIFY_HOLDS(rewritesText(*c, 0), "Fused into it: #1 TANH.");
        WEIR_VERIFY_HOLDS(rewritesText(*c, 2), fmt::format("as {} operations: ", c->analysis.operations.size() - 1));
    }

    void anotherKindOfKernelIsARewrite()
    {
        ModelBuilder net;
        const SharedCompilation c = compiledFor(net.finish({net.dense(net.input({1, 64}), 8)}));
        QCOMPARE(rewritesText(*c, 0), "The model's FULLY_CONNECTED, from 1x64 to 1x8, runs as convolution 1x1.");
        QCOMPARE(modelTypeOf(c->analysis, *c->model, OperationId{0}), "FULLY_CONNECTED");
    }

    void aShortListOfIntegersIsSpeltOut()
    {
        ModelBuilder net;
        QCOMPARE(valuesPhrase(net[net.integers({0, 3, 1, 2})]), "values 0, 3, 1, 2");
        QCOMPARE(valuesPhrase(net[net.input({1, 2})]), "");
    }

    void idleLanesAreCounted()
    {
        ModelBuilder net;
        const SharedCompilation c =
            compiledFor(net.finish({net.conv(net.input({1, 32, 32, 3}), 16, {.kernel = 4, .kernelWidth = 1})}));
        QCOMPARE(macLimitsOf(c->analysis, c->program, c->settings.target, LayerId{0}).at(0),
                 "3 of 8 input lanes are used.");
    }

    /// With whole blocks, the shares that are quoted must account for all of the timing model's MAC cycles.
    void theSharesMultiplyToTheUtilisationOfTheArray()
    {
        int compared = 0;
        for (const DataType type : {DataType::Int8, DataType::Int16}) {
            ModelBuilder net(type);
            TensorId x = net.conv(net.input({1, 16, 16, 20}), 40, {.kernel = 3});
            x = net.conv(net.depthwise(net.conv(x, 64), {.kernel = 5}), 12, {.kernel = 3});
            const Model model = net.finish({net.dense(x, 10)});
            for (const char* profile : {"u55-64-perf", "u55-128-perf", "u55-256-sram", "u65-512-ded"}) {
                const SharedCompilation c = compiledFor(model, profile);
                const AcceleratorSpec& spec = specOf(c->program.accelerator);
                const npu::Timing timing = npu::estimateTiming(c->program, c->settings.target);
                for (const int index : c->analysis.lanes.kernels) {
                    const Step& step = c->analysis.steps[index];
                    const auto& kernel = std::get<program::Kernel>(commandOf(c->program, step)->action);
                    if (kernel.size.height % std::min(kernel.block.height, kernel.size.height) != 0 ||
                        kernel.size.width % std::min(kernel.block.width, kernel.size.width) != 0) {
                        continue;
                    }
                    const npu::MacArrayUse use = npu::makeNpu(c->settings.target)->macArrayUse(kernel);
                    const double quoted = use.inputLanes.share() * use.outputLanes.share() * use.taps.share() *
                                          use.pixels.share() / use.cyclesPerProduct;
                    const Cycles cycles = timing.segments[step.segment].commands[step.command].macCycles;
                    const double timed = static_cast<double>(macsOf(kernel)) / (cycles * spec.cores * spec.macsPerCore);
                    QVERIFY2(std::abs(quoted / timed - 1) < 1e-6,
                             fmt::format("{}, step {}: {} against {}", profile, index, quoted, timed).c_str());
                    ++compared;
                }
            }
        }
        QCOMPARE_GT(compared, 25);
    }
};

WEIR_TEST(TestFacts)
#include "test_facts.moc"
