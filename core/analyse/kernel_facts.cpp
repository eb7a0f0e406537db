#include "analyse/kernel_facts.h"

#include "analyse/macs.h"
#include "analyse/port_load.h"
#include "analyse/queries.h"
#include "base/text.h"
#include "npu/npu.h"

#include <fmt/core.h>

#include <cmath>

namespace weir::analyse {
namespace {

/// Anything that leaves more of the MACs busy than this is not worth a sentence.
constexpr double nearlyFull = 0.9;

void addWeightFacts(std::vector<Fact>& facts, const Layer& layer, const program::Kernel& kernel, const Target& target)
{
    const bool isDepthwise = kernel.arithmetic.kind == program::KernelKind::Depthwise;
    facts.push_back(
        {"Traversal", isDepthwise ? "depthwise" : (kernel.partKernelFirst ? "part-kernel-first" : "depth-first")});
    const double weights = static_cast<double>(kernel.size.depth) * kernel.window.y.taps * kernel.window.x.taps *
                           (isDepthwise ? 1 : kernel.ifmDepth);
    facts.push_back(
        {"Weight format", fmt::format("{}{}, {:.1f} bits each", kernel.weightCoding.isFast ? "fast" : "compressed",
                                      kernel.weightCoding.isSparse ? ", 2:4 sparse" : "",
                                      8 * static_cast<double>(kernel.weights.bytes()) / weights)});
    if (layer.weightBytes > 0) {
        facts.push_back({"Weights and scales", formatBytes(layer.weightBytes)});
    }
    facts.push_back({"Weights read from", kernel.weights.region == program::constantsRegion
                                              ? fmt::format("{}, directly", memoryBehind(target, target.constantsPort))
                                              : "a buffer in SRAM"});
}

void addArraySentences(std::vector<std::string>& sentences, const npu::MacArrayUse& use, bool isDepthwise)
{
    const auto add = [&](npu::Occupied axis, std::string_view rest) {
        if (axis.share() < nearlyFull) {
            sentences.push_back(fmt::format("{} of {} {}.", axis.used, axis.available, rest));
        }
    };
    const auto used = [](npu::Occupied axis) { return axis.used == 1 ? "is used" : "are used"; };
    add(use.inputLanes,
        fmt::format("input lanes {}{}", used(use.inputLanes), isDepthwise ? ", as in any depthwise convolution" : ""));
    add(use.outputLanes, fmt::format("output lanes {}", used(use.outputLanes)));
    add(use.taps, fmt::format("kernel positions {}", used(use.taps)));
    if (use.pixels.share() < nearlyFull) {
        sentences.push_back(fmt::format("A block has {}, and the MACs could do {} in the same time.",
                                        counted(use.pixels.used, "pixel"), use.pixels.available));
    }
    if (use.cyclesPerProduct > 1) {
        sentences.push_back(fmt::format("Each product of a {}-bit input takes {} cycles.", 8 * use.cyclesPerProduct,
                                        use.cyclesPerProduct));
    }
}

} // namespace

std::vector<Fact> kernelFactsOf(const Analysis& analysis, const program::Program& program, const Target& target,
                                LayerId layer)
{
    const Layer& known = analysis.layers[layer];
    const program::Kernel* kernel = mainKernelOf(analysis, program, layer);
    if (kernel == nullptr) {
        return {};
    }
    std::vector<Fact> facts = {
        {"Block", fmt::format("{}x{}x{}", kernel->block.height, kernel->block.width, kernel->block.depth)},
        {"Stripes", known.stripes > 1 ? fmt::format("{} of {}", known.stripes, counted(known.stripeRows, "row"))
                                      : "none: it runs whole"}};
    if (kernel->microBlock != program::MicroBlockShape()) {
        facts.push_back({"Micro-block", fmt::format("{}x{}", kernel->microBlock.height, kernel->microBlock.width)});
    }
    if (exists(known.chain)) {
        facts.push_back({"Chain", describeChain(analysis, known.chain)});
    }
    int slices = 1;
    for (const int step : known.steps) {
        if (const OperationId operation = analysis.steps[step].note.operation; exists(operation)) {
            slices = std::max(slices, analysis.operations[operation].depthSlices);
        }
    }
    if (slices > 1) {
        facts.push_back({"Depth slices", std::to_string(slices)});
    }
    if (program::hasWeights(kernel->arithmetic.kind)) {
        addWeightFacts(facts, known, *kernel, target);
    }
    return facts;
}

std::vector<std::string> macLimitsOf(const Analysis& analysis, const program::Program& program, const Target& target,
                                     LayerId layer)
{
    const Layer& known = analysis.layers[layer];
    const program::Kernel* kernel = mainKernelOf(analysis, program, layer);
    std::vector<std::string> sentences;
    if (kernel == nullptr || known.macs == 0 || macsOf(*kernel) == 0) {
        return sentences;
    }
    addArraySentences(sentences, npu::makeNpu(target)->macArrayUse(*kernel),
                      kernel->arithmetic.kind == program::KernelKind::Depthwise);
    if (const double useful = static_cast<double>(known.macs) / static_cast<double>(known.performedMacs);
        useful < nearlyFull) {
        sentences.push_back(fmt::format("{:.0f}% of its products are added by the rewrite.", 100 * (1 - useful)));
    }
    if (known.macCycles < nearlyFull * known.outputCycles) {
        sentences.push_back(fmt::format("The output stage takes {} cycles, and the MACs only {}.",
                                        formatCount(std::llround(known.outputCycles)),
                                        formatCount(std::llround(known.macCycles))));
    }
    return sentences;
}

} // namespace weir::analyse
