// At any limit, each run of the path is taken to have the coarsest stripes that fit. Their number falls as the limit
// rises, so the limit is found by doubling and bisection.
//
// With a cache, stripes are saved in two steps. First, tensors that are large for their traffic go to DRAM, so that the
// rings can be taller. Then the network goes without such cascades from the node at which the stripes run out.

#include "schedule/search/stripe_bound.h"

#include "npu/payload.h"
#include "schedule/search/cheapest_path.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace weir::schedule {
namespace {

RunStripes stripesOf(const Workload& workload, const Run& run, const Variant& variant)
{
    return {run.nodes.begin, workload.hasNoWindow(run.nodes) ? variant.striped->stripeCount() - run.nodes.size() : 0};
}

std::int64_t sumOf(std::span<const RunStripes> path)
{
    return std::transform_reduce(path.begin(), path.end(), std::int64_t{0}, std::plus(),
                                 std::mem_fn(&RunStripes::stripes));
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
    return sumOf(stripesByRun(workload, path));
}

std::vector<RunStripes> stripesByRun(const Workload& workload, const PlacedPath& path)
{
    std::vector<RunStripes> stripes;
    std::ranges::transform(path.runs, std::back_inserter(stripes),
                           [&](const PlacedRun& placed) { return stripesOf(workload, *placed.run, *placed.variant); });
    return stripes;
}

std::optional<StripeSavings> furtherSavings(StripeSavings savings, std::span<const RunStripes> path,
                                            std::int64_t mostStripes)
{
    const bool isCutShort = savings.endOfCascades != StripeSavings().endOfCascades;
    if (sumOf(path) <= mostStripes + (isCutShort ? mostStripes / tuning::marginForStripesDivisor : 0)) {
        return std::nullopt;
    }
    if (const auto [modest, utmost] = tuning::spillSharesWorthCache; savings.spillShareWorthCache < utmost) {
        const bool isNear =
            static_cast<double>(sumOf(path)) < tuning::stripesSavedModestly * static_cast<double>(mostStripes);
        savings.spillShareWorthCache = savings.spillShareWorthCache < modest && isNear ? modest : utmost;
        return savings;
    }
    const auto exceeding = std::ranges::find_if(path, [&](RunStripes run) { return (mostStripes -= run.stripes) < 0; });
    savings.endOfCascades = exceeding->firstNode;
    return savings;
}

StripeSavings saveStripes(CutGraph& graph, const RunTable& runs, Bytes limit, StripeSavings savings, const Task& task)
{
    const Workload& workload = runs.workload();
    for (int tried = 0; tried < tuning::searchesForFewerStripes && workload.hasCache(); ++tried) {
        std::vector<RunStripes> path;
        for (const CutGraph::Edge* edge : graph.cheapestPath()) {
            path.push_back(stripesOf(workload, runs.run(edge->run), *edge->cheapest.variant));
        }
        const std::optional<StripeSavings> further =
            furtherSavings(savings, path, usualMostStripes(workload, runs.costs()));
        if (!further) {
            break;
        }
        CutGraph fewer = sketchCutGraph(runs, limit, *further, task);
        costCheapestPath(fewer, runs, limit, task);
        if (!fewer.start) {
            break; // A pin needs its cascade.
        }
        graph = std::move(fewer);
        savings = *further;
    }
    return savings;
}

bool isLongAttentionInCache(const Workload& workload)
{
    // As if each node's largest tensor rolled through half of the cache.
    std::int64_t stripes = 0;
    for (int position = 0; position < workload.nodeCount() && workload.hasCache(); ++position) {
        const Node& node = workload.nodes[position];
        Bytes largest = 0;
        for (const StorageId id : node.touched) {
            largest = std::max(largest, workload.storages[id].canRoll ? workload.storages[id].bytes : 0);
        }
        if (workload.hasNoWindow({position, position + 1})) {
            stripes += std::min<Bytes>(2 * largest / tuning::usualCache, node.height());
        }
    }
    // With the NPU's own products, the whole softmax is cut into those stripes too.
    const bool isOneCascade = std::ranges::any_of(workload.nodes, &Node::isMatrixProduct);
    return stripes > tuning::stripesInLongAttention &&
           (isOneCascade || stripes + workload.nodeCount() > tuning::stepsInLongAttention);
}

std::int64_t usualMostStripes(const Workload& workload, const NodeCosts& costs)
{
    if (!workload.settings.allows(Technique::FewCommands)) {
        return mostStripesInStream(workload);
    }
    // An NPU that multiplies matrices itself gains little from more stripes for more tokens.
    const bool countsPixels = !workload.npu->capabilities().has(program::KernelKind::MatrixProduct);
    Bytes weights = 0;
    std::int64_t pixels = 0;
    std::int64_t members = 0;
    for (int position = 0; position < workload.nodeCount(); ++position) {
        const Node& node = workload.nodes[position];
        weights += costs.weightBytes(position);
        pixels += countsPixels && node.hasWeights() ? std::int64_t{node.height()} * node.output.view.size.width : 0;
        members += node.memberCount();
    }
    const std::int64_t inArena =
        std::min(tuning::usualMostStripes + weights / tuning::weightBytesPerStripe,
                 tuning::mostStripesWithoutWeights + weights / tuning::weightBytesPerFirstStripes);
    const std::int64_t inCache = tuning::usualMostStripesInCache + weights / tuning::weightBytesPerStripeInCache +
                                 pixels / tuning::pixelsPerStripeInCache -
                                 tuning::stripesAsDearAsNode * workload.nodeCount();
    // A chain's stripe is several kernels.
    const std::int64_t kernels = workload.hasCache() ? std::max(inCache, tuning::fewestStripesInCache) : inArena;
    return std::min(kernels * (workload.nodeCount() + 1) / (members + 1), mostStripesInStream(workload));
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
        if (const Range nodes = runs.run(each.run).nodes; runs.workload().hasNoWindow(nodes)) {
            counted.push_back(each);
            for (int node = nodes.begin; node < nodes.end; ++node) {
                rows += runs.workload().nodes[node].height();
            }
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
