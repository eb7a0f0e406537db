#include "analyse/names.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "report/executorch.h"
#include "report/problems.h"
#include "report/table.h"
#include "report/text.h"

#include <cmath>

namespace weir::report {
namespace {

using analyse::Analysis;
using analyse::LayerId;

constexpr int nameWidth = 40;

std::string layerCell(const Analysis& analysis, LayerId layer)
{
    return elided(analyse::labelOf(analysis, layer), nameWidth);
}

std::string cyclesCell(Cycles cycles)
{
    return formatCount(std::llround(cycles));
}

/// The CPU's cycles are not the NPU's, so its time is shown.
std::string timeCell(const analyse::Layer& layer)
{
    if (layer.placement == analyse::Placement::Cpu) {
        return layer.cpuTime ? "~" + formatSeconds(layer.cpuTime->seconds) : "unknown";
    }
    return layer.placement == analyse::Placement::Npu ? cyclesCell(layer.cycles) : "";
}

} // namespace

std::string interfaceText(const Model& model)
{
    std::vector<Row> rows;
    for (const auto& [role, tensors] : {std::pair{"input", &model.inputs}, {"output", &model.outputs}}) {
        for (const TensorId id : *tensors) {
            const Tensor& tensor = model.tensors[id];
            rows.push_back({role, elided(printable(tensor.name), nameWidth), nameOf(tensor.type),
                            formatShape(tensor.shape),
                            tensor.quantisation.empty()
                                ? ""
                                : fmt::format("scale {}, zero point {}", tensor.scale(), tensor.zeroPoint())});
        }
    }
    return "Interface:\n" + formatTable(rows, "lllll");
}

std::string layersText(const Compilation& compilation)
{
    const Analysis& analysis = compilation.analysis;
    std::vector<Row> rows = {{"Layer", "Type", "Shape", "Runs on", "Cascade", "Live bytes", "Cycles", "MACs busy",
                              "Weight bytes", "Bound by", "Weight format", analysis.chains.empty() ? "" : "Chain"}};
    for (const LayerId id : analysis.layers.ids()) {
        const analyse::Layer& layer = analysis.layers[id];
        rows.push_back({layerCell(analysis, id), elided(layer.type, nameWidth), formatShape(layer.shape),
                        std::string(nameOf(layer.placement)),
                        exists(layer.cascade) ? analysis.cascades[layer.cascade].name : "",
                        layer.steps.empty() ? "" : formatCount(layer.liveBytes), timeCell(layer),
                        layer.macs > 0 ? fmt::format("{:.0f}%", 100 * layer.macUtilisation) : "",
                        layer.weightBytes > 0                          ? formatCount(layer.weightBytes)
                        : layer.sharing != program::WeightSharing::Own ? "shared"
                                                                       : "",
                        std::string(nameOf(layer.bound)),
                        layer.weightCoding ? std::string(analyse::nameOf(*layer.weightCoding)) : "",
                        exists(layer.chain) ? analysis.chains[layer.chain].name : ""});
    }
    return formatTable(rows, "lllllrrrrlll");
}

std::string cascadesText(const Compilation& compilation)
{
    const Analysis& analysis = compilation.analysis;
    std::string text;
    for (const analyse::Cascade& cascade : analysis.cascades) {
        text += fmt::format("Cascade {}{} saves {}", cascade.name, cascade.bottomUp ? ", bottom up," : "",
                            formatBytes(cascade.bytesSaved));
        text += analysis.isInferred
                    ? ".\n"
                    : fmt::format(" and {}{} cycles. {}\n", cascade.cyclesAdded < 0 ? "" : "adds ",
                                  cyclesCell(std::abs(cascade.cyclesAdded)), printable(cascade.endReason));
        std::vector<Row> rows;
        for (const program::OperationId id : cascade.operations) {
            const analyse::OperationUse& operation = analysis.operations[id];
            Row row = {
                layerCell(analysis, operation.layer),
                fmt::format("{} of {}", counted(operation.stripes, "stripe"), counted(operation.stripeRows, "row"))};
            if (exists(operation.output) && analysis.buffers[operation.output].kind == program::BufferKind::Rolling) {
                const analyse::Buffer& ring = analysis.buffers[operation.output];
                row.push_back(fmt::format("rolling buffer: {} of {} rows, {} of {}", ring.slots, ring.shape.height,
                                          formatBytes(ring.bytes.size()), formatBytes(ring.wholeBytes())));
            }
            rows.push_back(std::move(row));
        }
        text += formatTable(rows, "lll");
    }
    return text;
}

std::string chainsText(const Compilation& compilation)
{
    const Analysis& analysis = compilation.analysis;
    std::vector<Row> rows = {{"Chain", "Cycles", "Bytes handed on", "Operations"}};
    for (const analyse::Chain& chain : analysis.chains) {
        std::string members;
        for (const program::OperationId id : chain.operations) {
            const analyse::OperationUse& operation = analysis.operations[id];
            members += fmt::format("{}#{} {}", members.empty() ? "" : " > ", indexOf(operation.layer), operation.type);
        }
        rows.push_back({chain.name, cyclesCell(chain.cycles), formatCount(chain.chainedBytes), members});
    }
    return analysis.chains.empty() ? "" : formatTable(rows, "lrrl");
}

std::string buffersText(const Compilation& compilation)
{
    std::vector<Row> rows = {{"Buffer", "Kind", "Region", "Address", "Bytes", "Padding", "Steps"}};
    for (const analyse::Buffer& buffer : compilation.analysis.buffers) {
        rows.push_back({elided(buffer.name, nameWidth), std::string(analyse::nameOf(buffer.kind)),
                        std::to_string(buffer.region), fmt::format("{:#x}", buffer.bytes.begin),
                        formatCount(buffer.bytes.size()), formatCount(buffer.paddingBytes()),
                        buffer.steps.empty() ? "" : fmt::format("{}-{}", buffer.steps.begin, buffer.steps.end - 1)});
    }
    return formatTable(rows, "llrrrrl");
}

std::string commandsText(const Compilation& compilation)
{
    const Analysis& analysis = compilation.analysis;
    std::vector<Row> rows = {{"Step", "Cycle", "Kind", "Layer", "What"}};
    for (int i = 0; i < std::ssize(analysis.steps); ++i) {
        const analyse::Step& step = analysis.steps[i];
        rows.push_back({std::to_string(i), cyclesCell(step.slice.begin), std::string(nameOf(step.kind)),
                        layerCell(analysis, step.layer), analyse::describeStep(analysis, compilation.program, i)});
    }
    return formatTable(rows, "rrlll");
}

std::string problemsText(const Compilation& compilation)
{
    std::string text;
    for (const Problem& problem : findProblems(compilation)) {
        text += fmt::format("{}: {}. {}\n", nameOf(problem.severity), problem.title, problem.rule);
        for (const Problem::Case& found : problem.cases) {
            const std::string layer = layerCell(compilation.analysis, found.layer);
            text +=
                fmt::format("    {}{}{}\n", layer, layer.empty() || found.finding.empty() ? "" : ": ", found.finding);
        }
        text += problem.remedy.empty() ? "" : fmt::format("  {}\n", problem.remedy);
    }
    return text;
}

std::string inspectText(const Compilation& compilation)
{
    std::string text = summaryText(compilation);
    for (const std::string& part :
         {methodsText(compilation), interfaceText(*compilation.model), peakText(compilation), cascadesText(compilation),
          chainsText(compilation), layersText(compilation), problemsText(compilation)}) {
        text += part.empty() ? "" : '\n' + part;
    }
    return text;
}

} // namespace weir::report
