#include "graph/dump.h"
#include "graph/verifier.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace weir::graph {
namespace {

using npu::Capabilities;
using program::ActivationFunction;
using program::ElementType;
using program::KernelKind;

/// Keeps the first promise that is broken.
class PromiseCheck {
public:
    void need(bool holds, const char* promise)
    {
        if (!holds && !m_broken) {
            m_broken = promise;
        }
    }

    [[nodiscard]] const char* broken() const { return m_broken; }

private:
    const char* m_broken = nullptr;
};

void checkView(PromiseCheck& promises, const Capabilities& capabilities, const Graph& graph, const View& view,
               bool isOutput)
{
    const Extent size = view.size;
    const int bytes = program::bytesOf(view.type);
    const Bytes down = (size.height - 1) * view.strideY;
    const Bytes across = (size.width - 1) * view.strideX;
    const Bytes deep = (size.depth - 1) * view.channelStride();
    const Bytes lowest = view.offset + std::min<Bytes>(down, 0) + std::min<Bytes>(across, 0) + std::min<Bytes>(deep, 0);
    const Bytes end =
        view.offset + std::max<Bytes>(down, 0) + std::max<Bytes>(across, 0) + std::max<Bytes>(deep, 0) + bytes;
    promises.need(graph.values.has(view.value) && lowest >= 0 && end <= graph.values[view.value].bytes,
                  "a view lies inside its value");
    promises.need(std::min({size.height, size.width, size.depth}) >= 1 &&
                      std::max({size.height, size.width, size.depth}) <= capabilities.maxSize,
                  "sizes are within the limit");
    promises.need(view.offset % bytes == 0 && view.strideY % bytes == 0 && view.strideX % bytes == 0,
                  "elements are aligned");
    promises.need(view.strideY != 0 && view.strideX != 0 && (isOutput || (down >= 0 && across >= 0)),
                  "no stride is 0, and only an output's are negative");
    promises.need(isOutput || view.strideC == 0, "an input's channels lie side by side");
    promises.need(isOutput || view.type != ElementType::Int32 || view.zeroPoint == 0,
                  "a 32-bit input has no zero point");
    promises.need(limitsOf(view.type).clamp(view.zeroPoint) == view.zeroPoint, "a zero point fits its type");
}

void checkAxis(PromiseCheck& promises, const Capabilities& capabilities, const Compute& kernel,
               const program::WindowAxis& axis, int inputs, int outputs)
{
    const bool isUpscaled = kernel.window.upscale != program::Upscale::None;
    const int available = isUpscaled ? 2 * inputs : inputs;
    const bool mayBeWide = &axis == &kernel.window.y || capabilities.phasedKernels.contains(kernel.arithmetic.kind);
    const int widest = mayBeWide ? capabilities.maxSize : capabilities.maxStride;
    promises.need(axis.stride >= 1 && axis.stride <= (isUpscaled || outputs == 1 ? 1 : widest),
                  "the stride is possible and means something");
    promises.need(axis.dilation >= 1 &&
                      axis.dilation <= (kernel.filter && !isUpscaled && axis.taps > 1 ? capabilities.maxDilation : 1),
                  "the dilation is possible and means something");
    promises.need(std::min(axis.padBefore, axis.padAfter) >= 0 &&
                      std::max(axis.padBefore, axis.padAfter) < axis.extent(),
                  "every window reaches the input");
    promises.need(axis.inputSize(outputs) >= 1 && axis.inputSize(outputs) <= available &&
                      (axis.padAfter == 0 || axis.inputSize(outputs) == available),
                  "the window and its padding suit the input");
}

void checkWindow(PromiseCheck& promises, const Capabilities& capabilities, const Compute& kernel)
{
    const KernelKind kind = kernel.arithmetic.kind;
    const Extent input = kernel.input().size;
    const Extent output = kernel.output.size;
    checkAxis(promises, capabilities, kernel, kernel.window.y, input.height, output.height);
    checkAxis(promises, capabilities, kernel, kernel.window.x, input.width, output.width);
    promises.need(!extentFault(capabilities, kind, kernel.window), "the window is within the hardware's limits");
    const bool mayRepeat =
        capabilities.upscalingKernels.contains(kind) && (kind == KernelKind::AveragePool || !kernel.window.isPadded());
    const bool mayInsertZeros = capabilities.insertsZeros && kind == KernelKind::Convolution;
    promises.need(kernel.window.upscale == program::Upscale::None ||
                      (kernel.window.upscale == program::Upscale::Nearest ? mayRepeat : mayInsertZeros),
                  "known streams show this kernel with upscaling");
}

void checkResizeAxis(PromiseCheck& promises, const Capabilities& capabilities, const program::ResizeAxis& axis,
                     int inputs, int outputs)
{
    promises.need(axis.denominator <= capabilities.maxResizeDenominator &&
                      axis.step < capabilities.maxResizeShrink * axis.denominator && axis.offset >= -axis.denominator &&
                      axis.offset < axis.denominator,
                  "a resize's ratio fits its fields");
    promises.need(axis.inputSize == inputs && axis.inputAt(outputs - 1) < inputs, "a resize stays within its input");
}

void checkShapes(PromiseCheck& promises, const Capabilities& capabilities, const Compute& kernel)
{
    const KernelKind kind = kernel.arithmetic.kind;
    const Extent input = kernel.input().size;
    const Extent output = kernel.output.size;
    const bool isProduct = kind == KernelKind::MatrixProduct;
    if (program::isResize(kind)) {
        checkResizeAxis(promises, capabilities, kernel.window.resizeY, input.height, output.height);
        checkResizeAxis(promises, capabilities, kernel.window.resizeX, input.width, output.width);
    } else if (program::accumulates(kind)) {
        checkWindow(promises, capabilities, kernel);
    }
    promises.need(kind == KernelKind::Convolution || isProduct || program::isElementwise(kind) ||
                      output.depth == (kind == KernelKind::ReduceSum ? 1 : input.depth),
                  "depths agree");
    promises.need(!(program::isElementwise(kind) || isProduct || kind == KernelKind::ReduceSum) ||
                      kernel.window == program::Window{},
                  "only convolutions, pools and resizes have a window");
    promises.need(!program::isElementwise(kind) || capabilities.hasSymmetricOperands || input == output,
                  "an elementwise input has the output's size");
    promises.need(!isProduct ||
                      (output.width == 1 && kernel.inputs.back().size == Extent{1, output.depth, input.depth}),
                  "a matrix product's operands suit it");
    const auto broadcasts = [](int from, int to) { return from == 1 || from == to; };
    for (const View& each : kernel.inputs) {
        promises.need(!program::isElementwise(kind) ||
                          (broadcasts(each.size.height, output.height) && broadcasts(each.size.width, output.width) &&
                           broadcasts(each.size.depth, output.depth)),
                      "further inputs broadcast to the output");
        promises.need(each.type == kernel.input().type, "the inputs have one type");
    }
    const auto scalars = std::ranges::count(kernel.inputs, none<ValueId>, &View::value);
    promises.need(std::ssize(kernel.inputs) <= capabilities.maxInputs, "the NPU reads that many inputs");
    promises.need(kernel.inputs.size() == (program::isBinary(kind) || isProduct ? 2U : 1U),
                  "binary kernels, and only they, have a second input");
    promises.need(scalars == (kernel.arithmetic.scalar ? 1 : 0), "an input has a value or is the scalar");
}

void checkFilter(PromiseCheck& promises, const Capabilities& capabilities, const Compute& kernel)
{
    promises.need(program::hasWeights(kernel.arithmetic.kind) == (kernel.filter != nullptr),
                  "convolutions, and only they, have a filter");
    if (!kernel.filter) {
        return;
    }
    const weights::Filter& filter = *kernel.filter;
    const int inputs = kernel.arithmetic.kind == KernelKind::Depthwise ? 1 : kernel.input().size.depth;
    promises.need(filter.outputs == kernel.output.size.depth && filter.inputs == inputs &&
                      filter.height == kernel.window.y.taps && filter.width == kernel.window.x.taps &&
                      std::ssize(kernel.records) == filter.outputs &&
                      std::ssize(filter.values) == std::int64_t{filter.outputs} * filter.height * filter.width * inputs,
                  "the filter and its records suit the kernel");
    for (const weights::ScaleRecord& record : kernel.records) {
        promises.need(std::abs(record.bias) <= capabilities.maxBias() && record.scale.shift >= 0 &&
                          record.scale.shift <= capabilities.maxShift,
                      "biases and shifts fit their fields");
    }
}

/// Whether its sums may have wide accumulators, and whether they must.
std::pair<bool, bool> widthsOfSums(const Capabilities& capabilities, const Compute& kernel, bool conservative)
{
    const KernelKind kind = kernel.arithmetic.kind;
    const bool isWide = kernel.input().type == ElementType::Int16;
    if (kernel.output.type == ElementType::Int64) {
        return {true, true};
    }
    if (capabilities.wideMultiplierBits == capabilities.multiplierBits) {
        const bool sums = isWide && (kernel.filter || kind == KernelKind::ReduceSum);
        return {sums, sums};
    }
    const bool multiplies = isWide && (kernel.filter || kind == KernelKind::MatrixProduct);
    return {multiplies, multiplies && (conservative || !kernel.filter)};
}

void checkMultipliers(PromiseCheck& promises, const Capabilities& capabilities, const Compute& kernel)
{
    const int bits = kernel.arithmetic.wideAccumulators ? capabilities.wideMultiplierBits : capabilities.multiplierBits;
    const auto fits = [bits](program::Scale scale) { return std::uint64_t{scale.multiplier} >> bits == 0; };
    promises.need(fits(kernel.arithmetic.outputScale) &&
                      std::ranges::all_of(kernel.records, fits, &weights::ScaleRecord::scale),
                  "multipliers fit their fields");
}

void checkArithmetic(PromiseCheck& promises, const Capabilities& capabilities, const Compute& kernel, bool conservative)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const KernelKind kind = arithmetic.kind;
    const ElementType type = kernel.input().type;
    const bool isAverage = kind == KernelKind::AveragePool && kernel.window.y.taps * kernel.window.x.taps > 1;
    const bool roundsTwice =
        arithmetic.rounding == program::Rounding::Double &&
        std::ranges::any_of(kernel.records, [](const auto& record) { return record.scale.shift > 31; });
    promises.need(capabilities.kernels.contains(kind), "the NPU has this kind of kernel");
    promises.need(hasSupportedTypes(capabilities, kernel, conservative), "known streams show this pair of types");
    promises.need(!arithmetic.scalar || program::bytesOf(type) <= capabilities.maxScalarBytes,
                  "a scalar fits its command");
    promises.need(arithmetic.rounding != program::Rounding::Truncate, "nothing truncates");
    promises.need(!conservative || type != ElementType::Int16 || !roundsTwice,
                  "a conservative 16-bit convolution rounds once");
    const auto [mayBeWide, mustBeWide] = widthsOfSums(capabilities, kernel, conservative);
    promises.need(arithmetic.wideAccumulators ? mayBeWide : !mustBeWide,
                  "16-bit sums, and only they, have wide accumulators");
    promises.need(!arithmetic.scalar || !capabilities.hasSymmetricOperands || kernel.inputs.back().zeroPoint == 0,
                  "a scalar has no zero point where the sources disagree on it");
    promises.need(!isAverage || !kernel.window.isPadded() || kernel.input().zeroPoint == kernel.output.zeroPoint,
                  "a padded average has equal zero points");
    promises.need(
        !program::isElementwise(kind) || (type != ElementType::Int32 && kernel.output.type != ElementType::Int32) ||
            (arithmetic.outputScale.multiplier == 1 && arithmetic.operandScaling == program::OperandScaling::Factors),
        "32-bit elementwise kernels only shift");
    promises.need(arithmetic.operandScaling != program::OperandScaling::Factors ||
                      arithmetic.scaleA == arithmetic.scaleB,
                  "operand factors are equal");
    for (const program::Scale scale : {arithmetic.outputScale, arithmetic.scaleA}) {
        promises.need(scale.shift >= 0 && scale.shift <= capabilities.maxShift, "shifts fit their fields");
    }
}

