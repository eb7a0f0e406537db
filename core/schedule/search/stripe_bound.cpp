// At any limit, each run of the path is taken to have the coarsest stripes that fit. Their number falls as the limit
// rises, so the limit is found by doubling and bisection.

#include "schedule/search/stripe_bound.h"

#include "npu/payload.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <utility>

namespace weir::schedule {
namespace {

std::span<const Node> nodesOf(const Workload& workload, const Run& run)
{
    return std::span(workload.nodes).subspan(run.nodes.begin, run.nodes.size());
}

bool hasNoWindow(std::span<const Node> nodes)
{
    return std::ranges::all_of(nodes, [](const Node& node) { return node.window.y.extent() == 1; });
}

std::int64_t stripesAt(const RunTable& runs, std::span<const RunBytes> path, Bytes limit)
{
    std::int64_t stripes = 0;
    for (const RunBytes& each : path) {
        const Bytes room = limit - each.liveThrough;
        const RunVariants& variants = runs.variants(each.run, 0);
        const Stripings& stripings = variants.stripings();
        int rate = stripings.rateFor(runs.sketch(each.run).leastRounds(each.ends, room));
        while (rate + 1 < stripings.rateCount() && variants.tensorBytes({rate}) > room) {
            ++rate;
        }
        const StripedRun* striped = stripings.find({rate});
        stripes += striped != nullptr ? striped->stripeCount() : 0;
    }
    return stripes;
}

} // namespace

std::int64_t stripesAddedBy(const Workload& workload, const PlacedPath& path)
{
    std::int64_t stripes = 0;
    for (const PlacedRun& placed : path.runs) {
        if (hasNoWindow(nodesOf(workload, *placed.run))) {
            stripes += placed.variant->striped->stripeCount() - placed.run->nodes.size();
        }
    }
    return stripes;
}

std::int64_t usualMostStripes(const Workload& workload, const NodeCosts& costs)
{
    Bytes weights = 0;
    for (int node = 0; node < workload.nodeCount(); ++node) {
        weights += costs.weightBytes(node);
    }
    return tuning::usualMostStripes + weights / tuning::weightBytesPerStripe;
}

std::int64_t mostStripesInStream(const Workload& workload)
{
    const double words = tuning::streamLengthMargin * workload.npu->traits().words.otherKernel;
    const auto kernels = static_cast<std::int64_t>(static_cast<double>(npu::maximumStreamWords) / words);
    return std::max(kernels - workload.nodeCount(), tuning::usualMostStripes);
}

Bytes leastLimitWithin(const RunTable& runs, const LeastLivePath& path, std::int64_t mostStripes)
{
    std::vector<RunBytes> counted;
    std::int64_t rows = 0;
    for (const RunBytes& each : path.runs) {
        if (const std::span<const Node> nodes = nodesOf(runs.workload(), runs.run(each.run)); hasNoWindow(nodes)) {
            counted.push_back(each);
            std::ranges::for_each(nodes, [&](const Node& node) { rows += node.height(); });
        }
    }
    if (rows <= mostStripes) {
        return path.bytes;
    }
    constexpr Bytes boundless = Bytes{1} << 48;
    const std::int64_t allowed = stripesAt(runs, counted, boundless) + mostStripes;
    Bytes tooLow = path.bytes;
    Bytes enough = path.bytes;
    while (enough < boundless && stripesAt(runs, counted, enough) > allowed) {
        tooLow = std::exchange(enough, 2 * enough + alignment);
    }
    if (enough == path.bytes) {
        return path.bytes;
    }
    while (enough - tooLow > enough / tuning::firstStepDivisor + alignment) {
        const Bytes middle = (tooLow + enough) / 2;
        (stripesAt(runs, counted, middle) > allowed ? tooLow : enough) = middle;
    }
    // Stripes that could not be placed would give way to thinner ones.
    return enough + enough / tuning::marginForStripesDivisor;
}

} // namespace weir::schedule
