#include "report/deployment.h"

#include "base/text.h"
#include "report/html/sections.h"

namespace weir::report::html {
namespace {

/// Of inputs, of outputs, and of missing kernels.
constexpr std::size_t mostListed = 32;

Markup checksTable(const std::vector<Check>& checks)
{
    std::vector<TableRow> rows;
    rows.reserve(checks.size());
    for (const Check& check : checks) {
        rows.push_back(
            {{check.title, badge(check.verdict), paragraph(check.finding) + paragraph(check.remedy, "faint")}});
    }
    return table({"Check", "Verdict", "Finding and remedy"}, rows, "llw");
}

Markup regionsTable(const Requirements& needs)
{
    std::vector<TableRow> rows;
    for (const MemoryRegion& region : needs.regions) {
        rows.push_back({{tag("b", labelOf(region.kind)), tag("b", formatCount(region.bytes)),
                         paragraph(placementPhrase(region)) + paragraph(region.note, "faint")}});
        for (const RegionPart& part : region.parts) {
            rows.push_back({{part.label, formatCount(part.bytes)}, "part"});
        }
    }
    return table({"Region", "Bytes", "Place it"}, rows, "lrw");
}

Markup runtimePart(const Requirements& needs)
{
    Markup content = paragraph(fmt::format("The driver's payload is {}.", payloadPhrase(needs)));
    for (const RequirementList& list : needs.lists) {
        std::vector<TableRow> rows;
        rows.reserve(list.entries.size());
        for (const auto& [name, value] : list.entries) {
            rows.push_back({{name, value}});
        }
        content += table({list.title, {}}, rows, "wr") + paragraph(list.note, "faint");
    }
    if (!needs.resolver) {
        return content;
    }
    Markup code;
    const std::string lines = resolverCode(*needs.resolver);
    for (std::size_t begin = 0, end = 0; (end = lines.find('\n', begin)) != std::string::npos; begin = end + 1) {
        code += lines.substr(begin, end - begin) + Markup::trusted("\n");
    }
    content += tag("pre", code);
    Markup missing;
    std::size_t count = 0;
    for (const std::string& name : needs.resolver->missing) {
        if (++count <= mostListed) {
            missing += (count > 1 ? ", " : "") + shortened(name);
        }
    }
    if (count > 0) {
        content +=
            paragraph(styled("b", "failed", "TFLite Micro lacks: ") + missing + (count > mostListed ? ", …" : ""));
    }
    return content + paragraph(needs.resourceVariables == 0
                                   ? "There are no resource variables."
                                   : fmt::format("The interpreter needs a tflite::MicroResourceVariables for {}.",
                                                 counted(needs.resourceVariables, "variable")));
}

Markup interfacePart(const Requirements& needs, bool sharesArena)
{
    std::vector<TableRow> rows;
    for (const auto& [role, tensors] : {std::pair{"Input", &needs.inputs}, {"Output", &needs.outputs}}) {
        for (std::size_t i = 0; i < std::min(tensors->size(), mostListed); ++i) {
            const InterfaceTensor& tensor = (*tensors)[i];
            rows.push_back(
                {{fmt::format("{} {}", role, i), shortened(tensor.name), weir::nameOf(tensor.type),
                  shortened(formatShape(tensor.shape)), formatCount(tensor.bytes), quantisationPhrase(tensor)}});
        }
        if (tensors->size() > mostListed) {
            rows.push_back({{fmt::format("and {} more", tensors->size() - mostListed)}, "faint"});
        }
    }
    Markup content = table({{}, "Name", "Type", "Shape", "Bytes", "Quantisation"}, rows, "lwllrl");
    for (const std::string& note : needs.notes) {
        content += paragraph(note);
    }
    if (!sharesArena) {
        return content;
    }
    return content +
           paragraph("real = scale × (stored − zero point). An inference may overwrite its inputs, and outputs "
                     "may lie over them: read the outputs, then fill every input again.",
                     "faint");
}

} // namespace

Markup deploymentSection(const Subject& subject)
{
    const Requirements needs = requirementsOf(subject.compilation);
    return checksTable(subject.checks) + tag("h3", "Memory") + regionsTable(needs) + tag("h3", "Runtime") +
           runtimePart(needs) + tag("h3", "Inputs and outputs") +
           interfacePart(needs, !subject.compilation.isForExecuTorch());
}

} // namespace weir::report::html
