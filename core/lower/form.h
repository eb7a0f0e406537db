#pragma once

#include "lower/kernels/finding.h"
#include "lower/lower.h"
#include "lower/tensor_builder.h"
#include "model/operands.h"

#include <functional>

/// The ways of lowering an operator, and the choice between them. Each dialect lists its own.
namespace weir::lower {

/// An operator in its model, where constants include those that have been folded.
struct OperatorContext {
    const Model& model;
    const Operator& op;
    const LoweringSettings& settings;

    [[nodiscard]] const Capabilities& capabilities() const { return *settings.capabilities; }
    [[nodiscard]] bool has(std::size_t position) const { return exists(op.input(position)); }
    [[nodiscard]] const Tensor& input(std::size_t position = 0) const { return model.tensors[op.input(position)]; }
    [[nodiscard]] const Tensor& output(std::size_t position = 0) const { return model.tensors[op.outputs[position]]; }
    [[nodiscard]] Operands operands() const { return {model, op}; }
    /// The elements of a constant input, such as axes or sizes.
    [[nodiscard]] std::vector<int> integers(int position) const { return operands().parameters(position); }
};

/// Text for the user and the manual, whose numbers come from the capabilities:
///
///     Sentence("Rows must have at most {} values.", &Capabilities::maxSize)
class Sentence {
public:
    Sentence(const char* text) : m_format(text) {}
    Sentence(std::string text) : m_format(std::move(text)) {}

    /// Each number is a member of Capabilities, or a function of them.
    template <typename... Numbers>
    Sentence(const char* format, Numbers... numbers) : m_format(format), m_numbers{Number(std::move(numbers))...}
    {
    }

    [[nodiscard]] std::string wordedFor(const Capabilities& capabilities) const;

private:
    using Number = std::function<std::int64_t(const Capabilities&)>;

    std::string m_format;
    std::vector<Number> m_numbers;
};

using Needs = std::function<bool(const Capabilities&)>;

struct Condition {
    Sentence rule;
    std::string remedy;
    std::function<Finding(const OperatorContext&)> check; ///< May rely on the conditions before it.
    Needs needs;                                          ///< Empty if it is for every NPU.

    [[nodiscard]] bool isFor(const Capabilities& capabilities) const { return !needs || needs(capabilities); }
};

[[nodiscard]] Needs needsKernels(npu::KernelKinds kinds);

/// One way of lowering an operator.
struct Form {
    Sentence description;
    std::vector<Condition> conditions;
    void (*lower)(TensorBuilder&, const OperatorContext&) = nullptr;
    Needs needs; ///< Empty if it takes only what every NPU has.
    /// The operators that it is meant for; all, if empty. Unlike a condition, this is never a reason for the CPU.
    std::function<bool(const OperatorContext&)> appliesTo;

    [[nodiscard]] bool isAllowedBy(const Capabilities& capabilities) const { return !needs || needs(capabilities); }
};

using FormChoice = tl::expected<const Form*, CpuReason>;

[[nodiscard]] std::optional<CpuReason> firstBroken(const std::vector<Condition>& conditions,
                                                   const OperatorContext& context);

/// The first form that the capabilities allow, that applies, and whose conditions hold. If there is none, the reason
/// is that of the last one tried, since later forms are the more general.
[[nodiscard]] FormChoice chooseForm(const std::vector<Form>& forms, const OperatorContext& context);

} // namespace weir::lower
