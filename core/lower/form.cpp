#include "lower/form.h"

#include <fmt/args.h>

#include <algorithm>

namespace weir::lower {

std::string Sentence::wordedFor(const Capabilities& capabilities) const
{
    fmt::dynamic_format_arg_store<fmt::format_context> numbers;
    for (const Number& number : m_numbers) {
        numbers.push_back(formatCount(number(capabilities)));
    }
    return fmt::vformat(m_format, numbers);
}

Needs needsKernels(npu::KernelKinds kinds)
{
    return [kinds = std::move(kinds)](const Capabilities& capabilities) {
        return std::ranges::includes(capabilities.kernels, kinds);
    };
}

std::optional<CpuReason> firstBroken(const std::vector<Condition>& conditions, const OperatorContext& context)
{
    for (const Condition& condition : conditions) {
        if (Finding finding = condition.isFor(context.capabilities()) ? condition.check(context) : std::nullopt) {
            return CpuReason{condition.rule.wordedFor(context.capabilities()), std::move(*finding), condition.remedy};
        }
    }
    return std::nullopt;
}

FormChoice chooseForm(const std::vector<Form>& forms, const OperatorContext& context)
{
    std::optional<CpuReason> reason;
    for (const Form& form : forms) {
        if (form.isAllowedBy(context.capabilities()) && (!form.appliesTo || form.appliesTo(context))) {
            reason = firstBroken(form.conditions, context);
            if (!reason) {
                return &form;
            }
        }
    }
    if (!reason) {
        reason = CpuReason{"This NPU lacks a kernel that the operator needs.",
                           fmt::format("It is {}.", context.op.typeName()),
                           "Build it from other operators, or move it to an end of the model."};
    }
    return tl::unexpected(std::move(*reason));
}

} // namespace weir::lower
