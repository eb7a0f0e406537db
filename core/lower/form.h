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
    [[nodiscard]] std::string typeName() const { return op.typeName(); }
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

/// `Context` is what a dialect's rules look at. It has `capabilities()` and `typeName()`.
template <typename Context>
struct BasicCondition {
    Sentence rule;
    std::string remedy;
    std::function<Finding(const Context&)> check; ///< May rely on the conditions before it.
    Needs needs;                                  ///< Empty if it is for every NPU.

    [[nodiscard]] bool isFor(const Capabilities& capabilities) const { return !needs || needs(capabilities); }
};

[[nodiscard]] Needs needsKernels(npu::KernelKinds kinds);

[[nodiscard]] inline bool hasSymmetricOperands(const Capabilities& capabilities)
{
    return capabilities.hasSymmetricOperands;
}

/// The limits on the window of such a kernel.
[[nodiscard]] Sentence windowRule(program::KernelKind kind);

/// One way of lowering an operator.
template <typename Context, typename Emitter>
struct BasicForm {
    Sentence description;
    std::vector<BasicCondition<Context>> conditions;
    void (*lower)(Emitter&, const Context&) = nullptr;
    Needs needs; ///< Empty if it takes only what every NPU has.
    /// The operators that it is meant for; all, if empty. Unlike a condition, this is never a reason for the CPU.
    std::function<bool(const Context&)> appliesTo;

    [[nodiscard]] bool isAllowedBy(const Capabilities& capabilities) const { return !needs || needs(capabilities); }
};

using Condition = BasicCondition<OperatorContext>;
using Form = BasicForm<OperatorContext, TensorBuilder>;
using FormChoice = tl::expected<const Form*, CpuReason>;

template <typename Context>
[[nodiscard]] std::optional<CpuReason> firstBroken(const std::vector<BasicCondition<Context>>& conditions,
                                                   const Context& context)
{
    for (const BasicCondition<Context>& condition : conditions) {
        if (Finding finding = condition.isFor(context.capabilities()) ? condition.check(context) : std::nullopt) {
            return CpuReason{condition.rule.wordedFor(context.capabilities()), std::move(*finding), condition.remedy};
        }
    }
    return std::nullopt;
}

[[nodiscard]] CpuReason reasonWithoutForm(std::string_view typeName);

/// The first form that the capabilities allow, that applies, and whose conditions hold. If there is none, the reason
/// is that of the last one tried, since later forms are the more general.
template <typename Forms, typename Context>
[[nodiscard]] tl::expected<const typename Forms::value_type*, CpuReason> chooseForm(const Forms& forms,
                                                                                    const Context& context)
{
    std::optional<CpuReason> reason;
    for (const auto& form : forms) {
        if (form.isAllowedBy(context.capabilities()) && (!form.appliesTo || form.appliesTo(context))) {
            reason = firstBroken(form.conditions, context);
            if (!reason) {
                return &form;
            }
        }
    }
    return tl::unexpected(reason ? std::move(*reason) : reasonWithoutForm(context.typeName()));
}

} // namespace weir::lower
