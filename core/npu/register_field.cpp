#include "npu/register_field.h"

#include "base/invariant.h"

#include <fmt/core.h>

namespace weir::npu {

std::string_view Field::choice(std::int64_t number) const
{
    std::string_view rest = choices;
    for (; number > 0; --number) {
        const std::size_t bar = rest.find('|');
        if (bar == std::string_view::npos) {
            return {};
        }
        rest.remove_prefix(bar + 1);
    }
    return rest.substr(0, rest.find('|'));
}

void Field::refuse(std::int64_t number) const
{
    breakInvariant(fmt::format("{} does not fit the {}-bit register field '{}'", number, bits, name));
}

} // namespace weir::npu
