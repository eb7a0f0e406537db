#include "corpus.h"
#include "support/compiled.h"
#include "support/judge.h"
#include "support/model_builder.h"
#include "support/runner.h"

using namespace weir;
using program::Kernel;

namespace {

/// How many of the export's kernels `matches` holds for. Throws unless the export is exact and legal.
int kernelsThat(const std::function<bool(const Kernel&)>& matches, const Model& source, const Settings& settings)
{
    const auto model = test::loadBuilt(source);
    Compiler compiler(model);
    const test::Judgement judgement =
        test::judge(compiler, settings, {test::referenceSet(*model, test::seededInputs(*model, 1))});
    if (!judgement.fault.empty() || judgement.cpuOperators > 0) {
        throw std::runtime_error("Wrong, or not all on the NPU. " + judgement.fault);
    }
    int count = 0;
    for (const program::Command& command : judgement.compilation->program.segments.front().commands) {
        const auto* kernel = std::get_if<Kernel>(&command.action);
        count += kernel != nullptr && matches(*kernel) ? 1 : 0;
    }
    return count;
}

Settings without(Technique technique, Settings settings)
{
    settings.disabled.insert(technique);
    return settings;
}

} // namespace

/// That the search takes what only a U85 offers.
class TestU85Choices : public QObject {
    Q_OBJECT

private slots:
    void aResidualSumIsChained()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 24, 24, 32});
        const Model model = net.finish({net.add(net.conv(x, 32, {.kernel = 3}), x)});
        const Settings settings = test::profileNamed("u85-256-perf");
        QCOMPARE_GT(kernelsThat(&Kernel::isChainLink, model, settings), 0);
        QCOMPARE(kernelsThat(&Kernel::isChainLink, model, without(Technique::Chaining, settings)), 0);
    }

    void aSumIsChainedToTheBranchThatHidesIt()
    {
        ModelBuilder net;
        const TensorId x = net.input({1, 24, 24, 24});
        const TensorId main = net.conv(x, 32, {.kernel = 3});
        const Model model = net.finish({net.add(main, net.conv(x, 32))});
        const auto headsWith = [](int taps) {
            return [=](const Kernel& kernel) { return kernel.ofm.isChained() && kernel.window.y.taps == taps; };
        };
        QCOMPARE_GT(kernelsThat(headsWith(3), model, test::profileNamed("u85-256-perf")), 0);
        QCOMPARE(kernelsThat(headsWith(1), model, test::profileNamed("u85-256-perf")), 0);
    }

    void aShallowSumIsChainedToo()
    {
        ModelBuilder net;
        TensorId x = net.input({1, 48, 48, 8});
        for (int block = 0; block < 4; ++block) {
            x = net.add(net.conv(x, 8, {.kernel = 5}), x);
        }
        QCOMPARE_GE(kernelsThat(&Kernel::isChainLink, net.finish({x}), test::profileNamed("u85-256-perf")), 4);
    }

    void aDepthSliceCanBeginWithAnOddBlock()
    {
        ModelBuilder net;
        const Model model = net.finish({net.conv(net.conv(net.input({1, 24, 24, 8}), 160), 96, {.kernel = 3})});
        Settings settings = test::profileNamed("u85-256-perf");
        settings.limit = 24 * 24 * (160 + 96) + 50 * 1024;
        const auto isOneBlockOfSeveralJobs = [](const Kernel& kernel) {
            return kernel.ifmDepth == 160 && kernel.size.depth == 16;
        };
        QCOMPARE(kernelsThat(isOneBlockOfSeveralJobs, model, settings), 6);
    }

    void aFirstLayerIsNotUnfoldedAheadOfALongChain()
    {
        const auto model = test::caseNamed("nets/cascade_elementwise").model();
        Compiler compiler(model);
        const Settings settings = test::profileNamed("u85-256-perf");
        const auto secondsWith = [&](const Settings& each) {
            return test::orThrow(compiler.compileOnce(each))->analysis.totals.seconds;
        };
        QCOMPARE_LT(secondsWith(settings), 0.92 * secondsWith(without(Technique::Chaining, settings)));
    }

    void weightsThatHoldUpTheMacsAreFast()
    {
        ModelBuilder net;
        const Model model = net.finish({net.conv(net.input({1, 2, 2, 128}), 128, {.kernel = 3})});
        const Settings settings = test::profileNamed("u85-512-sram");
        const auto isFast = [](const Kernel& kernel) { return kernel.weightCoding.isFast; };
        QCOMPARE_GT(kernelsThat(isFast, model, settings), 0);
        QCOMPARE(kernelsThat(isFast, model, without(Technique::FastWeights, settings)), 0);
    }

    void twoZerosInFourAreSkipped()
    {
        ModelBuilder net;
        const TensorId y = net.conv(net.input({1, 16, 16, 64}), 32, {.kernel = 3});
        const Settings settings = test::profileNamed("u85-256-perf");
        const auto isSparse = [](const Kernel& kernel) { return kernel.weightCoding.isSparse; };
        QCOMPARE(kernelsThat(isSparse, net.finish({y}), settings), 0);

        Tensor& weights = net[net.lastOperator().inputs[1]];
        std::vector<std::int64_t> values = integersOf(weights);
        for (std::size_t i = 0; i < values.size(); i += 2) {
            values[i] = 0;
        }
        weights.data = share(bytesOf(values, weights.type));
        QCOMPARE_GT(kernelsThat(isSparse, net.finish({y}), settings), 0);
    }

    void aProductOfActivationsIsNative()
    {
        ModelBuilder net;
        const TensorId y = net.apply(OpCode::BatchMatmul, {net.input({1, 40, 32}), net.input({1, 32, 24})});
        const auto isProduct = [](const Kernel& kernel) {
            return kernel.arithmetic.kind == program::KernelKind::MatrixProduct;
        };
        QCOMPARE_GT(kernelsThat(isProduct, net.finish({y}), test::profileNamed("u85-256-perf")), 0);
    }
};

WEIR_TEST(TestU85Choices)
#include "test_u85_choices.moc"
