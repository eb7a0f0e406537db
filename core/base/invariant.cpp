#include "base/invariant.h"

#include <fmt/core.h>

namespace weir {

void breakInvariant(std::string_view what, std::source_location where)
{
    const std::string_view path = where.file_name();
    throw BrokenInvariant(fmt::format("{} ({}:{})", what, path.substr(path.find_last_of("/\\") + 1), where.line()));
}

} // namespace weir
