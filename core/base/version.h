#pragma once

#include <string_view>

namespace weir {

/// Such as "0.1.0".
[[nodiscard]] std::string_view version();

} // namespace weir
