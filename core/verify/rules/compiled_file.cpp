#include "verify/rules/compiled_file.h"

#include "formats/formats.h"
#include "npu/payload.h"
#include "npu/read_program.h"

#include <algorithm>

namespace weir::verify {
namespace {

/// Returns the size of their region.
Bytes listSeparately(const Model& compiled, const std::map<TensorId, Bytes>& plan, const std::vector<TensorId>& ids,
                     SeparateTensors& tensors)
{
    Bytes end = 0;
    for (const TensorId id : ids) {
        if (const auto offset = plan.find(id); offset != plan.end() && !compiled.tensors[id].isVariable) {
            tensors[id] = {offset->second, offset->second + compiled.tensors[id].bytes()};
            end = std::max(end, tensors[id].end);
        }
    }
    return roundUp(end, alignment);
}

} // namespace

Space Stream::spaceOf(int region) const
{
    constexpr int shramBit = 0x100;
    switch (region) {
    case program::constantsRegion: return Space::Constants;
    case program::arenaRegion: return Space::Arena;
    case program::cacheRegion: return cacheBytes > 0 ? Space::Cache : Space::Arena;
    case program::inputRegion: return inputBytes > 0 ? Space::Inputs : Space::Unbound;
    case program::outputRegion: return outputBytes > 0 ? Space::Outputs : Space::Unbound;
    default: return (region & shramBit) != 0 ? Space::Shram : Space::Unbound;
    }
}

Bytes Stream::sizeOf(Space space) const
{
    switch (space) {
    case Space::Constants: return std::ssize(*constants);
    case Space::Arena: return arenaBytes;
    case Space::Cache: return cacheBytes;
    case Space::Shram: return npu->banks * program::bankBytes;
    case Space::Inputs: return inputBytes;
    case Space::Outputs: return outputBytes;
    case Space::Unbound: break;
    }
    return 0;
}

const Stream* CompiledFile::streamOf(OperatorId id) const
{
    const auto found = std::ranges::lower_bound(streams, indexOf(id), {}, &Stream::segment);
    return found != streams.end() && found->segment == indexOf(id) ? &*found : nullptr;
}

std::string_view spaceName(Space space)
{
    static constexpr std::array<std::string_view, 7> names = {
        "the constants",    "the arena",        "the SRAM cache",   "SHRAM",
        "a region above 2", "the input region", "the output region"};
    return names[static_cast<std::size_t>(space)];
}

Result<CompiledFile> readCompiledFile(const Model& compiled, const Task& task)
{
    Result<formats::Package> package = formats::readPackage(compiled);
    if (const Result<> readable = package.and_then(npu::checkStreamsAreReadable); !readable) {
        return fail(readable.error());
    }
    CompiledFile file{{}, std::move(package->offsets), package->arenaBytes, package->fastBytes};
    bool separatesIo = false;
    for (const OperatorId id : compiled.operators.ids()) {
        task.checkpoint();
        const formats::PackageStep& step = package->steps[indexOf(id)];
        if (exists(step.cpuOperator)) {
            continue;
        }
        const Result<npu::Payload> payload = npu::readPayload(*step.payload);
        if (!payload) {
            return fail("Cannot read the ethos-u operator #{}: {}.", indexOf(id), payload.error().message);
        }
        npu::u55::DecodedStream decoded = npu::u55::decodeStream(payload->words, payload->accelerator);
        file.streams.push_back({indexOf(id), &specOf(payload->accelerator), std::move(decoded.commands),
                                std::move(decoded.faults), step.constants ? step.constants : share({}), step.arenaBytes,
                                file.cacheBytes});
        if (Stream& stream = file.streams.back(); payload->separateIo) {
            stream.inputBytes = listSeparately(compiled, file.offsets, step.inputs, stream.separateInputs);
            stream.outputBytes = listSeparately(compiled, file.offsets, step.outputs, stream.separateOutputs);
            separatesIo = true;
        }
    }
    if (separatesIo) {
        std::erase_if(file.offsets, [&](const auto& entry) { return !compiled.tensors[entry.first].isVariable; });
    }
    for (const auto& [tensor, offset] : file.offsets) {
        file.arenaBytes = std::max(file.arenaBytes, offset + compiled.tensors[tensor].bytes());
    }
    return file;
}

} // namespace weir::verify
