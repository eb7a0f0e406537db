#pragma once

#include <string_view>

namespace weir::app {

/// Whether a released Weir had `flag` in `command`, such as "weirc sweep". Scripts cut those flags short, so a newer
/// flag never takes a prefix from one.
[[nodiscard]] bool isReleasedFlag(std::string_view command, std::string_view flag);

} // namespace weir::app
