#include "reference/curves.h"
#include "reference/tflite/kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weir::reference {
namespace {

/// Changes each run of the last axis in place.
template <typename T, typename Change>
std::vector<T> changeRows(const Operands& op, std::vector<T> values, const Change& change)
{
    const std::size_t length = op.shape(0).empty() ? 1 : op.shape(0).back();
    for (std::size_t first = 0; first < values.size(); first += length) {
        change(std::span(values).subspan(first, length));
    }
    return values;
}

void softmaxOfFloats(std::span<float> row, float beta)
{
    const float most = *std::max_element(row.begin(), row.end());
    float sum = 0;
    for (float& value : row) {
        value = std::exp((value - most) * beta);
        sum += value;
    }
    for (float& value : row) {
        value /= sum;
    }
}

void softmaxOfBytes(std::span<std::int64_t> row, const std::array<std::int32_t, 256>& exponentials, DataType outputType)
{
    // The sum has 19 fraction bits, and the exponentials 31.
    constexpr int sumHeadroom = 12;
    const std::int64_t most = *std::max_element(row.begin(), row.end());
    std::int64_t sum = 0;
    for (std::int64_t& value : row) {
        value = exponentials[255 + value - most];
        sum += divideByPowerOfTwo(value, sumHeadroom);
    }
    const Multiplier inverse = reciprocalOf(sum);
    const int shift = inverse.shift - 31 + sumHeadroom - bitsOf(outputType);
    const ValueRange range = rangeOf(outputType);
    for (std::int64_t& value : row) {
        value = range.clamp(range.lowest + divideByPowerOfTwo(highProduct(value, inverse.mantissa), shift));
    }
}

void softmaxOfInt16(std::span<std::int64_t> row, Multiplier multiplier)
{
    const ValueRange range = rangeOf(DataType::Int16);
    const std::int64_t most = *std::max_element(row.begin(), row.end());
    std::int64_t sum = 0;
    for (std::int64_t& value : row) {
        value = interpolate(softmaxExponentialKnots(),
                            static_cast<int>(range.clamp(scaleDouble(value - most, multiplier) + 32767)));
        sum += value;
    }
    const int wholeBits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(sum))) - 1;
    const std::int64_t fraction = scaleNatural(sum - (std::int64_t{1} << wholeBits), {1 << 16, wholeBits});
    const int inverse = interpolate(softmaxReciprocalKnots(), static_cast<int>(range.clamp(fraction - 32768)));
    for (std::int64_t& value : row) {
        value = range.clamp(scaleNatural(value, {inverse, wholeBits}));
    }
}

void logSoftmaxOf(std::span<float> row)
{
    const float most = *std::max_element(row.begin(), row.end());
    float sum = 0;
    for (const float value : row) {
        sum += std::exp(value - most);
    }
    for (float& value : row) {
        value = value - most - std::log(sum);
    }
}

float sumOfSquares(std::span<const float> values)
{
    float sum = 0;
    for (const float value : values) {
        sum += value * value;
    }
    return sum;
}

void normaliseLength(std::span<float> row)
{
    const float length = std::max(std::sqrt(sumOfSquares(row)), 1e-6F);
    for (float& value : row) {
        value /= length;
    }
}

void normaliseLocally(std::span<float> row, const Options& options)
{
    const std::vector<float> inputs(row.begin(), row.end());
    const std::int64_t radius = std::max(options.radius, 0);
    for (std::int64_t i = 0; i < std::ssize(row); ++i) {
        // The reference kernel's window stops one short on the right.
        const auto first = inputs.begin() + std::max<std::int64_t>(i - radius, 0);
        const auto last = inputs.begin() + std::min<std::int64_t>(i + radius, std::ssize(row));
        row[i] *= std::pow(options.bias + options.alpha * sumOfSquares({first, last}), -options.beta);
    }
}

} // namespace

Blob runSoftmax(const Operands& op)
{
    const Tensor& input = op.input(0);
    const DataType outputType = op.output().type;
    const float beta = op.options().beta;
    if (input.type == DataType::Float32 && outputType == DataType::Float32) {
        return bytesOf(changeRows(op, op.floats(0), [&](auto row) { softmaxOfFloats(row, beta); }));
    }
    if (!isQuantised(input) || (outputType != input.type && outputType != DataType::Int16)) {
        refuseTypes(op);
    }
    if (input.type == DataType::Int16) {
        const Multiplier multiplier = softmaxInt16Multiplier(input.scale(), beta);
        return bytesOf(changeRows(op, op.integers(0), [&](auto row) { softmaxOfInt16(row, multiplier); }), outputType);
    }
    const auto exponentials = softmaxExponentials(input.scale(), beta);
    return bytesOf(changeRows(op, op.integers(0), [&](auto row) { softmaxOfBytes(row, exponentials, outputType); }),
                   outputType);
}

Blob runNormalisation(const Operands& op)
{
    if (op.input(0).type != DataType::Float32) {
        refuseTypes(op);
    }
    checkSteps(2.0 * op.options().radius * static_cast<double>(op.output().elements()));
    switch (op.code()) {
    case OpCode::LogSoftmax: return bytesOf(changeRows(op, op.floats(0), logSoftmaxOf));
    case OpCode::L2Normalization: return bytesOf(changeRows(op, op.floats(0), normaliseLength));
    default: return bytesOf(changeRows(op, op.floats(0), [&](auto row) { normaliseLocally(row, op.options()); }));
    }
}

} // namespace weir::reference
