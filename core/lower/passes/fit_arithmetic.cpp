#include "graph/verifier.h"
#include "lower/arrays/filters.h"
#include "lower/kernels/elementwise.h"
#include "lower/passes/passes.h"

#include <algorithm>

// Lowering states a copy as a 1x1 average, a sum as a filter of ones, and gives 16-bit sums wide accumulators. Where an
// average always divides, and wide accumulators have short multipliers, each kernel is restated here
// (docs/hardware/u85/lowering.md).

namespace weir::lower {
namespace {

using program::KernelKind;

bool hasOneScale(const Compute& kernel)
{
    return std::ranges::adjacent_find(kernel.records, std::not_equal_to(), &weights::ScaleRecord::scale) ==
           kernel.records.end();
}

bool onlySums(const Compute& kernel)
{
    const auto isUnbiased = [](const weights::ScaleRecord& record) { return record.bias == 0; };
    return hasOneScale(kernel) && std::ranges::all_of(kernel.records, isUnbiased) &&
           std::ranges::all_of(kernel.filter->values, [](std::int16_t weight) { return weight == 1; });
}

/// A pool needs no weights.
void poolInsteadOfFilter(Compute& kernel, bool maySumOverDepth)
{
    const program::Window& window = kernel.window;
    const bool isDepthwise = kernel.arithmetic.kind == KernelKind::Depthwise;
    const bool suitsPool = isDepthwise ? window.y.dilation * window.x.dilation == 1
                                       : kernel.filter->outputs == 1 && window == program::Window{} && maySumOverDepth;
    if (suitsPool && onlySums(kernel)) {
        kernel.arithmetic.kind = isDepthwise ? KernelKind::SumPool : KernelKind::ReduceSum;
        kernel.arithmetic.outputScale = kernel.records.front().scale;
        kernel.filter = nullptr;
        kernel.records.clear();
    }
}

void restateAverage(Compute& kernel, const WorkingGraph& graph)
{
    const int side = std::max(kernel.window.y.taps, kernel.window.x.taps);
    if (kernel.input().type == program::ElementType::Int32) {
        kernel.arithmetic.kind = KernelKind::MaxPool; // It is a copy, and no sum takes 32 bits.
    } else if (side == 1 || side > graph.capabilities.maxPaddedAverage ||
               (graph.avoids(Behaviour::AverageLastBit) && !kernel.window.isPadded())) {
        kernel.arithmetic.kind = KernelKind::SumPool;
    } else {
        kernel.arithmetic.outputScale = {};
    }
}

/// What an operand's scale makes of a value (docs/hardware/u85/arithmetic.md).
std::int64_t scaledOperand(int value, program::Scale scale, program::OperandRounding rounding)
{
    const std::int64_t product = std::int64_t{value} * scale.multiplier;
    const bool roundsTwice = rounding.mode == program::Rounding::Double && scale.shift > 31 - rounding.offset;
    const std::int64_t half = scale.shift > 0 ? std::int64_t{1} << (scale.shift - 1) : 0;
    const std::int64_t extra = roundsTwice ? std::int64_t{1} << (30 - rounding.offset) : 0;
    return (product + half + (product < 0 ? -extra : extra)) >> scale.shift;
}

/// A scalar that its type cannot hold without a zero point can move into an operand's scale. False if it does not.
bool moveScalarIntoScale(const WorkingGraph& graph, Compute& kernel, int centred)
{
    using enum KernelKind;
    Compute restated = kernel;
    program::Arithmetic& arithmetic = restated.arithmetic;
    View& operand = restated.inputs.back();
    operand.zeroPoint = 0;
    arithmetic.operandScaling = program::OperandScaling::Both;
    if (arithmetic.kind == Mul) {
        // The other operand's scale multiplies, and 0 is added to that, or it is taken from 0.
        arithmetic.kind = centred > 0 ? Add : Sub;
        arithmetic.reversesOperands = centred < 0;
        (centred > 0 ? arithmetic.scaleA : arithmetic.scaleB) = {static_cast<std::uint32_t>(std::abs(centred)), 0};
        arithmetic.scalar = 0;
    } else if (arithmetic.kind == Add || arithmetic.kind == Sub) {
        program::Scale& scale = arithmetic.reversesOperands ? arithmetic.scaleA : arithmetic.scaleB;
        program::OperandRounding& rounding = arithmetic.reversesOperands ? arithmetic.roundingA : arithmetic.roundingB;
        const std::int64_t scaled = scaledOperand(centred, scale, std::exchange(rounding, {}));
        scale = {static_cast<std::uint32_t>(std::abs(scaled)), 0};
        arithmetic.scalar = scaled < 0 ? -1 : 1;
        if (scaled < 0 && program::isUnsigned(operand.type) && !arithmetic.reversesOperands) {
            arithmetic.kind = arithmetic.kind == Add ? Sub : Add;
            arithmetic.scalar = 1;
        }
    } else {
        return false;
    }
    if (*arithmetic.scalar < limitsOf(operand.type).lowest || kernel.output.type == program::ElementType::Int32 ||
        !graph::hasSupportedTypes(graph.capabilities, restated, Avoidance(true))) {
        return false;
    }
    kernel = std::move(restated);
    return true;
}

/// The operand that is read whole stays the first if the order does not matter.
void restateOperands(WorkingGraph& graph, Compute& kernel)
{
    using enum KernelKind;
    static const npu::KernelKinds commutative = {Mul, Add, Min, Max, Equal, NotEqual, And, Or, Xor};
    program::Arithmetic& arithmetic = kernel.arithmetic;
    if (arithmetic.reversesOperands && commutative.contains(arithmetic.kind)) {
        arithmetic.reversesOperands = false;
        std::swap(arithmetic.scaleA, arithmetic.scaleB);
        std::swap(arithmetic.roundingA, arithmetic.roundingB);
    }
    // The sources disagree on whether a scalar's zero point is subtracted. Each of these is right either way.
    View& operand = kernel.inputs.back();
    if (!arithmetic.scalar || operand.zeroPoint == 0) {
        return;
    }
    if (const int centred = *arithmetic.scalar - operand.zeroPoint; limitsOf(operand.type).clamp(centred) == centred) {
        arithmetic.scalar = centred;
        operand.zeroPoint = 0;
    } else if (!moveScalarIntoScale(graph, kernel, centred)) {
        operand.value = graph.addConstant(share(Blob{static_cast<std::uint8_t>(*arithmetic.scalar)}));
        arithmetic.scalar.reset();
    }
}

bool hasShortMultipliers(const Compute& kernel, const Capabilities& capabilities)
{
    return std::ranges::all_of(kernel.records, [&](const weights::ScaleRecord& record) {
        return record.scale.multiplier >> capabilities.wideMultiplierBits == 0;
    });
}

/// Lets the kernel write int32, and returns the multiplication that finishes its work. That also scales if
/// `defersScale`.
Compute finishedFromInt32(WorkingGraph& graph, Compute& kernel, bool defersScale)
{
    const program::Scale scale = defersScale ? kernel.records.front().scale : program::Scale{};
    Compute rest =
        KernelSpec(KernelKind::Mul, {1, scale.shift}, kernel.arithmetic.rounding).kernel(plainInt32, plainInt32);
    rest.arithmetic.scalar = static_cast<int>(scale.multiplier);
    std::swap(rest.arithmetic.activation, kernel.arithmetic.activation);
    std::swap(rest.table, kernel.table);
    rest.inputs.push_back(rest.input());
    rest.output = kernel.output;
    rest.input() = kernel.output =
        graph.addValueLike({.size = kernel.output.size, .type = program::ElementType::Int32});
    for (weights::ScaleRecord& record : kernel.records) {
        record.scale = defersScale ? program::Scale{} : record.scale;
    }
    return rest;
}

/// Returns the kernel that must follow it, if any.
std::optional<Compute> restate(WorkingGraph& graph, Compute& kernel)
{
    const Capabilities& capabilities = graph.capabilities;
    program::Arithmetic& arithmetic = kernel.arithmetic;
    if (kernel.filter) {
        const bool hasFunction = arithmetic.activation.function != program::ActivationFunction::None;
        poolInsteadOfFilter(kernel, !graph.avoids(Behaviour::ReduceSumZeroPoint) &&
                                        !graph.avoids(Behaviour::InferredTypes) &&
                                        !(hasFunction && graph.avoids(Behaviour::InferredOutputStage)));
    } else if (arithmetic.kind == KernelKind::AveragePool) {
        restateAverage(kernel, graph);
    } else if (program::isBinary(arithmetic.kind)) {
        restateOperands(graph, kernel);
    }
    const bool multipliesInt16 = kernel.input().type == program::ElementType::Int16 &&
                                 (kernel.filter || arithmetic.kind == KernelKind::MatrixProduct);
    const bool needsLongMultipliers = multipliesInt16 && !hasShortMultipliers(kernel, capabilities);
    const bool defersScale =
        needsLongMultipliers && hasOneScale(kernel) &&
        (graph.avoids(Behaviour::Int16NarrowAccumulators) || graph.avoids(Behaviour::Int16DoubleRounding) ||
         (graph.avoids(Behaviour::AccumulatorHeadroom) && mayOverflowNarrowSums(*kernel.filter)));
    arithmetic.wideAccumulators = (multipliesInt16 && (!needsLongMultipliers || defersScale)) ||
                                  kernel.output.type == program::ElementType::Int64;
    if (defersScale || !graph::hasSupportedTypes(capabilities, kernel, {graph.conservative, graph.avoided})) {
        return finishedFromInt32(graph, kernel, defersScale);
    }
    return std::nullopt;
}

} // namespace

void fitArithmetic(WorkingGraph& graph, const Task& task)
{
    if (!graph.capabilities.has(KernelKind::SumPool)) {
        return;
    }
    for (WorkingOperation& operation : std::exchange(graph.operations, {})) {
        task.checkpoint();
        auto* kernel = std::get_if<Compute>(&operation.work);
        std::optional<Compute> rest = kernel ? restate(graph, *kernel) : std::nullopt;
        graph.operations.push_back(std::move(operation));
        if (rest) {
            graph.operations.push_back({std::move(*rest), graph.operations.back().operators});
        }
    }
}

} // namespace weir::lower
