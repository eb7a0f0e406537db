#pragma once

#include <source_location>
#include <stdexcept>
#include <string_view>

namespace weir {

/// A bug in Weir, never the fault of the input. `weirc` exits with 70.
class BrokenInvariant : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

[[noreturn]] void breakInvariant(std::string_view what, std::source_location where = std::source_location::current());

/// Checked in release builds too, since a wrong NPU command fails silently.
inline void ensure(bool holds, const char* what, std::source_location where = std::source_location::current())
{
    if (!holds) [[unlikely]] {
        breakInvariant(what, where);
    }
}

} // namespace weir
