#include "report/deployment.h"
#include "report/deployment_checks.h"
#include "report/json.h"
#include "settings/names.h"

namespace weir::report {
namespace {

Json regionJson(const MemoryRegion& region)
{
    Json parts = Json::object();
    for (const RegionPart& part : region.parts) {
        parts[part.key] = part.bytes;
    }
    return {{"region", nameOf(region.kind)},
            {"bytes", region.bytes},
            {"alignment", region.alignment},
            {"memory", weir::nameOf(region.memory)},
            {"parts", parts}};
}

Json interfaceTensorJson(const InterfaceTensor& tensor)
{
    return {{"name", tensor.name},
            {"type", weir::nameOf(tensor.type)},
            {"shape", tensor.shape},
            {"bytes", tensor.bytes},
            {"scale", tensor.scale ? Json(*tensor.scale) : Json()},
            {"zero_point", tensor.scale ? Json(tensor.zeroPoint) : Json()}};
}

Json resolverJson(const Resolver& resolver)
{
    return {{"size", resolver.size}, {"methods", resolver.methods}, {"missing", resolver.missing}};
}

Json checkJson(const Check& check)
{
    return {{"check", check.key},
            {"verdict", nameOf(check.verdict)},
            {"finding", check.finding},
            {"remedy", check.remedy.empty() ? Json() : Json(check.remedy)}};
}

} // namespace

Json deploymentJson(const Compilation& compilation)
{
    const Requirements needs = requirementsOf(compilation);
    const std::vector<Check> checks = deploymentChecks(compilation);
    const Check overall = overallVerdict(compilation, checks);
    return {{"verdict", nameOf(overall.verdict)},
            {"title", overall.title},
            {"checks", arrayOf(checks, checkJson)},
            {"regions", arrayOf(needs.regions, regionJson)},
            {"cop_format", needs.needsCop2 ? "COP2" : "COP1"},
            {"resolver", needs.resolver ? resolverJson(*needs.resolver) : Json()},
            {"resource_variables", needs.resourceVariables},
            {"inputs", arrayOf(needs.inputs, interfaceTensorJson)},
            {"outputs", arrayOf(needs.outputs, interfaceTensorJson)}};
}

} // namespace weir::report