void checkActivation(PromiseCheck& promises, const Capabilities& capabilities, const Compute& kernel, bool conservative)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    const KernelKind kind = kernel.arithmetic.kind;
    const ValueRange whole = limitsOf(activation.clipsAsInt8 ? ElementType::Int8 : kernel.output.type);
    const int bytes = program::bytesOf(kernel.output.type);
    promises.need(whole.lowest <= activation.minimum && activation.minimum <= activation.maximum &&
                      activation.maximum <= whole.highest,
                  "the clamp lies within the type");
    const bool isCurve =
        activation.function == ActivationFunction::Tanh || activation.function == ActivationFunction::Sigmoid;
    promises.need((activation.function == ActivationFunction::Table || (isCurve && capabilities.curvesAreTables)) ==
                      (kernel.table != nullptr),
                  "a table is there if it is used");
    if (kernel.table) {
        const auto form = capabilities.tables.find(bytes);
        promises.need(form != capabilities.tables.end() && std::ssize(*kernel.table) == form->second.bytes &&
                          activation.clipsAsInt8 == (bytes == 4),
                      "the table suits the output's type");
        promises.need(ValueRange{activation.minimum, activation.maximum} == whole, "no clamp narrows a table's input");
        promises.need(capabilities.hasTableAfter(kind, bytes, conservative),
                      "known streams show a table after this kernel");
    }
    if (isCurve) {
        promises.need(bytes == 2 && capabilities.curveKernels.contains(kind),
                      "known streams show a curve after this kernel");
    }
}

