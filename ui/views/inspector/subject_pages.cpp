#include "analyse/names.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "report/bottlenecks.h"
#include "report/executorch.h"
#include "report/text.h"
#include "settings/names.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/inspector/inspector_page.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <algorithm>

namespace weir::ui {
namespace {

using PageStyle = SheetRow::Style;

void writeWholeTime(InspectorPage& page)
{
    const analyse::Analysis& analysis = page.analysis();
    const analyse::Totals& totals = analysis.totals;
    page.add(PageStyle::Heading, "Time", qString(report::inferenceTimePhrase(page.compilation().needs)));
    page.paragraph(qString(report::timeBoundSentence(page.compilation())));
    if (totals.cpuOperators > 0) {
        page.property("On the NPU", totals.npuRegions > 0 ? timeText(analysis, analysis.cycles) : QString());
        page.property("On the CPU",
                      totals.cpu.isUnknown() ? "unknown" : '~' + qString(formatSeconds(totals.cpu.seconds)));
    }
    if (totals.cpu.untimedOperators > 0) {
        page.property("Of unknown time", countOf(totals.cpu.untimedOperators, "operator"));
    }
    const auto slowest = std::ranges::max_element(
        analysis.layers, {}, [&](const analyse::Layer& layer) { return analysis.secondsOf(layer); });
    if (slowest != analysis.layers.end() && analysis.secondsOf(*slowest) > 0) {
        page.layerProperty("Slowest layer", LayerId{static_cast<int>(slowest - analysis.layers.begin())});
    }
    page.stallBars(totals.stalls, analysis.cycles);
}

void writeProgram(InspectorPage& page)
{
    const Compilation& compilation = page.compilation();
    const analyse::Analysis& analysis = page.analysis();
    const analyse::Totals& totals = analysis.totals;
    const bool isEt = compilation.isForExecuTorch();
    page.add(PageStyle::Title,
             report::isSoleDelegate(compilation) ? "Whole delegate"
             : compilation.isPte()               ? "Whole method"
                                                 : "Whole model",
             qString(specOf(compilation.program.accelerator).shortName));
    page.property("System", qString(compilation.settings.target.systemName));
    page.property("Memory mode", qString(labelOf(compilation.settings.target.mode())));
    page.bytesProperty("Region 0, constants", totals.constantBytes);
    page.bytesProperty(isEt ? "Region 1, scratch" : "Region 1, arena", totals.arenaBytes);
    if (totals.cacheBytes > 0) {
        page.bytesProperty(isEt ? "Region 2, fast scratch" : "Region 2, cache", totals.cacheBytes);
    }
    page.bytesProperty("Command words", totals.streamBytes);
    page.property("Layers", QString("%1 NPU, %2 CPU").arg(totals.npuOperators).arg(totals.cpuOperators));
    page.property("Commands", countOf(totals.kernels, "kernel") + ", " + countOf(totals.dmas, "DMA"));
    for (int memory = 0; memory < std::ssize(analysis.memories); ++memory) {
        if (const analyse::MemoryUse& use = analysis.memories[memory]; !use.peaks.empty()) {
            page.property(qString(use.name) + " peak", bytesText(use.peaks.front().liveBytes), PeakRef{memory, 0});
        }
    }
    writeWholeTime(page);
    writeLeastSram(page);
}

void writeCascade(InspectorPage& page, const analyse::Cascade& cascade)
{
    const analyse::Analysis& analysis = page.analysis();
    page.add(PageStyle::Title, "Cascade " + qString(cascade.name), timeText(analysis, cascade.time.size()),
             countOf(std::ssize(cascade.layers), "layer") + ", a few rows at a time" +
                 (cascade.bottomUp ? ", from the bottom up" : ""));
    page.paragraph(cascadeGainText(analysis, cascade) + ' ' + cascadeEndText(cascade));
    page.bytesProperty("Most live in SRAM", analyse::totalsOf(analysis, cascade.steps).liveBytes);
    page.add(PageStyle::Heading, "Layers");
    for (const LayerId layer : cascade.layers) {
        page.layerItem(layer);
    }
    page.add(PageStyle::Heading, "Buffers");
    for (const BufferId id : cascade.buffers) {
        const analyse::Buffer& buffer = analysis.buffers[id];
        page.bufferItem(id, buffer.kind != program::BufferKind::Rolling ? QString()
                                                                        : QString("%1 of %2 rows, in place of %3")
                                                                              .arg(buffer.slots)
                                                                              .arg(buffer.shape.height)
                                                                              .arg(bytesText(buffer.wholeBytes())));
    }
}

void writeBuffer(InspectorPage& page, const analyse::Buffer& buffer)
{
    const analyse::Analysis& analysis = page.analysis();
    page.add(PageStyle::Title, qString(buffer.name), bytesText(buffer.bytes.size()),
             qString(analyse::nameOf(buffer.kind)))
        .toolTip = exactBytesText(buffer.bytes.size());
    page.property(QString("Region %1").arg(buffer.region), addressRangeText(buffer.bytes));
    if (buffer.kind != program::BufferKind::Weights) {
        page.property("Shape",
                      extentText(buffer.shape) + (buffer.layout == program::Layout::Bricks ? ", NHCWB16" : ", NHWC"));
        page.property(
            "Rows held",
            QString("%1 of %2, %3 each").arg(buffer.slots).arg(buffer.shape.height).arg(bytesText(buffer.rowBytes)));
    }
    if (buffer.kind == program::BufferKind::Rolling) {
        page.bytesProperty("Whole tensor", buffer.wholeBytes());
    }
    page.bytesProperty("Padding", buffer.paddingBytes());
    page.property("Live in steps", spanText(buffer.steps), buffer.steps.empty() ? Subject() : Subject(buffer.steps));
    page.layerProperty(buffer.kind == program::BufferKind::Weights ? "Loaded for" : "Written by", buffer.writer);
    for (const LayerId reader : buffer.readers) {
        page.layerProperty("Read by", reader);
    }
    for (const TensorId id : buffer.tensors) {
        page.property(QString("Tensor %1").arg(indexOf(id)),
                      qString(printable(page.compilation().model->tensors[id].name)));
    }
    if (!buffer.sharesWith.empty()) {
        page.add(PageStyle::Heading, "Shares storage with", {}, "Each row is overwritten only once it has been read.");
    }
    for (const BufferId other : buffer.sharesWith) {
        page.bufferItem(other,
                        bytesText(analysis.buffers[other].bytes.intersection(buffer.bytes).size()) + " in common");
    }
}

void writeOperands(InspectorPage& page, const analyse::Step& step)
{
    const bool isWait = step.kind == analyse::StepKind::Wait;
    const auto addAccess = [&](const QString& verb, const program::Access& access) {
        if (exists(access.buffer)) {
            const bool hasRows = !access.rows.empty() && page.analysis().buffers[access.buffer].shape.height > 1;
            page.bufferItem(access.buffer, verb + (hasRows ? ", rows " + spanText(access.rows) : QString()));
        }
    };
    addAccess("read", step.note.input);
    addAccess("read", step.note.secondInput);
    if (step.note.weights != step.note.output.buffer) {
        addAccess("read", {step.note.weights, {}});
        addAccess("read", {step.note.restOfWeights, {}});
    }
    addAccess(isWait ? "protected" : "written", step.note.output);
}

void writeStep(InspectorPage& page, int index)
{
    const analyse::Analysis& analysis = page.analysis();
    const analyse::Step& step = analysis.steps[index];
    const program::Command* command = analyse::commandOf(page.compilation().program, step);
    page.add(PageStyle::Title, QString("Step %1: ").arg(index) + qString(nameOf(step.kind)), {},
             qString(analyse::describeStep(analysis, page.compilation().program, index)));
    for (const analyse::Stall& stall : analyse::stallsOf(analysis, {index, index + 1})) {
        SheetRow& row =
            page.add(PageStyle::Item, "Stall: " + qString(nameOf(stall.cause)), timeText(analysis, stall.time.size()),
                     qString(analyse::describeStall(analysis, stall)));
        row.swatch = colourOf(stall.cause);
        if (stall.transfer != analyse::noStep && stall.transfer != index) {
            row.link = StepRef{stall.transfer};
        }
    }
    page.layerProperty("Layer", step.layer);
    page.cascadeProperty(step.cascade);
    if (step.kind == analyse::StepKind::Wait) {
        if (step.cause != analyse::noStep) {
            page.property("Waits for",
                          qString(nameOf(analysis.steps[step.cause].kind)) + QString(", step %1").arg(step.cause),
                          StepRef{step.cause});
        }
    } else if (step.kind == analyse::StepKind::Cpu) {
        page.timeProperty("Starts at", step.wallSpan().begin);
        page.paragraph(qString(analyse::explainTime(analysis, step.layer)));
    } else if (!step.slice.empty()) {
        page.timeProperty("Starts at", step.onWallClock(step.slice).begin);
        page.timeProperty("Takes", step.slice.size());
        page.bytesProperty("On the bus", static_cast<Bytes>(step.traffic));
    }
    if (const auto* kernel = command ? std::get_if<program::Kernel>(&command->action) : nullptr) {
        page.property("Output", extentText(kernel->size));
        page.property("Block", extentText(kernel->block));
        if (program::hasWeights(kernel->arithmetic.kind)) {
            page.property("Weights",
                          bytesText(kernel->weights.bytes()) +
                              (kernel->weights.region == program::constantsRegion ? ", read in place" : ", buffered"));
        }
    }
    if (command != nullptr) {
        page.property("Command words", countText(command->words.size()));
    }
    writeOperands(page, step);
}

void writeRange(InspectorPage& page, Range steps)
{
    const analyse::Analysis& analysis = page.analysis();
    const analyse::RangeTotals totals = analyse::totalsOf(analysis, steps);
    page.add(PageStyle::Title, "Steps " + spanText(steps), timeText(analysis, totals.cycles + totals.cpuCycles),
             countOf(totals.kernels, "kernel") + ", " + countOf(totals.dmas, "DMA"));
    page.property("NPU cycles",
                  countText(totals.cycles) + (analysis.cycles > 0
                                                  ? ", " + percentText(totals.cycles / analysis.cycles) + " of all"
                                                  : QString()));
    page.property("On the CPU", totals.cpuCycles > 0 ? '~' + timeText(analysis, totals.cpuCycles) : QString());
    page.timeProperty("Stalled", totals.stalls.total());
    page.stallBars(totals.stalls, totals.cycles);
    page.bytesProperty("Moved on the bus", static_cast<Bytes>(totals.traffic));
    page.bytesProperty("Moved by DMA", totals.dmaBytes);
    page.bytesProperty("Most live in SRAM", totals.liveBytes);
    page.layerProperty("From", analysis.steps[steps.begin].layer);
    page.layerProperty("To", analysis.steps[steps.end - 1].layer);
}

} // namespace

void writeSubject(InspectorPage& page, const Subject& subject)
{
    if (const auto* layer = std::get_if<LayerId>(&subject)) {
        writeLayer(page, *layer);
    } else if (const auto* cascade = std::get_if<CascadeId>(&subject)) {
        writeCascade(page, page.analysis().cascades[*cascade]);
    } else if (const auto* buffer = std::get_if<BufferId>(&subject)) {
        writeBuffer(page, page.analysis().buffers[*buffer]);
    } else if (const auto* step = std::get_if<StepRef>(&subject)) {
        writeStep(page, step->step);
    } else if (const auto* peak = std::get_if<PeakRef>(&subject)) {
        writePeak(page, *peak);
    } else if (const auto* range = std::get_if<Range>(&subject)) {
        writeRange(page, *range);
    } else {
        writeProgram(page);
    }
}

} // namespace weir::ui
