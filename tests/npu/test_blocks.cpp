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

    void skippingSettledJobsChangesNoTime()
    {
        std::mt19937 random(2);
        for (int jobs = 100; jobs < 600; ++jobs) {
            const auto draw = [&](unsigned most) { return static_cast<Cycles>(random() % most) / 3; };
            const std::array<Cycles, 3> times = {1 + draw(90), draw(90), draw(600)};
            const auto runJob = [&](npu::PipelineStages<3>& stages) {
                const auto [fetch, mac, latency] = times;
                stages.fetchEnd = std::max(stages.fetchEnd, stages.inputFree[1]) + fetch;
                stages.macEnd = std::max(stages.fetchEnd + latency, stages.macEnd) + mac;
                npu::pushNewest(stages.inputFree, stages.macEnd);
            };
            npu::PipelineStages<3> oneByOne = {.macEnd = draw(900)};
            npu::PipelineStages<3> skipping = oneByOne;
            for (int job = 0; job < jobs; ++job) {
                runJob(oneByOne);
            }
            int run = 0;
            skipping.repeatJobs(jobs, [&] {
                ++run;
                runJob(skipping);
            });
            QCOMPARE_LT(std::abs(skipping.macEnd - oneByOne.macEnd), 1e-5);
            QCOMPARE_LT(std::abs(skipping.fetchEnd - oneByOne.fetchEnd), 1e-5);
            QCOMPARE_LT(run, jobs / 2);
        }
    }

    void rememberingRepeatedKernelsChangesNoTime()
    {
        const npu::u55::Hardware system = hardware();
        std::vector<program::Kernel> kernels = {convolution({2, 48, 8}, 3, 3, 2), convolution({2, 16, 128}, 64, 1, 1),
                                                convolution({1, 1, 16}, 128, 1, 1)};
        for (program::Kernel& kernel : kernels) {
            kernel.block = npu::u55::searchBlocks(kernel, system).front().setup.block;
            kernel.shram = npu::u55::shramLayout(kernel, system.spec()).value();
        }
        npu::u55::RepeatedKernels repeats;
        npu::u55::Pipeline remembering(system, &repeats);
        npu::u55::Pipeline plain(system);
        std::mt19937 random(3);
        for (std::size_t index = 0; index < 6000; ++index) {
            // Steady rounds, now and then disturbed by what a kernel waits for or by how it differs.
            program::Kernel kernel = kernels[index % kernels.size()];
            kernel.ofm.bases[0] = 16 * static_cast<Bytes>(index);
            kernel.blockDependency = random() % 20 == 0 ? 3 : 1;
            kernel.weights.region = random() % 20 == 0 ? program::arenaRegion : program::constantsRegion;
            const int words = random() % 20 == 0 ? static_cast<int>(random() % 2000) : 20;
            const npu::CommandTiming wanted = plain.run(kernel, words);
            const npu::CommandTiming found = remembering.run(kernel, words);
            QCOMPARE_LT(std::abs(found.start - wanted.start) + std::abs(found.end - wanted.end), 1e-3);
            QVERIFY(found.portBytes == wanted.portBytes && found.macCycles == wanted.macCycles);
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
