#include "analyse/rewrites.h"

#include "analyse/operator_facts.h"
#include "analyse/queries.h"
#include "analyse/stages.h"

#include <fmt/ranges.h>

namespace weir::analyse {
namespace {

std::vector<const OperationUse*> operationsOf(const Analysis& analysis, LayerId layer)
{
    std::set<OperationId> ids;
    for (const int step : analysis.layers[layer].steps) {
        if (doesWork(analysis.steps[step]) && exists(analysis.steps[step].note.operation)) {
            ids.insert(analysis.steps[step].note.operation);
        }
    }
    std::vector<const OperationUse*> operations;
    operations.reserve(ids.size());
    for (const OperationId id : ids) {
        operations.push_back(&analysis.operations[id]);
    }
    return operations;
}

const program::Kernel* firstKernelOf(const Analysis& analysis, const program::Program& program,
                                     const OperationUse& operation)
{
    return actionOf<program::Kernel>(program, analysis.steps[operation.steps.front()]);
}

Family kernelFamilyOf(const Analysis& analysis, const program::Program& program, const OperationUse& operation)
{
    const program::Kernel* kernel = firstKernelOf(analysis, program, operation);
    return kernel != nullptr ? familyOf(*kernel) : Family::Movement;
}

std::optional<Extent> imageSizeOf(const Model& model, TensorId id)
{
    if (!model.tensors.has(id) || model.tensors[id].shape.size() != 4 || model.tensors[id].elements() <= 0) {
        return std::nullopt;
    }
    const Shape& shape = model.tensors[id].shape;
    return Extent{shape[1], shape[2], shape[3]};
}

std::string formPhrase(int height, int width, Extent input)
{
    return fmt::format("{}x{} on {}x{}x{}", height, width, input.height, input.width, input.depth);
}

/// What follows "runs as", for a layer of one kernel. Empty if it runs as the model has it.
std::string singleKernelForm(const Operator& op, const OperatorWindow& window, Extent input, Extent output,
                             const OperationUse& operation, const program::Kernel& kernel)
{
    const int height = kernel.window.y.taps;
    const int width = kernel.window.x.taps;
    const int factor = kernel.ifmDepth / input.depth;
    if (op.code == OpCode::Conv2D && factor > 1 && kernel.ifmDepth % input.depth == 0) {
        return fmt::format("{}: {} columns count as the channels of one, which fills more of the MAC array",
                           formPhrase(height, width, {input.height, input.width / factor, kernel.ifmDepth}), factor);
    }
    if (output.height != output.width && operation.size == Extent{output.width, output.height, output.depth} &&
        height == window.x.kernel && width == window.y.kernel) {
        return formPhrase(height, width, {input.width, input.height, input.depth}) +
               ": rows and columns are exchanged, so that stripes run along the width";
    }
    if (op.code == OpCode::TransposeConv && kernel.window.upscale != program::Upscale::None) {
        return operation.type + ", on an input that the NPU doubles as it reads it";
    }
    const bool changesKind = op.code != OpCode::TransposeConv && familyOf(op) != familyOf(kernel);
    return changesKind || height != window.y.kernel || width != window.x.kernel ? operation.type : "";
}

/// "31 operations: 9 multiply, 5 add and 17 others"
std::string operationsPhrase(const std::vector<const OperationUse*>& operations)
{
    constexpr std::size_t mostTypes = 4;
    std::vector<std::pair<std::string_view, int>> counts;
    for (const OperationUse* operation : operations) {
        const auto same = std::ranges::find_if(counts, [&](const auto& one) { return one.first == operation->type; });
        ++(same != counts.end() ? *same : counts.emplace_back(operation->type, 0)).second;
    }
    std::ranges::stable_sort(counts, std::greater(), [](const auto& one) { return one.second; });
    counts.resize(std::min(counts.size(), mostTypes));
    std::vector<std::string> parts;
    parts.reserve(mostTypes + 1);
    auto rest = std::ssize(operations);
    for (const auto& [type, count] : counts) {
        parts.push_back(count == 1 ? std::string(type) : fmt::format("{} ({} times)", type, count));
        rest -= count;
    }
    if (rest > 0) {
        parts.push_back(fmt::format("and {} more", rest));
    }
    return fmt::format("{} operations: {}", operations.size(), fmt::join(parts, ", "));
}

/// For an operator without a window.
std::string changeOfKind(const Analysis& analysis, const program::Program& program, const Model& model,
                         const Layer& layer, const std::vector<const OperationUse*>& operations)
{
    const TensorId input = model.operators[layer.op].input(0);
    if (operations.empty() || !model.tensors.has(input) ||
        (operations.size() == 1 && kernelFamilyOf(analysis, program, *operations.front()) == layer.family)) {
        return "";
    }
    return fmt::format("The model's {}, from {} to {}, runs as {}.", layer.type,
                       formatShape(model.tensors[input].shape), formatShape(layer.shape),
                       operations.size() == 1 ? operations.front()->type : operationsPhrase(operations));
}

} // namespace

std::string rewriteOf(const Analysis& analysis, const program::Program& program, const Model& model, LayerId layer)
{
    if (analysis.isInferred || analysis.layers[layer].placement != Placement::Npu) {
        return "";
    }
    const Operator& op = model.operators[analysis.layers[layer].op];
    const std::optional<OperatorWindow> window = windowOf(model, op);
    const std::optional<Extent> input = imageSizeOf(model, op.input(op.code == OpCode::TransposeConv ? 2 : 0));
    const std::optional<Extent> output = op.outputs.empty() ? std::nullopt : imageSizeOf(model, op.outputs.front());
    const std::vector<const OperationUse*> operations = operationsOf(analysis, layer);
    if (!window || !input || !output || operations.empty()) {
        return changeOfKind(analysis, program, model, analysis.layers[layer], operations);
    }
    const program::Kernel* first = firstKernelOf(analysis, program, *operations.front());
    std::string form;
    if (operations.size() == 1) {
        form = first ? singleKernelForm(op, *window, *input, *output, *operations.front(), *first) : "a copy";
    } else if (op.code == OpCode::Conv2D && operations.size() == 2 && first && first->window.y.taps == 1 &&
               window->x.kernel > 1 && operations.front()->size.depth == window->x.kernel * input->depth) {
        form = fmt::format("{}: a first convolution gathers each window's columns into channels, which fills more of "
                           "the MAC array",
                           formPhrase(window->y.kernel, 1, operations.front()->size));
    } else {
        form = operationsPhrase(operations);
    }
    return form.empty() ? ""
                        : fmt::format("The model's {} runs as {}.",
                                      formPhrase(window->y.kernel, window->x.kernel, *input), form);
}

std::vector<std::string> rewritesOf(const Analysis& analysis, const program::Program& program, const Model& model,
                                    LayerId layer)
{
    std::vector<std::string> sentences;
    if (analysis.isInferred) {
        return sentences;
    }
    const std::vector<const OperationUse*> operations = operationsOf(analysis, layer);
    if (std::string rewrite = rewriteOf(analysis, program, model, layer); !rewrite.empty()) {
        sentences.push_back(std::move(rewrite));
    } else if (operations.size() == 1) {
        sentences.push_back(fmt::format("It runs as one operation: {}.", operations.front()->type));
    }
    std::vector<std::string> fused;
    for (const LayerId id : analysis.layers.ids()) {
        if (analysis.layers[id].host == layer) {
            fused.push_back(fmt::format("#{} {}", indexOf(id), analysis.layers[id].type));
        }
    }
    if (!fused.empty()) {
        sentences.push_back(fmt::format("Fused into it: {}.", fmt::join(fused, ", ")));
    }
    return sentences;
}

std::string modelTypeOf(const Analysis& analysis, const Model& model, OperationId operation)
{
    const OperationUse& use = analysis.operations[operation];
    if (analysis.isInferred || !exists(use.layer) || operationsOf(analysis, use.layer).size() != 1) {
        return use.type;
    }
    const Operator& op = model.operators[analysis.layers[use.layer].op];
    const std::optional<OperatorWindow> window = windowOf(model, op);
    if (!window) {
        return analysis.layers[use.layer].type;
    }
    using program::KernelKind;
    if (op.tosaLayer) {
        return fmt::format("{} {}x{}", op.typeName(), window->y.kernel, window->x.kernel);
    }
    const KernelKind kind = op.code == OpCode::DepthwiseConv2D ? KernelKind::Depthwise
                            : op.code == OpCode::MaxPool2D     ? KernelKind::MaxPool
                            : op.code == OpCode::AveragePool2D ? KernelKind::AveragePool
                                                               : KernelKind::Convolution;
    return fmt::format("{} {}x{}", nameOf(kind), window->y.kernel, window->x.kernel);
}

Extent modelShapeOf(const Model& model, const Buffer& buffer)
{
    for (const TensorId id : buffer.tensors) {
        const std::optional<Extent> size = imageSizeOf(model, id);
        if (size && size->height == buffer.shape.height && size->elements() == buffer.shape.elements()) {
            return *size;
        }
    }
    return buffer.shape;
}

} // namespace weir::analyse
