#include "verify/rules/block_dependency.h"

#include <algorithm>

// The safe BLOCKDEP is found by laying the first few input fetches of a kernel over the last few output blocks of the
// one before: the nearest pair that shares a byte sets the limit.

namespace weir::verify {
namespace {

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

OperandBox broadcastBox(const OperandBox& block, program::Broadcast broadcast)
{
    constexpr Range first = {0, 1};
    return {broadcast.rows ? first : block.rows, broadcast.columns ? first : block.columns,
            broadcast.channels ? first : block.channels};
}

/// What one job fetches of the IFM and of IFM2.
std::array<Footprint, 2> jobInputs(const KernelFootprints& whole, int job, const JobNumbering& jobs)
{
    const program::Kernel& kernel = *whole.kernel;
    const program::KernelKind kind = kernel.arithmetic.kind;
    const bool sums = program::sumsOverDepth(kind);
    const int jobsPerBlock = sums ? ceilDiv(kernel.ifmDepth, jobs.jobDepth) : 1;
    const std::int64_t index = std::int64_t{job / jobsPerBlock} *
                               (sums && !jobs.countsLaterBlocks ? ceilDiv(kernel.size.depth, kernel.block.depth) : 1);
    std::array<Footprint, 2> inputs;
    if (index >= blockCount(kernel)) {
        return inputs;
    }
    const OperandBox block = outputBlock(kernel, index);
    const program::Window& window = kernel.window;
    const int channel = job % jobsPerBlock * jobs.jobDepth;
    const OperandBox input =
        program::isResize(kind)
            ? OperandBox{window.resizeY.inputsUnder(block.rows), window.resizeX.inputsUnder(block.columns),
                         block.channels}
            : OperandBox{inputsUnder(block.rows, window.y, kernel.size.height, window.upscale),
                         inputsUnder(block.columns, window.x, kernel.size.width, window.upscale),
                         sums ? Range{channel, std::min(kernel.ifmDepth, channel + jobs.jobDepth)} : block.channels};
    if (kernel.readsIfm()) {
        inputs[0] = Footprint(whole.ifm.space(), kernel.ifm, broadcastBox(input, kernel.ifmBroadcast));
    }
    if (kernel.readsIfm2()) {
        inputs[1] = program::isElementwise(kind)
                        ? Footprint(whole.ifm2.space(), kernel.ifm2, broadcastBox(block, kernel.broadcast))
                        : whole.ifm2;
    }
    return inputs;
}

int safeBlockDependency(const KernelFootprints& previous, const KernelFootprints& next, const JobNumbering& jobs,
                        OverlapBudget& budget)
{
    const program::Kernel& writer = *previous.kernel;
    const std::int64_t blocks = blockCount(writer);
    std::array<Footprint, 7> pending;
    for (int fromEnd = 0; fromEnd < jobs.largestDependency && fromEnd < blocks; ++fromEnd) {
        pending[fromEnd] = Footprint(previous.ofm.space(), writer.ofm, outputBlock(writer, blocks - 1 - fromEnd));
    }
    int safe = jobs.largestDependency;
    for (int job = 0; job < safe; ++job) {
        for (const Footprint& input : jobInputs(next, job, jobs)) {
            for (int fromEnd = 0; job + fromEnd < safe; ++fromEnd) {
                if (input.overlaps(pending[fromEnd], budget)) {
                    safe = job + fromEnd;
                }
            }
        }
    }
    return safe;
}

} // namespace

std::int64_t blockCount(const program::Kernel& kernel)
{
    return std::int64_t{ceilDiv(kernel.size.height, kernel.block.height)} *
           ceilDiv(kernel.size.width, kernel.block.width) * ceilDiv(kernel.size.depth, kernel.block.depth);
}

void checkBlockDependency(const KernelFootprints& previous, int previousWord, const KernelFootprints& next,
                          const JobNumbering& jobs, OverlapBudget& budget, FindingsLog& log)
{
    const int dependency = next.kernel->blockDependency;
    if (dependency == 0 || !(next.ifm.overlaps(previous.ofm, budget) || next.ifm2.overlaps(previous.ofm, budget))) {
        return;
    }
    const int safe = previous.kernel->rearrangesOutput() ? 0 : safeBlockDependency(previous, next, jobs, budget);
    if (dependency > safe) {
        log.violation("blockdep",
                      "BLOCKDEP is {} and may be {} at most: the kernel may read what the one at word {} has not yet "
                      "written.",
                      dependency, safe, previousWord);
    }
}

} // namespace weir::verify
