#include "npu/kernel_plan.h"

namespace weir::npu {

KernelQuery queryOf(const program::Kernel& kernel)
{
    const auto operandOf = [](const program::FeatureMap& map) {
        return OperandQuery{map.region, program::bytesOf(map.type), map.layout, map.strideX};
    };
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

} // namespace weir::npu
