#include "compiled.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::test;

namespace {

std::shared_ptr<const Model> convolutionOf(const Shape& input, int depth, const WindowSpec& window)
{
    ModelBuilder net;
    return loadBuilt(net.finish({net.conv(net.input(input), depth, window)}));
}

std::ptrdiff_t kernelsThatKeepSums(const Compilation& compilation)
{
    return std::ranges::count_if(commandsOf<program::Kernel>(compilation), [](const program::Command& command) {
        return std::get<program::Kernel>(command.action).arithmetic.keepsSums;
    });
}

} // namespace

class TestWideStrides : public QObject {
    Q_OBJECT

private slots:
    void phasesReadTheWeightsOnce_data()
    {
        QTest::addColumn<std::shared_ptr<const Model>>("model");
        QTest::newRow("patches") << convolutionOf({1, 64, 64, 3}, 64, {.kernel = 8, .stride = 8});
        QTest::newRow("a width that does not fold") << convolutionOf({1, 33, 31, 24}, 40, {.kernel = 6, .stride = 4});
    }

    void phasesReadTheWeightsOnce()
    {
        QFETCH(const std::shared_ptr<const Model>, model);
        Settings settings = profileNamed("u85-256-perf");
        const auto bytesOf = [&](TensorId id) { return roundUp(model->tensors[id].bytes(), alignment); };
        settings.limit = bytesOf(model->inputs.front()) + bytesOf(model->outputs.front());
        const SharedCompilation phased = compileAndVerify(model, settings);
        QCOMPARE_GT(kernelsThatKeepSums(*phased), 0);
        QCOMPARE_LT(phased->analysis.totals.portBytes[1], 1.2 * phased->analysis.totals.flashBytes);

        settings.avoided = {Behaviour::KeptSumsOfWindows};
        const SharedCompilation byRows = compileAndVerify(model, settings);
        QCOMPARE(kernelsThatKeepSums(*byRows), 0);
        QCOMPARE_LT(cyclesOf(*phased), 0.5 * cyclesOf(*byRows));
        QCOMPARE(phased->analysis.totals.macs, byRows->analysis.totals.macs);
    }

    void aStripeMayHaveSeveralRows()
    {
        Settings settings = profileNamed("u85-256-perf");
        settings.pins = {{PinKind::StripeHeight, OperatorId{0}, 3}};
        const SharedCompilation result =
            compileAndVerify(convolutionOf({1, 36, 36, 8}, 16, {.kernel = 5, .stride = 4}), settings);
        QCOMPARE(result->program.notes.value().operations.front().stripeRows, 3);
    }
};

WEIR_TEST(TestWideStrides)
#include "test_wide_strides.moc"
