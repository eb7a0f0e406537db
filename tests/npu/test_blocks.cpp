#include "npu/u55/block_search.h"
#include "npu/u55/blocks.h"
#include "npu/u55/pipeline.h"
#include "support/runner.h"

#include <QTest>

#include <random>

using namespace weir;

class TestBlocks : public QObject {
    Q_OBJECT

    static program::Kernel convolution(Extent size, int inputDepth, int taps, int stride)
    {
        program::Kernel kernel = {.arithmetic = {.kind = program::KernelKind::Convolution},
                                  .window = {{taps, stride}, {taps, stride}},
                                  .size = size,
                                  .ifmDepth = inputDepth};
        kernel.partKernelFirst = npu::u55::prefersPartKernel(kernel.window, inputDepth, kernel.ifm.type);
        kernel.ifm.strideX = inputDepth;
        kernel.ofm.strideX = size.depth;
        kernel.weights.cores[0] = {0, taps * taps * inputDepth * size.depth};
        return kernel;
    }

    static npu::u55::Hardware hardware() { return npu::u55::Hardware(defaultTarget(Accelerator::U55x128)); }

private slots:
    void shramOfTheWorkedExample()
    {
        program::Kernel kernel = convolution({48, 48, 8}, 3, 3, 2);
        kernel.block = {8, 16, 8};
        QVERIFY(npu::u55::shramLayout(kernel, hardware().spec()) == (program::ShramLayout{14, 0, 14}));
        kernel.block.height = 10;
        QVERIFY(!npu::u55::shramLayout(kernel, hardware().spec()));
    }

    void slowWeightsAskForFewerPassesOverThem()
    {
        program::Kernel kernel = convolution({16, 16, 128}, 64, 1, 1);
        const int fromFlash = npu::u55::searchBlocks(kernel, hardware()).front().cost.positions;
        kernel.weights.region = kernel.scales.region = program::arenaRegion;
        QVERIFY(fromFlash < npu::u55::searchBlocks(kernel, hardware()).front().cost.positions);
    }

    void theClosedFormFollowsThePipeline()
    {
        const npu::u55::Hardware system = hardware();
        for (program::Kernel kernel : {convolution({48, 48, 8}, 3, 3, 2), convolution({16, 16, 128}, 64, 1, 1),
                                       convolution({1, 1, 640}, 128, 1, 1), convolution({14, 14, 40}, 24, 5, 1)}) {
            const npu::KernelPlan best = npu::u55::searchBlocks(kernel, system).front();
            kernel.block = best.setup.block;
            kernel.shram = npu::u55::shramLayout(kernel, system.spec()).value();
            const npu::CommandTiming timing = npu::u55::Pipeline(system).run(kernel, 0);
            const double ratio = (best.cost.steady + best.cost.latency) / (timing.end - timing.start);
            QVERIFY2(ratio > 0.9 && ratio < 1.1, std::to_string(ratio).c_str());
        }
    }

    void skippingSettledBlocksChangesNoTime()
    {
        std::mt19937 random(1);
        for (int round = 0; round < 500; ++round) {
            const auto draw = [&](unsigned most) { return static_cast<Cycles>(random() % most) / 3; };
            const std::array<Cycles, 5> times = {1 + draw(90), draw(90), draw(90), draw(600), draw(9000)};
            const auto runBlock = [&](npu::PipelineStages<3>& stages, int block) {
                const auto [fetch, mac, output, latency, writtenBefore] = times;
                stages.fetchEnd =
                    std::max({stages.fetchEnd, stages.inputFree[1], block > 2 ? writtenBefore : 0}) + fetch;
                stages.macEnd = std::max({stages.fetchEnd + latency, stages.macEnd, stages.outputEnd[1]}) + mac;
                npu::pushNewest(stages.inputFree, stages.macEnd);
                npu::pushNewest(stages.outputEnd, std::max(stages.outputEnd[0], stages.macEnd) + output);
                npu::pushNewest(stages.written, stages.outputEnd[0] + latency);
            };
            const int blocks = 1000 + round;
            npu::PipelineStages<3> oneByOne;
            for (int block = 0; block < blocks; ++block) {
                runBlock(oneByOne, block);
            }
            npu::PipelineStages<3> skipping;
            int run = 0;
            skipping.repeat(blocks, [&] { runBlock(skipping, run++); });
            QCOMPARE_LT(std::abs(skipping.written[0] - oneByOne.written[0]), 1e-5);
            QCOMPARE_LT(std::abs(skipping.fetchEnd - oneByOne.fetchEnd), 1e-5);
            QCOMPARE_LT(run, blocks / 2);
        }
    }

    void aKernelWaitsForItsWeightsOnlyIfTold()
    {
        const npu::u55::Hardware system = hardware();
        npu::u55::Pipeline pipeline(system);
        const npu::CommandTiming dma = pipeline.run(program::Dma{.length = 6400}, 7);
        // Flash gives a byte in each cycle; then come its latency of 64 and SRAM's of 32.
        QCOMPARE(dma.end - dma.issue, 6400.0 + 64 + 32);
        QCOMPARE(pipeline.run(program::Wait{program::Wait::Queue::Kernels, 0}, 1).issue, dma.issue + 4);
        QCOMPARE(pipeline.run(program::Wait{program::Wait::Queue::Dmas, 0}, 1).issue, dma.end);
    }
};

WEIR_TEST(TestBlocks)
#include "test_blocks.moc"
