// One probe of such a program takes a good part of a compile, and splitting spans would take several. So a limit takes
// the schedule that is solved for it, without a look at smaller ones, and the frontier is that of some fixed sizes.

#include "schedule/cache_grid.h"

#include "base/parallel.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <bit>

namespace weir::schedule {
namespace {

/// Ever larger.
std::vector<Bytes> sizesBelow(Bytes end)
{
    std::vector<Bytes> sizes;
    for (Bytes power = tuning::smallestCacheOfGrid; power < end; power *= 2) {
        const bool isUsual = tuning::smallestUsualCache <= power && power < tuning::largestUsualSram;
        for (Bytes size = power; size < std::min(2 * power, end); size += power / (isUsual ? 4 : 2)) {
            sizes.push_back(size);
        }
    }
    return sizes;
}

bool fits(const Probe& probe, Bytes limit)
{
    return probe.result && probe.bytes() <= limit;
}

Bytes endBelow(const Probe& ample)
{
    return ample.result ? ample.bytes() : ample.limit;
}

} // namespace

std::vector<Bytes> CacheGrid::sizesFor(Bytes limit) const
{
    if (limit >= m_ampleLimit) {
        return {};
    }
    // The frontier's next size up may leave enough of its room unused.
    const std::vector<Bytes> listed = sizesBelow(m_ampleLimit);
    const auto next = std::ranges::lower_bound(listed, limit);
    std::vector<Bytes> sizes(next, next == listed.end() ? next : std::next(next));
    const auto power = static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(limit)));
    const Bytes own = roundDown(limit, std::max(power / tuning::limitsInDoublingOfGrid, alignment));
    if (own > 0 && sizes != std::vector{own}) {
        sizes.push_back(own);
    }
    return sizes;
}

std::shared_ptr<const MeasuredSchedule> CacheGrid::forLimit(Bytes limit) const
{
    if (const Probe& ample = m_probe(m_ampleLimit); fits(ample, limit)) {
        return ample.result;
    }
    std::vector<Bytes> sizes = sizesFor(limit);
    std::ranges::reverse_copy(sizesBelow(std::min(limit, m_ampleLimit)), std::back_inserter(sizes));
    const auto fitting = std::ranges::find_if(sizes, [&](Bytes size) { return fits(m_probe(size), limit); });
    return fitting != sizes.end() ? m_probe(*fitting).result : nullptr;
}

Frontier CacheGrid::schedules() const
{
    const Probe& ample = m_probe(m_ampleLimit);
    const std::vector<Bytes> sizes = sizesBelow(endBelow(ample));
    parallelFor(static_cast<int>(sizes.size()), [&](int index) { (void)m_probe(sizes[index]); });

    Frontier found = ample.result ? Frontier{ample.result} : Frontier();
    Bytes below = 0;
    for (const Bytes size : sizes) {
        // One that fits in the size below would not be found for a limit of its own bytes.
        if (const Probe& probe = m_probe(size); probe.result && probe.bytes() > below) {
            found.push_back(probe.result);
        }
        below = size;
    }
    return found;
}

} // namespace weir::schedule
