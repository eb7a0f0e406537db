#include "verify/common/compiled_file.h"

#include <algorithm>

namespace weir::verify {

std::vector<DecodingFinding> CommandStream::forEachCommand(const program::CommandVisitor& visit) const
{
    if (decodeFor) {
        return decodeFor(visit);
    }
    std::ranges::for_each(commands, visit);
    return {};
}

AddressSpace CommandStream::spaceOf(int region) const
{
    constexpr int shramBit = 0x100;
    switch (region) {
    case program::constantsRegion: return AddressSpace::Constants;
    case program::arenaRegion: return AddressSpace::Arena;
    case program::cacheRegion: return cacheBytes > 0 ? AddressSpace::Cache : AddressSpace::Arena;
    case program::inputRegion: return inputBytes > 0 ? AddressSpace::Inputs : AddressSpace::Unbound;
    case program::outputRegion: return outputBytes > 0 ? AddressSpace::Outputs : AddressSpace::Unbound;
    default: return (region & shramBit) != 0 ? AddressSpace::Shram : AddressSpace::Unbound;
    }
}

Bytes CommandStream::sizeOf(AddressSpace space) const
{
    switch (space) {
    case AddressSpace::Constants: return std::ssize(*constants);
    case AddressSpace::Arena: return arenaBytes;
    case AddressSpace::Cache: return cacheBytes;
    case AddressSpace::Shram: return shramBytes;
    case AddressSpace::Inputs: return inputBytes;
    case AddressSpace::Outputs: return outputBytes;
    case AddressSpace::Unbound: break;
    }
    return 0;
}

const CommandStream* CompiledFile::streamOf(OperatorId id) const
{
    const auto found = std::ranges::lower_bound(streams, indexOf(id), {}, &CommandStream::segment);
    return found != streams.end() && found->segment == indexOf(id) ? &*found : nullptr;
}

std::string_view spaceName(AddressSpace space)
{
    static constexpr std::array<std::string_view, 7> names = {
        "the constants",    "the arena",        "the SRAM cache",   "SHRAM",
        "a region above 2", "the input region", "the output region"};
    return names[static_cast<std::size_t>(space)];
}

} // namespace weir::verify