void checkKernel(PromiseCheck& promises, const Capabilities& capabilities, const Graph& graph, const Compute& kernel,
                 bool conservative)
{
    checkView(promises, capabilities, graph, kernel.input(), false);
    checkView(promises, capabilities, graph, kernel.output, true);
    for (const View& other : std::span(kernel.inputs).subspan(1)) {
        if (exists(other.value)) {
            checkView(promises, capabilities, graph, other, false);
        }
    }
    promises.need(canStoreOutput(capabilities, kernel, conservative), "the NPU has the output's order of axes");
    checkShapes(promises, capabilities, kernel);
    checkFilter(promises, capabilities, kernel);
    checkArithmetic(promises, capabilities, kernel, conservative);
    checkMultipliers(promises, capabilities, kernel);
    checkActivation(promises, capabilities, kernel, conservative);
}

void checkCopy(PromiseCheck& promises, const Capabilities& capabilities, const Graph& graph, const Copy& copy)
{
    const auto bytesIn = [&](ValueId id) { return graph.values[id].bytes; };
    if (!copy.lookup) {
        promises.need(bytesIn(copy.source) == bytesIn(copy.destination), "a copy's ends have one size");
        return;
    }
    const auto [indices, planes, tableRows, resultRows, rowBytes] = *copy.lookup;
    promises.need(capabilities.hasIndexedDma && std::max(planes, resultRows) < capabilities.maxSize,
                  "the NPU can gather so many rows");
    promises.need(bytesIn(copy.source) == rowBytes * planes * tableRows &&
                      bytesIn(copy.destination) == rowBytes * planes * resultRows &&
                      bytesIn(indices) == Bytes{4} * planes * resultRows,
                  "a lookup fills its values");
}

} // namespace

