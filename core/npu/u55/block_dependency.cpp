// A block dependency of n lets a kernel's first job start while n blocks of the kernel before are unwritten, its second
// while n - 1 are, and so on. So the bytes that the first three jobs fetch are compared with those that the last three
// blocks write, and the nearest pair that overlaps sets the limit.

#include "npu/u55/block_dependency.h"

#include "npu/u55/blocks.h"
#include "npu/u55/touched_bytes.h"

namespace weir::npu::u55 {
namespace {

constexpr int largestDependency = 3;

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

/// What one job fetches of the IFM and of IFM2.
std::array<TouchedBytes, 2> fetchedBy(const program::Kernel& kernel, int job)
{
    const bool sums = program::sumsOverDepth(kernel.arithmetic.kind);
    const int depth = jobDepth(kernel);
    const int jobsPerBlock = sums ? ceilDiv(kernel.ifmDepth, depth) : 1;
    if (job / jobsPerBlock >= blockCount(kernel)) {
        return {};
    }
    const BlockBox block = blockAt(kernel, job / jobsPerBlock);
    const int firstChannel = job % jobsPerBlock * depth;
    const Extent input = kernel.ifmSize();
    const program::Window& window = kernel.window;
    const TouchedBytes first(kernel.ifm, inputsUnder(window.y, block.rows, input.height, window.upscale),
                             inputsUnder(window.x, block.columns, input.width, window.upscale),
                             sums ? Range{firstChannel, std::min(firstChannel + depth, input.depth)} : block.channels);
    if (!kernel.readsIfm2()) {
        return {first, {}};
    }
    constexpr Range only = {0, 1};
    const program::Broadcast& broadcast = kernel.broadcast;
    return {first, TouchedBytes(kernel.ifm2, broadcast.rows ? only : block.rows,
                                broadcast.columns ? only : block.columns, broadcast.channels ? only : block.channels)};
}

} // namespace

int largestBlockDependency(const program::Kernel& previous, const program::Kernel& kernel, const ChipSpec& spec)
{
    if (spec.sharesTableBanks() && previous.usesTable() && !kernel.usesTable()) {
        return 0;
    }
    const std::int64_t blocks = blockCount(previous);
    std::array<TouchedBytes, largestDependency> written;
    for (int fromEnd = 0; fromEnd < largestDependency && fromEnd < blocks; ++fromEnd) {
        const BlockBox block = blockAt(previous, blocks - 1 - fromEnd);
        written[fromEnd] = TouchedBytes(previous.ofm, block.rows, block.columns, block.channels);
    }
    int dependency = largestDependency;
    for (int job = 0; job < dependency; ++job) {
        const auto [first, second] = fetchedBy(kernel, job);
        for (int fromEnd = 0; job + fromEnd < dependency; ++fromEnd) {
            if (first.overlaps(written[fromEnd]) || second.overlaps(written[fromEnd])) {
                dependency = job + fromEnd;
            }
        }
    }
    return dependency;
}

} // namespace weir::npu::u55
