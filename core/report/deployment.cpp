#include "report/deployment.h"

#include "formats/formats.h"
#include "report/edits.h"
#include "report/executorch.h"
#include "report/runtime.h"
#include "settings/names.h"

#include <cmath>

namespace weir::report {
namespace {

std::vector<RegionPart> withoutEmptyParts(std::vector<RegionPart> parts)
{
    std::erase_if(parts, [](const RegionPart& part) { return part.bytes == 0; });
    return parts;
}

std::vector<RegionPart> modelParts(const Compilation& c)
{
    const analyse::Totals& totals = c.analysis.totals;
    const Bytes structure = c.needs.flashBytes - totals.flashBytes;
    // Operators can share bytes of the file, and then there is no honest split.
    if (structure < 0) {
        return {};
    }
    return withoutEmptyParts({{"npu_constants", "NPU weights and constants", totals.constantBytes},
                              {"commands", "NPU commands", totals.streamBytes},
                              {"cpu_constants", "CPU operators' constants", totals.cpuConstantBytes},
                              {"structure", c.isPte() ? "All else" : "The file's own structure", structure}});
}

std::vector<RegionPart> arenaParts(const Compilation& c)
{
    const RegionPart plan = {"plan", "Planned tensors and buffers", plannedArenaBytes(c)};
    if (c.settings.runtimeAllowance) {
        return {plan, {"allowance", "Your runtime allowance", *c.settings.runtimeAllowance}};
    }
    return withoutEmptyParts({plan,
                              {"runtime", "TFLite Micro and its kernels", leastRuntimeBytes(c)},
                              {"margin", "Margin for other releases", cpu::arenaMargin},
                              {"guess", "A guess for unknown kernels", c.runtime.arena.allowanceBytes}});
}

std::vector<RegionPart> methodMemoryParts(const Compilation& c)
{
    if (!c.isPte()) {
        return {};
    }
    std::vector<RegionPart> parts;
    for (const Bytes bytes : c.model->ptePart->method().plannedBuffers) {
        const std::size_t number = parts.size() + 1;
        parts.push_back({fmt::format("buffer_{}", number), fmt::format("Buffer {}", number), bytes});
    }
    parts.push_back({"allowance", "Your runtime allowance", c.settings.runtimeAllowance.value_or(0)});
    parts = withoutEmptyParts(std::move(parts));
    return parts.size() > 1 || c.settings.runtimeAllowance ? parts : std::vector<RegionPart>();
}

std::string modelNote(const Compilation& c)
{
    return c.isTosa()          ? "That is this graph as a .tflite. A .pte has the same weights and commands, and more."
           : isSoleDelegate(c) ? "That is this delegate's part of the file."
                               : "";
}

std::vector<MemoryRegion> regionsOf(const Compilation& c)
{
    const Target& target = c.settings.target;
    const program::Program& program = c.program;
    std::vector<MemoryRegion> regions;
    const auto add = [&](RegionKind kind, Bytes bytes, int port, std::vector<RegionPart> parts, std::string note) {
        if (bytes > 0) {
            regions.push_back({kind, bytes, c.isForExecuTorch() ? alignment : firmwareAlignment(c),
                               memoryBehind(target, port), std::move(parts), std::move(note)});
        }
    };
    add(RegionKind::Model, c.needs.flashBytes, target.constantsPort, modelParts(c), modelNote(c));
    if (c.isForExecuTorch()) {
        add(RegionKind::Scratch, program.arenaBytes, target.arenaPort, {},
            program.separateIo ? "The runtime gives it to the driver as base 1."
                               : "ExecuTorch takes it from its temporary pool for each call of a delegate.");
    } else if (program.separateIo) {
        add(RegionKind::TensorArena, program.arenaBytes, target.arenaPort, {}, "Give it to the driver as base 1.");
    } else {
        add(RegionKind::TensorArena, c.needs.tensorArenaBytes, target.arenaPort, arenaParts(c), "");
    }
    add(RegionKind::PlannedMemory, methodMemoryBytes(*c.model, c.settings), target.arenaPort, methodMemoryParts(c),
        "It holds the tensors between the calls. Only the CPU uses it, so any other RAM will do too.");
    add(c.isForExecuTorch() ? RegionKind::FastScratch : RegionKind::Cache, c.analysis.totals.cacheBytes,
        target.cachePort, {},
        c.isForExecuTorch() ? "Define ethosu_fast_scratch with at least this size, or the results are wrong."
                            : "Give it to ethosu_init() as the fast memory, or the results are wrong.");
    add(RegionKind::Inputs, program.separateBytes(*c.model, &program::Segment::inputs), target.arenaPort, {},
        "Give it to the driver as base 3.");
    add(RegionKind::Outputs, program.separateBytes(*c.model, &program::Segment::outputs), target.arenaPort, {},
        "Give it to the driver as base 4.");
    return regions;
}

bool hasCop2Payload(const Compilation& c)
{
    if (!c.isInspection) {
        return c.settings.deployment.usesCop2() && c.analysis.totals.npuRegions > 0;
    }
    const Result<formats::Package> package =
        c.isPte() ? formats::readPackage(*c.model) : formats::readModel(c.file).and_then(formats::readPackage);
    return package && std::ranges::any_of(package->steps, [](const formats::PackageStep& step) {
               constexpr std::string_view magic = "COP2";
               return step.payload && std::equal(magic.begin(), magic.end(), step.payload->begin());
           });
}

} // namespace

MemoryKind memoryBehind(const Target& target, int port)
{
    return isInSram(target, port) ? MemoryKind::Sram : target.ports[port].kind;
}

Bytes runtimeBytesOf(const Compilation& compilation)
{
    return compilation.settings.runtimeAllowance.value_or(defaultRuntimeBytes(compilation));
}

Resolver resolverOf(const cpu::RuntimeNeeds& runtime)
{
    Resolver resolver{.methods = runtime.resolverMethods};
    std::set<std::string> absent;
    for (const cpu::MissingKernel& kernel : runtime.missingKernels) {
        resolver.missing.insert(labelOf(kernel));
        if (kernel.operands.empty()) {
            absent.insert(kernel.type);
        }
    }
    resolver.size = static_cast<int>(resolver.methods.size() + absent.size());
    return resolver;
}

std::vector<InterfaceTensor> interfaceOf(const Model& model, const std::vector<TensorId>& tensors)
{
    std::vector<InterfaceTensor> ends;
    ends.reserve(tensors.size());
    for (const TensorId id : tensors) {
        const Tensor& tensor = model.tensors[id];
        const bool isQuantised = !tensor.quantisation.empty() && std::isfinite(tensor.scale());
        ends.push_back({tensor.name, tensor.type, tensor.shape, tensor.bytes(),
                        isQuantised ? std::optional(tensor.scale()) : std::nullopt, tensor.zeroPoint(),
                        model.dialect != Dialect::Tflite && isInteger(tensor.type) && tensor.type != DataType::Bool});
    }
    return ends;
}

Requirements requirementsOf(const Compilation& compilation)
{
    const Model& model = *compilation.model;
    return {.regions = regionsOf(compilation),
            .needsCop2 = hasCop2Payload(compilation),
            .resolver = compilation.isForTfliteMicro() ? std::optional(resolverOf(compilation.runtime)) : std::nullopt,
            .resourceVariables = compilation.runtime.resourceVariables,
            .lists = executorchListsOf(compilation),
            .inputs = interfaceOf(model, model.inputs),
            .outputs = interfaceOf(model, model.outputs),
            .notes = editNotes(compilation)};
}

std::string_view nameOf(RegionKind kind)
{
    static constexpr std::array names = {"model",   "tensor-arena", "cache",        "inputs",
                                         "outputs", "scratch",      "fast-scratch", "planned-memory"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view labelOf(RegionKind kind)
{
    static constexpr std::array labels = {"Model",         "Tensor arena", "Cache",        "Input region",
                                          "Output region", "Scratch",      "Fast scratch", "Planned memory"};
    return labels.at(static_cast<std::size_t>(kind));
}

} // namespace weir::report
