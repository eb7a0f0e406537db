#include "npu/u55/registers.h"

#include "base/invariant.h"

#include <fmt/core.h>

namespace weir::npu::u55 {

using namespace program;

namespace {

constexpr std::uint32_t opcodeMask = 0x3FF;
constexpr std::uint32_t longBit = 0x4000;
constexpr std::uint8_t noCode = 0xFF;

constexpr std::size_t slotOf(std::uint32_t word)
{
    return (word & opcodeMask) * 2 + ((word & longBit) != 0 ? 1 : 0);
}

constexpr auto codesBySlot = [] {
    std::array<std::uint8_t, 2 * (opcodeMask + 1)> codes{};
    codes.fill(noCode);
    for (const CodeSpec& spec : codeTable) {
        codes[slotOf(spec.bits)] = static_cast<std::uint8_t>(spec.code);
    }
    return codes;
}();

constexpr bool tableFollowsEnum()
{
    for (std::size_t i = 0; i < codeCount; ++i) {
        if (codesBySlot[slotOf(codeTable[i].bits)] != i) {
            return false;
        }
    }
    return true;
}
static_assert(tableFollowsEnum());

} // namespace

std::optional<Code> codeOf(std::uint32_t word)
{
    const std::uint8_t code = codesBySlot[slotOf(word)];
    if (code == noCode || (word & 0xFFFF & ~(opcodeMask | longBit)) != 0) {
        return std::nullopt;
    }
    return static_cast<Code>(code);
}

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

} // namespace weir::npu::u55
