// Dijkstra's search for the path whose largest edge is least. The limit starts at what the sketches allow, and rises
// only when no run that has been reached fits in it. A run is cut into ever thinner stripes only until it does fit, so
// most are never cut finely, and many never at all.

#include "schedule/search/least_live_bytes.h"

#include "base/invariant.h"

#include <algorithm>
#include <queue>

namespace weir::schedule {
namespace {

RunBytes bytesOfRun(const RunTable& runs, int index)
{
    RunBytes bytes = {index};
    for (const RunSketch::End& end : runs.sketch(index).ends()) {
        end.keepInSram(bytes.ends);
    }
    bytes.liveThrough = runs.bytesAt(runs.run(index).nodes.end) - bytes.ends.out;
    bytes.least = bytes.liveThrough + runs.sketch(index).leastBytes(bytes.ends);
    return bytes;
}

/// For each position, the least limit from there to the end, by the sketches.
std::vector<Bytes> sketchedLimits(const RunTable& runs)
{
    std::vector<Bytes> limits(runs.workload().nodes.size() + 1, std::numeric_limits<Bytes>::max());
    limits.back() = 0;
    for (int position = runs.workload().nodeCount() - 1; position >= 0; --position) {
        for (int run = runs.runsFrom(position).begin; run < runs.runsFrom(position).end; ++run) {
            limits[position] =
                std::min(limits[position], std::max(bytesOfRun(runs, run).least, limits[runs.run(run).nodes.end]));
        }
    }
    return limits;
}

} // namespace

std::optional<LeastLivePath> leastLivePath(const RunTable& runs, Bytes toBeat, const Task& task)
{
    if (runs.workload().hasCache()) {
        return LeastLivePath();
    }
    const int nodes = runs.workload().nodeCount();
    const std::vector<Bytes> toEnd = sketchedLimits(runs);
    Bytes limit = std::max(toEnd.front(), runs.bytesAt(0));
    // The limit that a run needs at least; then the furthest start, and the shortest run from it.
    using Pending = std::tuple<Bytes, int, int>;
    std::priority_queue<Pending, std::vector<Pending>, std::greater<>> pending;
    std::vector<bool> reached(nodes + 1);
    std::vector<int> lastRuns(nodes + 1); // By which each position was reached.
    const auto reach = [&](int position) {
        reached[position] = true;
        const Range from = position < nodes ? runs.runsFrom(position) : Range();
        for (int run = from.begin; run < from.end; ++run) {
            pending.emplace(std::max({limit, bytesOfRun(runs, run).least, toEnd[runs.run(run).nodes.end]}), -position,
                            run);
        }
    };
    for (reach(0); !reached[nodes] && limit < toBeat;) {
        task.checkpoint();
        ensure(!pending.empty(), "no run leads to the end of the network");
        const auto [needed, start, run] = pending.top();
        pending.pop();
        const int end = runs.run(run).nodes.end;
        if (reached[end]) {
            continue;
        }
        limit = std::max(limit, needed);
        const RunBytes bytes = bytesOfRun(runs, run);
        const Bytes room = limit - bytes.liveThrough;
        const RunVariants& variants = runs.variants(run, 0);
        const int firstRate = variants.stripings().rateFor(runs.sketch(run).leastRounds(bytes.ends, room));
        if (const Bytes wanted = variants.roomNeeded(room, firstRate); wanted <= room) {
            lastRuns[end] = run;
            reach(end);
        } else {
            pending.emplace(wanted + bytes.liveThrough, start, run);
        }
    }
    if (limit >= toBeat) {
        return std::nullopt;
    }
    LeastLivePath path = {limit};
    for (int position = nodes; position > 0; position = runs.run(lastRuns[position]).nodes.begin) {
        path.runs.push_back(bytesOfRun(runs, lastRuns[position]));
    }
    return path;
}

} // namespace weir::schedule
