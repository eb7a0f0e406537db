#include "lower/tosa/rules/operands.h"

namespace weir::lower::tosa {

std::vector<Array> storedOperandsOf(NetworkBuilder& builder, const Pattern& pattern)
{
    std::vector<Array> arrays;
    for (const TensorId id : pattern.node.data()) {
        arrays.push_back(builder.operand(id));
    }
    return builder.inOneOrder(pattern.result, std::move(arrays));
}

bool hasNarrowOperands(const Pattern& pattern)
{
    const auto first = pattern.narrowOperand(0);
    const auto last = pattern.narrowOperand(pattern.node.data().size() - 1);
    return first && last && first->format.type == last->format.type;
}

bool hasPlainOperands(const Pattern& pattern)
{
    return hasNarrowOperands(pattern) && pattern.narrowOperand(0)->isPlain() &&
           pattern.narrowOperand(pattern.node.data().size() - 1)->isPlain();
}

std::vector<Array> narrowOperandsOf(NetworkBuilder& builder, const Pattern& pattern)
{
    std::vector<Array> arrays;
    for (const TensorId id : pattern.node.data()) {
        const std::optional<NarrowOperand> narrow = narrowOperandOf(pattern.network, id);
        arrays.push_back(narrow ? builder.operand(narrow->tensor, narrow->format.zeroPoint) : builder.operand(id));
    }
    return builder.inOneOrder(pattern.result, std::move(arrays));
}

std::vector<Words> wordsOfOperands(NetworkBuilder& builder, const Pattern& pattern)
{
    std::vector<Words> words;
    for (const Array& array : narrowOperandsOf(builder, pattern)) {
        const std::size_t position = words.size();
        const std::optional<NarrowOperand> narrow = pattern.narrowOperand(position);
        if (position > 0 && pattern.node.inputs[position] == pattern.node.inputs[0]) {
            words.push_back(Words::of(words.front()));
        } else {
            words.emplace_back(builder, narrow ? rescaled(builder, array, narrow->widening) : array);
        }
    }
    return words;
}

void scaleBothOperands(program::Arithmetic& arithmetic, const Pattern& pattern)
{
    const Rescaling left = pattern.narrowOperand(0).value().widening;
    const Rescaling right = pattern.narrowOperand(1).value().widening;
    arithmetic.operandScaling = program::OperandScaling::Both;
    arithmetic.scaleA = left.scale();
    arithmetic.scaleB = right.scale();
    arithmetic.roundingA.mode = left.rounding;
    arithmetic.roundingB.mode = right.rounding;
}

} // namespace weir::lower::tosa
