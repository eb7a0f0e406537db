#include "lower/hardware.h"
#include "lower/rewrites/planes.h"
#include "lower/rewrites/rewrites.h"

#include <algorithm>

namespace weir::lower {
namespace {

constexpr int deepestShallow = 6;

/// Each row is fetched on its own, and one shorter than this takes as long as a whole burst.
constexpr int shortestGoodRow = 32;

/// The depth that wastes least of the eights and the pairs of pixels, for a row of this many elements.
int bestDepthFor(int elements)
{
    const auto waste = [&](int depth) { return roundUp(elements / depth, 2) * roundUp(depth, 8); };
    int best = 1;
    for (int depth = 2; depth <= std::min(elements, 128); ++depth) {
        if (elements % depth == 0 && (waste(depth) < waste(best) || (waste(depth) == waste(best) && depth <= 32))) {
            best = depth;
        }
    }
    return elements <= hardware::maxSize && waste(elements) < waste(best) ? elements : best;
}

bool hasDenseRows(const View* view)
{
    return view->strideX == view->size.depth * program::bytesOf(view->type);
}

void regroupColumns(View& view, int width)
{
    view.size = {view.size.height, width, view.size.width * view.size.depth / width};
    view.strideX = view.size.depth * program::bytesOf(view.type);
}

/// Makes the long axis the width, and lays a constant operand out to suit, since short runs of flash are very slow.
void turnForConstant(Draft& draft, Compute& kernel)
{
    View& second = kernel.secondInput;
    const Blob& source = *draft.values[second.value].constant;
    const Extent size = second.size;
    const int pixel = size.depth * program::bytesOf(second.type);
    Blob turned;
    for (const Bytes offset : offsetsAlong({{size.width, second.strideX}, {size.height, second.strideY}, {pixel, 1}})) {
        turned.push_back(source[second.offset + offset]);
    }
    second.value = draft.addConstant(share(std::move(turned)));
    second.offset = 0;
    second.strideY = pixel;
    second.strideX = Bytes{pixel} * size.height;
    for (View* view : movingViewsOf(kernel)) {
        std::swap(view->size.height, view->size.width);
        std::swap(view->strideY, view->strideX);
    }
}

void lengthenRows(Draft& draft, Compute& kernel)
{
    const Extent size = kernel.output.size;
    const int widest = std::max(program::bytesOf(kernel.input.type), program::bytesOf(kernel.output.type));
    const auto isEven = [&](const View* view) {
        return pixelsOf(*view) == pixelsOf(kernel.output) &&
               (size.width == 1 || view->strideY == size.width * view->strideX);
    };
    if (size.height <= size.width || size.width * size.depth * widest >= shortestGoodRow) {
        return;
    }
    if (pixelsOf(kernel.output) <= hardware::maxSize && std::ranges::all_of(movingViewsOf(kernel), isEven)) {
        setPlane(kernel, {1, pixelsOf(kernel.output)});
    } else if (kernel.secondInput.size.height > 1 && draft.values[kernel.secondInput.value].constant) {
        turnForConstant(draft, kernel);
    }
}

void deepenElementwise(Compute& kernel)
{
    const Extent size = kernel.output.size;
    const std::vector<View*> views = movingViewsOf(kernel);
    const auto isWhole = [&](const View* view) { return view->size == size && hasDenseRows(view); };
    const bool isSecondPerChannel = views.size() == 2 && kernel.secondInput.size.depth > 1;
    const int depth = bestDepthFor(size.width * size.depth);
    if (size.width > 1 && depth > size.depth && !isSecondPerChannel && std::ranges::all_of(views, isWhole)) {
        for (View* view : views) {
            regroupColumns(*view, size.width * size.depth / depth);
        }
    }
}

/// Makes several pixels of a narrow convolution at once, with the filter repeated along a diagonal.
void deepenConvolution(Compute& kernel)
{
    constexpr int fewestPixels = 1024;
    constexpr int deepestInput = 64;
    const weights::Filter& filter = *kernel.filter;
    const int width = kernel.output.size.width;
    const int count = largestDivisor(width, std::min(8 / filter.outputs, deepestInput / filter.inputs));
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
    regroupColumns(kernel.input, width / count);
    regroupColumns(kernel.output, width / count);
}

} // namespace

void deepenShallowKernels(Draft& draft)
{
    for (Step& step : draft.steps) {
        auto* kernel = std::get_if<Compute>(&step.work);
        if (!kernel || !hasNoWindow(*kernel) || kernel->output.size.depth > deepestShallow) {
            continue;
        }
        if (kernel->arithmetic.kind == program::KernelKind::Convolution) {
            deepenConvolution(*kernel);
        } else if (!kernel->filter && kernel->arithmetic.kind != program::KernelKind::ReduceSum) {
            lengthenRows(draft, *kernel);
            deepenElementwise(*kernel);
        }
    }
}

} // namespace weir::lower
