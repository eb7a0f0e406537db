#include "lower/arrays/filters.h"
#include "lower/passes/passes.h"
#include "lower/passes/pixel_grids.h"

#include <algorithm>
#include <utility>

// A kernel with few channels leaves most of each group of channels idle. Where a row is dense in all its views,
// neighbouring pixels can count as the channels of one; and where rows are shorter than a burst, they are first joined.
namespace weir::lower {
namespace {

/// The depth that wastes least of the groups of channels and of pixels, for a row of this size. It is no shallower.
int bestDepthFor(const Capabilities& capabilities, Extent size)
{
    const npu::Granularity& units = capabilities.granularity;
    const int elements = size.width * size.depth;
    const auto waste = [&](int depth) {
        return roundUp(elements / depth, units.pixels) * roundUp(depth, units.channels);
    };
    int best = size.depth;
    for (int depth = best + 1; depth <= std::min(elements, 128); ++depth) {
        const bool winsTie = depth <= 32 && best != units.writtenChannels;
        if (elements % depth == 0 && (waste(depth) < waste(best) || (waste(depth) == waste(best) && winsTie))) {
            best = depth;
        }
    }
    return elements <= capabilities.maxSize && waste(elements) < waste(best) ? elements : best;
}

void regroupColumns(View& view, int width)
{
    view.size = {view.size.height, width, view.size.width * view.size.depth / width};
    view.strideX = view.size.depth * program::bytesOf(view.type);
}

/// Makes the long axis the width, and lays a constant operand out to suit, since short runs of flash are very slow.
void turnForConstant(WorkingGraph& graph, Compute& kernel)
{
    View& second = kernel.inputs[1];
    const Blob& source = *graph.values[second.value].constant;
    const Extent size = second.size;
    const int pixel = size.depth * program::bytesOf(second.type);
    Blob turned;
    for (const Bytes offset : offsetsAlong({{size.width, second.strideX}, {size.height, second.strideY}, {pixel, 1}})) {
        turned.push_back(source[second.offset + offset]);
    }
    second.value = graph.addConstant(share(std::move(turned)));
    second.offset = 0;
    second.strideY = pixel;
    second.strideX = Bytes{pixel} * size.height;
    for (View* view : movingViewsOf(kernel)) {
        std::swap(view->size.height, view->size.width);
        std::swap(view->strideY, view->strideX);
    }
}

void lengthenRows(WorkingGraph& graph, Compute& kernel)
{
    const Capabilities& capabilities = graph.capabilities;
    const Extent size = kernel.output.size;
    const int widest = std::max(program::bytesOf(kernel.input().type), program::bytesOf(kernel.output.type));
    const auto isEven = [&](const View* view) {
        return pixelsOf(*view) == pixelsOf(kernel.output) &&
               (size.width == 1 || view->strideY == size.width * view->strideX);
    };
    // Each row is fetched on its own, and a short one takes as long as a whole burst.
    if (size.height <= size.width || size.width * size.depth * widest >= capabilities.granularity.burstBytes) {
        return;
    }
    if (pixelsOf(kernel.output) <= capabilities.maxSize && std::ranges::all_of(movingViewsOf(kernel), isEven)) {
        setPixelGrid(kernel, {1, pixelsOf(kernel.output)});
    } else if (kernel.inputs.size() > 1 && kernel.inputs[1].size.height > 1 &&
               graph.values[kernel.inputs[1].value].constant) {
        turnForConstant(graph, kernel);
    }
}

void deepenElementwise(WorkingGraph& graph, Compute& kernel)
{
    const Extent size = kernel.output.size;
    const int depth = bestDepthFor(graph.capabilities, size);
    if (size.width == 1 || depth == size.depth || !mayRegroupRows(kernel)) {
        return;
    }
    const int written = graph.capabilities.granularity.writtenChannels;
    if (written == 0 || depth <= written || !graph.takes(Alternative::ShallowPixels, size.elements())) {
        for (View* view : movingViewsOf(kernel)) {
            regroupColumns(*view, size.width * size.depth / depth);
        }
    }
}

/// For so many dense elements: the depth that leaves least of a group of channels idle, and then the rows that suit a
/// block. Of equals, the depth is the nearest to a brick's.
Extent flatGridFor(const Capabilities& capabilities, int elements)
{
    constexpr int deepest = 128;
    constexpr int widest = 64;
    const auto rankOf = [&](int depth) {
        return std::tuple(elements / depth * roundUp(depth, capabilities.granularity.fewestChannels),
                          elements / depth * roundUp(depth, capabilities.granularity.channels),
                          depth < program::brickDepth ? deepest : depth);
    };
    int best = 1;
    for (int depth = 2; depth <= std::min(elements, deepest); ++depth) {
        best = elements % depth == 0 && rankOf(depth) < rankOf(best) ? depth : best;
    }
    const int width = largestDivisor(elements / best, widest);
    return {elements / best / width, width, best};
}

/// Gives a kernel on dense tensors another shape, whatever their own rows are. Any network tries that for its input, if
/// the pixels are then written as whole rows.
void flattenGrid(WorkingGraph& graph, Compute& kernel)
{
    const Extent size = kernel.output.size;
    if (size.elements() > std::int64_t{graph.capabilities.maxSize} * program::brickDepth || !mayReshape(kernel)) {
        return;
    }
    const Extent grid = flatGridFor(graph.capabilities, static_cast<int>(size.elements()));
    const int written = graph.capabilities.granularity.writtenChannels;
    const bool suitsInput = grid.depth == written && size.depth != written && exists(kernel.input().value) &&
                            graph.values[kernel.input().value].isInput;
    if (grid == size || grid.height > graph.capabilities.maxSize ||
        !(graph.takes(Alternative::FlatGrids, size.elements()) ||
          (suitsInput && graph.takes(Alternative::ShallowPixels, size.elements())))) {
        return;
    }
    reshape(kernel, grid);
}

/// For a first kernel, whose input may lie in DRAM. The phases of a dilated sequence give it rows of a few bytes.
void joinShortRows(const Capabilities& capabilities, Compute& kernel)
{
    constexpr int mostPixels = 64; // A taller tensor may be worth its stripes.
    const Extent size = kernel.input().size;
    const bool hasShortRows = size.height > size.width && size.width > 1 &&
                              4 * size.width * size.depth <= capabilities.granularity.burstBytes;
    if (hasShortRows && pixelsOf(kernel.input()) <= mostPixels && std::ranges::all_of(movingViewsOf(kernel), isDense)) {
        setPixelGrid(kernel, {1, size.height * size.width});
    }
}

/// Makes several pixels of a narrow convolution at once, with the filter repeated along a diagonal.
void deepenConvolution(const Capabilities& capabilities, Compute& kernel)
{
    constexpr int fewestPixels = 1024;
    const weights::Filter& filter = *kernel.filter;
    // An input that could have used bricks must stay within one step of the MACs, or it is read in short bursts.
    const int deepestInput = filter.inputs > program::brickDepth ? capabilities.granularity.depthFirstBytes : 64;
    const int width = kernel.output.size.width;
    const int count = largestDivisor(
        width, std::min(capabilities.granularity.channels / filter.outputs, deepestInput / filter.inputs));
    if (count < 2 || pixelsOf(kernel.output) < fewestPixels ||
        !std::ranges::all_of(movingViewsOf(kernel), hasDenseRows)) {
        return;
    }
    weights::Filter repeated{count * filter.outputs, 1, 1, count * filter.inputs, {}};
    repeated.values.resize(repeated.outputs * repeated.inputs);
    kernel.records.resize(repeated.outputs);
    for (int output = 0; output < repeated.outputs; ++output) {
        std::copy_n(&filter.values[output % filter.outputs * filter.inputs], filter.inputs,
                    &repeated.values[output * repeated.inputs + output / filter.outputs * filter.inputs]);
        kernel.records[output] = kernel.records[output % filter.outputs];
    }
    kernel.filter = shareFilter(std::move(repeated));
    regroupColumns(kernel.input(), width / count);
    regroupColumns(kernel.output, width / count);
}

} // namespace

void deepenShallowKernels(WorkingGraph& graph, const Task& task)
{
    const auto isShallow = [&](int depth) {
        return depth < program::brickDepth && 4 * depth <= 3 * roundUp(depth, graph.capabilities.granularity.channels);
    };
    bool hasKernel = false;
    for (WorkingOperation& operation : graph.operations) {
        task.checkpoint();
        auto* kernel = std::get_if<Compute>(&operation.work);
        const bool isFirst = kernel != nullptr && !std::exchange(hasKernel, true);
        if (!kernel || !hasNoWindow(*kernel) || kernel->output.strideC != 0) {
            continue;
        }
        if (isFirst && kernel->arithmetic.kind == program::KernelKind::Convolution) {
            joinShortRows(graph.capabilities, *kernel);
        }
        const bool deepens = isShallow(kernel->output.size.depth);
        if (deepens && kernel->arithmetic.kind == program::KernelKind::Convolution) {
            deepenConvolution(graph.capabilities, *kernel);
        } else if (!kernel->filter && kernel->arithmetic.kind != program::KernelKind::ReduceSum) {
            if (deepens && !graph.takes(Alternative::AsStated, kernel->output.size.elements())) {
                lengthenRows(graph, *kernel);
                deepenElementwise(graph, *kernel);
            }
            flattenGrid(graph, *kernel);
        }
    }
}

} // namespace weir::lower
