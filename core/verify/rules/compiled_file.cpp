#include "verify/rules/compiled_file.h"

#include "isa/payload.h"
#include "tflite/container.h"

namespace weir::verify {

Space Stream::spaceOf(int region) const
{
    constexpr int shramBit = 0x100;
    switch (region) {
    case isa::constantsRegion: return Space::Constants;
    case isa::arenaRegion: return Space::Arena;
    case isa::cacheRegion: return cacheBytes > 0 ? Space::Cache : Space::Arena;
    default: return (region & shramBit) != 0 ? Space::Shram : Space::Unbound;
    }
}

Bytes Stream::sizeOf(Space space) const
{
    switch (space) {
    case Space::Constants: return std::ssize(*constants);
    case Space::Arena: return arenaBytes;
    case Space::Cache: return cacheBytes;
    case Space::Shram: return npu->banks * isa::bankBytes;
    case Space::Unbound: break;
    }
    return 0;
}

std::string_view spaceName(Space space)
{
    static constexpr std::array<std::string_view, 5> names = {"the constants", "the arena", "the SRAM cache", "SHRAM",
                                                              "a region above 2"};
    return names[static_cast<std::size_t>(space)];
}

Result<CompiledFile> readCompiledFile(const Model& compiled, const Task& task)
{
    Result<tflite::Container> container =
        isa::checkStreamsAreReadable(compiled).and_then([&] { return tflite::readContainer(compiled); });
    if (!container) {
        return fail(container.error());
    }
    CompiledFile file{{}, std::move(container->offsets), container->arenaBytes, container->fastBytes};
    for (const auto& [tensor, offset] : file.offsets) {
        file.arenaBytes = std::max(file.arenaBytes, offset + compiled.tensors[tensor].bytes());
    }
    for (const OperatorId id : compiled.operators.ids()) {
        task.checkpoint();
        const tflite::ContainerStep& step = container->steps[indexOf(id)];
        if (exists(step.cpuOperator)) {
            continue;
        }
        const Result<isa::Payload> payload = isa::readPayload(step.payload);
        if (!payload) {
            return fail("Cannot read the ethos-u operator #{}: {}.", indexOf(id), payload.error().message);
        }
        constexpr std::size_t scratchInput = 2;
        isa::DecodedStream decoded = isa::decodeStream(payload->words, payload->accelerator);
        file.streams.push_back({indexOf(id), &specOf(payload->accelerator), std::move(decoded.commands),
                                std::move(decoded.faults), step.constants ? step.constants : share({}),
                                compiled.tensors[compiled.operators[id].input(scratchInput)].bytes(), file.cacheBytes});
    }
    return file;
}

} // namespace weir::verify
