#include "cpu/instructions.h"

namespace weir::cpu {
namespace {

/// The general kernel keeps an index with an entry for each axis of the input.
ByType reductionInstructionsByType(const Operands& op)
{
    const auto [n, depth, pixels] = TensorSizes(op.output());
    const double read = TensorSizes(op.input(0)).n;
    const double indexed = read * static_cast<double>(op.shape(0).size());
    const auto isOverImage = [&] {
        const Shape& input = op.shape(0);
        return input.size() == 4 && op.output().shape == Shape{input[0], 1, 1, input[3]};
    };
    switch (op.code()) {
    case OpCode::ArgMax: return {260 + 11 * read + 21.1 * n, 270 + 8.9 * read + 19.9 * n};
    case OpCode::L2Normalization: return {200 + 7 * n + 30 * pixels, 200 + 47.8 * n + 394 * pixels};
    case OpCode::Mean:
        return {isOverImage() ? 490 + 4.8 * read : 38.3 * read + 25.6 * n + 24.7 * indexed,
                1010 + 27.1 * read + 46.5 * n + 24.8 * indexed, 1000 + 28.8 * read + 45.6 * n + 24.2 * indexed};
    case OpCode::ReduceMax: return {480 + 35.9 * read + 25.9 * indexed, 490 + 23.2 * read + 8.2 * n + 25.4 * indexed};
    case OpCode::Softmax:
        return {240 + 53 * n + 30 * pixels, 260 + 79.9 * n + 209 * pixels + 319 * pixels * std::fmod(depth, 4),
                170 + 53.4 * n + 71.8 * pixels};
    case OpCode::Sum:
        return {450 + 21.8 * read + 7.3 * n + 25.2 * indexed, 850 + 26.2 * read + 45.6 * n + 25.3 * indexed,
                133 * read};
    default: return {};
    }
}

} // namespace

Instructions reductionInstructions(const Operands& op)
{
    return op.outputCount() == 1 && op.has(0) ? reductionInstructionsByType(op).of(op.input(0).type) : std::nullopt;
}

} // namespace weir::cpu
