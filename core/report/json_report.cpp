#include "analyse/queries.h"
#include "report/bottlenecks.h"
#include "report/edits.h"
#include "report/exports.h"
#include "report/json.h"
#include "report/runtime.h"
#include "settings/names.h"
#include "settings/setting_table.h"
#include "settings/text.h"

#include <cmath>

namespace weir::report {
namespace {

using analyse::Analysis;

/// A name for people as a key for programs: "rolling buffer" becomes "rolling-buffer". Null if it is empty.
Json keyJson(std::string_view name)
{
    std::string key = lowerCased(name);
    std::replace(key.begin(), key.end(), ' ', '-');
    return key.empty() ? Json() : Json(key);
}

template <TypedId Id>
Json idsJson(const std::vector<Id>& ids)
{
    return arrayOf(ids, idJson<Id>);
}

Json rangeJson(Range range)
{
    return Json::array({range.begin, range.end});
}

Json settingsJson(const Settings& settings)
{
    Json json;
    for (const Setting& setting : settingTable()) {
        if (!setting.reportKey.empty()) {
            json[setting.reportKey] =
                std::visit([](const auto& held) { return Json(held); }, setting.reportedFor(settings));
        }
    }
    return json;
}

Json tensorJson(const Compilation& c, TensorId id)
{
    const Tensor& tensor = c.model->tensors[id];
    const auto offset = c.program.offsets.find(id);
    const bool isPlanned = offset != c.program.offsets.end();
    const bool isQuantised = !tensor.quantisation.empty();
    return {{"name", tensor.name},
            {"type", nameOf(tensor.type)},
            {"shape", tensor.shape},
            {"bytes", tensor.bytes()},
            {"scale", isQuantised ? Json(tensor.scale()) : Json()},
            {"zero_point", isQuantised ? Json(tensor.zeroPoint()) : Json()},
            {"arena_offset", isPlanned && !c.program.separateIo ? Json(offset->second) : Json()},
            {"separate_offset", isPlanned && c.program.separateIo ? Json(offset->second) : Json()}};
}

Json layerJson(const Compilation& c, analyse::LayerId id)
{
    static constexpr std::array sharing = {"own", "shared", "records-only"};
    const analyse::Layer& layer = c.analysis.layers[id];
    const bool onCpu = layer.placement == analyse::Placement::Cpu;
    Json json = {{"index", indexOf(id)},
                 {"name", layer.name},
                 {"full_name", layer.fullName},
                 {"type", layer.type},
                 {"shape", layer.shape},
                 {"subgraph", layer.subgraph},
                 {"placement", keyJson(nameOf(layer.placement))},
                 {"host", idJson(layer.host)},
                 {"cascade", idJson(layer.cascade)},
                 {"stripes", layer.stripes},
                 {"stripe_rows", layer.stripeRows},
                 {"live_bytes", layer.liveBytes},
                 {"cycles", onCpu ? Json() : Json(std::llround(layer.cycles))},
                 {"cpu_instructions", layer.cpuTime ? Json(std::llround(layer.cpuTime->instructions)) : Json()},
                 {"cpu_seconds", layer.cpuTime ? Json(layer.cpuTime->seconds) : Json()},
                 {"stall_cycles", std::llround(layer.stallCycles)},
                 {"compute_cycles", std::llround(layer.computeCycles)},
                 {"port_cycles", arrayOf(layer.portCycles, [](double cycles) { return std::llround(cycles); })},
                 {"port_bytes", arrayOf(layer.portBytes, [](double bytes) { return std::llround(bytes); })},
                 {"bound_by", keyJson(nameOf(layer.bound))},
                 {"macs", layer.macs},
                 {"mac_utilisation", layer.macUtilisation},
                 {"weight_bytes", layer.weightBytes},
                 {"weight_sharing", sharing.at(static_cast<std::size_t>(layer.sharing))}};
    if (onCpu && c.outcomes.has(layer.op)) {
        const graph::CpuReason& reason = c.outcomes[layer.op].reason;
        json["cpu_reason"] = {{"rule", reason.rule}, {"finding", reason.finding}, {"remedy", reason.remedy}};
    }
    json["weight_format"] = layer.weightCoding ? keyJson(analyse::nameOf(*layer.weightCoding)) : Json();
    json["chain"] = idJson(layer.chain);
    return json;
}

Json subgraphsJson(const Compilation& c)
{
    const auto describeTensor = [&](TensorId id) { return tensorJson(c, id); };
    Json list = Json::array();
    for (const analyse::SubgraphUse& use : c.analysis.subgraphs) {
        const Subgraph subgraph = c.model->subgraph(static_cast<int>(list.size()));
        list.push_back({{"role", use.role},
                        {"signature", subgraph.signatureKey.empty() ? Json() : Json(subgraph.signatureKey)},
                        {"entry_point", use.isEntryPoint},
                        {"npu_operators", use.npuOperators},
                        {"cpu_operators", use.cpuOperators},
                        {"cycles", std::llround(use.cycles)},
                        {"inputs", arrayOf(subgraph.inputs, describeTensor)},
                        {"outputs", arrayOf(subgraph.outputs, describeTensor)}});
    }
    return list;
}

Json cascadeJson(const Analysis& analysis, const analyse::Cascade& cascade)
{
    const auto operationJson = [&](program::OperationId id) {
        const analyse::OperationUse& operation = analysis.operations[id];
        return Json{{"layer", idJson(operation.layer)},      {"type", operation.type},
                    {"stripes", operation.stripes},          {"stripe_rows", operation.stripeRows},
                    {"depth_slices", operation.depthSlices}, {"inputs", idsJson(operation.inputs)},
                    {"output", idJson(operation.output)}};
    };
    return {{"name", cascade.name},
            {"layers", idsJson(cascade.layers)},
            {"steps", rangeJson(cascade.steps)},
            {"cycles", std::llround(cascade.time.size())},
            {"bottom_up", cascade.bottomUp},
            {"last_operation_first", analysis.isInferred ? Json() : Json(cascade.lastOperationFirst)},
            {"bytes_saved", cascade.bytesSaved},
            {"cycles_added", analysis.isInferred ? Json() : Json(std::llround(cascade.cyclesAdded))},
            {"end_reason", cascade.endReason},
            {"operations", arrayOf(cascade.operations, operationJson)}};
}

Json chainsJson(const Analysis& analysis)
{
    const auto operationJson = [&](program::OperationId id) {
        return Json{{"layer", idJson(analysis.operations[id].layer)}, {"type", analysis.operations[id].type}};
    };
    return arrayOf(analysis.chains, [&](const analyse::Chain& chain) {
        return Json{{"name", chain.name},
                    {"layers", idsJson(chain.layers)},
                    {"runs", chain.heads.size()},
                    {"cycles", std::llround(chain.cycles)},
                    {"chained_bytes", chain.chainedBytes},
                    {"operations", arrayOf(chain.operations, operationJson)}};
    });
}

Json bufferJson(const analyse::Buffer& buffer)
{
    return {{"name", buffer.name},
            {"kind", keyJson(analyse::nameOf(buffer.kind))},
            {"region", buffer.region},
            {"address", buffer.bytes.begin},
            {"bytes", buffer.bytes.size()},
            {"padding_bytes", buffer.paddingBytes()},
            {"rows", buffer.rows.size()},
            {"slots", buffer.slots},
            {"row_bytes", buffer.rowBytes},
            {"steps", rangeJson(buffer.steps)},
            {"writer", idJson(buffer.writer)},
            {"readers", idsJson(buffer.readers)},
            {"shares_with", idsJson(buffer.sharesWith)}};
}

Json memoryJson(const Analysis& analysis, const analyse::MemoryUse& memory)
{
    const auto termJson = [](const analyse::LiveBuffer& term) {
        return Json{{"buffer", indexOf(term.buffer)},   {"bytes", term.bytes}, {"padding_bytes", term.paddingBytes},
                    {"shared_bytes", term.sharedBytes}, {"rows", term.rows},   {"reason", term.reason}};
    };
    const auto peakJson = [&](const analyse::Peak& peak) {
        return Json{{"step", peak.step},
                    {"layer", idJson(analysis.steps[peak.step].layer)},
                    {"live_bytes", peak.liveBytes},
                    {"unused_bytes", peak.unusedBytes},
                    {"terms", arrayOf(peak.terms, termJson)}};
    };
    return {{"name", memory.name},
            {"region", memory.region},
            {"bytes", memory.size},
            {"peaks", arrayOf(memory.peaks, peakJson)}};
}

Json problemJson(const Problem& problem)
{
    const auto caseJson = [](const Problem::Case& found) {
        return Json{{"layer", idJson(found.layer)}, {"finding", found.finding}};
    };
    return {{"severity", nameOf(problem.severity)},
            {"kind", problem.kind},
            {"title", problem.title},
            {"rule", problem.rule},
            {"remedy", problem.remedy},
            {"cost_bytes", problem.costBytes},
            {"cost_cycles", std::llround(problem.costCycles)},
            {"cost_is_bound", problem.costIsBound},
            {"cases", arrayOf(problem.cases, caseJson)}};
}

Json stepsJson(const Compilation& c)
{
    const auto accessJson = [](const program::Access& access) {
        return exists(access.buffer) ? Json{{"buffer", indexOf(access.buffer)}, {"rows", rangeJson(access.rows)}}
                                     : Json();
    };
    Json steps = Json::array();
    for (int i = 0; i < std::ssize(c.analysis.steps); ++i) {
        const analyse::Step& step = c.analysis.steps[i];
        steps.push_back({{"kind", keyJson(nameOf(step.kind))},
                         {"layer", idJson(step.layer)},
                         {"description", analyse::describeStep(c.analysis, c.program, i)},
                         {"start_cycle", std::llround(step.slice.begin)},
                         {"end_cycle", std::llround(step.slice.end)},
                         {"cycles", std::llround(step.span.size())},
                         {"bytes", step.bytes},
                         {"waits_for", step.cause == analyse::noStep ? Json() : Json(step.cause)},
                         {"input", accessJson(step.note.input)},
                         {"second_input", accessJson(step.note.secondInput)},
                         {"output", accessJson(step.note.output)},
                         {"live_bytes", arrayOf(c.analysis.memories, [&](const analyse::MemoryUse& memory) {
                              return memory.live[i].bands;
                          })}});
    }
    return steps;
}

Json costJson(const Compilation& c, const Constraint& constraint, const std::optional<ConstraintCost>& cost)
{
    const auto* pin = std::get_if<Pin>(&constraint);
    const UnmetPin* unmet = findUnmet(c, constraint);
    return {{"pin", pin ? Json(spellPin(*pin)) : Json()},
            {"ignored_operator", pin ? Json() : Json(nameOf(std::get<OpCode>(constraint)))},
            {"unmet_reason", unmet ? Json(unmet->reason) : Json()},
            {"sram_bytes", cost ? Json(cost->sramBytes) : Json()},
            {"cycles", cost ? Json(std::llround(cost->cycles)) : Json()},
            {"least_sram_bytes", cost ? Json(cost->leastSramBytes) : Json()},
            {"cpu_seconds", cost ? Json(cost->cpuSeconds) : Json()},
            {"prevents_fitting", cost && cost->preventsFitting}};
}

Json modeFitJson(const ModeFit& mode)
{
    return {
        {"memory_mode", mode.target.memoryModeName}, {"least_sram_bytes", mode.leastSramBytes}, {"fits", mode.fits}};
}

Json runtimeJson(const Compilation& c)
{
    const cpu::ArenaNeeds& arena = c.runtime.arena;
    return {{"arena_bytes", plannedArenaBytes(c) + defaultRuntimeBytes(c)},
            {"planned_arena_bytes", plannedArenaBytes(c)},
            {"least_arena_bytes", arena.leastBytes()},
            {"reference_arena_bytes", arena.referenceBytes},
            {"cmsis_nn_arena_bytes", arena.cmsisNnBytes},
            {"margin_bytes", cpu::arenaMargin},
            {"allowance_bytes", arena.allowanceBytes},
            {"unknown_operators", arena.unknownOperators},
            {"alignment", firmwareAlignment(c)},
            {"resource_variables", c.runtime.resourceVariables},
            {"missing_kernels", arrayOf(c.runtime.missingKernels, [](const cpu::MissingKernel& missing) {
                 return Json{{"operator", indexOf(missing.op)},
                             {"type", missing.type},
                             {"operands", missing.operands.empty() ? Json() : Json(missing.operands)}};
             })}};
}

Json cpuJson(const CpuSpec& cpu)
{
    return {{"core", cpu.core ? Json(weir::nameOf(*cpu.core)) : Json()}, {"clock_hz", cpu.clockHz}};
}

Json leastSramJson(const Compilation& c)
{
    const Analysis* smallest = c.isInspection ? nullptr : c.smallestSchedule();
    const analyse::Peak peak = smallest ? analyse::featureMapPeak(*smallest) : analyse::Peak();
    if (peak.step == analyse::noStep) {
        return {};
    }
    return {{"sram_bytes", smallest->sram().size},
            {"layer", idJson(smallest->steps[peak.step].layer)},
            {"buffers", arrayOf(peak.terms, [&](const analyse::LiveBuffer& term) {
                 return Json{{"name", smallest->buffers[term.buffer].name}, {"bytes", term.bytes}};
             })}};
}

Json wholeReportJson(const Compilation& c, std::string_view name)
{
    const Analysis& analysis = c.analysis;
    Json report = startDocument("weir-report");
    report["model"] = name;
    report["inspected"] = c.isInspection;
    report["match"] = matchJson(c);
    report["target"] = targetJson(c.settings.target);
    report["settings"] = c.isInspection ? Json() : settingsJson(c.settings);
    report["fits"] = c.fits;
    report["shortfalls"] = shortfallsJson(c.shortfalls);
    report["totals"] = totalsJson(c);
    report["cpu"] = cpuJson(c.settings.effectiveCpu());
    report["time_bound"] = timeBoundSentence(c);
    report["least_sram"] = leastSramJson(c);
    report["runtime"] = c.isForTfliteMicro() ? runtimeJson(c) : Json();
    report["executorch"] = executorchJson(c);
    report["deployment"] = deploymentJson(c);
    report["warnings"] = c.warnings;
    report["problems"] = arrayOf(findProblems(c), problemJson);
    report["violations"] = arrayOf(c.findings.violations, [](const verify::Violation& violation) {
        return Json{{"rule", violation.rule},
                    {"operator", violation.segment},
                    {"word", violation.word},
                    {"detail", violation.detail}};
    });
    report["unconfirmed"] = arrayOf(c.findings.unconfirmed, [](const verify::UnconfirmedUse& use) {
        return Json{{"name", use.name}, {"description", use.description}, {"count", use.count}};
    });
    report["inputs"] = arrayOf(c.model->inputs, [&](TensorId id) { return tensorJson(c, id); });
    report["outputs"] = arrayOf(c.model->outputs, [&](TensorId id) { return tensorJson(c, id); });
    report["edit_notes"] = editNotes(c);
    report["frontier"] =
        arrayOf(c.frontier, [&](const FrontierPoint& point) { return pointJson(point, c.settings.target); });
    report["chosen"] = c.frontier.empty() ? Json() : Json(c.chosen);
    report["memories"] =
        arrayOf(analysis.memories, [&](const analyse::MemoryUse& memory) { return memoryJson(analysis, memory); });
    report["subgraphs"] = subgraphsJson(c);
    report["layers"] = arrayOf(analysis.layers.ids(), [&](analyse::LayerId id) { return layerJson(c, id); });
    report["cascades"] =
        arrayOf(analysis.cascades, [&](const analyse::Cascade& cascade) { return cascadeJson(analysis, cascade); });
    report["buffers"] = arrayOf(analysis.buffers, bufferJson);
    return report;
}

} // namespace

std::string reportJson(const Compilation& c, std::string_view name, const Alternatives& alternatives,
                       const board::Measurement* measurement)
{
    Json report = wholeReportJson(c, name);
    report["pin_costs"] =
        arrayOf(alternatives.costs, [&](const auto& entry) { return costJson(c, entry.first, entry.second); });
    report["other_memory_modes"] = arrayOf(alternatives.otherModes, modeFitJson);
    report["chains"] = chainsJson(c.analysis);
    addMeasurement(report, measurement);
    return finishDocument(report);
}

std::string reportJson(const Compilation& c, std::string_view name, bool withSteps,
                       const board::Measurement* measurement)
{
    Json report = wholeReportJson(c, name);
    if (withSteps) {
        report["steps"] = stepsJson(c);
    }
    report["chains"] = chainsJson(c.analysis);
    addMeasurement(report, measurement);
    return finishDocument(report);
}

} // namespace weir::report
