#pragma once

#include "ui/views/timeline/track.h"

namespace weir::ui {

/// Indexes one memory's use, so that a picture of it costs the same however long the program is.
class MemoryProfile {
public:
    /// Some pixels, and the fullest step that they cover: a peak is never lost by zooming out.
    struct Column {
        int left;
        int width;
        int step;
    };

    /// Both must outlive it.
    MemoryProfile(const analyse::Analysis& analysis, const analyse::MemoryUse& memory);

    [[nodiscard]] const analyse::MemoryUse& memory() const { return *m_memory; }
    [[nodiscard]] std::vector<Column> columns(const TimeAxis& axis, const Viewport& viewport) const;

    /// All the buffers that are live during a step, and a few that are not.
    [[nodiscard]] const std::vector<BufferId>& buffersNear(int step) const { return m_buckets[step / bucketSteps]; }

private:
    static constexpr int bucketSteps = 32;

    [[nodiscard]] int fullestOf(Range steps) const;

    const analyse::MemoryUse* m_memory;
    std::vector<std::pair<Bytes, int>> m_tree; ///< A segment tree of live bytes, each with its step.
    std::vector<std::vector<BufferId>> m_buckets;
};

} // namespace weir::ui
