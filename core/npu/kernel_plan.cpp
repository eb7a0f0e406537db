#include "npu/kernel_plan.h"

#include <bit>

namespace weir::npu {

namespace {

OperandQuery operandOf(const program::FeatureMap& map)
{
    return {map.region, program::bytesOf(map.type), map.layout, map.strideX};
}

program::FeatureMap mapFor(const OperandQuery& operand)
{
    using enum program::ElementType;
    constexpr std::array types = {Int8, Int16, Int32, Int64};
    return {.region = operand.region,
            .strideX = operand.strideX,
            .type = types[std::countr_zero<unsigned>(operand.elementBytes)],
            .layout = operand.layout};
}

} // namespace

KernelQuery queryOf(const program::Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    return {.size = kernel.size,
            .inputDepth = kernel.ifmDepth,
            .kind = arithmetic.kind,
            .activation = arithmetic.activation.function,
            .rescalesOperand = arithmetic.operandScaling != program::OperandScaling::Factors,
            .hasScalar = arithmetic.scalar.has_value(),
            .wideAccumulators = arithmetic.wideAccumulators,
            .sumsStart = arithmetic.sumsStart,
            .outputOrder = kernel.outputOrder,
            .reversal = kernel.reversal,
            .broadcast = kernel.broadcast,
            .firstBroadcast = kernel.ifmBroadcast,
            .window = kernel.window,
            .inputs = {operandOf(kernel.ifm), operandOf(kernel.ifm2)},
            .output = operandOf(kernel.ofm)};
}

void addLink(KernelQuery& query, const program::Kernel& link)
{
    const bool isSecond = link.ifm.isChained();
    OperandQuery operand = {program::noRegion, program::bytesOf(link.ifm.type)};
    if (!isSecond || link.readsIfm2()) {
        operand = operandOf(isSecond ? link.ifm2 : link.ifm);
    }
    query.links.push_back({link.arithmetic.kind, operand, isSecond ? link.broadcast : link.ifmBroadcast});
    query.output = operandOf(link.ofm);
}

std::vector<program::Kernel> kernelsLike(const KernelQuery& query)
{
    using enum program::OperandScaling;
    std::vector<program::Kernel> kernels;
    kernels.reserve(1 + query.links.size());
    program::Kernel& head =
        kernels.emplace_back(program::Kernel{.arithmetic = {.kind = query.kind,
                                                            .operandScaling = query.rescalesOperand ? ScaleA : Factors,
                                                            .scalar = query.hasScalar ? std::optional(0) : std::nullopt,
                                                            .wideAccumulators = query.wideAccumulators,
                                                            .activation = {query.activation}},
                                             .window = query.window,
                                             .size = query.size,
                                             .ifmDepth = query.inputDepth,
                                             .ifm = mapFor(query.inputs[0]),
                                             .ifm2 = mapFor(query.inputs[1]),
                                             .broadcast = query.broadcast,
                                             .ifmBroadcast = query.firstBroadcast,
                                             .outputOrder = query.outputOrder,
                                             .reversal = query.reversal});
    head.weights.region = head.scales.region = query.weightsRegion;
    head.weights.cores[0] = {0, query.weightBytes};
    for (const LinkQuery& link : query.links) {
        const program::FeatureMap handed = mapFor({program::chainRegion, link.operand.elementBytes});
        kernels.back().ofm = handed;
        kernels.push_back({.arithmetic = {.kind = link.kind},
                           .size = query.size,
                           .ifm = handed,
                           .ifm2 = mapFor(link.operand),
                           .broadcast = link.broadcast});
    }
    kernels.back().ofm = mapFor(query.output);
    return kernels;
}

} // namespace weir::npu
