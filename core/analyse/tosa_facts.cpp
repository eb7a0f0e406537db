#include "analyse/tosa_facts.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir::analyse {
namespace {

using tosa::Op;

std::string listText(const std::vector<int>& values)
{
    return fmt::format("{}", fmt::join(values, ", "));
}

void addNodeFacts(std::vector<Fact>& facts, const Model& model, const tosa::Node& node)
{
    const tosa::Attributes& attributes = node.attributes;
    if (!attributes.pad.empty()) {
        facts.push_back({"Padding", listText(attributes.pad)});
    }
    if (node.op == Op::Transpose) {
        facts.push_back({"Permutation", listText(attributes.perms)});
    } else if (node.op == Op::Clamp && isInteger(model.tensors[node.output()].type)) {
        facts.push_back({"Clamp", fmt::format("{} to {}", attributes.minimum, attributes.maximum)});
    } else if (node.op == Op::Resize) {
        facts.push_back({"Mode", attributes.isBilinear ? "bilinear" : "nearest"});
    } else if (node.op == Op::ArgMax || node.op == Op::Reverse || (node.op >= Op::ReduceAll && node.op <= Op::Concat)) {
        facts.push_back({"Axis", std::to_string(attributes.axis)});
    }
}

} // namespace

std::optional<OperatorWindow> windowOfLayer(const Model& model, const tosa::Layer& layer)
{
    const tosa::Node& node = layer.main();
    const tosa::Attributes& attributes = node.attributes;
    if (attributes.stride.size() != 2) {
        return std::nullopt;
    }
    const auto along = [&](int axis) {
        const int taps = attributes.kernel.empty()
                             ? model.tensors[node.inputs[1]].shape[node.op == Op::DepthwiseConv2D ? axis : axis + 1]
                             : attributes.kernel[axis];
        return AxisWindow{taps, attributes.stride[axis], attributes.dilation.empty() ? 1 : attributes.dilation[axis]};
    };
    return OperatorWindow{along(0), along(1)};
}

std::vector<Fact> factsOfLayer(const Model& model, const tosa::Layer& layer)
{
    std::vector<Fact> facts;
    std::vector<std::string> members;
    for (const tosa::Node& node : layer.nodes) {
        addNodeFacts(facts, model, node);
        if (node.fileIndex >= 0) {
            members.push_back(fmt::format("{} {}", nameOf(node.op), node.fileIndex));
        }
    }
    if (!members.empty()) {
        facts.push_back({"In the file", fmt::format("{}", fmt::join(members, ", "))});
    }
    return facts;
}

} // namespace weir::analyse
