#pragma once

#include <string>
#include <string_view>

namespace weir::analyse {

/// Valid UTF-8 on one line: control characters and stray bytes become '?'.
[[nodiscard]] std::string printable(std::string_view text);

} // namespace weir::analyse
