#include "ui/views/timeline/memory_profile.h"

namespace weir::ui {

MemoryProfile::MemoryProfile(const analyse::Analysis& analysis, const analyse::MemoryUse& memory)
    : m_memory(&memory), m_tree(2 * memory.live.size()), m_buckets(memory.live.size() / bucketSteps + 1)
{
    const int count = static_cast<int>(memory.live.size());
    for (int step = 0; step < count; ++step) {
        m_tree[count + step] = {memory.live[step].total(), step};
    }
    for (int node = count - 1; node > 0; --node) {
        m_tree[node] = std::max(m_tree[2 * node], m_tree[2 * node + 1]);
    }
    for (const BufferId id : analysis.buffers.ids()) {
        const analyse::Buffer& buffer = analysis.buffers[id];
        if (buffer.region == memory.region && !buffer.steps.empty()) {
            for (int bucket = buffer.steps.begin / bucketSteps; bucket <= (buffer.steps.end - 1) / bucketSteps;
                 ++bucket) {
                m_buckets[bucket].push_back(id);
            }
        }
    }
}

int MemoryProfile::fullestOf(Range steps) const
{
    const int count = static_cast<int>(m_tree.size() / 2);
    std::pair<Bytes, int> best = m_tree[count + steps.begin];
    for (int low = steps.begin + count, high = steps.end + count; low < high; low /= 2, high /= 2) {
        if (low % 2 == 1) {
            best = std::max(best, m_tree[low++]);
        }
        if (high % 2 == 1) {
            best = std::max(best, m_tree[--high]);
        }
    }
    return best.second;
}

std::vector<MemoryProfile::Column> MemoryProfile::columns(const TimeAxis& axis, const Viewport& viewport) const
{
    std::vector<Column> columns;
    int step = viewport.range.begin <= 0 ? 0 : axis.stepAt(viewport.range.begin);
    // Tall thin fills are most of the cost of a frame, so a crowd of narrow steps gets wider columns.
    const int steps = axis.stepAt(viewport.range.end) - step;
    const int mostColumns = steps > 4000 ? 130 : 280;
    const int grain = steps > mostColumns ? ceilDiv(viewport.area.width(), mostColumns) : 1;
    for (int pixel = viewport.area.left(); pixel <= viewport.area.right() && step < axis.stepCount();) {
        const int room = viewport.area.right() + 1 - pixel;
        const int width = std::min(grain, room);
        const int next = axis.stepAt(viewport.xAt(pixel + width + (width == room ? 0.01 : 0)));
        if (next > step) {
            columns.push_back({pixel, width, fullestOf({step, std::min(next + 1, axis.stepCount())})});
            step = next;
        } else {
            // The last pixel is kept for the steps of no width that end a program.
            const int end = std::min(viewport.pixelOf(axis.xOf(step + 1)), viewport.area.right());
            columns.push_back({pixel, std::max(1, end - pixel), step});
            step += axis.xOf(step + 1) < viewport.range.end ? 1 : 0;
        }
        pixel += columns.back().width;
    }
    return columns;
}

} // namespace weir::ui
