#include "npu/u85/blocks.h"

#include "npu/window_pieces.h"

namespace weir::npu::u85 {
namespace {

/// The 128 and the 256.
bool isSmall(const ChipSpec& spec)
{
    return spec.decoders == 1;
}

/// The height, width and bytes in which the input buffer is filled.
Extent bufferUnitOf(const program::Kernel& kernel, const ChipSpec& spec)
{
    using BySize = std::array<Extent, 5>;
    static constexpr std::array<BySize, 3> units = {{
        {{{1, 2, 16}, {2, 2, 16}, {2, 2, 16}, {2, 4, 16}, {4, 4, 16}}},
        {{{1, 1, 32}, {1, 2, 32}, {1, 2, 32}, {2, 2, 32}, {2, 4, 32}}},
        {{{1, 1, 32}, {1, 1, 64}, {1, 1, 64}, {1, 2, 64}, {2, 2, 64}}},
    }};
    const int pixelBytes = jobDepth(kernel, spec) * program::bytesOf(kernel.ifm.type);
    const Extent unit = units[pixelBytes <= 16 ? 0 : pixelBytes <= 32 ? 1 : 2][spec.sizeIndex];
    const bool isFlattened = kernel.microBlock == program::MicroBlockShape{1, 4} && unit.height == 2 && unit.width == 2;
    return isFlattened ? Extent{1, 4, unit.depth} : unit;
}

Bytes bufferedBytes(Extent box, const program::Kernel& kernel, const ChipSpec& spec)
{
    const Extent unit = bufferUnitOf(kernel, spec);
    return Bytes{roundUp(box.height, unit.height)} * roundUp(box.width, unit.width) *
           roundUp(box.depth * program::bytesOf(kernel.ifm.type), unit.depth);
}

int jobSpan(int blockSize, const program::WindowAxis& axis, program::Upscale upscale)
{
    const int span = (blockSize - 1) * axis.stride + std::min(axis.extent(), pieceExtent);
    return upscale == program::Upscale::None ? span
                                             : ceilDiv(upscale == program::Upscale::Nearest ? span + 1 : span, 2);
}

} // namespace

Extent microBlockOf(const program::Kernel& kernel, const ChipSpec& spec)
{
    return spec.microBlockOf(kernel.microBlock).value_or(spec.microBlocks.front());
}

bool suitsMicroBlock(const program::Kernel& kernel, Extent microBlock, const ChipSpec& spec)
{
    using enum program::KernelKind;
    const program::KernelKind kind = kernel.arithmetic.kind;
    const bool is16Deep = microBlock.depth == 16;
    const int elementBytes = program::bytesOf(kernel.ifm.type);
    if (program::isElementwise(kind) || (kind == PassSums && kernel.arithmetic.keepsSums) || spec.macsPerCore == 512) {
        return true;
    }
    if (kind == MatrixProduct) {
        return !is16Deep;
    }
    if (!isSmall(spec)) {
        return kind == Convolution || is16Deep;
    }
    if (kind == Convolution) {
        const bool isPointwise = kernel.window.y.taps == 1 && kernel.window.x.taps == 1;
        return !is16Deep || (elementBytes == 2 && isPointwise && !kernel.partKernelFirst);
    }
    return program::isResize(kind) || is16Deep == (kind == PassSums || (kind != ReduceSum && elementBytes == 1));
}

int jobDepth(const program::Kernel& kernel, const ChipSpec& spec)
{
    const int elementBytes = program::bytesOf(kernel.ifm.type);
    if (!program::sumsOverDepth(kernel.arithmetic.kind)) {
        return kernel.block.depth;
    }
    if (kernel.partKernelFirst) {
        return 16;
    }
    if (kernel.weightCoding.isSparse) {
        return elementBytes == 1 ? 128 : 64;
    }
    return elementBytes == 4 || (isSmall(spec) && microBlockOf(kernel, spec).depth == 16) ? 32 : 64;
}

Bytes jobBytes(const program::Kernel& kernel, const ChipSpec& spec)
{
    const program::Window& window = kernel.window;
    const int depth = jobDepth(kernel, spec);
    return bufferedBytes({jobSpan(kernel.block.height, window.y, window.upscale),
                          jobSpan(kernel.block.width, window.x, window.upscale),
                          program::sumsOverDepth(kernel.arithmetic.kind) ? std::min(depth, kernel.ifmDepth) : depth},
                         kernel, spec);
}

bool fitsInputBuffer(const program::Kernel& kernel, const ChipSpec& spec)
{
    const Extent& block = kernel.block;
    const Extent& size = kernel.size;
    const bool isOneBlock = block.height >= size.height && block.width >= size.width && block.depth >= size.depth;
    const bool isConvolution = kernel.arithmetic.kind == program::KernelKind::Convolution ||
                               kernel.arithmetic.kind == program::KernelKind::MatrixProduct;
    return jobBytes(kernel, spec) <= spec.inputBufferBytes ||
           (isOneBlock && !isConvolution && bufferedBytes(kernel.ifmSize(), kernel, spec) <= spec.inputBufferBytes);
}

Bytes blockSumBytes(const program::Kernel& kernel)
{
    return Bytes{kernel.block.height} * kernel.block.width * roundUp(kernel.block.depth, program::brickDepth) *
           (kernel.arithmetic.wideAccumulators ? 8 : 4);
}

int widestResizeBlock(const program::Kernel& kernel, const ChipSpec& spec)
{
    const program::ResizeAxis& axis = kernel.window.resizeX;
    const auto columns = static_cast<int>(spec.chainBufferBytes / (96 * program::bytesOf(kernel.ifm.type)));
    const int reach = std::max(0, (columns - 2) * axis.denominator + 1);
    return axis.step == 0 ? largestBlock.width : std::clamp(ceilDiv(reach, axis.step), 1, largestBlock.width);
}

WeightSteps weightStepsOf(const program::Kernel& kernel, const ChipSpec& spec)
{
    const bool isWide = program::bytesOf(kernel.ifm.type) == 2;
    const bool isSparse = kernel.weightCoding.isSparse;
    if (kernel.arithmetic.kind == program::KernelKind::Depthwise) {
        return {.batch = 10, .gap = spec.decoders == 4 ? 6 : spec.decoders == 2 || isWide ? 2 : 0};
    }
    const int row = isSparse ? 16 : 8;
    if (!kernel.partKernelFirst) {
        return {jobDepth(kernel, spec), row};
    }
    return {isWide && !isSparse ? 8 : 16, row, isWide || isSparse ? 10 : 5};
}

ByteRange tableBytesOf(const program::Kernel& kernel)
{
    static constexpr std::array<Bytes, 8> sizes = {0, 256, 256, 512, 1024, 2048, 2048, 2048};
    const Bytes size = sizes[static_cast<std::size_t>(kernel.arithmetic.activation.tableFormat)];
    return {kernel.tableSlot * size, (kernel.tableSlot + 1) * size};
}

} // namespace weir::npu::u85
