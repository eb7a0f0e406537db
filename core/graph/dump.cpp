#include "graph/dump.h"

#include <fmt/core.h>

#include <array>
#include <span>

namespace weir::graph {
namespace {

std::string textOf(const View& view)
{
    constexpr std::array types{"u8", "i8", "u16", "i16", "i32", "i64"};
    const Extent size = view.size;
    const Bytes pixel = size.depth * program::bytesOf(view.type);
    const bool isDense = view.strideX == pixel && view.strideY == pixel * size.width && view.strideC == 0;
    return fmt::format("v{}{}[{}x{}x{} {}{}{}]", indexOf(view.value),
                       view.offset == 0 ? "" : fmt::format("+{}", view.offset), size.height, size.width, size.depth,
                       types[static_cast<int>(view.type)],
                       isDense ? "" : fmt::format(" by {},{}", view.strideY, view.strideX),
                       view.strideC == 0 ? "" : fmt::format(",{}", view.strideC));
}

std::string textOf(const program::Window& window)
{
    std::string text = window.upscale == program::Upscale::None ? "" : " doubled";
    const auto addPair = [&](const char* name, int program::WindowAxis::* field) {
        if (window.y.*field > 1 || window.x.*field > 1) {
            text += fmt::format(" {} {}x{}", name, window.y.*field, window.x.*field);
        }
    };
    addPair("window", &program::WindowAxis::taps);
    addPair("stride", &program::WindowAxis::stride);
    addPair("dilation", &program::WindowAxis::dilation);
    if (window.isPadded()) {
        text += fmt::format(" pad {},{},{},{}", window.y.padBefore, window.y.padAfter, window.x.padBefore,
                            window.x.padAfter);
    }
    return text;
}

std::string textOf(const Compute& kernel)
{
    constexpr std::array kinds{"conv",    "depthwise", "maxpool",  "average", "sum",      "sumpool",   "pass",
                               "minpool", "argmax-x",  "argmax-y", "matmul",  "bilinear", "replicate", "nearest",
                               "mul",     "add",       "sub",      "min",     "max",      "lrelu",     "abs",
                               "clz",     "shr",       "shl",      "lsr",     "div",      "eq",        "ne",
                               "ge",      "gt",        "and",      "or",      "xor",      "not",       "and-not"};
    static_assert(kinds.size() == program::kernelKindCount);
    constexpr std::array functions{"", " tanh", " sigmoid", " table"};
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const program::Activation& activation = arithmetic.activation;
    std::string text = fmt::format("{} {}", kinds[static_cast<int>(arithmetic.kind)], textOf(kernel.input()));
    for (const View& other : std::span(kernel.inputs).subspan(1)) {
        text += exists(other.value) ? " " + textOf(other) : fmt::format(" {}", arithmetic.scalar.value_or(0));
    }
    text += arithmetic.reversesOperands ? " reversed" : "";
    text += " -> " + textOf(kernel.output) + textOf(kernel.window) + functions[static_cast<int>(activation.function)];
    if (!kernel.table && ValueRange{activation.minimum, activation.maximum} != limitsOf(kernel.output.type)) {
        text += fmt::format(" clamp {},{}", activation.minimum, activation.maximum);
    }
    return text;
}

std::string textOf(const Copy& copy)
{
    if (copy.lookup) {
        return fmt::format("gather v{} at v{} -> v{}", indexOf(copy.source), indexOf(copy.lookup->indices),
                           indexOf(copy.destination));
    }
    return fmt::format("copy v{} -> v{}", indexOf(copy.source), indexOf(copy.destination));
}

std::string textOf(const CpuCall& call)
{
    const auto names = [](const std::vector<ValueId>& values) {
        std::string text;
        for (const ValueId id : values) {
            text += fmt::format(" v{}", indexOf(id));
        }
        return text;
    };
    return "cpu" + names(call.inputs) + " ->" + names(call.outputs);
}

} // namespace

std::string dump(const Operation& operation)
{
    std::string text = std::visit([](const auto& work) { return textOf(work); }, operation.work);
    const char* separator = " #";
    for (const OperatorId id : operation.operators) {
        text += fmt::format("{}{}", std::exchange(separator, "+"), indexOf(id));
    }
    for (const Operation& link : operation.links) {
        text += " | " + dump(link);
    }
    return text;
}

std::string dump(const Graph& graph)
{
    std::string text;
    for (const ValueId id : graph.values.ids()) {
        const Value& value = graph.values[id];
        text +=
            fmt::format("v{} {} bytes{}{}{}{}{}\n", indexOf(id), value.bytes, value.constant ? " constant" : "",
                        value.isState ? " state" : "", value.isInput ? " input" : "", value.isOutput ? " output" : "",
                        exists(value.exposedAs) ? fmt::format(" tensor {}", indexOf(value.exposedAs)) : "");
    }
    for (const Operation& operation : graph.operations) {
        text += dump(operation) + "\n";
    }
    return text;
}

} // namespace weir::graph
