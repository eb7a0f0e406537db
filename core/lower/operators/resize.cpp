#include "lower/formula.h"
#include "lower/hardware.h"
#include "lower/operators/families.h"
#include "lower/scales.h"
#include "lower/strands.h"
#include "lower/window.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

// The forms are those of docs/hardware/lowering.md, section 9. All work on stored values.
namespace weir::lower {
namespace {

using program::Rounding;

/// The reference's integer kernel steps through its input in units of 1/1024.
constexpr int blendUnit = 1024;

/// One axis of a resize.
struct Stretch {
    int inputs;
    int outputs;
    int ends; ///< 1 if the corners are aligned.
    bool isHalfPixel;

    Stretch(const Site& site, int dimension)
        : inputs(site.input().shape[dimension]), outputs(site.output().shape[dimension]),
          ends(site.op.options.alignCorners && outputs > 1 ? 1 : 0), isHalfPixel(site.op.options.halfPixelCentres)
    {
        requireRoomFor(outputs, 4 * sizeof(Strand));
    }

    [[nodiscard]] bool hasFactor(int factor) const { return outputs - ends == factor * (inputs - ends); }

    /// The reference's float kernel blends a lone input with itself, by shares whose products may be rounded.
    [[nodiscard]] bool driftsInFloat() const
    {
        constexpr int finestExact = 32;
        return inputs == 1 && ends == 0 && finestExact % outputs != 0;
    }
};

/// In single precision, as the reference has it.
std::vector<int> nearestAlong(const Site& site, int dimension)
{
    const Stretch axis(site, dimension);
    const float ratio = static_cast<float>(axis.inputs - axis.ends) / static_cast<float>(axis.outputs - axis.ends);
    std::vector<int> positions(axis.outputs);
    for (int output = 0; output < axis.outputs; ++output) {
        const float position = (static_cast<float>(output) + (axis.isHalfPixel ? 0.5F : 0)) * ratio;
        positions[output] =
            std::min(static_cast<int>(site.op.options.alignCorners ? std::round(position) : position), axis.inputs - 1);
    }
    return positions;
}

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

Array repeated(Builder& builder, const Array& array, int dimension, int repeats)
{
    const Array source = builder.separable(array);
    std::vector<Axes> dimensions = *dimensionsOf(source);
    dimensions[dimension].push_back({repeats, 0});
    return withDimensions(source, dimensions);
}

Array doubled(Builder& builder, const Array& input)
{
    const Shape& shape = input.shape;
    Array result = builder.allocateLike(input, {shape[0], 2 * shape[1], 2 * shape[2], shape[3]});
    slideDoubled(builder, rescale().kernel(input.format.raw(), input.format.raw()), input, result);
    builder.noteDoubling(result, input);
    return result;
}

bool suitsDoubling(const Site& site)
{
    const Shape& shape = site.output().shape;
    return bitsOf(site.output().type) <= 16 &&
           *std::max_element(shape.begin() + 1, shape.end()) <= hardware::maxSize - 8 &&
           shape[0] <= mostKernelsPerOperator / 4;
}

void lowerNearest(Builder& builder, const Site& site)
{
    Array array = builder.arrayOf(site.op.input(0));
    const std::array positions{nearestAlong(site, 1), nearestAlong(site, 2)};
    std::array repeats{repeatsOf(positions[0], array.shape[1]), repeatsOf(positions[1], array.shape[2])};
    const auto isEven = [](int count) { return count > 0 && count % 2 == 0; };
    const bool doubles = suitsDoubling(site) && array.shape[1] * array.shape[2] > 1;
    for (; doubles && std::ranges::all_of(repeats, isEven); repeats = {repeats[0] / 2, repeats[1] / 2}) {
        array = doubled(builder, array);
    }
    for (const int axis : {1, 0}) {
        array = repeats[axis] > 0 ? repeated(builder, array, axis + 1, repeats[axis])
                                  : gathered(builder, array, axis + 1, positions[axis]);
    }
    builder.define(site.op.outputs[0], array);
}

/// For each output along one axis, the first of its two inputs and the share of the second.
struct Blends {
    std::vector<int> firsts; ///< -1 before the first input.
    std::vector<int> shares;
    int whole = 1; ///< The shares are in units of one over this.
    bool isExact;  ///< The steps are not rounded, so the reference's float kernel for uint8 agrees.

