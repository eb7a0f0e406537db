#include "verify/dataflow/shadow_memory.h"

#include <algorithm>
#include <numeric>

// A memory is a sorted list of ranges. A tag holds an origin and not an offset, so a whole tensor is one range with one
// tag. Where tags alternate, as in a tensor of which only some channels are written, a range holds one period of them.
// A strided access then costs one common period for each range that it meets, however many pixels it covers.

namespace weir::verify {
namespace {

/// `bytes` must lie within the hull of `runs`.
template <typename Visit>
void forEachRun(const StridedRuns& runs, ByteRange bytes, const Visit& visit)
{
    if (runs.count == 1) {
        visit(bytes);
        return;
    }
    for (Bytes at = bytes.begin - (bytes.begin - runs.begin) % runs.period; at < bytes.end; at += runs.period) {
        if (const ByteRange run = bytes.intersection({at, at + runs.run}); !run.empty()) {
            visit(run);
        }
    }
}

} // namespace

/// The start of `bytes`, after which both the runs and the tags only repeat.
ByteRange ShadowMemory::TaggedRange::firstPeriod(ByteRange bytes, const StridedRuns& runs) const
{
    const Bytes theirs = runs.count > 1 ? runs.period : 1;
    const Bytes round = pattern ? std::lcm(pattern->period(), theirs) : theirs;
    return {bytes.begin, bytes.begin + std::min(bytes.size(), round)};
}

template <typename Visit>
void ShadowMemory::TaggedRange::forEachTaggedRun(ByteRange bytes, const Visit& visit) const
{
    if (bytes.empty()) {
        return;
    }
    if (!pattern) {
        visit(tag, bytes);
        return;
    }
    const std::vector<TaggedRun>& pieces = pattern->pieces;
    Bytes shift = roundDown(bytes.begin - pattern->begin, pattern->period());
    auto piece = std::partition_point(pieces.begin(), pieces.end(),
                                      [&](const TaggedRun& one) { return one.end + shift <= bytes.begin; });
    for (Bytes at = bytes.begin; at < bytes.end;) {
        const Bytes end = std::min(piece->end + shift, bytes.end);
        visit(piece->tag, ByteRange{at, end});
        at = end;
        if (++piece == pieces.end()) {
            piece = pieces.begin();
            shift += pattern->period();
        }
    }
}

/// This range, which takes `bytes`, once the runs have been written.
ShadowMemory::TaggedRange ShadowMemory::TaggedRange::with(ByteRange bytes, const StridedRuns& runs, ByteTag added) const
{
    RepeatingTags result{bytes.begin};
    Bytes done = bytes.begin;
    const auto append = [&](ByteTag next, ByteRange range) {
        if (result.pieces.empty() || result.pieces.back().tag != next) {
            result.pieces.push_back({0, next});
        }
        done = result.pieces.back().end = range.end;
    };
    const ByteRange round = firstPeriod(bytes, runs);
    forEachRun(runs, round, [&](ByteRange run) {
        forEachTaggedRun({done, run.begin}, append);
        append(added, run);
    });
    forEachTaggedRun({done, round.end}, append);
    if (result.pieces.size() == 1) {
        return {result.pieces.front().tag};
    }
    return {{}, std::make_shared<const RepeatingTags>(std::move(result))};
}

ShadowMemory::TaggedRanges::iterator ShadowMemory::cutAt(Bytes address)
{
    const auto next = m_ranges.lower_bound(address);
    return next->first == address ? next : m_ranges.emplace_hint(next, address, std::prev(next)->second);
}

void ShadowMemory::write(const StridedRuns& runs, ByteTag tag)
{
    const ByteRange hull = runs.hull();
    if (hull.empty()) {
        return;
    }
    const auto first = cutAt(hull.begin);
    const auto last = cutAt(hull.end);
    if (runs.count == 1) {
        m_ranges.erase(std::next(first), last);
        first->second = {tag};
    } else {
        for (auto at = first; at != last; ++at) {
            at->second = at->second.with({at->first, std::next(at)->first}, runs, tag);
        }
    }
    for (auto at = first; at->first <= hull.end;) {
        const TaggedRange& before = std::prev(at)->second;
        const bool goesOn = !before.pattern && !at->second.pattern && before.tag == at->second.tag;
        at = goesOn ? m_ranges.erase(at) : std::next(at);
    }
}

void ShadowMemory::visit(const StridedRuns& runs, const Visitor& visitor) const
{
    const ByteRange hull = runs.hull();
    if (hull.empty()) {
        return;
    }
    for (auto next = m_ranges.upper_bound(hull.begin), at = std::prev(next); at->first < hull.end; at = next++) {
        const TaggedRange& stretch = at->second;
        forEachRun(runs, stretch.firstPeriod(hull.intersection({at->first, next->first}), runs), [&](ByteRange run) {
            stretch.forEachTaggedRun(run, [&](ByteTag tag, ByteRange piece) { visitor(tag, piece.begin); });
        });
    }
}

} // namespace weir::verify
