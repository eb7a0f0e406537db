#include "report/json.h"

#include "base/version.h"
#include "report/budgets.h"
#include "report/comparison.h"
#include "report/exports.h"
#include "report/frontier.h"
#include "settings/names.h"

#include <cmath>

namespace weir::report {
namespace {

Json layerChangeJson(const LayerChange& change)
{
    const auto cpuJsonOf = [](const LayerCost& cost) { return cost.isUntimed ? Json() : Json(cost.cpuSeconds); };
    return {{"before", idJson(change.layerBefore)},
            {"after", idJson(change.layer)},
            {"label", change.label},
            {"cycles", std::llround(change.cycles)},
            {"live_bytes", change.liveBytes},
            {"remark", change.remark},
            {"type", change.type},
            {"unmatched", change.isUnmatched},
            {"cycles_before", std::llround(change.before.cycles)},
            {"cycles_after", std::llround(change.after.cycles)},
            {"cpu_seconds_before", cpuJsonOf(change.before)},
            {"cpu_seconds_after", cpuJsonOf(change.after)},
            {"causes", arrayOf(change.causes,
                               [](const Cause& cause) { return Json{{"kind", cause.kind}, {"text", cause.text}}; })}};
}

} // namespace

Json startDocument(std::string_view format)
{
    return {{"format", format}, {"version", jsonVersion}, {"weir_version", version()}};
}

std::string finishDocument(const Json& document)
{
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json targetJson(const Target& target)
{
    return {{"board", target.board ? Json(target.board->name) : Json()},
            {"accelerator", nameOf(target.accelerator)},
            {"system", target.systemName},
            {"memory_mode", target.memoryModeName},
            {"arrangement", nameOf(target.mode())},
            {"clock_hz", target.clockHz},
            {"port_memories", arrayOf(target.ports, [](const Memory& memory) { return nameOf(memory.kind); })},
            {"port_bytes_per_second",
             arrayOf(target.ports, [&](const Memory& memory) { return std::llround(bandwidthOf(target, memory)); })}};
}

Json totalsJson(const Compilation& compilation)
{
    const analyse::Totals& totals = compilation.analysis.totals;
    const bool isTimed = totals.npuRegions > 0;
    Json json = {{"sram_bytes", totals.sramBytes},
                 {"arena_bytes", totals.arenaBytes},
                 {"cache_bytes", totals.cacheBytes},
                 {"flash_bytes", totals.flashBytes},
                 {"constant_bytes", totals.constantBytes},
                 {"stream_bytes", totals.streamBytes},
                 {"cpu_constant_bytes", totals.cpuConstantBytes},
                 {"file_bytes", compilation.file ? compilation.file->size() : 0},
                 {"cycles", isTimed ? Json(std::llround(compilation.analysis.cycles)) : Json()},
                 {"seconds", isTimed ? Json(totals.seconds) : Json()},
                 {"stall_cycles", std::llround(totals.stallCycles)},
                 {"port_bytes", arrayOf(totals.portBytes, [](double bytes) { return std::llround(bytes); })},
                 {"macs", totals.macs},
                 {"mac_utilisation", totals.macUtilisation},
                 {"npu_operators", totals.npuOperators},
                 {"cpu_operators", totals.cpuOperators},
                 {"npu_regions", totals.npuRegions},
                 {"cascades", compilation.analysis.cascades.size()},
                 {"kernels", totals.kernels},
                 {"dmas", totals.dmas},
                 {"waits", totals.waits},
                 {"nops", totals.nops}};
    json.update(needsJson(compilation.needs));
    return json;
}

Json needsJson(const FirmwareNeeds& needs)
{
    const bool isUnknown = needs.cpu.isUnknown();
    return {{"total_sram_bytes", needs.sramBytes},
            {"tensor_arena_bytes", needs.tensorArenaBytes},
            {"file_bytes", needs.flashBytes},
            {"cpu_seconds", isUnknown ? Json() : Json(needs.cpu.seconds)},
            {"inference_seconds", isUnknown && needs.npuSeconds <= 0 ? Json() : Json(needs.seconds())},
            {"untimed_cpu_operators", needs.cpu.untimedOperators}};
}

Json shortfallsJson(const std::vector<Shortfall>& shortfalls)
{
    return arrayOf(shortfalls, [](const Shortfall& shortfall) {
        const auto amount = [&](double value) {
            return shortfall.resource == Resource::Time ? Json(value) : Json(std::llround(value));
        };
        return Json{{"resource", nameOf(shortfall.resource)},
                    {"flag", flagOf(shortfall.resource)},
                    {"budget", amount(shortfall.budget)},
                    {"needed", amount(shortfall.needed)}};
    });
}

Json pointJson(const FrontierPoint& point, const Target& target)
{
    const bool isTimed = point.cycles > 0;
    return {{"sram_bytes", point.sramBytes},
            {"cycles", isTimed ? Json(std::llround(point.cycles)) : Json()},
            {"seconds", isTimed ? Json(point.cycles / target.clockHz) : Json()},
            {"arena_bytes", point.arenaBytes},
            {"constant_bytes", point.constantBytes},
            {"stream_bytes", point.streamBytes},
            {"cascades", point.cascades}};
}

std::string frontierJson(const std::vector<Curve>& curves)
{
    Json document = startDocument("weir-frontier");
    document["curves"] = arrayOf(curves, [](const Curve& curve) {
        Json points = Json::array();
        for (int i = 0; i < std::ssize(curve.points); ++i) {
            points.push_back(pointJson(curve.points[i], curve.target));
            points.back()["strategies"] = strategiesAt(curve, i);
        }
        return Json{{"target", targetJson(curve.target)}, {"points", points}};
    });
    return finishDocument(document);
}

Json matchJson(const Compilation& compilation)
{
    const std::optional<SourceMatch>& match = compilation.match;
    return match ? Json{{"tied_share", match->tiedShare},
                        {"unmatched", idJson(match->unmatched)},
                        {"unmatched_layers",
                         arrayOf(match->unmatchedLayers, [](analyse::LayerId id) { return idJson(id); })}}
                 : Json();
}

std::string comparisonJson(const Named& before, const Named& after)
{
    const Comparison comparison = compare(before.compilation, after.compilation);
    Json document = startDocument("weir-comparison");
    for (const auto& [key, side] : {std::pair{"before", &before}, {"after", &after}}) {
        document[key] = {{"name", side->name},
                         {"target", targetJson(side->compilation.settings.target)},
                         {"totals", totalsJson(side->compilation)},
                         {"match", matchJson(side->compilation)}};
    }
    for (const TotalChange& total : comparison.totals) {
        const double difference = total.after - total.before;
        document["differences"][total.key] =
            total.unit == Unit::Seconds ? Json(difference) : Json(std::llround(difference));
    }
    document["settings"] = arrayOf(comparison.settings, [](const SettingChange& change) {
        return Json{{"setting", change.label}, {"before", change.before}, {"after", change.after}};
    });
    document["layers"] = arrayOf(comparison.layers, layerChangeJson);
    document["unchanged_layers"] = arrayOf(comparison.unchangedLayers, layerChangeJson);
    document["caveats"] = comparison.caveats;
    return finishDocument(document);
}

} // namespace weir::report
