#include "formats/formats.h"
#include "npu/u55/decode.h"
#include "report/exports.h"
#include "support/case_rows.h"
#include "support/compiled.h"
#include "support/model_builder.h"
#include "support/runner.h"

using namespace weir;

namespace {

constexpr int constantsInput = 1;
constexpr int fastScratchInput = 3;

Model exportOf(const Compilation& compilation)
{
    return formats::readModel(compilation.file).value();
}

Tensor& regionOf(Model& compiled, int input)
{
    return compiled.tensors[compiled.operators.front().inputs.at(input)];
}

SharedCompilation inspected(const Model& compiled)
{
    return test::orThrow(inspectCompiled(std::make_shared<const Model>(compiled), {}));
}

/// A pool and a sum, which need no constants, with 16 bytes between them.
SharedCompilation poolAndSum(const Settings& settings)
{
    ModelBuilder net;
    const WindowSpec halving = {.kernel = 2, .stride = 2};
    const TensorId pooled = net.maxPool(net.input({1, 2, 2, 16}), halving);
    return test::compiled(test::loadBuilt(net.finish({net.add(pooled, net.input({1, 1, 1, 16}))})), settings);
}

} // namespace

class TestPlaceholders : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noBaseIsNullAndRegionsComeBack_data() { test::addCaseRows({"nets"}); }

    void noBaseIsNullAndRegionsComeBack()
    {
        for (const char* profile : {"u55-128-size", "u65-256-ded"}) {
            const SharedCompilation compilation = test::compiled(test::currentCase().name, profile);
            const Model file = exportOf(*compilation);
            for (const Operator& op : file.operators) {
                for (const TensorId id : isNpuOperator(op) ? op.inputs : std::vector<TensorId>()) {
                    QVERIFY(file.tensors[id].bytes() > 0);
                }
            }
            if (formats::isCompiled(file)) {
                const analyse::Totals totals = inspected(file)->analysis.totals;
                QCOMPARE(totals.cacheBytes, compilation->analysis.totals.cacheBytes);
                QCOMPARE(totals.constantBytes, compilation->analysis.totals.constantBytes);
            }
        }
    }

    void aPlaceholderIsNoCache_data() { test::addNamedRows({"Shared_Sram", "Dedicated_Sram"}); }

    void aPlaceholderIsNoCache()
    {
        Settings settings = {builtInTarget(Accelerator::U65x256, "Ethos_U65_High_End", QTest::currentDataTag()),
                             Strategy::Size};
        settings.disabled = {Technique::Cascades};
        const SharedCompilation compilation = poolAndSum(settings);
        WEIR_VERIFY_HOLDS(report::cSources(*compilation, {"n"}).header, "#define N_CACHE_BYTES 0\n");
        Model file = exportOf(*compilation);
        QCOMPARE(regionOf(file, constantsInput).bytes(), 16);
        QCOMPARE(regionOf(file, fastScratchInput).bytes(), 16);
        // The second size is that of Weir 0.1.0.
        for (const int size : {16, 0}) {
            regionOf(file, fastScratchInput).shape = {size};
            const SharedCompilation read = inspected(file);
            QCOMPARE(read->program.cacheBytes, 0);
            QCOMPARE(read->analysis.totals.constantBytes, 0);
            QCOMPARE(read->settings.target.mode(), MemoryMode::SharedSram);
        }
    }

    void aCacheOfSixteenBytesIsOne()
    {
        Settings settings = test::profileNamed("u65-256-ded");
        settings.limit = 16;
        const SharedCompilation compilation = poolAndSum(settings);
        QCOMPARE(compilation->program.cacheBytes, 16);
        const SharedCompilation read = inspected(exportOf(*compilation));
        QCOMPARE(read->analysis.totals.cacheBytes, 16);
        QCOMPARE(read->settings.target.mode(), MemoryMode::DedicatedSram);
    }
};

WEIR_TEST(TestPlaceholders)
#include "test_placeholders.moc"
