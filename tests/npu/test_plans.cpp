#include "npu/npu.h"
#include "support/profiles.h"
#include "support/runner.h"

#include <QTest>

#include <algorithm>

using namespace weir;

/// What the scheduler relies on, asked of every accelerator through the interface alone.
class TestPlans : public QObject {
    Q_OBJECT

    static program::Kernel kernelOf(program::KernelKind kind)
    {
        const program::FeatureMap map = {.width0 = 16, .height0 = 16, .height1 = 16, .strideY = 1024, .strideX = 64};
        return {
            .arithmetic = {.kind = kind}, .size = {16, 16, 64}, .ifmDepth = 64, .ifm = map, .ifm2 = map, .ofm = map};
    }

private slots:
    void addressesAndScalesAreNoPartOfAQuery()
    {
        const program::Kernel kernel = kernelOf(program::KernelKind::Add);
        program::Kernel other = kernel;
        other.ifm.bases[0] = 4096;
        other.ofm.zeroPoint = 3;
        other.arithmetic.outputScale = {5, 7};
        QVERIFY(npu::queryOf(other) == npu::queryOf(kernel));
        other.ifm2.region = program::cacheRegion;
        QVERIFY(npu::queryOf(other) != npu::queryOf(kernel));
    }

    void plansComeBestFirstAndKeepToAWantedDepth()
    {
        for (const Accelerator accelerator : allAccelerators) {
            const auto device = npu::makeNpu(defaultTarget(accelerator));
            npu::KernelQuery query = npu::queryOf(kernelOf(program::KernelKind::Convolution));
            query.weightBytes = 4096;
            const std::vector<npu::KernelPlan> all = device->plans(query);
            QVERIFY(std::ranges::is_sorted(all, {}, &npu::KernelPlan::score));

            query.blockDepth = 32;
            const std::vector<npu::KernelPlan> some = device->plans(query);
            QVERIFY(!some.empty() && some.size() < all.size());
            QVERIFY(
                std::ranges::all_of(some, [](const npu::KernelPlan& plan) { return plan.setup.block.depth == 32; }));
        }
    }

    void blocksThatShareTheirInputAreCostedAsTheyAreTimed()
    {
        // Its arena is in DRAM, so the first block at each position waits long.
        const auto device = npu::makeNpu(test::profileNamed("u85-1024-ded").target);
        program::Kernel kernel = kernelOf(program::KernelKind::Convolution);
        kernel.size = {40, 40, 128};
        kernel.ifmDepth = 32;
        kernel.ifm.region = program::arenaRegion;
        kernel.ofm.region = program::cacheRegion;
        npu::KernelQuery query = npu::queryOf(kernel);
        query.weightsRegion = program::cacheRegion;
        query.weightBytes = 4096;
        for (const npu::KernelPlan& plan : device->plans(query)) {
            program::Kernel planned = npu::kernelsLike(query).front();
            planned.weights.cores[0] = {0, query.weightBytes + plan.extraWeightBytes};
            device->applySetup(plan.setup, planned);
            const Cycles timed = device->time({.commands = {{planned}}}).end;
            QCOMPARE_LT(std::abs(plan.cost.steady + plan.cost.latency - timed), 0.15 * timed);
        }
    }

    void aFinishedStreamLoadsItsTableAndDecodesToItself()
    {
        for (const Accelerator accelerator : allAccelerators) {
            const auto device = npu::makeNpu(defaultTarget(accelerator));
            program::Kernel kernel = kernelOf(program::KernelKind::MaxPool);
            kernel.arithmetic.activation.function = program::ActivationFunction::Table;
            const npu::KernelPlan plan = device->plans(npu::queryOf(kernel)).front();
            device->applySetup(plan.setup, kernel);
            program::Segment segment = {.commands = {{kernel}, {kernel}}};
            const std::array<npu::TableUse, 2> tables = {{{0, {512, 768}}, {1, {512, 768}}}};
            device->finishStream(segment, tables, {});

            const npu::DecodedStream decoded = device->decode(segment.words);
            QCOMPARE(decoded.commands.size(), 4);
            QCOMPARE(std::get<program::Dma>(decoded.commands[0].action).source, 512);
            QVERIFY(std::holds_alternative<program::Wait>(decoded.commands[1].action));
            QVERIFY(std::get<program::Kernel>(decoded.commands[3].action).block == plan.setup.block);
            QCOMPARE_GT(device->time(segment).end, plan.cost.steady);
        }
    }
};

WEIR_TEST(TestPlans)
#include "settings/names.h"
#include "test_plans.moc"
