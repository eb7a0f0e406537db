#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <string>

namespace weir {

/// Bad input, in words for the user: the place, the cause and, where there is one, the remedy.
struct Error {
    std::string message;
};

template <typename T = void>
using Result = tl::expected<T, Error>;

template <typename... Args>
[[nodiscard]] tl::unexpected<Error> fail(fmt::format_string<Args...> format, Args&&... args)
{
    return tl::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

/// Hands on the error of a failed result of another type.
[[nodiscard]] inline tl::unexpected<Error> fail(Error error)
{
    return tl::unexpected(std::move(error));
}

} // namespace weir
