#include "settings/names.h"
#include "settings/text.h"

namespace weir {

Result<OpCode> parseOpCode(std::string_view name)
{
    // The format numbers its operators without gaps, and only a known one has a name that reads back.
    std::vector<std::string> names;
    for (int code = 0; opCodeNamed(nameOf(static_cast<OpCode>(code))) == static_cast<OpCode>(code); ++code) {
        names.push_back(nameOf(static_cast<OpCode>(code)));
    }
    return chooseName("operator", trimmed(name), names).map([](std::size_t code) { return static_cast<OpCode>(code); });
}

} // namespace weir
