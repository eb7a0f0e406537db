#pragma once

#include "lower/rule.h"

#include <fmt/core.h>

/// Conditions that several rules share.
namespace weir::lower {

/// More kernels than this for one operator would cost more flash than they save time.
inline constexpr std::int64_t mostKernelsPerOperator = 4096;

/// Whether it does more than compute its outputs from its inputs, so that it must stay and keep its order.
[[nodiscard]] bool hasSideEffects(const Operator& op);

/// Whether it must run even if nothing reads its outputs: for a side effect, or to update a variable tensor.
[[nodiscard]] bool isIndispensable(const Model& graph, const Operator& op);

using Types = std::vector<DataType>;
using Positions = std::vector<std::size_t>;

[[nodiscard]] inline Types quantisedTypes()
{
    return {DataType::Int8, DataType::UInt8, DataType::Int16};
}

/// These inputs and the output have one type, which is among `types`.
[[nodiscard]] Condition sharedType(const Types& types, const Positions& inputs = {0});

/// These inputs have one type, which is among `types`.
[[nodiscard]] Condition inputType(const Types& types, const Positions& inputs = {0});

/// These inputs and the output have one scale each, and int16 a zero point of 0. int32 and bool need none.
[[nodiscard]] Condition singleScales(const Positions& inputs = {0});

/// `what` is the subject of the rule's sentence: "Axes". An omitted input passes.
[[nodiscard]] Condition constantInputs(const std::string& what, const Positions& inputs);

/// The fused activation is a clamp.
[[nodiscard]] Condition clampingActivation();

/// The largest factor that the operator rescales by is one that the hardware can hold.
[[nodiscard]] Condition moderateFactor(const std::function<double(const Site&)>& factorOf);

/// The finding if `isBroken`, and otherwise nothing.
template <typename... Args>
[[nodiscard]] Finding findingIf(bool isBroken, fmt::format_string<Args...> format, Args&&... args)
{
    return isBroken ? Finding(fmt::format(format, std::forward<Args>(args)...)) : std::nullopt;
}

} // namespace weir::lower
