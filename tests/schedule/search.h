#pragma once

#include "compiled.h"
#include "emit/emit.h"
#include "lower/lower.h"

namespace weir::test {

/// One network under one profile, below the Compiler and its caches.
struct Search {
    Search(const Model& model, const Settings& settings, schedule::Measure measure = emit::measureSchedule)
        : search(std::make_shared<const graph::Graph>(
                     lower::lowerModel(model, {&npu::capabilitiesOf(settings.target.accelerator)}, {})),
                 settings, weights, std::move(measure), {})
    {
    }

    /// With the schedule that closing in on `limit` adds.
    [[nodiscard]] std::vector<FrontierPoint> points(std::optional<schedule::SearchBound> bound,
                                                    std::optional<Bytes> limit = {}) const
    {
        const schedule::Frontier frontier = search.frontier(bound, {});
        std::vector<FrontierPoint> found;
        for (const auto& point : limit ? search.refinedFor(frontier, *limit, {}) : frontier) {
            found.push_back({point->schedule.sramBytes(), point->cost.cycles});
        }
        return found;
    }

    weights::Cache weights;
    schedule::FrontierSearch search;
};

} // namespace weir::test
