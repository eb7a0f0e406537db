#pragma once

#include "lower/form.h"
#include "lower/tosa/network_builder.h"

namespace weir::lower::tosa {

/// A node in its model.
struct NodeContext {
    const Model& model;
    const Node& node;
    const LoweringSettings& settings;

    [[nodiscard]] const Capabilities& capabilities() const { return *settings.capabilities; }
    [[nodiscard]] TypeChoice types() const { return {capabilities(), settings.avoidance()}; }
    [[nodiscard]] std::string typeName() const { return std::string(nameOf(node.op)); }
    [[nodiscard]] const Attributes& attributes() const { return node.attributes; }
    [[nodiscard]] const Tensor& input(std::size_t position = 0) const { return model.tensors[node.inputs[position]]; }
    [[nodiscard]] const Tensor& output() const { return model.tensors[node.output()]; }

    /// These two are for a constant input of up to 32 bits, or a shape.
    [[nodiscard]] std::vector<int> integers(std::size_t position) const;
    [[nodiscard]] int integer(std::size_t position) const { return integers(position).front(); }
};

/// A node, with the RESCALE that reads its result if the two are to be lowered as one.
struct Pattern : NodeContext {
    const Network& network;
    const IdVector<TensorId, ValueRange>& ranges;
    TensorId result;     ///< What a form must define: the RESCALE's output, or else the node's.
    Rescaling rescaling; ///< That RESCALE's. Without one, it leaves 32 bits as they are.

    [[nodiscard]] std::optional<NarrowOperand> narrowOperand(std::size_t position) const
    {
        return narrowOperandOf(network, node.inputs[position]);
    }
    [[nodiscard]] ValueRange range(std::size_t position) const { return ranges[node.inputs[position]]; }
};

using Condition = BasicCondition<Pattern>;
using Form = BasicForm<Pattern, NetworkBuilder>;

/// Decides whether some types of operator run on the NPU, lowers them, and describes both in the manual.
struct OperatorRule {
    std::vector<Op> ops;
    /// How many of the first forms apply the pattern's rescaling. Only they are offered a RESCALE.
    std::size_t rescalingForms = 0;
    std::vector<Form> forms; ///< The best first.
    /// One kernel with the effect of the pattern's table of this tensor, for when that cannot be fused into a producer.
    std::optional<Compute> (*kernel)(const Pattern&, TensorId source) = nullptr;
};

/// Every rule, in the order of the manual.
[[nodiscard]] const std::vector<OperatorRule>& rules();

/// For an operator of the integer profile.
[[nodiscard]] const OperatorRule& ruleFor(Op op);

/// What every node must meet before any rule is asked.
[[nodiscard]] const std::vector<BasicCondition<NodeContext>>& commonConditions();

/// No NPU stores a sum of 48 bits.
[[nodiscard]] const BasicCondition<NodeContext>& narrowResultCondition();

} // namespace weir::lower::tosa
