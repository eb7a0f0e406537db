#include "analyse/operator_facts.h"

#include "analyse/tosa_facts.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::analyse {
namespace {

std::string pairText(int y, int x)
{
    return y == x ? std::to_string(y) : fmt::format("{}x{}", y, x);
}

std::string inputRoleOf(const Model& model, const Operator& op, std::size_t position)
{
    static constexpr std::array weighted = {"Input", "Weights", "Bias"};
    static constexpr std::array transposed = {"Output shape", "Weights", "Input", "Bias"};
    if (op.code == OpCode::TransposeConv && position < transposed.size()) {
        return transposed[position];
    }
    const bool hasWeights = op.code == OpCode::Conv2D || op.code == OpCode::DepthwiseConv2D ||
                            op.code == OpCode::FullyConnected ||
                            (op.tosaLayer && tosa::isConvolution(op.tosaLayer->main().op));
    if (hasWeights && position < weighted.size()) {
        return weighted[position];
    }
    const char* noun = model.tensors[op.inputs[position]].isConstant() ? "Constant" : "Input";
    return op.inputs.size() == 1 ? std::string(noun) : fmt::format("{} {}", noun, position);
}

void addOwnAttributes(std::vector<Fact>& facts, const Operator& op)
{
    const Options& options = op.options;
    const auto addFlag = [&](const char* name, bool value) { facts.push_back({name, value ? "yes" : "no"}); };
    switch (op.code) {
    case OpCode::Concatenation:
    case OpCode::Pack:
    case OpCode::Unpack:
    case OpCode::Gather: facts.push_back({"Axis", std::to_string(options.axis)}); break;
    case OpCode::Softmax: facts.push_back({"Beta", fmt::format("{:g}", options.beta)}); break;
    case OpCode::LeakyRelu: facts.push_back({"Alpha", fmt::format("{:g}", options.alpha)}); break;
    case OpCode::DepthToSpace:
    case OpCode::SpaceToDepth: facts.push_back({"Block size", std::to_string(options.blockSize)}); break;
    case OpCode::ResizeBilinear:
    case OpCode::ResizeNearestNeighbor:
        addFlag("Align corners", options.alignCorners);
        addFlag("Half-pixel centres", options.halfPixelCentres);
        break;
    case OpCode::BatchMatmul:
        addFlag("Transposes input 0", options.adjointLeft);
        addFlag("Transposes input 1", options.adjointRight);
        break;
    default: break;
    }
}

} // namespace

std::optional<OperatorWindow> windowOf(const Model& model, const Operator& op)
{
    if (op.tosaLayer) {
        return windowOfLayer(model, *op.tosaLayer);
    }
    const Options& options = op.options;
    const auto windowWith = [&](int height, int width) {
        return OperatorWindow{{height, options.strideHeight, options.dilationHeight},
                              {width, options.strideWidth, options.dilationWidth}};
    };
    switch (op.code) {
    case OpCode::AveragePool2D:
    case OpCode::MaxPool2D:
    case OpCode::L2Pool2D: return windowWith(options.filterHeight, options.filterWidth);
    case OpCode::Conv2D:
    case OpCode::DepthwiseConv2D:
    case OpCode::TransposeConv:
        if (model.tensors.has(op.input(1)) && model.tensors[op.input(1)].shape.size() == 4) {
            const Shape& weights = model.tensors[op.input(1)].shape;
            return windowWith(weights[1], weights[2]);
        }
        return std::nullopt;
    default: return std::nullopt;
    }
}

std::vector<Fact> attributesOf(const Model& model, const Operator& op)
{
    static constexpr std::array activations = {"none", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"};
    std::vector<Fact> facts;
    const std::optional<OperatorWindow> window = windowOf(model, op);
    if (window) {
        facts.push_back({"Kernel", fmt::format("{}x{}", window->y.kernel, window->x.kernel)});
        facts.push_back({"Stride", pairText(window->y.stride, window->x.stride)});
        if (window->y.dilation != 1 || window->x.dilation != 1) {
            facts.push_back({"Dilation", pairText(window->y.dilation, window->x.dilation)});
        }
    }
    if (op.tosaLayer) {
        std::ranges::move(factsOfLayer(model, *op.tosaLayer), std::back_inserter(facts));
        return facts;
    }
    if (window) {
        facts.push_back({"Padding", op.options.padding == PaddingMode::Same ? "SAME" : "VALID"});
    }
    addOwnAttributes(facts, op);
    const auto activation = static_cast<std::size_t>(op.options.activation);
    if (activation < activations.size() && (window || activation > 0 || op.code == OpCode::FullyConnected)) {
        facts.push_back({"Activation", activations[activation]});
    }
    return facts;
}

std::vector<OperandFact> operandsOf(const Model& model, const Operator& op)
{
    std::vector<OperandFact> operands;
    for (std::size_t position = 0; position < op.inputs.size(); ++position) {
        if (model.tensors.has(op.inputs[position])) {
            operands.push_back({inputRoleOf(model, op, position), op.inputs[position]});
        }
    }
    for (std::size_t position = 0; position < op.outputs.size(); ++position) {
        if (model.tensors.has(op.outputs[position])) {
            operands.push_back(
                {op.outputs.size() == 1 ? "Output" : fmt::format("Output {}", position), op.outputs[position]});
        }
    }
    return operands;
}

std::string quantisationPhrase(const Quantisation& quantisation)
{
    if (quantisation.empty() || quantisation.zeroPoints.empty()) {
        return "";
    }
    const auto [least, most] = std::ranges::minmax(quantisation.scales);
    const auto [lowest, highest] = std::ranges::minmax(quantisation.zeroPoints);
    return (quantisation.scales.size() == 1
                ? fmt::format("scale {:.6g}", least)
                : fmt::format("{} scales from {:.3g} to {:.3g}", quantisation.scales.size(), least, most)) +
           (lowest == highest ? fmt::format(", zero point {}", lowest)
                              : fmt::format(", zero points from {} to {}", lowest, highest));
}

std::string valuesPhrase(const Tensor& tensor)
{
    constexpr int mostValues = 10;
    const bool isPlain = tensor.type == DataType::Int32 || tensor.type == DataType::Int64;
    if (!isPlain || !tensor.isConstant() || tensor.isOpaque || !tensor.quantisation.empty() || tensor.elements() < 1 ||
        tensor.elements() > mostValues || std::ssize(*tensor.data) < tensor.bytes()) {
        return "";
    }
    return fmt::format("{} {}", tensor.elements() == 1 ? "value" : "values", fmt::join(integersOf(tensor), ", "));
}

} // namespace weir::analyse
