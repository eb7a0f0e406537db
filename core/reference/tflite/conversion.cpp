#include "reference/tflite/kernels.h"

#include <cmath>
#include <limits>

namespace weir::reference {
namespace {

float fromHalf(int bits)
{
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
    }
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

/// Calls `body` with the index, scale and zero point of each element.
template <typename Body>
void forEachScale(const Operands& op, const Tensor& tensor, const Body& body)
{
    const Quantisation& quantisation = tensor.quantisation;
    if (quantisation.empty() || !isInteger(tensor.type)) {
        refuseTypes(op);
    }
    const auto channels = std::ssize(quantisation.scales);
    const std::int64_t elements = tensor.elements();
    const std::int64_t run =
        channels == 1 ? elements : elementsOf({tensor.shape.begin() + quantisation.axis + 1, tensor.shape.end()});
    for (std::int64_t first = 0; first < elements; first += run) {
        const std::int64_t channel = first / run % channels;
        for (std::int64_t i = first; i < first + run; ++i) {
            body(i, quantisation.scales[channel], quantisation.zeroPoints[channel]);
        }
    }
}

/// The input's values as they are stored, whatever their quantisation.
std::vector<float> storedFloats(const Operands& op)
{
    const Tensor& input = op.input(0);
    if (input.type == DataType::Float32) {
        return op.floats(0);
    }
    const bool isHalf = input.type == DataType::Float16;
    std::vector<float> values;
    for (const std::int64_t stored :
         isHalf ? integersOf(op.bytes(0), DataType::UInt16, input.elements()) : op.integers(0)) {
        values.push_back(isHalf ? fromHalf(static_cast<int>(stored)) : static_cast<float>(stored));
    }
    return values;
}

Blob runDequantise(const Operands& op)
{
    if (op.output().type != DataType::Float32) {
        refuseTypes(op);
    }
    std::vector<float> values = storedFloats(op);
    if (op.input(0).type != DataType::Float16) {
        forEachScale(op, op.input(0), [&](std::int64_t i, double scale, std::int64_t zero) {
            values[i] = static_cast<float>(scale * (values[i] - static_cast<double>(zero)));
        });
    }
    return bytesOf(values);
}

Blob runQuantise(const Operands& op)
{
    const Tensor& input = op.input(0);
    const Tensor& output = op.output();
    if (!isInteger(output.type)) {
        refuseTypes(op);
    }
    const ValueRange range = rangeOf(output.type);
    if (input.type == DataType::Float32) {
        const std::vector<float> reals = op.floats(0);
        Integers values(reals.size());
        forEachScale(op, output, [&](std::int64_t i, float scale, std::int64_t zero) {
            values[i] = range.clamp(zero + roundToInteger(reals[i] / scale));
        });
        return bytesOf(values, output.type);
    }
    if (input.quantisation.scales.size() != 1 || output.quantisation.scales.size() != 1 || bitsOf(input.type) > 32) {
        refuseTypes(op);
    }
    const Multiplier multiplier = quantiseMultiplier(double{input.scale()} / output.scale());
    const int inputZero = input.zeroPoint();
    const int outputZero = output.zeroPoint();
    Integers values = op.integers(0);
    for (std::int64_t& value : values) {
        value = range.clamp(outputZero + scaleDouble(value - inputZero, multiplier));
    }
    return bytesOf(values, output.type);
}

Blob runCast(const Operands& op)
{
    const DataType type = op.output().type;
    if (type == DataType::Float32) {
        return bytesOf(storedFloats(op));
    }
    if (!isInteger(type)) {
        refuseTypes(op);
    }
    Integers values;
    if (isInteger(op.input(0).type)) {
        values = op.integers(0);
    } else {
        for (const float real : storedFloats(op)) {
            values.push_back(type == DataType::Bool ? std::int64_t{real != 0} : roundToInteger(std::trunc(real)));
        }
    }
    for (std::int64_t& value : values) {
        value = type == DataType::Bool ? std::int64_t{value != 0} : value;
    }
    return bytesOf(values, type);
}

} // namespace

Blob runConversion(const Operands& op)
{
    switch (op.code()) {
    case OpCode::Dequantize: return runDequantise(op);
    case OpCode::Quantize: return runQuantise(op);
    default: return runCast(op);
    }
}

} // namespace weir::reference
