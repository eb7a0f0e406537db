#include "graph/dump.h"
#include "lower/hardware.h"
#include "lower/verifier.h"
#include "lower/window.h"

#include <algorithm>

namespace weir::lower {
namespace {

using program::ActivationFunction;
using program::ElementType;
using program::KernelKind;

/// Keeps the first promise that is broken.
class Promises {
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

void checkView(Promises& promises, const Graph& graph, const View& view, bool isOutput)
{
    const Extent size = view.size;
    const int bytes = program::bytesOf(view.type);
    const Bytes down = (size.height - 1) * view.strideY;
    const Bytes across = (size.width - 1) * view.strideX;
    const Bytes lowest = view.offset + std::min<Bytes>(down, 0) + std::min<Bytes>(across, 0);
    const Bytes end = view.offset + std::max<Bytes>(down, 0) + std::max<Bytes>(across, 0) + size.depth * bytes;
    promises.need(graph.values.has(view.value) && lowest >= 0 && end <= graph.values[view.value].bytes,
                  "a view lies inside its value");
    promises.need(std::min({size.height, size.width, size.depth}) >= 1 &&
                      std::max({size.height, size.width, size.depth}) <= hardware::maxSize,
                  "sizes are from 1 to 65,536");
    promises.need(view.offset % bytes == 0 && view.strideY % bytes == 0 && view.strideX % bytes == 0,
                  "elements are aligned");
    promises.need(view.strideY != 0 && view.strideX != 0 && (isOutput || (down >= 0 && across >= 0)),
                  "no stride is 0, and only an output's are negative");
    promises.need(isOutput || view.type != ElementType::Int32 || view.zeroPoint == 0,
                  "a 32-bit input has no zero point");
    promises.need(limitsOf(view.type).clamp(view.zeroPoint) == view.zeroPoint, "a zero point fits its type");
}

void checkAxis(Promises& promises, const Compute& kernel, const program::WindowAxis& axis, int inputs, int outputs)
{
    const bool isUpscaled = kernel.window.upscale != program::Upscale::None;
    const int available = isUpscaled ? 2 * inputs : inputs;
    promises.need(axis.stride >= 1 && axis.stride <= (isUpscaled || outputs == 1 ? 1 : hardware::maxStride),
                  "the stride is possible and means something");
    promises.need(axis.dilation >= 1 &&
                      axis.dilation <= (kernel.filter && !isUpscaled && axis.taps > 1 ? hardware::maxDilation : 1),
                  "the dilation is possible and means something");
    promises.need(std::min(axis.padBefore, axis.padAfter) >= 0 &&
                      std::max(axis.padBefore, axis.padAfter) < axis.extent(),
                  "every window reaches the input");
    promises.need(axis.inputSize(outputs) >= 1 && axis.inputSize(outputs) <= available &&
                      (axis.padAfter == 0 || axis.inputSize(outputs) == available),
                  "the window and its padding suit the input");
}

void checkShapes(Promises& promises, const Compute& kernel)
{
    const KernelKind kind = kernel.arithmetic.kind;
    const Extent input = kernel.input.size;
    const Extent output = kernel.output.size;
    checkAxis(promises, kernel, kernel.window.y, input.height, output.height);
    checkAxis(promises, kernel, kernel.window.x, input.width, output.width);
    promises.need(!extentFault(kind, kernel.window), "the window is within the hardware's limits");
    promises.need(kind == KernelKind::Convolution || output.depth == (kind == KernelKind::ReduceSum ? 1 : input.depth),
                  "depths agree");
    promises.need(kind < KernelKind::ReduceSum || kernel.window == program::Window{},
                  "only convolutions and pools have a window");
    promises.need(kernel.window.upscale == program::Upscale::None || kind == KernelKind::AveragePool ||
                      (kind == KernelKind::Depthwise && !kernel.window.isPadded()),
                  "known streams show this kernel with upscaling");
    promises.need(!program::isElementwise(kind) || input == output, "an elementwise input has the output's size");
    const Extent second = kernel.secondInput.size;
    const auto broadcasts = [](int from, int to) { return from == 1 || from == to; };
    promises.need(broadcasts(second.height, output.height) && broadcasts(second.width, output.width) &&
                      broadcasts(second.depth, output.depth),
                  "the second input broadcasts to the output");
    promises.need(exists(kernel.secondInput.value) + kernel.arithmetic.scalar.has_value() ==
                      (program::isBinary(kind) ? 1 : 0),
                  "binary kernels, and only they, have a second input");
}

void checkFilter(Promises& promises, const Compute& kernel)
{
    promises.need(program::hasWeights(kernel.arithmetic.kind) == (kernel.filter != nullptr),
                  "convolutions, and only they, have a filter");
    if (!kernel.filter) {
        return;
    }
    const weights::Filter& filter = *kernel.filter;
    const int inputs = kernel.arithmetic.kind == KernelKind::Depthwise ? 1 : kernel.input.size.depth;
    promises.need(filter.outputs == kernel.output.size.depth && filter.inputs == inputs &&
                      filter.height == kernel.window.y.taps && filter.width == kernel.window.x.taps &&
                      std::ssize(kernel.records) == filter.outputs &&
                      std::ssize(filter.values) == std::int64_t{filter.outputs} * filter.height * filter.width * inputs,
                  "the filter and its records suit the kernel");
    for (const weights::ScaleRecord& record : kernel.records) {
        promises.need(std::abs(record.bias) <= hardware::maxBias && record.scale.shift >= 0 &&
                          record.scale.shift <= hardware::maxShift,
                      "biases and shifts fit their fields");
    }
}

/// Section 7 of arithmetic.md, and with `mayCombine` its section 9.
bool isKnownPair(const Compute& kernel, bool mayCombine)
{
    using enum ElementType;
    const ElementType from = kernel.input.type;
    const ElementType to = kernel.output.type;
    const bool staysNarrow = from == to && from != Int32;
    const bool swapsSign = from != to && program::bytesOf(from) == 1 && program::bytesOf(to) == 1;
    const bool isCopy = kernel.window.y.taps * kernel.window.x.taps == 1;
    switch (kernel.arithmetic.kind) {
    case KernelKind::Convolution:
        return staysNarrow || (from == Int8 && to >= Int16) || (from == Int16 && to == Int8) ||
               (mayCombine && from != Int32 && (swapsSign || to == Int32));
    case KernelKind::Depthwise: return staysNarrow || program::bytesOf(to) > program::bytesOf(from);
    case KernelKind::AveragePool:
        return staysNarrow || (isCopy && (swapsSign || (from == Int8 && to >= Int16) || (from == Int16 && to == Int8)));
    case KernelKind::ReduceSum:
        if (from == Int8) {
            return to == Int32 && kernel.input.zeroPoint == 0;
        }
        return from == Int16 ? to >= Int16 : from == Int32 && (to == Int8 || to == Int32);
    case KernelKind::Mul: return from == to || from == Int32 || (from != UInt8 && (to == Int32 || to == Int8));
    case KernelKind::Add:
    case KernelKind::Sub:
        return from == to || (from == Int16 && to == Int32) ||
               (kernel.table &&
                (from == Int32 ? to == Int16 : to == Int32 && kernel.arithmetic.kind == KernelKind::Sub));
    case KernelKind::Min:
    case KernelKind::Max: return from == to;
    case KernelKind::Abs: return staysNarrow && from != UInt8;
    case KernelKind::LeakyRelu: return staysNarrow && from == Int16;
    case KernelKind::Clz:
    case KernelKind::ShiftLeft: return from == Int32 && to == Int32;
    case KernelKind::ShiftRight: return from == Int32;
    default: return staysNarrow;
    }
}

void checkArithmetic(Promises& promises, const Compute& kernel, bool mayCombine)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const KernelKind kind = arithmetic.kind;
    const ElementType type = kernel.input.type;
    const bool isAverage = kind == KernelKind::AveragePool && kernel.window.y.taps * kernel.window.x.taps > 1;
    const bool roundsTwice =
        arithmetic.rounding == program::Rounding::Double &&
        std::ranges::any_of(kernel.records, [](const auto& record) { return record.scale.shift > 31; });
    promises.need(isKnownPair(kernel, mayCombine), "known streams show this pair of types");
    promises.need(!program::isBinary(kind) || kernel.secondInput.type == type, "both inputs have one type");
    promises.need(!arithmetic.scalar || type != ElementType::Int32, "a 32-bit constant is in memory");
    promises.need(arithmetic.rounding != program::Rounding::Truncate, "nothing truncates");
    promises.need(mayCombine || type != ElementType::Int16 || !roundsTwice,
                  "a conservative 16-bit convolution rounds once");
    promises.need(arithmetic.wideAccumulators ==
                      (type == ElementType::Int16 && (kernel.filter || kind == KernelKind::ReduceSum)),
                  "16-bit sums, and only they, have wide accumulators");
    promises.need(!isAverage || !kernel.window.isPadded() || kernel.input.zeroPoint == kernel.output.zeroPoint,
                  "a padded average has equal zero points");
    promises.need(
        !program::isElementwise(kind) || (type != ElementType::Int32 && kernel.output.type != ElementType::Int32) ||
            (arithmetic.outputScale.multiplier == 1 && arithmetic.operandScaling == program::OperandScaling::Factors),
        "32-bit elementwise kernels only shift");
    promises.need(arithmetic.operandScaling != program::OperandScaling::Factors ||
                      arithmetic.scaleA == arithmetic.scaleB,
                  "operand factors are equal");
    for (const program::Scale scale : {arithmetic.outputScale, arithmetic.scaleA}) {
        promises.need(scale.shift >= 0 && scale.shift <= hardware::maxShift, "shifts fit their fields");
    }
}

void checkActivation(Promises& promises, const Compute& kernel)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    const KernelKind kind = kernel.arithmetic.kind;
    const ValueRange whole = limitsOf(activation.clipsAsInt8 ? ElementType::Int8 : kernel.output.type);
    const int bytes = program::bytesOf(kernel.output.type);
    promises.need(whole.lowest <= activation.minimum && activation.minimum <= activation.maximum &&
                      activation.maximum <= whole.highest,
                  "the clamp lies within the type");
    promises.need((activation.function == ActivationFunction::Table) == (kernel.table != nullptr),
                  "a table is there if it is used");
    if (kernel.table) {
        promises.need(std::ssize(*kernel.table) == (bytes == 1   ? 256
                                                    : bytes == 2 ? 2048
                                                                 : 1024) &&
                          activation.clipsAsInt8 == (bytes == 4),
                      "the table suits the output's type");
        promises.need(ValueRange{activation.minimum, activation.maximum} == whole, "no clamp narrows a table's input");
        promises.need(kind <= KernelKind::Sub && (bytes == 2 || kind != KernelKind::ReduceSum) &&
                          (bytes > 1 || kind != KernelKind::Sub),
                      "known streams show a table after this kernel");
    } else if (activation.function != ActivationFunction::None) {
        promises.need(bytes == 2 && (kind == KernelKind::AveragePool || kind == KernelKind::Add),
                      "known streams show a curve after this kernel");
    }
}

} // namespace

std::optional<std::string> kernelFaultOf(const Graph& graph, const Request& request)
{
    for (const OperationId id : graph.operations.ids()) {
        Promises promises;
        const auto& work = graph.operations[id].work;
        if (const auto* kernel = std::get_if<Compute>(&work)) {
            checkView(promises, graph, kernel->input, false);
            checkView(promises, graph, kernel->output, true);
            if (exists(kernel->secondInput.value)) {
                checkView(promises, graph, kernel->secondInput, false);
            }
            checkShapes(promises, *kernel);
            checkFilter(promises, *kernel);
            checkArithmetic(promises, *kernel, !request.conservative);
            checkActivation(promises, *kernel);
        } else if (const auto* copy = std::get_if<Copy>(&work)) {
            promises.need(graph.values[copy->source].bytes == graph.values[copy->destination].bytes,
                          "a copy's ends have one size");
        }
        if (promises.broken()) {
            return fmt::format("operation {} breaks the rule that {}: {}", indexOf(id), promises.broken(),
                               dump(graph.operations[id]));
        }
    }
    return std::nullopt;
}

} // namespace weir::lower
