#include "lower/strands.h"

#include "lower/formula.h"

#include <algorithm>

namespace weir::lower {
namespace {

constexpr int longestPeriod = 32;

std::vector<Strand> strandsWithPeriod(const std::vector<int>& positions, int period,
                                      const std::function<bool(int, int)>& mayJoin)
{
    std::vector<Strand> strands;
    for (int phase = 0; phase < period; ++phase) {
        for (int output = phase; output < std::ssize(positions); output += period) {
            const int step = output == phase ? 0 : positions[output] - positions[output - period];
            if (output > phase && (!mayJoin || mayJoin(output - period, output)) &&
                (strands.back().input.count == 1 || strands.back().input.step == step)) {
                strands.back().input.step = step;
                strands.back().output.count = ++strands.back().input.count;
            } else {
                strands.push_back({{output, 1, period}, {positions[output]}});
            }
        }
    }
    return strands;
}

Array withStrides(Builder& builder, const Array& array, int dimension)
{
    const auto dimensions = dimensionsOf(array);
    return dimensions && (*dimensions)[dimension].size() <= 1 ? array : builder.packed(array);
}

Array copiedByStrands(Builder& builder, const Array& array, int dimension, const std::vector<Strand>& strands,
                      int count)
{
    const Array source = withStrides(builder, array, dimension);
    Shape shape = array.shape;
    shape[dimension] = count;
    Array result = builder.allocateLike(source, shape, memoryOrderOf(source));
    for (const Strand& strand : strands) {
        builder.move(sliced(source, dimension, strand.input), sliced(result, dimension, strand.output));
    }
    return result;
}

/// Picks channels with weights of 0 and 1, which takes one kernel whatever their order.
Array pickedChannels(Builder& builder, const Array& array, const std::vector<int>& positions)
{
    Shape shape = array.shape;
    shape.back() = static_cast<int>(positions.size());
    Array result = builder.allocateLike(array, shape);
    weights::Filter filter{.outputs = shape.back(), .inputs = array.shape.back()};
    filter.values.resize(positions.size() * filter.inputs);
    for (int channel = 0; channel < filter.outputs; ++channel) {
        filter.values[channel * filter.inputs + positions[channel]] = 1;
    }
    Compute kernel = Formula(program::KernelKind::Convolution, {}, program::Rounding::Natural)
                         .kernel(array.format.raw(), array.format.raw());
    kernel.records.resize(positions.size());
    kernel.filter = shareFilter(std::move(filter));
    applyPerPixel(builder, std::move(kernel), array, result);
    return result;
}

} // namespace

std::vector<Strand> strandsOf(const std::vector<int>& positions, const std::function<bool(int, int)>& mayJoin)
{
    std::vector<Strand> best = strandsWithPeriod(positions, 1, mayJoin);
    for (int period = 2; period <= longestPeriod && period < std::ssize(best); ++period) {
        if (auto strands = strandsWithPeriod(positions, period, mayJoin); strands.size() < best.size()) {
            best = std::move(strands);
        }
    }
    return best;
}

Array gathered(Builder& builder, const Array& array, int dimension, const std::vector<int>& positions)
{
    const std::vector<Strand> strands = strandsOf(positions);
    if (strands.size() == 1) {
        return taken(builder, array, dimension, strands.front().input);
    }
    constexpr int mostPickedChannels = 512;
    const int count = static_cast<int>(positions.size());
    const bool hasShortStrands = 8 * std::ssize(strands) > count || std::ranges::any_of(strands, [](const Strand& s) {
                                     return s.input.step != 1 || s.output.step != 1;
                                 });
    if (dimension == array.rank() - 1 && hasShortStrands && array.elementBytes <= 2 &&
        std::max(count, array.shape.back()) <= mostPickedChannels) {
        return pickedChannels(builder, array, positions);
    }
    return copiedByStrands(builder, array, dimension, strands, count);
}

Array taken(Builder& builder, const Array& array, int dimension, Run run)
{
    if (run.step < 0 && run.count > 1) {
        return copiedByStrands(builder, array, dimension, {{{0, run.count}, run}}, run.count);
    }
    const auto view = trySlice(array, dimension, run);
    return view ? *view : sliced(builder.packed(array), dimension, run);
}

} // namespace weir::lower
