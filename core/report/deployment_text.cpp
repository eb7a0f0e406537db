#include "base/text.h"
#include "report/deployment.h"
#include "report/deployment_checks.h"
#include "report/table.h"

#include <fmt/ranges.h>

namespace weir::report {
namespace {

std::string checksText(const Compilation& c, const std::optional<Board>& chosen)
{
    const std::vector<Check> checks = deploymentChecks(c, chosen);
    const Check overall = overallVerdict(c, checks);
    std::vector<Row> rows;
    for (const Check& check : checks) {
        rows.push_back({std::string(labelOf(check.verdict)), check.title, check.finding});
        if (!check.remedy.empty()) {
            rows.push_back({"", "", check.remedy});
        }
    }
    return fmt::format("{}. {}\n{}", overall.title, overall.finding, formatTable(rows, "lll"));
}

std::string regionsText(const Requirements& needs)
{
    std::vector<Row> rows;
    for (const MemoryRegion& region : needs.regions) {
        rows.push_back({std::string(labelOf(region.kind)), formatCount(region.bytes),
                        placementPhrase(region) + (region.note.empty() ? "" : ". " + region.note)});
        for (const RegionPart& part : region.parts) {
            rows.push_back({"  " + part.label, formatCount(part.bytes)});
        }
    }
    return "Memory, in bytes:\n" + formatTable(rows, "lrl");
}

std::string runtimeText(const Requirements& needs)
{
    std::vector<Row> rows = {{"Driver payload", std::string(payloadPhrase(needs))}};
    if (needs.resolver) {
        rows.push_back({"Resolver size", std::to_string(needs.resolver->size)});
        rows.push_back({"Resolver calls", fmt::to_string(fmt::join(needs.resolver->methods, ", "))});
        if (!needs.resolver->missing.empty()) {
            rows.push_back({"Missing kernels", printable(fmt::to_string(fmt::join(needs.resolver->missing, ", ")))});
        }
        rows.push_back({"Resource variables", std::to_string(needs.resourceVariables)});
    }
    std::string text = "Runtime:\n" + formatTable(rows, "ll");
    for (const RequirementList& list : needs.lists) {
        rows.clear();
        for (const auto& [name, value] : list.entries) {
            rows.push_back({name, value});
        }
        text += fmt::format("\n{}:\n{}{}", list.title, formatTable(rows, "lr"),
                            list.note.empty() ? "" : "  " + list.note + '\n');
    }
    return text;
}

std::string endsText(const Requirements& needs)
{
    std::vector<Row> rows;
    for (const auto& [role, tensors] : {std::pair{"input", &needs.inputs}, {"output", &needs.outputs}}) {
        for (std::size_t i = 0; i < tensors->size(); ++i) {
            const InterfaceTensor& tensor = (*tensors)[i];
            rows.push_back({fmt::format("{} {}", role, i), elided(printable(tensor.name), 40),
                            weir::nameOf(tensor.type), formatShape(tensor.shape), counted(tensor.bytes, "byte"),
                            quantisationPhrase(tensor)});
        }
    }
    std::string text = "Inputs and outputs:\n" + formatTable(rows, "llllrl");
    for (const std::string& note : needs.notes) {
        text += fmt::format("  {}\n", printable(note));
    }
    return text;
}

} // namespace

std::string placementPhrase(const MemoryRegion& region)
{
    static constexpr std::array memories = {"SRAM", "DRAM", "on-chip flash", "off-chip flash"};
    return fmt::format("in {}, aligned to {}", memories.at(static_cast<std::size_t>(region.memory)),
                       counted(region.alignment, "byte"));
}

std::string quantisationPhrase(const InterfaceTensor& tensor)
{
    return tensor.scale          ? fmt::format("scale {}, zero point {}", *tensor.scale, tensor.zeroPoint)
           : tensor.mayHaveScale ? "the file records no scale"
                                 : "not quantised";
}

std::string_view payloadPhrase(const Requirements& requirements)
{
    return requirements.needsCop2 ? "COP2, which needs a recent driver" : "COP1, which every driver takes";
}

std::string resolverCode(const Resolver& resolver)
{
    std::string code = fmt::format("static tflite::MicroMutableOpResolver<{}> resolver;\n", resolver.size);
    for (const std::string& method : resolver.methods) {
        code += fmt::format("resolver.{}();\n", method);
    }
    // Their names are the file's own text, which has no place in a comment.
    return code + (resolver.missing.empty() ? "" : "// Add your own kernels for those that TFLite Micro lacks.\n");
}

std::string deploymentText(const Compilation& compilation, const std::optional<Board>& chosen)
{
    const Requirements needs = requirementsOf(compilation);
    return fmt::format("{}\n{}\n{}\n{}", checksText(compilation, chosen), regionsText(needs), runtimeText(needs),
                       endsText(needs));
}

} // namespace weir::report
