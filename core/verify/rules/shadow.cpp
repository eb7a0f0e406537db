#include "verify/rules/shadow.h"

#include <algorithm>
#include <numeric>

namespace weir::verify {
namespace {

/// `bytes` must lie within the comb's hull.
template <typename Visit>
void forEachRun(const Comb& comb, ByteRange bytes, const Visit& visit)
{
    if (comb.count == 1) {
        visit(bytes);
        return;
    }
    for (Bytes at = bytes.begin - (bytes.begin - comb.begin) % comb.period; at < bytes.end; at += comb.period) {
        if (const ByteRange run = bytes.intersection({at, at + comb.run}); !run.empty()) {
            visit(run);
        }
    }
}

} // namespace

/// The start of `bytes`, after which both the comb and the marks only repeat.
ByteRange Shadow::Stretch::firstRound(ByteRange bytes, const Comb& comb) const
{
    const Bytes theirs = comb.count > 1 ? comb.period : 1;
    const Bytes round = pattern ? std::lcm(pattern->period(), theirs) : theirs;
    return {bytes.begin, bytes.begin + std::min(bytes.size(), round)};
}

template <typename Visit>
void Shadow::Stretch::forEachPiece(ByteRange bytes, const Visit& visit) const
{
    if (bytes.empty()) {
        return;
    }
    if (!pattern) {
        visit(mark, bytes);
        return;
    }
    const std::vector<Piece>& pieces = pattern->pieces;
    Bytes shift = roundDown(bytes.begin - pattern->begin, pattern->period());
    auto piece = std::partition_point(pieces.begin(), pieces.end(),
                                      [&](const Piece& one) { return one.end + shift <= bytes.begin; });
    for (Bytes at = bytes.begin; at < bytes.end;) {
        const Bytes end = std::min(piece->end + shift, bytes.end);
        visit(piece->mark, ByteRange{at, end});
        at = end;
        if (++piece == pieces.end()) {
            piece = pieces.begin();
            shift += pattern->period();
        }
    }
}

/// This stretch, which takes `bytes`, once the comb has been written.
Shadow::Stretch Shadow::Stretch::with(ByteRange bytes, const Comb& comb, Mark added) const
{
    Pattern result{bytes.begin};
    Bytes done = bytes.begin;
    const auto append = [&](Mark next, ByteRange range) {
        if (result.pieces.empty() || result.pieces.back().mark != next) {
            result.pieces.push_back({0, next});
        }
        done = result.pieces.back().end = range.end;
    };
    const ByteRange round = firstRound(bytes, comb);
    forEachRun(comb, round, [&](ByteRange run) {
        forEachPiece({done, run.begin}, append);
        append(added, run);
    });
    forEachPiece({done, round.end}, append);
    if (result.pieces.size() == 1) {
        return {result.pieces.front().mark};
    }
    return {{}, std::make_shared<const Pattern>(std::move(result))};
}

Shadow::Stretches::iterator Shadow::cutAt(Bytes address)
{
    const auto next = m_stretches.lower_bound(address);
    return next->first == address ? next : m_stretches.emplace_hint(next, address, std::prev(next)->second);
}

void Shadow::write(const Comb& comb, Mark mark)
{
    const ByteRange hull = comb.hull();
    if (hull.empty()) {
        return;
    }
    const auto first = cutAt(hull.begin);
    const auto last = cutAt(hull.end);
    if (comb.count == 1) {
        m_stretches.erase(std::next(first), last);
        first->second = {mark};
    } else {
        for (auto at = first; at != last; ++at) {
            at->second = at->second.with({at->first, std::next(at)->first}, comb, mark);
        }
    }
    for (auto at = first; at->first <= hull.end;) {
        const Stretch& before = std::prev(at)->second;
        const bool goesOn = !before.pattern && !at->second.pattern && before.mark == at->second.mark;
        at = goesOn ? m_stretches.erase(at) : std::next(at);
    }
}

void Shadow::visit(const Comb& comb, const Visitor& visitor) const
{
    const ByteRange hull = comb.hull();
    if (hull.empty()) {
        return;
    }
    for (auto next = m_stretches.upper_bound(hull.begin), at = std::prev(next); at->first < hull.end; at = next++) {
        const Stretch& stretch = at->second;
        forEachRun(comb, stretch.firstRound(hull.intersection({at->first, next->first}), comb), [&](ByteRange run) {
            stretch.forEachPiece(run, [&](Mark mark, ByteRange piece) { visitor(mark, piece.begin); });
        });
    }
}

} // namespace weir::verify