std::optional<std::string> kernelFaultOf(const Graph& graph, const Capabilities& capabilities, bool conservative)
{
    for (const OperationId id : graph.operations.ids()) {
        PromiseCheck promises;
        const Operation& operation = graph.operations[id];
        if (const auto* kernel = std::get_if<Compute>(&operation.work)) {
            checkKernel(promises, capabilities, graph, *kernel, conservative);
        } else if (const auto* copy = std::get_if<Copy>(&operation.work)) {
            checkCopy(promises, capabilities, graph, *copy);
        }
        for (const Operation& link : operation.links) {
            checkKernel(promises, capabilities, graph, std::get<Compute>(link.work), conservative);
        }
        if (promises.broken()) {
            return fmt::format("operation {} breaks the rule that {}: {}", indexOf(id), promises.broken(),
                               dump(graph.operations[id]));
        }
    }
    return std::nullopt;
}

Behaviour inferredTypesOf(const Capabilities& capabilities, const Compute& kernel)
{
    // An NPU with a pool that only sums shares its output stage between all kernels.
    if (capabilities.has(KernelKind::SumPool)) {
        return Behaviour::InferredTypes;
    }
    return kernel.output.type == ElementType::Int32 ? Behaviour::Int32ConvolutionOutput
                                                    : Behaviour::ConvolutionChangesSign;
}

