#include "report/vela_formats.h"

#include "npu/bus.h"
#include "report/table.h"

#include <algorithm>
#include <cmath>

namespace weir::report {
namespace {

/// In the order of MemoryKind.
constexpr std::array<std::string_view, 4> velaMemoryKeys = {"sram", "dram", "on_chip_flash", "off_chip_flash"};
constexpr std::array<std::string_view, 4> velaMemoryNames = {"SRAM", "DRAM", "On-chip Flash", "Off-chip Flash"};
constexpr double bytesInKib = 1024;

struct MemoryFigures {
    double bytesPerSecond = 0;
    Bytes used = 0;
    double mapReads = 0;
    double mapWrites = 0;
    double weightReads = 0;
    double weightWrites = 0;
    Cycles busy = 0;
};
using AllMemories = std::array<MemoryFigures, velaMemoryKeys.size()>;

std::size_t memoryOfPort(const Target& target, int port)
{
    return static_cast<std::size_t>(target.ports[port].kind);
}

/// Scripts size the arena from the SRAM figure, so constants in SRAM count as on-chip flash, as they do in Vela.
std::size_t memoryOfConstants(const Target& target)
{
    return target.mode() == MemoryMode::SramOnly ? static_cast<std::size_t>(MemoryKind::OnChipFlash)
                                                 : memoryOfPort(target, target.constantsPort);
}

/// What the first command, a kernel, stores: through the rest of its chain, if it is in one.
const program::FeatureMap& chainOutputOf(std::span<const program::Command> commands)
{
    constexpr std::size_t farthest = 16;
    for (const program::Command& command : commands.first(std::min(commands.size(), farthest))) {
        if (const auto* kernel = std::get_if<program::Kernel>(&command.action); kernel && !kernel->ofm.isChained()) {
            return kernel->ofm;
        }
    }
    return std::get<program::Kernel>(commands.front().action).ofm;
}

/// The timing model gives each port's bytes as one sum. What is not written, and is not weights, counts as read.
void addTraffic(std::span<const program::Command> rest, const analyse::Step& step, const Target& target,
                const npu::Buses& buses, AllMemories& memories)
{
    const program::Action& action = rest.front().action;
    std::array<double, 2> left = step.portBytes;
    const auto take = [&](int region, double MemoryFigures::* column, std::int64_t bytes) {
        const int port = buses.portOf(region);
        const double taken = region >= program::shramRegion ? 0 : std::min(left[port], static_cast<double>(bytes));
        left[port] -= taken;
        memories[region == program::constantsRegion ? memoryOfConstants(target) : memoryOfPort(target, port)].*column +=
            taken;
    };
    if (const auto* kernel = std::get_if<program::Kernel>(&action)) {
        const int blocks =
            ceilDiv(kernel->size.height, kernel->block.height) * ceilDiv(kernel->size.width, kernel->block.width);
        const program::FeatureMap& output = chainOutputOf(rest);
        take(output.region, &MemoryFigures::mapWrites, kernel->size.elements() * bytesOf(output.type));
        take(kernel->weights.region, &MemoryFigures::weightReads, kernel->weights.bytes() * blocks);
        take(kernel->scales.region, &MemoryFigures::weightReads, kernel->scales.bytes() * blocks);
    } else if (const auto* dma = std::get_if<program::Dma>(&action)) {
        const bool isConstant = dma->sourceRegion == program::constantsRegion;
        take(dma->destinationRegion, isConstant ? &MemoryFigures::weightWrites : &MemoryFigures::mapWrites,
             dma->bytes());
        take(dma->sourceRegion, isConstant ? &MemoryFigures::weightReads : &MemoryFigures::mapReads, dma->bytes());
    }
    for (const int port : {0, 1}) {
        memories[memoryOfPort(target, port)].mapReads += left[port];
        memories[memoryOfPort(target, port)].busy += step.portCycles[port];
    }
}

AllMemories memoriesInUse(const Compilation& compilation)
{
    const Target& target = compilation.settings.target;
    AllMemories memories;
    memories[memoryOfPort(target, target.arenaPort)].used += compilation.analysis.totals.arenaBytes;
    memories[memoryOfPort(target, target.cachePort)].used += compilation.analysis.totals.cacheBytes;
    memories[memoryOfConstants(target)].used += compilation.analysis.totals.constantBytes;
    return memories;
}

AllMemories memoriesWithTraffic(const Compilation& compilation)
{
    const Target& target = compilation.settings.target;
    AllMemories memories = memoriesInUse(compilation);
    for (const int port : {0, 1}) {
        const Memory& memory = target.ports[port];
        const double rate = specOf(target.accelerator).busBytes * memory.portsUsed * memory.clockScale * target.clockHz;
        memories[memoryOfPort(target, port)].bytesPerSecond = rate;
        if (port == target.constantsPort) {
            memories[memoryOfConstants(target)].bytesPerSecond = rate;
        }
    }
    const npu::Buses buses(target);
    for (const analyse::Step& step : compilation.analysis.steps) {
        if (step.kind != analyse::StepKind::Cpu) {
            addTraffic(std::span(compilation.program.segments[step.segment].commands).subspan(step.command), step,
                       target, buses, memories);
        }
    }
    return memories;
}

bool hasOwnWork(const analyse::Layer& layer)
{
    return layer.placement == analyse::Placement::Npu || layer.placement == analyse::Placement::Cpu;
}

/// The source's bytes of every filter that the NPU reads.
Bytes originalWeightBytes(const Compilation& compilation)
{
    const Model& model = *compilation.model;
    std::set<const Blob*> seen;
    Bytes bytes = 0;
    for (const analyse::Layer& layer : compilation.analysis.layers) {
        if (layer.weightBytes == 0 || !exists(layer.op)) {
            continue;
        }
        for (const TensorId id : model.operators[layer.op].inputs) {
            const Tensor* tensor = exists(id) ? &model.tensors[id] : nullptr;
            if (tensor != nullptr && tensor->isConstant() && bitsOf(tensor->type) <= 8 &&
                seen.insert(tensor->data.get()).second) {
                bytes += tensor->bytes();
            }
        }
    }
    return bytes;
}

double shareOf(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/// "DEPTHWISE_CONV_2D" becomes "DepthwiseConv2D".
std::string camelCased(std::string_view type)
{
    std::string name;
    bool isInWord = false;
    for (const char letter : type) {
        const bool isCapital = letter >= 'A' && letter <= 'Z';
        if (letter != '_') {
            name += isCapital && isInWord ? static_cast<char>(letter - 'A' + 'a') : letter;
        }
        isInWord = isCapital;
    }
    return name;
}

/// A header and one row.
class SummaryColumns {
public:
    template <typename Value>
    void add(std::string_view name, const Value& value)
    {
        m_names.emplace_back(name);
        m_values.push_back(fmt::format("{}", value));
    }

    /// `name` has "{}" where each memory's key goes.
    template <typename Figure>
    void addForEach(const AllMemories& memories, std::string_view name, Figure figure)
    {
        for (std::size_t i = 0; i < memories.size(); ++i) {
            add(fmt::format(fmt::runtime(name), velaMemoryKeys[i]), figure(memories[i]));
        }
    }

    void addTraffic(std::string_view key, const MemoryFigures& memory)
    {
        const auto addBytes = [&](std::string_view kind, double bytes) {
            add(fmt::format("{}_{}_bytes", key, kind), std::llround(bytes));
        };
        addBytes("feature_map_read", memory.mapReads);
        addBytes("feature_map_write", memory.mapWrites);
        addBytes("weight_read", memory.weightReads);
        addBytes("weight_write", memory.weightWrites);
        addBytes("total", memory.mapReads + memory.mapWrites + memory.weightReads + memory.weightWrites);
    }

    [[nodiscard]] std::string text() const
    {
        std::string text;
        for (const Row& row : {m_names, m_values}) {
            text += csvLine(row);
            text.insert(text.size() - 1, 1, '\r');
        }
        return text;
    }

private:
    Row m_names;
    Row m_values;
};

} // namespace

std::string velaSummaryCsv(const Compilation& compilation, std::string_view stem)
{
    const Target& target = compilation.settings.target;
    const AcceleratorSpec& spec = specOf(target.accelerator);
    const analyse::Analysis& analysis = compilation.analysis;
    const AllMemories memories = memoriesWithTraffic(compilation);
    const double inferences = shareOf(1, analysis.totals.seconds);
    Bytes encodedBytes = 0;
    Cycles computeCycles = 0;
    for (const analyse::Layer& layer : analysis.layers) {
        encodedBytes += layer.weightBytes;
        computeCycles += layer.computeCycles;
    }
    std::string accelerator = fmt::format("Ethos_{}", spec.shortName);
    std::replace(accelerator.begin(), accelerator.end(), '-', '_');

    SummaryColumns columns;
    columns.add("experiment", "default");
    columns.add("network", csvText(stem));
    columns.add("accelerator_configuration", accelerator);
    columns.add("system_config", csvText(target.systemName));
    columns.add("memory_mode", csvText(target.memoryModeName));
    columns.add("core_clock", target.clockHz);
    columns.add("arena_cache_size",
                compilation.settings.effectiveLimit().value_or(Bytes{1} << spec.addressBits) / bytesInKib);
    columns.addForEach(memories, "{}_bandwidth",
                       [](const MemoryFigures& one) { return one.bytesPerSecond / (1 << 30); });
    columns.add("weights_storage_area", velaMemoryNames[memoryOfConstants(target)]);
    columns.add("feature_map_storage_area", velaMemoryNames[memoryOfPort(target, target.arenaPort)]);
    columns.add("inferences_per_second", inferences);
    columns.add("batch_size", 1);
    columns.add("inference_time", analysis.totals.seconds);
    columns.add("passes_before_fusing", analysis.layers.count());
    columns.add("passes_after_fusing", std::count_if(analysis.layers.begin(), analysis.layers.end(), hasOwnWork));
    columns.addForEach(memories, "{}_memory_used", [](const MemoryFigures& one) { return one.used / bytesInKib; });
    columns.add("total_original_weights", originalWeightBytes(compilation));
    columns.add("total_npu_encoded_weights", encodedBytes);
    for (std::size_t i = 0; i < memories.size(); ++i) {
        columns.addTraffic(velaMemoryKeys[i], memories[i]);
    }
    columns.add("nn_macs", analysis.totals.macs);
    columns.add("nn_tops", 2e-12 * analysis.totals.macs * inferences);
    columns.add("cycles_npu", std::llround(computeCycles));
    columns.addForEach(memories, "cycles_{}_access", [](const MemoryFigures& one) { return std::llround(one.busy); });
    columns.add("cycles_total", std::llround(analysis.cycles));
    return columns.text();
}

std::string velaLayersCsv(const Compilation& compilation)
{
    const analyse::Analysis& analysis = compilation.analysis;
    const auto percent = [](double part, double whole) { return fmt::format("{:.2f}", 100 * shareOf(part, whole)); };
    const auto whole = [](double count) { return fmt::format("{:.0f}", count); };
    std::string text =
        "Original Operator,NNG Operator,Target,Staging Usage,Peak% (Staging),Op Cycles,Network% (cycles),"
        "NPU,SRAM AC,DRAM AC,OnFlash AC,OffFlash AC,MAC Count,Network% (MAC),Util% (MAC),Name\n";
    for (const analyse::Layer& layer : analysis.layers) {
        if (!hasOwnWork(layer)) {
            continue;
        }
        std::array<Cycles, velaMemoryKeys.size()> busy{};
        for (const int port : {0, 1}) {
            busy[memoryOfPort(compilation.settings.target, port)] += layer.portCycles[port];
        }
        const std::string type = csvText(camelCased(layer.type));
        text +=
            csvLine({type, type, std::string(nameOf(layer.placement)), whole(layer.liveBytes),
                     percent(layer.liveBytes, analysis.totals.sramBytes), whole(layer.cycles),
                     percent(layer.cycles, analysis.cycles), whole(layer.computeCycles), whole(busy[0]), whole(busy[1]),
                     whole(busy[2]), whole(busy[3]), whole(layer.macs), percent(layer.macs, analysis.totals.macs),
                     percent(layer.macUtilisation, 1), csvText(layer.fullName)});
    }
    return text;
}

std::string velaSummaryLines(const Compilation& compilation)
{
    const AllMemories memories = memoriesInUse(compilation);
    std::string text;
    for (std::size_t i = 0; i < memories.size(); ++i) {
        if (memories[i].used > 0) {
            // Rounded up, since scripts make an arena of this size.
            const double kibibytes = std::ceil(100 * memories[i].used / bytesInKib) / 100;
            text += fmt::format("{:<26}{:>10.2f} KiB\n", fmt::format("Total {} used", velaMemoryNames[i]), kibibytes);
        }
    }
    const analyse::Totals& totals = compilation.analysis.totals;
    for (const auto& [place, count] : {std::pair{"CPU", totals.cpuOperators}, {"NPU", totals.npuOperators}}) {
        text += fmt::format("{} operators = {} ({:.1f}%)\n", place, count,
                            100 * shareOf(count, totals.cpuOperators + totals.npuOperators));
    }
    return text;
}

} // namespace weir::report
