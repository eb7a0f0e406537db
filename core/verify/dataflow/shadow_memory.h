#pragma once

#include "verify/common/footprint.h"
#include "verify/dataflow/expected_accesses.h"

#include <functional>
#include <map>

namespace weir::verify {

/// Says of the byte at address a that it is byte a - origin of a content.
struct ByteTag {
    ContentId content = none<ContentId>; ///< None where nothing is known to lie.
    Bytes origin = 0;

    friend constexpr bool operator==(const ByteTag&, const ByteTag&) = default;
};

/// What each byte of a memory holds. Time and space grow with the number of accesses, not with their size.
class ShadowMemory {
public:
    using Visitor = std::function<void(ByteTag, Bytes address)>;

    void write(const StridedRuns& runs, ByteTag tag);

    /// Gives each tag under the runs at least once, with an address at which it lies.
    void visit(const StridedRuns& runs, const Visitor& visitor) const;

private:
    struct TaggedRun {
        Bytes end;
        ByteTag tag;
    };

    /// Runs that follow each other from `begin`, and then again.
    struct RepeatingTags {
        Bytes begin = 0;
        std::vector<TaggedRun> pieces;

        [[nodiscard]] Bytes period() const { return pieces.back().end - begin; }
    };

    /// It ends where the next begins.
    struct TaggedRange {
        ByteTag tag;
        std::shared_ptr<const RepeatingTags> pattern; ///< If it has several tags.

        [[nodiscard]] ByteRange firstPeriod(ByteRange bytes, const StridedRuns& runs) const;
        template <typename Visit>
        void forEachTaggedRun(ByteRange bytes, const Visit& visit) const;
        [[nodiscard]] TaggedRange with(ByteRange bytes, const StridedRuns& runs, ByteTag added) const;
    };
    using TaggedRanges = std::map<Bytes, TaggedRange>;

    TaggedRanges::iterator cutAt(Bytes address);

    TaggedRanges m_ranges = {{INT64_MIN, {}}, {INT64_MAX, {}}};
};

} // namespace weir::verify
