#include "settings/names.h"

#include "base/text.h"
#include "settings/text.h"

#include <limits>

namespace weir {
namespace {

struct NameAndLabel {
    const char* name;
    const char* label;
};

constexpr std::array<NameAndLabel, allMemoryKinds.size()> memoryKindWords = {{
    {"Sram", "SRAM"},
    {"Dram", "DRAM"},
    {"OnChipFlash", "On-chip flash"},
    {"OffChipFlash", "Off-chip flash"},
}};

constexpr std::array<NameAndLabel, allMemoryModes.size()> memoryModeWords = {{
    {"Sram_Only", "SRAM only"},
    {"Shared_Sram", "Shared SRAM"},
    {"Dedicated_Sram", "Dedicated SRAM"},
}};

constexpr std::array<NameAndLabel, allTechniques.size() + 1> techniqueWords = {{
    {"cascades", "Run several operations a few rows at a time"},
    {"forks", "Let a cascade hold forks and joins"},
    {"overlay", "Lay output over input that has been consumed"},
    {"in-place", "Let elementwise operations and copies reuse their input"},
    {"bottom-up", "Run stripes from the last row to the first"},
    {"pipelining", "Issue a cascade's last operation first"},
    {"reordering", "Choose the order of operations for memory"},
    {"dense-layout", "Use NHWC where bricks would pad the depth"},
    {"width-stripes", "Stripe networks of height 1 along their width"},
    {"weight-buffering", "Copy weights to SRAM before they are used"},
    {"prefetch", "Copy weights during earlier layers, and keep those used again"},
    {"block-overlap", "Overlap each kernel with the one before as far as is safe"},
    {"chaining", "Hand results to elementwise operations without memory (U85)"},
    {"fast-weights", "Leave weights all but uncompressed where that is quicker (U85)"},
    {"few-commands", "Spend some SRAM or time to keep long attention's commands few"},
    {"shared-shram", ""},
}};

constexpr std::array<NameAndLabel, allCpuCores.size()> cpuCoreWords = {{
    {"cortex-m55", "Cortex-M55"},
    {"cortex-m85", "Cortex-M85"},
    {"cortex-m33", "Cortex-M33"},
}};

constexpr std::array<NameAndLabel, allPinKinds.size()> pinKindWords = {{
    {"end-cascade", "End the cascade here"},
    {"stripe-height", "Fix the stripe height"},
    {"buffer-weights", "Buffer these weights"},
    {"direct-weights", "Do not buffer these weights"},
    {"keep-on-cpu", "Keep on the CPU"},
}};

template <typename Values>
Result<typename Values::value_type> parseAmong(const Values& values, std::string_view what, std::string_view given)
{
    return chooseName(what, trimmed(given), namesOf(values)).map([&](std::size_t position) {
        return values[position];
    });
}

std::optional<int> smallNumber(std::string_view text)
{
    const auto number = parseInteger(text);
    if (!number || *number < 0 || *number > std::numeric_limits<int>::max()) {
        return std::nullopt;
    }
    return static_cast<int>(*number);
}

} // namespace

std::string nameOf(Accelerator accelerator)
{
    return std::string(specOf(accelerator).name);
}

std::string nameOf(MemoryKind kind)
{
    return memoryKindWords.at(static_cast<std::size_t>(kind)).name;
}

std::string nameOf(MemoryMode mode)
{
    return memoryModeWords.at(static_cast<std::size_t>(mode)).name;
}

std::string nameOf(Strategy strategy)
{
    return std::array{"Size", "Balanced", "Performance"}.at(static_cast<std::size_t>(strategy));
}

std::string nameOf(Technique technique)
{
    return techniqueWords.at(static_cast<std::size_t>(technique)).name;
}

std::string nameOf(CpuCore core)
{
    return cpuCoreWords.at(static_cast<std::size_t>(core)).name;
}

std::string labelOf(CpuCore core)
{
    return cpuCoreWords.at(static_cast<std::size_t>(core)).label;
}

std::string nameOf(PinKind kind)
{
    return pinKindWords.at(static_cast<std::size_t>(kind)).name;
}

std::string labelOf(MemoryKind kind)
{
    return memoryKindWords.at(static_cast<std::size_t>(kind)).label;
}

std::string labelOf(MemoryMode mode)
{
    return memoryModeWords.at(static_cast<std::size_t>(mode)).label;
}

std::string labelOf(Technique technique)
{
    return techniqueWords.at(static_cast<std::size_t>(technique)).label;
}

std::string labelOf(PinKind kind)
{
    return pinKindWords.at(static_cast<std::size_t>(kind)).label;
}

Result<Accelerator> parseAccelerator(std::string_view name)
{
    const std::string lower = lowerCased(trimmed(name));
    if (const auto accelerator = acceleratorNamed("ethos-" + lower)) {
        return *accelerator;
    }
    return parseAmong(allAccelerators, "accelerator", name);
}

Result<MemoryKind> parseMemoryKind(std::string_view name)
{
    return parseAmong(allMemoryKinds, "kind of memory", name);
}

Result<CpuCore> parseCpuCore(std::string_view name)
{
    return parseAmong(allCpuCores, "CPU core", name);
}

Result<Strategy> parseStrategy(std::string_view name)
{
    return parseAmong(allStrategies, "strategy", name);
}

Result<Technique> parseTechnique(std::string_view name)
{
    // Projects and scripts may still name it.
    if (parseAmong(std::array{Technique::SharedShram}, "technique", name)) {
        return Technique::SharedShram;
    }
    return parseAmong(allTechniques, "technique", name);
}

Result<PinKind> parsePinKind(std::string_view name)
{
    return parseAmong(allPinKinds, "kind of pin", name);
}

Result<bool> parseIsCop2(std::string_view name)
{
    return chooseName("format", name, {"COP1", "COP2"}).map([](std::size_t position) { return position == 1; });
}

Result<Bytes> parseTensorAlignment(std::string_view text)
{
    return parseByteSize(text).and_then([](Bytes bytes) -> Result<Bytes> {
        constexpr Bytes largest = Bytes{1} << 20;
        if (bytes < alignment || bytes > largest || (bytes & (bytes - 1)) != 0) {
            return fail("{} is not a power of two from {} to {}", bytes, alignment, largest);
        }
        return bytes;
    });
}

std::vector<std::string> opCodeNames()
{
    // The format numbers its operators without gaps, and only a known one has a name that reads back.
    std::vector<std::string> names;
    for (int code = 0; opCodeNamed(nameOf(static_cast<OpCode>(code))) == static_cast<OpCode>(code); ++code) {
        names.push_back(nameOf(static_cast<OpCode>(code)));
    }
    return names;
}

Result<OpCode> parseOpCode(std::string_view name)
{
    return chooseName("operator", trimmed(name), opCodeNames()).map([](std::size_t code) {
        return static_cast<OpCode>(code);
    });
}

std::string spellPin(const Pin& pin)
{
    const std::string text = fmt::format("{}:{}", nameOf(pin.kind), indexOf(pin.op));
    return pin.kind == PinKind::StripeHeight ? fmt::format("{}:{}", text, pin.rows) : text;
}

Result<Pin> parsePin(std::string_view text)
{
    auto next = [rest = text]() mutable {
        const std::string_view field = rest.substr(0, rest.find(':'));
        rest.remove_prefix(std::min(field.size() + 1, rest.size()));
        return field;
    };
    const auto kind = parsePinKind(next());
    if (!kind) {
        return fail(kind.error());
    }
    const bool hasRows = *kind == PinKind::StripeHeight;
    const auto op = smallNumber(next());
    const auto rows = hasRows ? smallNumber(next()) : 0;
    if (!op || !rows || (hasRows && *rows == 0) || !next().empty()) {
        return fail("{} is not a pin; write {}:OPERATOR{}", inQuotes(text), nameOf(*kind), hasRows ? ":ROWS" : "");
    }
    return Pin{.kind = *kind, .op = static_cast<OperatorId>(*op), .rows = *rows};
}

} // namespace weir
