#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>

namespace weir::lower {

/// More kernels than this for one operator would cost more flash than they save time.
inline constexpr std::int64_t mostKernelsPerOperator = 4096;

/// What keeps an operator off the NPU, as a sentence that names the offending value; nothing if all is well.
using Finding = std::optional<std::string>;

/// The finding if `isBroken`, and otherwise nothing.
template <typename... Args>
[[nodiscard]] Finding findingIf(bool isBroken, fmt::format_string<Args...> format, Args&&... args)
{
    return isBroken ? Finding(fmt::format(format, std::forward<Args>(args)...)) : std::nullopt;
}

} // namespace weir::lower