bool hasSupportedTypes(const Capabilities& capabilities, const Compute& kernel, const Avoidance& avoidance)
{
    const auto meets = [&](npu::TypeSupport::Proviso proviso) {
        using enum npu::TypeSupport::Proviso;
        switch (proviso) {
        case SingleTap: return kernel.window.y.taps * kernel.window.x.taps == 1;
        case NoInputZeroPoint: return kernel.input().zeroPoint == 0;
        case ThroughTable: return kernel.table != nullptr;
        case Inferred: return !avoidance.covers(inferredTypesOf(capabilities, kernel));
        default: return true;
        }
    };
    return std::ranges::any_of(capabilities.types, [&](const npu::TypeSupport& support) {
        return support.input == kernel.input().type && support.outputs.contains(kernel.output.type) &&
               support.kinds.contains(kernel.arithmetic.kind) && meets(support.proviso);
    });
}

bool canStoreOutput(const Capabilities& capabilities, const Compute& kernel, bool avoidsCrossedStrides)
{
    const View& output = kernel.output;
    if (!capabilities.rearrangesOutputs()) {
        return output.strideC == 0;
    }
    const KernelKind kind = kernel.arithmetic.kind;
    const program::AxisOrder order = storedOrderOf(output, avoidsCrossedStrides);
    const bool reversesChannels = output.size.depth > 1 && output.strideC < 0;
    const int reversals = (output.size.height > 1 && output.strideY < 0 ? 1 : 0) +
                          (output.size.width > 1 && output.strideX < 0 ? 1 : 0) + (reversesChannels ? 1 : 0);
    if (isStoredInOrder(output, avoidsCrossedStrides)) {
        return true;
    }
    if (kernel.window.x.stride > capabilities.maxStride) {
        return false;
    }
    if (program::isElementwise(kind)) {
        return reversals == 0 && capabilities.elementwiseOrders.contains(order);
    }
    // The sources disagree on the order of scale records when channels are reversed.
    return (program::isPool(kind) || (kernel.filter && !reversesChannels)) && output.type != ElementType::Int64 &&
           reversals + (order == program::AxisOrder::Hwc ? 0 : 1) == 1 && capabilities.outputOrders.contains(order);
}

std::optional<std::string> extentFault(const Capabilities& capabilities, KernelKind kind, const program::Window& window)
{
    const int height = window.y.extent();
    const int width = window.x.extent();
    const bool isFilter = program::hasWeights(kind);
    if (height > (isFilter ? capabilities.maxFilterHeight : capabilities.maxPoolHeight) ||
        std::int64_t{height} * width > (isFilter ? capabilities.maxFilterArea : capabilities.maxPoolArea)) {
        return fmt::format("Its window covers {}x{}.", height, width);
    }
    if (kind == KernelKind::AveragePool && window.isPadded() &&
        std::max(height, width) > capabilities.maxPaddedAverage) {
        return fmt::format("Its padded window covers {}x{}.", height, width);
    }
    const int before = std::max(window.y.padBefore, window.x.padBefore);
    const int after = std::max(window.y.padAfter, window.x.padAfter);
    if (before > capabilities.maxPadBefore || after > capabilities.maxPadAfter) {
        return fmt::format("It pads by {} before and {} after.", before, after);
    }
    return std::nullopt;
}

} // namespace weir::graph
