#include "cpu/instructions.h"

namespace weir::cpu {
namespace {

Instructions castInstructions(DataType from, DataType to, double n)
{
    if (to == DataType::Float32) {
        return ByType{.int8 = 220 + 5 * n, .int32 = 230 + 5 * n}.of(from);
    }
    if (to == DataType::Int32) {
        return ByType{.float32 = 230 + 4 * n, .int8 = 230 + 3 * n}.of(from);
    }
    return to == DataType::Int8 ? ByType{.int32 = 230 + 3 * n}.of(from) : std::nullopt;
}

Instructions quantiseInstructions(const Tensor& from, const Tensor& to, double n)
{
    using enum DataType;
    if ((from.type == UInt8 && to.type == Int8) || (from.type == Int8 && to.type == UInt8)) {
        const bool onlyFlipsSign = from.scale() == to.scale() && std::abs(from.zeroPoint() - to.zeroPoint()) == 128;
        return onlyFlipsSign ? 160 + 4 * n : 150 + 44.2 * n;
    }
    if (to.type == Int16) {
        return ByType{200 + 14 * n, 160 + 43.8 * n, 150 + 46.8 * n}.of(from.type);
    }
    return to.type == Int8 ? ByType{210 + 14 * n, 210 + 45.2 * n, 150 + 47.2 * n}.of(from.type) : std::nullopt;
}

ByType unaryInstructions(OpCode code, double n)
{
    switch (code) {
    case OpCode::Abs: return {160 + 4 * n, 49.1 * n, 50.1 * n};
    case OpCode::Exp: return {220 + 40.9 * n};
    case OpCode::HardSwish: return {230 + 13.8 * n, 220 + 86.1 * n};
    case OpCode::LeakyRelu: return {180 + 8 * n, 10 + 50.2 * n, 350 + 49.6 * n};
    case OpCode::Log: return {150 + 45 * n};
    case OpCode::Logistic: return {200 + 51 * n, 100 + 376 * n, 150 + 25 * n};
    case OpCode::Relu: return {230 + 8 * n, 280 + 47.9 * n, 210 + 46.5 * n};
    case OpCode::Relu6: return {230 + 10.5 * n, 230 + 10.8 * n};
    case OpCode::Rsqrt: return {160 + 9 * n, 150 + 457 * n, 458 * n};
    case OpCode::Sqrt: return {150 + 8 * n};
    case OpCode::Square: return {150 + 4 * n};
    case OpCode::Tanh: return {160 + 110 * n, 220 + 393 * n, 200 + 24.9 * n};
    default: return {};
    }
}

ByType binaryInstructions(OpCode code, double n)
{
    switch (code) {
    case OpCode::Add: return {360 + 12.9 * n, 690 + 13.8 * n, 660 + 10.3 * n, 360 + 5 * n};
    case OpCode::Sub: return {380 + 14 * n, 690 + 96.4 * n, 740 + 85.7 * n, 380 + 11 * n};
    case OpCode::Mul: return {600 + 12.9 * n, 750 + 6.7 * n, 730 + 5.7 * n, 640 + 11 * n};
    case OpCode::Div: return {690 + 13 * n, 660 + 194 * n};
    case OpCode::FloorDiv: return {570 + 42.7 * n};
    case OpCode::Maximum:
    case OpCode::Minimum: return {770 + 11 * n, 580 + 1.1 * n, 13.4 * n};
    case OpCode::SquaredDifference: return {300 + 6 * n, 230 + 114 * n};
    default: return {};
    }
}

ByType broadcastInstructions(OpCode code, double n, double runs)
{
    switch (code) {
    case OpCode::Add:
        return {650 + 12.1 * n + 53.8 * runs, 780 + 106 * n + 58.7 * runs, 710 + 109 * n + 53.5 * runs,
                680 + 10.1 * n + 59.8 * runs};
    case OpCode::Sub:
        return {610 + 14.3 * n + 55 * runs, 1100 + 101 * n + 50.9 * runs, 1080 + 102 * n + 55 * runs,
                630 + 11.9 * n + 62.1 * runs};
    case OpCode::Mul:
        return {1020 + 12.1 * n + 53 * runs, 980 + 51.8 * n + 50.8 * runs, 1030 + 53.7 * n + 51.5 * runs,
                1030 + 10 * n + 61.4 * runs};
    case OpCode::Div: return {1010 + 12 * n + 57.6 * runs, 1050 + 203 * n + 47.9 * runs};
    case OpCode::FloorDiv: return {780 + 13.1 * n + 44.6 * runs};
    case OpCode::Maximum:
    case OpCode::Minimum: return {1000 + 10.9 * n + 45.1 * runs, 600 + 0.89 * n + 44.9 * runs};
    case OpCode::SquaredDifference: return {570 + 9.9 * n + 45.8 * runs, 760 + 112 * n + 44.6 * runs};
    default: return {};
    }
}

/// The length of a broadcast's inner loop: the last axes over which the same operand, or neither, is repeated.
double broadcastRunLength(const Operands& op)
{
    const Shape& output = op.output().shape;
    if (output.empty() || output.back() == 1) {
        return 1;
    }
    const auto repeatsAt = [&](std::size_t fromEnd) {
        const auto repeats = [&](const Shape& shape) {
            return fromEnd >= shape.size() || shape.rbegin()[fromEnd] == 1;
        };
        return std::pair{repeats(op.shape(0)), repeats(op.shape(1))};
    };
    double length = 1;
    for (std::size_t fromEnd = 0; fromEnd < output.size(); ++fromEnd) {
        const int size = output.rbegin()[fromEnd];
        if (size > 1 && repeatsAt(fromEnd) != repeatsAt(0)) {
            break;
        }
        length *= std::max(size, 1);
    }
    return length;
}

} // namespace

Instructions elementwiseInstructions(const Operands& op)
{
    if (op.outputCount() != 1 || !op.has(0)) {
        return std::nullopt;
    }
    const Tensor& input = op.input(0);
    const double n = TensorSizes(op.output()).n;
    switch (op.code()) {
    case OpCode::Cast: return castInstructions(input.type, op.output().type, n);
    case OpCode::Quantize: return quantiseInstructions(input, op.output(), n);
    case OpCode::Dequantize:
        return input.type == DataType::UInt8 ? 230 + 8 * n
                                             : ByType{.int8 = 220 + 8 * n, .int16 = 220 + 8 * n}.of(input.type);
    default: break;
    }
    if (!op.has(1)) {
        return unaryInstructions(op.code(), n).of(input.type);
    }
    return (broadcasts(op) ? broadcastInstructions(op.code(), n, n / broadcastRunLength(op))
                           : binaryInstructions(op.code(), n))
        .of(input.type);
}

} // namespace weir::cpu
