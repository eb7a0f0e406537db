#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir {

/// A user's text as valid UTF-8 on one line, which cannot steer a terminal: control characters and stray bytes become
/// '?'.
[[nodiscard]] std::string printable(std::string_view text);

/// Printable, in single quotes, and cut short if it is long: for a message.
[[nodiscard]] std::string inQuotes(std::string_view text);

/// "1 layer", "2 layers".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);

} // namespace weir
