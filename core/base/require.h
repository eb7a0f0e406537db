#pragma once

#include "base/result.h"

/// Deep code states what it needs of its input, and a caller further up turns the first unmet need into a Result.
namespace weir {

/// What require() throws. It never leaves attempt().
struct UnmetRequirement : std::exception {
    explicit UnmetRequirement(std::string why) : reason(std::move(why)) {}
    std::string reason;
};

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args)
{
    throw UnmetRequirement(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args)
{
    if (!holds) [[unlikely]] {
        refuse(format, std::forward<Args>(args)...);
    }
}

/// The value of `work`, or the first requirement that it did not meet.
template <typename Work>
[[nodiscard]] auto attempt(const Work& work) -> Result<decltype(work())>
{
    try {
        if constexpr (std::is_void_v<decltype(work())>) {
            work();
            return {};
        } else {
            return work();
        }
    } catch (const UnmetRequirement& unmet) {
        return fail(Error{unmet.reason});
    }
}

} // namespace weir
