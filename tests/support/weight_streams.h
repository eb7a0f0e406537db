#pragma once

#include "weights/compress.h"

/// Weight streams made straight from lists of weights, without a filter or an order.
namespace weir::test {

[[nodiscard]] inline weights::BitString compress(std::span<const std::int16_t> values, bool conservative,
                                                 weights::InstructionSet instructions = weights::fastestInstructions())
{
    return weights::PiecePlan(values, conservative, instructions).write(values);
}

inline void appendStreamOf(std::span<const weights::BitString> pieces, Blob& out)
{
    std::int64_t bits = 0;
    for (const weights::BitString& piece : pieces) {
        bits += piece.size();
    }
    const auto write = [&](weights::BitWriter& writer) {
        for (const weights::BitString& piece : pieces) {
            piece.appendTo(writer);
        }
    };
    weights::appendStreamOf(bits, write, out);
}

} // namespace weir::test
