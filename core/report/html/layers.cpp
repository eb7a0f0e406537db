#include "analyse/queries.h"
#include "report/html/sections.h"
#include "report/measured.h"

namespace weir::report::html {
namespace {

using analyse::LayerId;

constexpr std::size_t mostLayers = 200;

double secondsOfLayer(const analyse::Analysis& analysis, LayerId id)
{
    const analyse::Layer& layer = analysis.layers[id];
    return analysis.secondsOf(layer.cycles) + (layer.cpuTime ? layer.cpuTime->seconds : 0);
}

/// In the model's order. Of too many, the slowest.
std::vector<LayerId> layersToShow(const analyse::Analysis& analysis)
{
    std::vector<LayerId> ids;
    ids.reserve(analysis.layers.size());
    for (const LayerId id : analysis.layers.ids()) {
        ids.push_back(id);
    }
    std::ranges::stable_sort(ids, std::greater(), [&](LayerId id) { return secondsOfLayer(analysis, id); });
    ids.resize(std::min(ids.size(), mostLayers));
    std::ranges::sort(ids);
    return ids;
}

std::string placeOf(const analyse::Analysis& analysis, const analyse::Layer& layer)
{
    const std::string place =
        exists(layer.cascade) ? "NPU, " + analysis.cascades[layer.cascade].name : std::string(nameOf(layer.placement));
    return exists(layer.chain) ? place + ", " + analysis.chains[layer.chain].name : place;
}

std::string weightsOf(const analyse::Layer& layer)
{
    const program::WeightCoding coding = layer.weightCoding.value_or(program::WeightCoding());
    const std::string format = coding == program::WeightCoding() ? "" : fmt::format(", {}", analyse::nameOf(coding));
    return layer.weightBytes > 0 ? formatBytes(layer.weightBytes) + format : "";
}

TableRow layerRow(const analyse::Analysis& analysis, LayerId id, double slowest)
{
    const analyse::Layer& layer = analysis.layers[id];
    TableRow row = {{std::to_string(indexOf(id)), shortened(layer.name, layer.fullName), shortened(layer.type),
                     shortened(formatShape(layer.shape)), placeOf(analysis, layer)}};
    if (layer.steps.empty()) {
        row.cssClass = "faint";
        return row;
    }
    const bool onCpu = layer.placement == analyse::Placement::Cpu;
    const double seconds = secondsOfLayer(analysis, id);
    const std::string time = !onCpu ? formatSeconds(seconds) : layer.cpuTime ? "~" + formatSeconds(seconds) : "unknown";
    row.cells.insert(row.cells.end(),
                     {formatBytes(layer.liveBytes), weightsOf(layer), time,
                      seconds > 0 ? meter(seconds / slowest, onCpu ? "cpu" : "npu") : Markup(),
                      layer.macs > 0 ? fmt::format("{:.0f}%", 100 * layer.macUtilisation) : "", nameOf(layer.bound)});
    return row;
}

/// Two more columns, so that a time measured alone stands beside the estimate of the same.
void addMeasuredCells(TableRow& row, const Subject& subject, LayerId id, std::size_t firstColumn)
{
    const board::Measurement& measurement = *subject.extras.measurement;
    const std::optional<board::TimePair>& own = measurement.layers[id].own;
    row.cells.resize(firstColumn);
    row.cells.insert(row.cells.end(), {measuredLayerPhrase(subject.compilation, measurement, id),
                                       own ? formatSeconds(own->estimated) : ""});
}

} // namespace

Markup layersSection(const Subject& subject)
{
    const analyse::Analysis& analysis = subject.compilation.analysis;
    const std::vector<LayerId> shown = layersToShow(analysis);
    if (shown.empty()) {
        return {};
    }
    double slowest = 0;
    double sum = 0;
    for (const LayerId id : shown) {
        slowest = std::max(slowest, secondsOfLayer(analysis, id));
        sum += secondsOfLayer(analysis, id);
    }
    std::vector<Markup> heads = {"#",       "Layer",     "Type", "Shape",   "Runs on", "Live SRAM",
                                 "Weights", "Est. time", {},     "MAC use", "Bound by"};
    const board::Measurement* measurement = subject.extras.measurement.get();
    const bool hasTimes = measurement != nullptr && !measurement->parts.empty();
    std::vector<TableRow> rows;
    rows.reserve(shown.size());
    for (const LayerId id : shown) {
        rows.push_back(layerRow(analysis, id, slowest));
        if (hasTimes) {
            addMeasuredCells(rows.back(), subject, id, heads.size());
        }
    }
    if (hasTimes) {
        heads.insert(heads.end(), {"Measured part", "Est. part"});
    }
    const std::string omission =
        shown.size() == analysis.layers.size()
            ? ""
            : fmt::format("These are the {} slowest of {} layers, and take {} of {}. The CSV export has them all.",
                          shown.size(), formatCount(analysis.layers.count()), formatSeconds(sum),
                          formatSeconds(subject.compilation.needs.seconds()));
    const std::string parts = hasTimes ? fmt::format("The last two columns are of parts, {}. {}",
                                                     originPhrase(*measurement), partsExplanation(*measurement))
                                       : "";
    return paragraph(omission) + paragraph(parts, "faint") +
           table(heads, rows, hasTimes ? "rwlllrrrlrlrr" : "rwlllrrrlrl");
}

} // namespace weir::report::html
