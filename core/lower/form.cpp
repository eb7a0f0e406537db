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

Sentence windowRule(program::KernelKind kind)
{
    const bool isFilter = program::hasWeights(kind);
    return {"The window must be at most {} on its shorter side and {} in area, pad by at most {}, span at most {} "
            "channels and take at most {} kernels.",
            isFilter ? &Capabilities::maxFilterHeight : &Capabilities::maxPoolHeight,
            isFilter ? &Capabilities::maxFilterArea : &Capabilities::maxPoolArea,
            &Capabilities::maxPadBefore,
            &Capabilities::maxSize,
            [](const Capabilities&) { return mostKernelsPerOperator; }};
}

CpuReason reasonWithoutForm(std::string_view typeName)
{
    return {"This NPU lacks a kernel that the operator needs.", fmt::format("It is {}.", typeName),
            "Build it from other operators, or move it to an end of the model."};
}

} // namespace weir::lower
