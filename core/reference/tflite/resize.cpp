#include "reference/tflite/kernels.h"
#include "reference/tflite/remap.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace weir::reference {
namespace {

/// The integer kernel steps through its input in units of 1/1024.
constexpr std::int64_t resizeUnit = 1024;

/// Where an output lies between two inputs of one axis.
template <typename Weight>
struct Blend {
    std::int64_t lower;
    std::int64_t upper;
    Weight lowerWeight;
    Weight upperWeight;
};

float resizeRatio(int inputs, int outputs, const Options& options)
{
    const int ends = options.alignCorners && outputs > 1 ? 1 : 0;
    return static_cast<float>(inputs - ends) / static_cast<float>(outputs - ends);
}

std::vector<int> nearestPositions(int inputs, int outputs, const Options& options)
{
    std::vector<int> positions;
    for (int output = 0; output < outputs; ++output) {
        const float position = (static_cast<float>(output) + (options.halfPixelCentres ? 0.5F : 0)) *
                               resizeRatio(inputs, outputs, options);
        positions.push_back(
            std::min(static_cast<int>(options.alignCorners ? std::round(position) : position), inputs - 1));
    }
    return positions;
}

Blend<float> realBlend(int output, int inputs, int outputs, const Options& options)
{
    const float half = options.halfPixelCentres ? 0.5F : 0;
    const float position = (static_cast<float>(output) + half) * resizeRatio(inputs, outputs, options) - half;
    const ValueRange range{0, inputs - 1};
    const std::int64_t lower = range.clamp(roundToInteger(std::floor(position)));
    const float share = position - static_cast<float>(lower);
    return {lower, range.clamp(roundToInteger(std::ceil(position))), 1 - share, share};
}

Blend<std::int64_t> integerBlend(int output, int inputs, int outputs, const Options& options)
{
    const int ends = options.alignCorners && outputs > 1 ? 1 : 0;
    const std::int64_t step = (resizeUnit * (inputs - ends) + (outputs - ends) / 2) / (outputs - ends);
    const std::int64_t position = output * step + (options.halfPixelCentres ? step / 2 - resizeUnit / 2 : 0);
    const ValueRange range{0, inputs - 1};
    const std::int64_t lower = range.clamp(position / resizeUnit);
    const std::int64_t share = std::min(position - resizeUnit * lower, resizeUnit);
    return {lower, range.clamp((position + resizeUnit - 1) / resizeUnit), resizeUnit - share, share};
}

template <typename T>
std::vector<T> blendPixels(const Operands& op, const std::vector<T>& values,
                           Blend<T> (*blendAt)(int, int, int, const Options&))
{
    const Shape& input = op.shape(0);
    const Shape& output = op.output().shape;
    std::vector<T> result;
    result.reserve(elementsOf(output));
    for (std::int64_t row = 0; row < std::int64_t{output[0]} * output[1]; ++row) {
        const Blend<T> y = blendAt(static_cast<int>(row % output[1]), input[1], output[1], op.options());
        const auto pixel = [&](std::int64_t at, std::int64_t column) {
            return values.data() + ((row / output[1] * input[1] + at) * input[2] + column) * input[3];
        };
        for (int column = 0; column < output[2]; ++column) {
            const Blend<T> x = blendAt(column, input[2], output[2], op.options());
            const std::array corners = {pixel(y.lower, x.lower), pixel(y.upper, x.lower), pixel(y.lower, x.upper),
                                        pixel(y.upper, x.upper)};
            for (int c = 0; c < input[3]; ++c) {
                result.push_back(
                    corners[0][c] * y.lowerWeight * x.lowerWeight + corners[1][c] * y.upperWeight * x.lowerWeight +
                    corners[2][c] * y.lowerWeight * x.upperWeight + corners[3][c] * y.upperWeight * x.upperWeight);
            }
        }
    }
    return result;
}

} // namespace

Blob runResize(const Operands& op)
{
    const Shape& input = op.shape(0);
    const Shape& output = op.output().shape;
    const DataType type = op.output().type;
    if (op.code() == OpCode::ResizeNearestNeighbor) {
        return Remap(op.bytes(0), input, type)
            .add(0, SliceAxis{0, input[0], 1})
            .add(1, nearestPositions(input[1], output[1], op.options()))
            .add(2, nearestPositions(input[2], output[2], op.options()))
            .add(3, SliceAxis{0, input[3], 1})
            .run();
    }
    if (type == DataType::Float32) {
        return bytesOf(blendPixels(op, op.floats(0), realBlend));
    }
    Integers values;
    if (type == DataType::UInt8) {
        for (const float value :
             blendPixels(op, std::vector<float>(op.bytes(0).begin(), op.bytes(0).end()), realBlend)) {
            values.push_back(
                static_cast<std::int64_t>(value + 0.5F)); // NOLINT(bugprone-incorrect-roundings): as the reference
        }
    } else if (type == DataType::Int8 || type == DataType::Int16) {
        values = blendPixels(op, op.integers(0), integerBlend);
        for (std::int64_t& value : values) {
            value = divideByPowerOfTwo(value, 20);
        }
    } else {
        refuseTypes(op);
    }
    return bytesOf(values, type);
}

} // namespace weir::reference