    explicit Blends(const Stretch& axis)
    {
        const std::int64_t span = std::int64_t{blendUnit} * (axis.inputs - axis.ends);
        const std::int64_t step = (span + (axis.outputs - axis.ends) / 2) / (axis.outputs - axis.ends);
        isExact = axis.inputs == 1 || (span % (axis.outputs - axis.ends) == 0 && step % 2 == 0);
        int divisor = blendUnit;
        for (int output = 0; output < (axis.inputs == 1 ? 1 : axis.outputs); ++output) {
            const std::int64_t position =
                axis.inputs == 1 ? 0 : output * step + (axis.isHalfPixel ? (step - blendUnit) / 2 : 0);
            firsts.push_back(static_cast<int>((position + blendUnit) / blendUnit) - 1);
            shares.push_back(static_cast<int>((position + blendUnit) % blendUnit));
            divisor = std::gcd(divisor, shares.back());
        }
        whole = blendUnit / divisor;
        std::ranges::transform(shares, shares.begin(), [&](int share) { return share / divisor; });
    }

    /// Beyond either end, the edge itself takes all the weight.
    void clampTo(int inputs)
    {
        for (std::size_t i = 0; i < firsts.size(); ++i) {
            if (firsts[i] < 0 || firsts[i] >= inputs - 1) {
                firsts[i] = std::clamp(firsts[i], 0, inputs - 1);
                shares[i] = 0;
            }
        }
    }

    [[nodiscard]] std::vector<Strand> strands() const
    {
        return strandsOf(firsts, [&](int a, int b) { return shares[a] == shares[b] && firsts[b] > firsts[a]; });
    }

