#include "analyse/kernel_facts.h"
#include "analyse/port_load.h"
#include "analyse/queries.h"
#include "analyse/rewrites.h"
#include "base/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/inspector/inspector_page.h"
#include "ui/widgets/wording.h"

namespace weir::ui {
namespace {

void writeOperator(InspectorPage& page, const Operator& op)
{
    constexpr std::size_t mostOperands = 32;
    const Model& model = *page.compilation().model;
    page.add(SheetRow::Style::Heading, "In the model");
    page.facts(analyse::attributesOf(model, op));
    const std::vector<analyse::OperandFact> operands = analyse::operandsOf(model, op);
    for (const analyse::OperandFact& operand : std::span(operands).first(std::min(operands.size(), mostOperands))) {
        const Tensor& tensor = model.tensors[operand.tensor];
        page.add(SheetRow::Style::Item, qString(operand.role),
                 qString(nameOf(tensor.type)) + ' ' + withTimesSigns(formatShape(tensor.shape)),
                 qString(analyse::quantisationPhrase(tensor.quantisation) + analyse::valuesPhrase(tensor)))
            .toolTip = qString(printable(tensor.name));
    }
    if (operands.size() > mostOperands) {
        page.add(SheetRow::Style::Item, countOf(std::ssize(operands) - int{mostOperands}, "more operand"));
    }
}

QString placementStory(const InspectorPage& page, const analyse::Layer& layer)
{
    const auto& outcomes = page.compilation().outcomes;
    const graph::Outcome outcome = outcomes.has(layer.op) ? outcomes[layer.op] : graph::Outcome{};
    switch (layer.placement) {
    case analyse::Placement::Cpu:
        return ("It runs on the CPU. " +
                qString(outcome.reason.rule + ' ' + outcome.reason.finding + ' ' + outcome.reason.remedy))
            .simplified();
    case analyse::Placement::Fused: return "Fused into another layer, so it takes no time or memory of its own.";
    case analyse::Placement::Removed:
        if (page.compilation().model->operators[layer.op].isDropped) {
            return "Removed by an edit to the model's ends.";
        }
        if (outcome.kind == graph::Outcome::Kind::Folded && page.compilation().isTosa()) {
            return "Removed: another layer does its work, its result is known at compile time, or nothing needs it.";
        }
        return outcome.kind == graph::Outcome::Kind::Folded
                   ? "Removed: its result was worked out at compile time, or nothing needs it."
                   : "Removed: its neighbours read and write the right addresses, so nothing is copied.";
    default: return {};
    }
}

void writeCompiledForm(InspectorPage& page, LayerId id)
{
    const Compilation& c = page.compilation();
    const analyse::Layer& layer = c.analysis.layers[id];
    page.add(SheetRow::Style::Heading, "As compiled");
    page.paragraph(placementStory(page, layer));
    for (const std::string& rewrite : analyse::rewritesOf(c.analysis, c.program, *c.model, id)) {
        page.paragraph(withTimesSigns(rewrite));
    }
    for (const QString& pin : pinsOn(c, id)) {
        page.add(SheetRow::Style::Item, pin).icon = themedIcon("pin-angle-fill");
    }
    page.layerProperty("Fused into", layer.host);
    page.cascadeProperty(layer.cascade);
    page.facts(analyse::kernelFactsOf(c.analysis, c.program, c.settings.target, id));
    page.property("Reuses", sharingText(layer.sharing));
    if (!layer.steps.empty()) {
        page.bytesProperty("Most live in SRAM", layer.liveBytes);
    }
}

void writeLayerTime(InspectorPage& page, LayerId id)
{
    const Compilation& c = page.compilation();
    const analyse::Layer& layer = c.analysis.layers[id];
    page.add(SheetRow::Style::Heading, "Why it takes its time", layerTimeText(c.analysis, layer));
    page.paragraph(qString(analyse::explainTime(c.analysis, id)));
    for (const std::string& limit : analyse::macLimitsOf(c.analysis, c.program, c.settings.target, id)) {
        page.paragraph(qString(limit));
    }
    if (layer.macs > 0) {
        page.property("MACs", countText(static_cast<double>(layer.macs)));
    }
    page.shareBar("Compute", layer.computeCycles, layer.cycles, colours().featureMap);
    for (const int port : {0, 1}) {
        page.shareBar("Held up by " + qString(analyse::memoryBehind(c.settings.target, port)) + " (" +
                          bytesText(static_cast<Bytes>(layer.portBytes[port])) + " moved)",
                      layer.portCycles[port], layer.cycles, colours().weights);
    }
    page.stallBars(layer.stalls, layer.cycles);
}

} // namespace

void writeLayer(InspectorPage& page, LayerId id)
{
    const Compilation& c = page.compilation();
    const analyse::Layer& layer = c.analysis.layers[id];
    const double seconds = c.analysis.secondsOf(layer);
    const bool onCpu = layer.placement == analyse::Placement::Cpu;
    page.add(SheetRow::Style::Title, layerText(c.analysis, id), {},
             qString(layer.type) + " · " + shapeText(layer.shape) +
                 (seconds > 0 ? " · " + percentText(seconds / c.needs.seconds()) + " of the time" : QString()))
        .toolTip = qString(layer.fullName);
    if (c.match && id == c.match->unmatched) {
        page.paragraph("These commands could not be tied to any layer of the source model.");
    } else if ((onCpu || c.hasSourceLayers()) && c.model->operators.has(layer.op)) {
        writeOperator(page, c.model->operators[layer.op]);
    }
    writeCompiledForm(page, id);
    if (onCpu || layer.cycles > 0) {
        writeLayerTime(page, id);
    }
    if (!layer.buffers.empty()) {
        page.add(SheetRow::Style::Heading, "Buffers");
    }
    for (const BufferId buffer : layer.buffers) {
        page.bufferItem(buffer, {});
    }
    page.property("Full name", qString(layer.fullName));
}

} // namespace weir::ui
