#pragma once

#include "verify/intent.h"

#include <functional>
#include <map>

namespace weir::verify {

/// Says of the byte at address a that it is byte a - origin of a content.
struct Mark {
    ContentId content = none<ContentId>; ///< None where nothing is known to lie.
    Bytes origin = 0;

    friend constexpr bool operator==(const Mark&, const Mark&) = default;
};

/// Equal runs of bytes at equal distances. If there are several, `period` exceeds `run`.
struct Comb {
    Bytes begin = 0;
    Bytes run = 0;
    std::int64_t count = 1;
    Bytes period = 1;

    [[nodiscard]] constexpr ByteRange hull() const { return {begin, begin + (count - 1) * period + run}; }
};

/// What each byte of a memory holds. Time and space grow with the number of accesses, not with their size: equal
/// marks are kept as one stretch, and marks that alternate, as in a half-written tensor, as a pattern that repeats.
class Shadow {
public:
    using Visitor = std::function<void(Mark, Bytes address)>;

    void write(const Comb& comb, Mark mark);

    /// Gives each mark under the comb at least once, with an address at which it lies.
    void visit(const Comb& comb, const Visitor& visitor) const;

private:
    struct Piece {
        Bytes end;
        Mark mark;
    };

    /// Pieces that follow each other from `begin`, and then again.
    struct Pattern {
        Bytes begin = 0;
        std::vector<Piece> pieces;

        [[nodiscard]] Bytes period() const { return pieces.back().end - begin; }
    };

    /// It ends where the next begins.
    struct Stretch {
        Mark mark;
        std::shared_ptr<const Pattern> pattern; ///< If it has several marks.

        [[nodiscard]] ByteRange firstRound(ByteRange bytes, const Comb& comb) const;
        template <typename Visit>
        void forEachPiece(ByteRange bytes, const Visit& visit) const;
        [[nodiscard]] Stretch with(ByteRange bytes, const Comb& comb, Mark added) const;
    };
    using Stretches = std::map<Bytes, Stretch>;

    Stretches::iterator cutAt(Bytes address);

    Stretches m_stretches = {{INT64_MIN, {}}, {INT64_MAX, {}}};
};

} // namespace weir::verify