    [[nodiscard]] std::vector<int> weightsOf(const Strand& strand) const
    {
        const int share = shares[strand.output.first];
        return share == 0 ? std::vector{whole} : std::vector{whole - share, share};
    }
};

void blendStrands(Builder& builder, const std::array<Blends, 2>& axes, const std::array<Strand, 2>& strands,
                  const Array& input, const Array& output)
{
    const std::vector<int> rows = axes[0].weightsOf(strands[0]);
    const std::vector<int> columns = axes[1].weightsOf(strands[1]);
    weights::Filter filter{input.shape[3], static_cast<int>(rows.size()), static_cast<int>(columns.size()), 1, {}};
    for (int tap = 0; tap < filter.outputs * filter.height * filter.width; ++tap) {
        filter.values.push_back(rows[tap / filter.width % filter.height] * columns[tap % filter.width]);
    }
    // The one weight that is too large, 256, stands alone, so it needs no division.
    const bool isCopy = filter.height * filter.width == 1;
    Compute kernel = (isCopy ? rescale() : Formula(program::KernelKind::Depthwise, {}, Rounding::Natural))
                         .kernel(input.format, input.format);
    kernel.window = {{.taps = filter.height, .stride = strands[0].input.step, .padBefore = -strands[0].input.first},
                     {.taps = filter.width, .stride = strands[1].input.step, .padBefore = -strands[1].input.first}};
    if (!isCopy) {
        kernel.records.assign(filter.outputs, {0, dividingScale(axes[0].whole * axes[1].whole)});
        kernel.filter = shareFilter(std::move(filter));
    }
    slide(builder, kernel, input, sliced(sliced(output, 1, strands[0].output), 2, strands[1].output));
}

/// A depthwise kernel for each set of outputs that share their weights.
void blendPhases(Builder& builder, const Site& site, Array input, const Array& output)
{
    std::array axes{Blends(Stretch(site, 1)), Blends(Stretch(site, 2))};
    for (const int axis : {0, 1}) {
        const int inputs = input.shape[axis + 1];
        Blends clamped = axes[axis];
        clamped.clampTo(inputs);
        if (clamped.strands().size() <= axes[axis].strands().size() + 2) {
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
    const std::vector<Strand> columns = axes[1].strands();
    for (const Strand& row : axes[0].strands()) {
        for (const Strand& column : columns) {
            blendStrands(builder, axes, {row, column}, input, output);
        }
    }
}

/// The factor if repeating and then averaging gives the result, and otherwise 0.
int averagingFactor(const Site& site)
{
    for (const int factor : {2, 4, 8}) {
        if (!site.op.options.halfPixelCentres && suitsDoubling(site) && Stretch(site, 1).hasFactor(factor) &&
            Stretch(site, 2).hasFactor(factor)) {
            return factor;
        }
    }
    return 0;
}

void lowerBilinear(Builder& builder, const Site& site)
{
    Array input = builder.arrayOf(site.op.input(0)).raw();
    const Shape& shape = site.output().shape;
    if (const int factor = averagingFactor(site); factor > 0 && input.shape[1] * input.shape[2] > 1) {
        for (int done = 2; done < factor; done *= 2) {
            input = doubled(builder, input);
        }
        Compute kernel = rescale(dividingScale(factor * factor), Rounding::Natural).kernel(input.format, input.format);
        kernel.window = {{.taps = factor}, {.taps = factor}};
        slideDoubled(builder, kernel, input, builder.produce(site.op.outputs[0]));
        return;
    }
    // An axis of size 1 is only repeated.
    const Shape blended{shape[0], input.shape[1] == 1 ? 1 : shape[1], input.shape[2] == 1 ? 1 : shape[2], shape[3]};
    Array result = input;
    if (blended != input.shape) {
        result = builder.allocateLike(input, blended);
        blendPhases(builder, site, input, result);
    }
    builder.define(site.op.outputs[0], broadcast(builder.separable(result), shape));
}

Finding irregularBlend(const Site& site)
{
    const Blends rows(Stretch(site, 1));
    const Blends columns(Stretch(site, 2));
    const Shape& input = site.input().shape;
    const Shape& output = site.output().shape;
    const bool shrinksFast = input[1] > hardware::maxStride * output[1] || input[2] > hardware::maxStride * output[2];
    const bool tipsTies = site.input().type == DataType::UInt8 && rows.whole * columns.whole > 1 &&
                          (Stretch(site, 1).driftsInFloat() || Stretch(site, 2).driftsInFloat());
    return findingIf(!rows.isExact || !columns.isExact || tipsTies ||
                         rows.whole * columns.whole > hardware::maxWeight + 1 || shrinksFast ||
                         std::ssize(rows.strands()) * std::ssize(columns.strands()) * input[0] > 256 ||
                         input[3] > hardware::maxSize,
                     "It turns {} into {}.", formatShape(input), formatShape(output));
}

Finding irregularNearest(const Site& site)
{
    const auto copies = strandsOf(nearestAlong(site, 1)).size() + strandsOf(nearestAlong(site, 2)).size();
    return findingIf(copies > 512, "It would take {}.", copies);
}

} // namespace

std::vector<Rule> resizeRules()
{
    return {
        {{OpCode::ResizeNearestNeighbor},
         "The hardware's doubling, and strided copies for any other ratio.",
         {constantInputs("The size", {1}),
          {"It must take at most 512 copies.", "Resize by a simpler ratio.", irregularNearest}},
         lowerNearest},
        {{OpCode::ResizeBilinear},
         "Doubling and an average pool, or a 2x2 depthwise convolution for each phase of the output.",
         {sharedType(quantisedTypes()),
          constantInputs("The size", {1}),
          {"Each output must lie a multiple of 1/16 of a pixel from the inputs, as it does for factors of 2, 4 and 8.",
           "Resize by such a factor, or use nearest-neighbour resizing.", irregularBlend}},
         lowerBilinear},
    };
}

} // namespace weir::lower
