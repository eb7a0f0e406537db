// A lazy shortest path. The cheapest path by the sketches is costed, which makes it dearer, and the cheapest is found
// again, until that has been costed throughout. Sketches err low, so with each round they are trusted less. That bounds
// the edges that are costed by a few times the length of the network.

#include "schedule/search/cheapest_path.h"

#include "schedule/tuning.h"

#include <cmath>

namespace weir::schedule {
namespace {

void findCostsToEnd(CutGraph& graph, double factorOnSketches)
{
    for (CutGraph::Cut& cut : std::span(graph.cuts).subspan(1)) {
        cut.costToEnd = std::numeric_limits<Cycles>::infinity();
        for (int index = cut.edges.begin; index < cut.edges.end; ++index) {
            CutGraph::Edge& edge = graph.edges[index];
            edge.cheapest.cost *= edge.cheapest.variant == nullptr ? factorOnSketches : 1;
            if (const Cycles cost = edge.cheapest.cost + graph.cuts[edge.to].costToEnd; cost < cut.costToEnd) {
                cut.costToEnd = cost;
                cut.cheapestEdge = index;
            }
        }
    }
}

} // namespace

void costCheapestPath(CutGraph& graph, const RunTable& runs, Bytes limit, const Task& task)
{
    for (int round = 0; graph.start;) {
        int costed = 0;
        int tooLarge = 0;
        for (int cut = *graph.start; cut > 0;) {
            task.checkpoint();
            CutGraph::Edge& edge = graph.edges[graph.cuts[cut].cheapestEdge];
            if (edge.cheapest.variant == nullptr) {
                const RunVariants& variants = runs.variants(edge.run, edge.spills);
                edge.cheapest =
                    variants.cheapest(limit - edge.liveThroughBytes, variants.stripings().rateFor(edge.leastRounds));
                ++costed;
                tooLarge += edge.cheapest.variant == nullptr ? 1 : 0;
            }
            cut = edge.to;
        }
        if (costed == 0) {
            return;
        }
        // A path of which much does not fit says nothing of how good the sketched costs are.
        const bool distrusts = tooLarge < tuning::shareOfMisfitsToIgnore * costed && ++round > tuning::roundsOfTrust;
        findCostsToEnd(graph, distrusts ? 1 + tuning::distrustPerRound * (round - tuning::roundsOfTrust) : 1);
        if (!std::isfinite(graph.cuts[*graph.start].costToEnd)) {
            graph.start.reset();
        }
    }
}

} // namespace weir::schedule
