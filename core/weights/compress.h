#pragma once

#include "base/units.h"
#include "weights/slices.h"
#include "weights/values.h"

#include <functional>

namespace weir::weights {

/// How some ordered weights are coded, as whole slices that depend on nothing before them, so that pieces join bit to
/// bit. The search needs only the size, and most plans are never written.
class PiecePlan {
public:
    PiecePlan() = default;
    PiecePlan(std::span<const std::int16_t> weights, bool conservative,
              InstructionSet instructions = fastestInstructions());

    [[nodiscard]] std::int64_t bits() const;

    /// `weights` are those that were planned.
    [[nodiscard]] BitString write(std::span<const std::int16_t> weights) const;

private:
    /// A stretch that is short enough to be one slice.
    struct Part {
        Alphabet alphabet;
        std::vector<CodedSlice> slices;
        bool hasRuns = false;
        int bits = 0;
    };

    [[nodiscard]] Part planPart(std::span<const std::int16_t> weights, bool conservative) const;
    [[nodiscard]] std::span<const std::int16_t> weightsOf(std::size_t part, std::span<const std::int16_t> all) const;

    std::vector<Part> m_parts;
    std::size_t m_partLength = 0;
    InstructionSet m_instructions = InstructionSet::Portable;
};

/// The size of a stream whose pieces have this many bits in all. Without any, there is no stream.
[[nodiscard]] Bytes streamBytesFor(std::int64_t bits);

/// Appends the pieces that `write` makes, with this many bits in all, then the end marker and its padding.
void appendStreamOf(std::int64_t bits, const std::function<void(BitWriter&)>& write, Blob& out);

/// Into how many pieces `weights` can be cut before their headers and palettes add more than `share` to its size.
/// An estimate from a sample; at least 1.
[[nodiscard]] std::int64_t affordablePieces(const Values& weights, double share, bool conservative);

} // namespace weir::weights
