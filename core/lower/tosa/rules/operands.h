#pragma once

#include "lower/kernels/words.h"
#include "lower/tosa/rules/rule_groups.h"

/// The operands of elementwise nodes, all in one layout.
namespace weir::lower::tosa {

/// Its data as they are stored.
[[nodiscard]] std::vector<Array> storedOperandsOf(NetworkBuilder& builder, const Pattern& pattern);

/// Whether all its data are widened from one type.
[[nodiscard]] bool hasNarrowOperands(const Pattern& pattern);

/// Whether, besides, that only takes their zero points away.
[[nodiscard]] bool hasPlainOperands(const Pattern& pattern);

/// Each before it is widened, with its zero point, if it is.
[[nodiscard]] std::vector<Array> narrowOperandsOf(NetworkBuilder& builder, const Pattern& pattern);

/// In 32 bits. Any transposition comes before the widening.
[[nodiscard]] std::vector<Words> wordsOfOperands(NetworkBuilder& builder, const Pattern& pattern);

/// Makes an NPU with symmetric operands widen both of a binary node's.
void scaleBothOperands(program::Arithmetic& arithmetic, const Pattern& pattern);

[[nodiscard]] inline bool saturates(const Capabilities& capabilities)
{
    return capabilities.saturates;
}

[[nodiscard]] inline bool hasWideInput(const Pattern& pattern)
{
    return isWide(pattern.input());
}

} // namespace weir::lower::tosa
