#include "lower/kernels/blending.h"

#include "lower/arrays/filters.h"
#include "lower/kernels/elementwise.h"
#include "lower/kernels/window.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// How often each input is repeated, or 0 if the positions are not such a repetition.
int repeatsOf(const std::vector<int>& positions, int inputs)
{
    const int repeats = static_cast<int>(positions.size()) / inputs;
    for (int output = 0; output < std::ssize(positions); ++output) {
        if (repeats == 0 || positions[output] != output / repeats) {
            return 0;
        }
    }
    return repeats;
}

/// The window that picks these positions out of a doubled axis, if there is one: its last tap does.
std::optional<program::WindowAxis> windowOverDoubled(const std::vector<int>& positions)
{
    const int shift = positions.size() > 1 ? positions[1] : 0;
    for (int output = 0; output < std::ssize(positions); ++output) {
        if (shift > 1 || positions[output] != (output + shift) / 2) {
            return std::nullopt;
        }
    }
    return program::WindowAxis{.taps = 1 + shift};
}

/// For a doubling that lacks its first or last row or column, such as a sequence's or one with aligned corners.
Array partlyDoubled(Builder& builder, const Array& input, const program::Window& window, const Shape& shape)
{
    const ElementFormat format = input.format.raw();
    const int taps = window.y.taps * window.x.taps;
    Compute kernel =
        (taps == 1 ? rescale() : KernelSpec(program::KernelKind::Depthwise, {}, program::Rounding::Natural))
            .kernel(format, format);
    kernel.window = window;
    if (taps > 1) {
        weights::Filter filter{shape[3], window.y.taps, window.x.taps, 1, {}};
        for (int tap = 1; tap <= shape[3] * taps; ++tap) {
            filter.values.push_back(tap % taps == 0 ? 1 : 0);
        }
        kernel.filter = shareFilter(std::move(filter));
        kernel.records.resize(shape[3]);
    }
    Array result = builder.allocateLike(input, shape);
    slideDoubled(builder, kernel, input, result);
    return result;
}

std::vector<int> weightsOf(const Blends& blends, const SlicePair& pair)
{
    const int share = blends.shares[pair.output.first];
    return share == 0 ? std::vector{blends.whole} : std::vector{blends.whole - share, share};
}

Compute blendingKernel(const Capabilities& capabilities, const std::array<Blends, 2>& axes,
                       const std::array<SlicePair, 2>& pairs, const Array& input, const std::optional<Compute>& scaling)
{
    const std::vector<int> rows = weightsOf(axes[0], pairs[0]);
    const std::vector<int> columns = weightsOf(axes[1], pairs[1]);
    weights::Filter filter{input.shape[3], static_cast<int>(rows.size()), static_cast<int>(columns.size()), 1, {}};
    for (int tap = 0; tap < filter.outputs * filter.height * filter.width; ++tap) {
        filter.values.push_back(rows[tap / filter.width % filter.height] * columns[tap % filter.width]);
    }
    // The one weight that is too large, 256, stands alone, so it needs no division.
    const bool isCopy = !scaling && filter.height * filter.width == 1;
    Compute kernel = scaling.value_or(
        (isCopy ? rescale() : KernelSpec(program::KernelKind::Depthwise, {}, program::Rounding::Natural))
            .kernel(input.format, input.format));
    kernel.window = {{.taps = filter.height, .stride = pairs[0].input.step, .padBefore = -pairs[0].input.first},
                     {.taps = filter.width, .stride = pairs[1].input.step, .padBefore = -pairs[1].input.first}};
    if (!isCopy) {
        kernel.records.resize(filter.outputs, {0, dividingScale(capabilities, axes[0].whole * axes[1].whole)});
        kernel.filter = shareFilter(std::move(filter));
    }
    return kernel;
}

} // namespace

bool upscalesInPool(const Capabilities& capabilities)
{
    return capabilities.upscalingKernels.contains(program::KernelKind::AveragePool);
}

bool suitsDoubling(const Capabilities& capabilities, const Shape& input, const Shape& output)
{
    return input[1] * input[2] > 1 &&
           *std::max_element(output.begin() + 1, output.end()) <=
               capabilities.maxSize - capabilities.maxPaddedAverage &&
           output[0] <= mostKernelsPerOperator / 4;
}

Array pickedPixels(Builder& builder, Array array, const std::array<std::vector<int>, 2>& positions, bool doubles)
{
    std::array repeats{repeatsOf(positions[0], array.shape[1]), repeatsOf(positions[1], array.shape[2])};
    const auto isEven = [](int count) { return count > 0 && count % 2 == 0; };
    for (; doubles && std::ranges::all_of(repeats, isEven); repeats = {repeats[0] / 2, repeats[1] / 2}) {
        array = doubled(builder, array);
    }
    const Shape shape{array.shape[0], static_cast<int>(positions[0].size()), static_cast<int>(positions[1].size()),
                      array.shape[3]};
    const auto rows = windowOverDoubled(positions[0]);
    const auto columns = windowOverDoubled(positions[1]);
    if (doubles && rows && columns && shape[2] > array.shape[2] && builder.takes(Alternative::WholeRows, array)) {
        return partlyDoubled(builder, array, {*rows, *columns}, shape);
    }
    for (const int axis : {1, 0}) {
        array = repeats[axis] > 0 ? repeated(builder, array, axis + 1, repeats[axis])
                                  : gathered(builder, array, axis + 1, positions[axis]);
    }
    return array;
}

void Blends::clampTo(int inputs)
{
    for (std::size_t i = 0; i < firsts.size(); ++i) {
        if (firsts[i] < 0 || firsts[i] >= inputs - 1) {
            firsts[i] = std::clamp(firsts[i], 0, inputs - 1);
            shares[i] = 0;
        }
    }
}

std::vector<SlicePair> Blends::pairs() const
{
    return slicePairsOf(firsts, [&](int a, int b) { return shares[a] == shares[b] && firsts[b] > firsts[a]; });
}

void blendPhases(Builder& builder, std::array<Blends, 2> axes, Array input, const Array& output,
                 const std::optional<Compute>& scaling)
{
    for (const int axis : {0, 1}) {
        const int inputs = input.shape[axis + 1];
        Blends clamped = axes[axis];
        clamped.clampTo(inputs);
        if (clamped.pairs().size() <= axes[axis].pairs().size() + 2) {
            axes[axis] = std::move(clamped);
            continue;
        }
        // Many outputs lie beyond the edges, so repeating those takes fewer kernels.
        std::vector<int> positions;
        for (int position = -1; position <= inputs; ++position) {
            positions.push_back(std::clamp(position, 0, inputs - 1));
        }
        input = gathered(builder, input, axis + 1, positions);
        std::ranges::transform(axes[axis].firsts, axes[axis].firsts.begin(), [](int first) { return first + 1; });
    }
    input = builder.addressable(input);
    const std::vector<SlicePair> columns = axes[1].pairs();
    for (const SlicePair& row : axes[0].pairs()) {
        for (const SlicePair& column : columns) {
            slideWindow(builder, blendingKernel(builder.capabilities(), axes, {row, column}, input, scaling), input,
                        sliced(sliced(output, 1, row.output), 2, column.output));
        }
    }
}

} // namespace weir::lower
