#include "board/timed_work.h"

#include "analyse/queries.h"
#include "board/parts.h"

#include <algorithm>

namespace weir::board {
namespace {

std::span<const analyse::Step> stepsWithin(const analyse::Analysis& analysis, Range steps)
{
    return std::span(analysis.steps).subspan(steps.begin, steps.size());
}

std::string labelOfLayers(const analyse::Analysis& analysis, const std::vector<analyse::LayerId>& layers)
{
    if (layers.empty()) {
        return "loads";
    }
    const std::string first = analyse::labelOf(analysis, layers.front());
    return layers.size() == 1 ? first
                              : fmt::format("{} {} {}", first, layers.size() == 2 ? "and" : "to",
                                            analyse::labelOf(analysis, layers.back()));
}

} // namespace

TimedWork partOf(const Compilation& compilation, int segment, Range words)
{
    const analyse::Analysis& analysis = compilation.analysis;
    TimedWork work = {.fileOperator = compilation.program.segments[segment].fileOperator,
                      .words = words,
                      .steps = stepsOfWords(compilation, segment, words)};
    std::set<analyse::LayerId> layers;
    std::set<analyse::CascadeId> cascades;
    for (const analyse::Step& step : stepsWithin(analysis, work.steps)) {
        if (isLayersWork(step) && exists(step.layer)) {
            layers.insert(step.layer);
            cascades.insert(step.cascade);
        }
    }
    work.layers = {layers.begin(), layers.end()};
    work.cascade = cascades.size() == 1 ? *cascades.begin() : none<analyse::CascadeId>;
    work.label = labelOfLayers(analysis, work.layers);
    if (exists(work.cascade)) {
        work.label = fmt::format("cascade {}, {}", analysis.cascades[work.cascade].name, work.label);
    }
    return work;
}

TimedWork regionOf(const Compilation& compilation, int segment)
{
    const std::vector<program::Segment>& segments = compilation.program.segments;
    TimedWork work = partOf(compilation, segment, {0, static_cast<int>(segments[segment].words.size())});
    work.label =
        fmt::format("NPU region {}", 1 + std::count_if(segments.begin(), segments.begin() + segment, isWorkingRegion));
    return work;
}

void addUpTimes(const Compilation& compilation, Measurement& measurement)
{
    const auto isTimed = [](const TimedWork& work) { return work.seconds.has_value(); };
    const std::ptrdiff_t regions = std::ranges::count_if(compilation.program.segments, isWorkingRegion);
    if (regions > 0 && std::ranges::count_if(measurement.regions, isTimed) == regions) {
        TimePair& total = measurement.total.emplace();
        for (const TimedWork& region : measurement.regions) {
            total = {total.measured + *region.seconds, total.estimated + region.estimatedSeconds};
        }
    }
    const analyse::Analysis& analysis = compilation.analysis;
    IdVector<analyse::LayerId, std::ptrdiff_t> stepsLeft(analysis.layers.size());
    for (const analyse::Step& step : analysis.steps) {
        if (isLayersWork(step) && exists(step.layer)) {
            ++stepsLeft[step.layer];
        }
    }
    measurement.layers.resize(analysis.layers.size());
    IdVector<analyse::LayerId, TimePair> sums(analysis.layers.size());
    for (int index = 0; index < std::ssize(measurement.parts); ++index) {
        const TimedWork& part = measurement.parts[index];
        for (const analyse::LayerId id : part.layers) {
            LayerTime& layer = measurement.layers[id];
            layer.part = layer.part < 0 ? index : layer.part;
            if (part.layers.size() == 1 && part.seconds) {
                sums[id] = {sums[id].measured + *part.seconds, sums[id].estimated + part.estimatedSeconds};
                stepsLeft[id] -= std::ranges::count_if(stepsWithin(analysis, part.steps), isLayersWork);
                layer.own = stepsLeft[id] <= 0 ? std::optional(sums[id]) : std::nullopt;
            }
        }
    }
}

} // namespace weir::board
