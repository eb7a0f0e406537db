#include "report/exports.h"
#include "report/table.h"

namespace weir::report {

std::string layersCsv(const Compilation& compilation)
{
    const analyse::Analysis& analysis = compilation.analysis;
    std::string text = "index,name,type,shape,placement,cascade,stripes,live_bytes,cycles,stall_cycles,macs,"
                       "mac_utilisation,weight_bytes,bound_by,full_name,cpu_instructions,weight_format,chain\n";
    for (const analyse::LayerId id : analysis.layers.ids()) {
        const analyse::Layer& layer = analysis.layers[id];
        const bool onCpu = layer.placement == analyse::Placement::Cpu;
        text += csvLine({std::to_string(indexOf(id)), csvText(layer.name), csvText(layer.type),
                         formatShape(layer.shape), std::string(nameOf(layer.placement)),
                         exists(layer.cascade) ? analysis.cascades[layer.cascade].name : "",
                         std::to_string(layer.stripes), std::to_string(layer.liveBytes),
                         onCpu ? "" : fmt::format("{:.0f}", layer.cycles), fmt::format("{:.0f}", layer.stallCycles),
                         std::to_string(layer.macs), fmt::format("{:.4f}", layer.macUtilisation),
                         std::to_string(layer.weightBytes), std::string(nameOf(layer.bound)), csvText(layer.fullName),
                         layer.cpuTime ? fmt::format("{:.0f}", layer.cpuTime->instructions) : "",
                         layer.weightCoding ? std::string(analyse::nameOf(*layer.weightCoding)) : "",
                         exists(layer.chain) ? analysis.chains[layer.chain].name : ""});
    }
    return text;
}

} // namespace weir::report
