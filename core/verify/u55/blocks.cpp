#include "verify/u55/blocks.h"

#include "npu/disassembly.h"
#include "verify/u55/chip.h"

#include <algorithm>

// The banks that a block needs are worked out from its size, and compared with those that the kernel gives it. The
// safe BLOCKDEP is found by laying the first few input fetches of a kernel over the last few output blocks of the one
// before: the nearest pair that shares a byte sets the limit.

namespace weir::verify::u55 {
namespace {

constexpr int outputBanks = 2;
constexpr int windowPiece = 8;
constexpr int largestBlockDependency = 3;

constexpr UnconfirmedBehaviour spareAccumulatorBanks{"spare-accumulator-banks",
                                                     "A kernel has more accumulator banks than its block needs."};
constexpr UnconfirmedBehaviour largeUnaryBlock{
    "large-unary-block", "An elementwise kernel with one input fills more than half of the input banks.", true};

int inputBlockSide(int side, const program::WindowAxis& axis, program::Upscale upscale, int microSide)
{
    int span = (side - 1) * axis.stride + std::min(axis.extent(), windowPiece);
    if (upscale != program::Upscale::None) {
        span = ceilDiv(upscale == program::Upscale::Nearest ? span + 1 : span, 2);
    }
    return roundUp(span, microSide);
}

int inputBlockDepth(const program::Kernel& kernel)
{
    if (!program::sumsOverDepth(kernel.arithmetic.kind)) {
        return kernel.block.depth;
    }
    if (program::bytesOf(kernel.ifm.type) == 2) {
        return roundUp(std::min(kernel.ifmDepth, 16), 4);
    }
    return roundUp(std::min(kernel.ifmDepth, kernel.partKernelFirst ? 16 : 32), 8);
}

/// For two copies of a block.
int banksFor(Bytes bytes, int granule)
{
    return roundUp(2 * static_cast<int>(ceilDiv(bytes, bankBytes)), granule);
}

int inputGranule(const program::Kernel& kernel, const ChipSpec& npu)
{
    return kernel.ifm.type == program::ElementType::Int32 ? 2 * npu.ifmGranule : npu.ifmGranule;
}

int inputBanks(const program::Kernel& kernel, const ChipSpec& npu)
{
    const program::Window& window = kernel.window;
    const Bytes rows = inputBlockSide(kernel.block.height, window.y, window.upscale, npu.microBlock.height);
    const Bytes columns = inputBlockSide(kernel.block.width, window.x, window.upscale, npu.microBlock.width);
    return banksFor(rows * columns * roundUp(inputBlockDepth(kernel) * program::bytesOf(kernel.ifm.type), 8),
                    inputGranule(kernel, npu));
}

void checkBlockShape(const program::Kernel& kernel, const ChipSpec& npu, FindingsLog& log)
{
    const Extent block = kernel.block;
    const Extent micro = npu.microBlock;
    if (block.height % micro.height != 0 || block.width % micro.width != 0 || block.depth % micro.depth != 0) {
        log.violation("block-shape", "The block, {}x{}x{}, is not made of whole {}x{}x{} micro-blocks.", block.height,
                      block.width, block.depth, micro.height, micro.width, micro.depth);
    } else if (block.depth % program::brickDepth != 0 && block.depth < kernel.size.depth) {
        log.violation("block-shape", "The block cuts the {} channels at {}, which is not a multiple of 16.",
                      kernel.size.depth, block.depth);
    }
}

void checkWindowedBanks(const program::Kernel& kernel, const ChipSpec& npu, int top, FindingsLog& log)
{
    const bool wide = kernel.arithmetic.wideAccumulators;
    const bool isOneRow = npu.microBlock.height == 2 && kernel.size.height == 1 && kernel.window.y.extent() == 1;
    const int granule = wide ? npu.accumulator40Granule : npu.accumulator32Granule;
    const Bytes values = (isOneRow ? 1 : kernel.block.height) * kernel.block.width * roundUp(kernel.block.depth, 8);
    const int accumulatorsNeed = banksFor(values * (wide ? 5 : 4), granule);
    const int accumulatorsHave = top - kernel.shram.accumulatorStart;
    const int inputNeeds = inputBanks(kernel, npu);
    const int inputHas = kernel.shram.inputEnd - outputBanks;
    if (inputHas < inputNeeds || inputHas % inputGranule(kernel, npu) != 0) {
        log.violation("shram-layout", "The input block has {} banks and needs {}, in steps of {}.", inputHas,
                      inputNeeds, inputGranule(kernel, npu));
    } else if (accumulatorsHave < accumulatorsNeed || accumulatorsHave % granule != 0) {
        log.violation("shram-layout", "The accumulators have {} banks and need {}, in steps of {}.", accumulatorsHave,
                      accumulatorsNeed, granule);
    } else if (accumulatorsHave > accumulatorsNeed) {
        log.use(spareAccumulatorBanks);
    }
}

void checkElementwiseBanks(const program::Kernel& kernel, const ChipSpec& npu, int top, FindingsLog& log)
{
    const program::ShramLayout& shram = kernel.shram;
    const int needs = inputBanks(kernel, npu);
    const int firstEnd = kernel.readsIfm2() ? shram.secondInputStart : shram.inputEnd;
    if (firstEnd - outputBanks < needs) {
        log.violation("shram-layout", "The input block has {} banks and needs {}.", firstEnd - outputBanks, needs);
    } else if (kernel.readsIfm2() && shram.inputEnd - firstEnd < needs) {
        log.violation("shram-layout", "The second input's block has {} banks and needs {}.", shram.inputEnd - firstEnd,
                      needs);
    } else if (!program::isBinary(kernel.arithmetic.kind) && outputBanks + 2 * needs > top) {
        log.use(largeUnaryBlock);
    }
}

std::int64_t blockCount(const program::Kernel& kernel)
{
    return std::int64_t{ceilDiv(kernel.size.height, kernel.block.height)} *
           ceilDiv(kernel.size.width, kernel.block.width) * ceilDiv(kernel.size.depth, kernel.block.depth);
}

/// Blocks are made depth first, then left to right, then top to bottom.
OperandBox outputBlock(const program::Kernel& kernel, std::int64_t index)
{
    const auto next = [&index](int size, int side) {
        const int count = ceilDiv(size, side);
        const int begin = static_cast<int>(index % count) * side;
        index /= count;
        return Range{begin, std::min(size, begin + side)};
    };
    OperandBox box;
    box.channels = next(kernel.size.depth, kernel.block.depth);
    box.columns = next(kernel.size.width, kernel.block.width);
    box.rows = next(kernel.size.height, kernel.block.height);
    return box;
}

Range inputsUnder(Range outputs, const program::WindowAxis& axis, int outputSize, program::Upscale upscale)
{
    const Range reach = {outputs.begin * axis.stride - axis.padBefore,
                         (outputs.end - 1) * axis.stride - axis.padBefore + axis.extent()};
    const Range read = reach.intersection({0, axis.inputSize(outputSize)});
    return upscale == program::Upscale::None || read.empty() ? read : Range{read.begin / 2, ceilDiv(read.end, 2)};
}

/// What one job fetches of the IFM and of IFM2.
std::array<Footprint, 2> jobInputs(const program::Kernel& kernel, int job, const CommandStream& stream)
{
    const bool sums = program::sumsOverDepth(kernel.arithmetic.kind);
    const int depth = inputBlockDepth(kernel);
    const int jobsPerBlock = sums ? ceilDiv(kernel.ifmDepth, depth) : 1;
    std::array<Footprint, 2> inputs;
    if (job / jobsPerBlock >= blockCount(kernel)) {
        return inputs;
    }
    const OperandBox block = outputBlock(kernel, job / jobsPerBlock);
    const program::Window& window = kernel.window;
    const int channel = job % jobsPerBlock * depth;
    inputs[0] = Footprint(stream.spaceOf(kernel.ifm.region), kernel.ifm,
                          {inputsUnder(block.rows, window.y, kernel.size.height, window.upscale),
                           inputsUnder(block.columns, window.x, kernel.size.width, window.upscale),
                           sums ? Range{channel, std::min(kernel.ifmDepth, channel + depth)} : block.channels});
    if (kernel.readsIfm2()) {
        constexpr Range first = {0, 1};
        const program::Broadcast& broadcast = kernel.broadcast;
        inputs[1] = Footprint(stream.spaceOf(kernel.ifm2.region), kernel.ifm2,
                              {broadcast.rows ? first : block.rows, broadcast.columns ? first : block.columns,
                               broadcast.channels ? first : block.channels});
    }
    return inputs;
}

} // namespace

void checkBlocks(const program::Kernel& kernel, const ChipSpec& npu, FindingsLog& log)
{
    checkBlockShape(kernel, npu, log);

    const program::KernelKind kind = kernel.arithmetic.kind;
    const bool isPool = kind == program::KernelKind::MaxPool || kind == program::KernelKind::AveragePool;
    if (kernel.arithmetic.wideAccumulators && (isPool || program::bytesOf(kernel.ifm.type) != 2)) {
        log.violation("acc-format", "{} of {} must not have 40-bit accumulators.", npu::mnemonicOf(kind),
                      npu::typeNameOf(kernel.ifm.type));
    }

    const int top = npu.sharesTableBanks() && !kernel.usesTable() ? npu.banks : npu.firstTableBank;
    if (kernel.shram.inputEnd > kernel.shram.accumulatorStart || kernel.shram.accumulatorStart > top) {
        log.violation("shram-layout",
                      "The input banks end at {}, the accumulators start at {} and usable banks end at {}.",
                      kernel.shram.inputEnd, kernel.shram.accumulatorStart, top);
    } else if (program::isElementwise(kind)) {
        checkElementwiseBanks(kernel, npu, top, log);
    } else {
        checkWindowedBanks(kernel, npu, top, log);
    }
}

int safeBlockDependency(const program::Kernel& previous, const program::Kernel& kernel, const CommandStream& stream,
                        OverlapBudget& budget)
{
    const std::int64_t blocks = blockCount(previous);
    std::array<Footprint, largestBlockDependency> pending;
    for (int fromEnd = 0; fromEnd < largestBlockDependency && fromEnd < blocks; ++fromEnd) {
        pending[fromEnd] =
            Footprint(stream.spaceOf(previous.ofm.region), previous.ofm, outputBlock(previous, blocks - 1 - fromEnd));
    }
    int safe = largestBlockDependency;
    for (int job = 0; job < safe; ++job) {
        for (const Footprint& input : jobInputs(kernel, job, stream)) {
            for (int fromEnd = 0; job + fromEnd < safe; ++fromEnd) {
                if (input.overlaps(pending[fromEnd], budget)) {
                    safe = job + fromEnd;
                }
            }
        }
    }
    return safe;
}

} // namespace weir::verify::u55
