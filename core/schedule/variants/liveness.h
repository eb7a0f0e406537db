#pragma once

#include "allocate/gaps.h"
#include "schedule/variants/stripes.h"

#include <utility>

namespace weir::schedule {

/// Which bytes of each buffer of a run are live during each stripe. Buffers are numbered as in the run.
class Liveness {
public:
    Liveness(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes);

    /// The rows of a rolling buffer, which is as tall as its largest live span; 0 for a buffer that is whole.
    [[nodiscard]] const std::vector<int>& slotCounts() const { return m_slots; }

    /// What each buffer needs of its region. A rolling buffer may need more than its rows, and never uses the rest.
    [[nodiscard]] const std::vector<Bytes>& sizes() const { return m_sizes; }

    /// The steps from the first stripe of each node of the run to its last.
    [[nodiscard]] const std::vector<Range>& nodeSteps() const { return m_nodeSteps; }

    struct SizeChange {
        int step = 0; ///< One past the last for the end of the run.
        int buffer = 0;
        Bytes bytes = 0;
    };

    /// Added up to a step, these are the bytes that are live during it. No placement needs fewer.
    template <typename Visit>
    void forEachSizeChange(Visit visit) const
    {
        std::vector<Bytes> current(m_sizes.size());
        const auto change = [&](int step, int buffer, ByteRange live) {
            visit(SizeChange{step, buffer, live.size() - std::exchange(current[buffer], live.size())});
        };
        for (int buffer = 0; buffer < std::ssize(m_sizes); ++buffer) {
            change(0, buffer, m_atStart[buffer]);
        }
        for (const Touch& touch : m_touches) {
            change(touch.step, touch.buffer, touch.during);
            change(touch.step + 1, touch.buffer, touch.after);
        }
        for (int buffer = 0; buffer < std::ssize(m_sizes); ++buffer) {
            change(m_steps, buffer, m_atEnd[buffer]);
        }
    }

    /// For the buffers and then, with a size of 0, for each node's weights.
    [[nodiscard]] allocate::Gaps gaps() const;

    struct Rectangle {
        int buffer = 0;
        Range steps;
        ByteRange bytes;
    };

    /// A few rectangles that cover what is live.
    [[nodiscard]] std::vector<Rectangle> outline() const;

private:
    /// A stripe's use of a buffer.
    struct Touch {
        int step = 0;
        int buffer = 0;
        ByteRange during;
        ByteRange after;
    };

    void recordTouches(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes);
    void widenToLiveBytes();
    void foldIntoBuffers(const Workload& workload, const Run& run);
    void leaveRoomForDriver(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes);

    /// Calls `visit(step, live, touches)` for each step.
    template <typename Visit>
    void sweep(Visit visit) const;

    bool m_slides = true;
    int m_steps = 0;
    std::vector<Touch> m_touches;
    std::vector<ByteRange> m_atStart;
    std::vector<ByteRange> m_atEnd;
    std::vector<int> m_slots;
    std::vector<Bytes> m_sizes;
    std::vector<Range> m_nodeSteps;
};

} // namespace weir::schedule
