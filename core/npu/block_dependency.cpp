// A block dependency of n lets a kernel's first job start while n blocks of the kernel before are unwritten, its second
// while n - 1 are, and so on. So the bytes that the first few jobs fetch are compared with those that the last few
// blocks write, and the nearest pair that overlaps sets the limit.

#include "npu/block_dependency.h"

#include "npu/touched_bytes.h"

namespace weir::npu {
namespace {

constexpr int mostPendingBlocks = 7;

struct BlockBox {
    Range rows;
    Range columns;
    Range channels;
};

std::int64_t blockCount(const program::Kernel& kernel)
{
    return std::int64_t{ceilDiv(kernel.size.height, kernel.block.height)} *
           ceilDiv(kernel.size.width, kernel.block.width) * ceilDiv(kernel.size.depth, kernel.block.depth);
}

BlockBox blockAt(const program::Kernel& kernel, std::int64_t index)
{
    const auto takeAxis = [&](int size, int block) {
        if (index == 0 || size <= block) {
            return Range{0, std::min(block, size)}; // The usual case needs no division.
        }
        const int count = ceilDiv(size, block);
        const int first = static_cast<int>(index % count) * block;
        index /= count;
        return Range{first, std::min(first + block, size)};
    };
    const Range channels = takeAxis(kernel.size.depth, kernel.block.depth);
    const Range columns = takeAxis(kernel.size.width, kernel.block.width);
    return {takeAxis(kernel.size.height, kernel.block.height), columns, channels};
}

Range inputsUnder(const program::WindowAxis& axis, Range outputs, int stored, program::Upscale upscale)
{
    const int first = std::max(outputs.begin * axis.stride - axis.padBefore, 0);
    const int end = (outputs.end - 1) * axis.stride - axis.padBefore + axis.extent();
    return (upscale == program::Upscale::None ? Range{first, end} : Range{first / 2, (end + 1) / 2})
        .intersection({0, stored});
}

TouchedBytes operandOfBlock(const program::FeatureMap& map, program::Broadcast broadcast, const BlockBox& block)
{
    constexpr Range only = {0, 1};
    return {map, broadcast.rows ? only : block.rows, broadcast.columns ? only : block.columns,
            broadcast.channels ? only : block.channels};
}

TouchedBytes inputOfJob(const program::Kernel& kernel, const BlockBox& block, Range summed)
{
    const program::KernelKind kind = kernel.arithmetic.kind;
    const program::Window& window = kernel.window;
    if (program::isResize(kind)) {
        return {kernel.ifm, window.resizeY.inputsUnder(block.rows), window.resizeX.inputsUnder(block.columns),
                block.channels};
    }
    if (program::accumulates(kind)) {
        const Extent input = kernel.ifmSize();
        return {kernel.ifm, inputsUnder(window.y, block.rows, input.height, window.upscale),
                inputsUnder(window.x, block.columns, input.width, window.upscale),
                program::sumsOverDepth(kind) ? summed.intersection({0, input.depth}) : block.channels};
    }
    return kernel.readsIfm() ? operandOfBlock(kernel.ifm, kernel.ifmBroadcast, block) : TouchedBytes();
}

/// What one job fetches of the IFM and of IFM2.
std::array<TouchedBytes, 2> fetchedBy(const program::Kernel& kernel, int job, const JobOrder& jobs)
{
    const program::KernelKind kind = kernel.arithmetic.kind;
    const bool sums = program::sumsOverDepth(kind);
    const int jobsPerBlock = sums ? ceilDiv(kernel.ifmDepth, jobs.jobDepth) : 1;
    const std::int64_t index = std::int64_t{job / jobsPerBlock} *
                               (sums && !jobs.countsLaterBlocks ? ceilDiv(kernel.size.depth, kernel.block.depth) : 1);
    if (index >= blockCount(kernel)) {
        return {};
    }
    const BlockBox block = blockAt(kernel, index);
    const int firstChannel = job % jobsPerBlock * jobs.jobDepth;
    return {inputOfJob(kernel, block, {firstChannel, firstChannel + jobs.jobDepth}),
            !kernel.readsIfm2()            ? TouchedBytes()
            : program::isElementwise(kind) ? operandOfBlock(kernel.ifm2, kernel.broadcast, block)
                                           : TouchedBytes(kernel.ifm2, kernel.ifm2Size())};
}

} // namespace

int safeBlockDependency(const program::Kernel& previous, const program::Kernel& kernel, const JobOrder& jobs)
{
    const TouchedBytes output(previous.ofm, previous.ofmSize());
    if (previous.rearrangesOutput()) {
        return output.meetsInputsOf(kernel) ? 0 : jobs.largestDependency;
    }
    if (!output.comesNearInputsOf(kernel)) {
        return jobs.largestDependency;
    }
    const std::int64_t blocks = blockCount(previous);
    // In a cascade the first pair often overlaps, so the others are worked out only as they are needed.
    std::array<std::optional<TouchedBytes>, mostPendingBlocks> written;
    int dependency = jobs.largestDependency;
    for (int job = 0; job < dependency; ++job) {
        const auto [first, second] = fetchedBy(kernel, job, jobs);
        for (int fromEnd = 0; job + fromEnd < dependency && fromEnd < blocks; ++fromEnd) {
            if (!written[fromEnd]) {
                const BlockBox block = blockAt(previous, blocks - 1 - fromEnd);
                written[fromEnd].emplace(previous.ofm, block.rows, block.columns, block.channels);
            }
            if (first.overlaps(*written[fromEnd]) || second.overlaps(*written[fromEnd])) {
                dependency = job + fromEnd;
            }
        }
    }
    return dependency;
}

} // namespace weir::npu
