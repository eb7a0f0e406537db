#include "verify/read_file.h"

#include "formats/formats.h"
#include "npu/payload.h"
#include "npu/read_program.h"
#include "verify/families.h"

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

Result<CompiledFile> readCompiledFile(const Model& compiled, const Task& task, Decoding decoding)
{
    Result<formats::Package> package = formats::readPackage(compiled);
    const auto checkLength = [&](const formats::Package& read) {
        // The bound is on the memory for lists of commands.
        return decoding == Decoding::Once || compiled.ptePart ? npu::checkStreamsAreReadable(read) : Result<>();
    };
    if (const Result<> readable = package.and_then(checkLength); !readable) {
        return fail(readable.error());
    }
    CompiledFile file{
        .offsets = std::move(package->offsets), .arenaBytes = package->arenaBytes, .cacheBytes = package->fastBytes};
    bool separatesIo = false;
    for (const OperatorId id : compiled.operators.ids()) {
        task.checkpoint();
        const formats::PackageStep& step = package->steps[indexOf(id)];
        if (exists(step.cpuOperator)) {
            continue;
        }
        Result<npu::Payload> payload = npu::readPayload(*step.payload);
        if (!payload) {
            return fail("Cannot read {}: {}.", npu::streamPhrase(compiled, id), payload.error().message);
        }
        const NpuJudge& judge = judgeOf(payload->accelerator);
        if (file.judge != nullptr && file.judge != &judge) {
            return fail("The ethos-u operator #{} is for another family of NPU than those before it.", indexOf(id));
        }
        file.judge = &judge;
        CommandStream& stream =
            file.streams.emplace_back(CommandStream{.segment = indexOf(id),
                                                    .accelerator = payload->accelerator,
                                                    .operands = step.inputs,
                                                    .constants = step.constants ? step.constants : share({}),
                                                    .arenaBytes = step.arenaBytes,
                                                    .cacheBytes = file.cacheBytes});
        stream.operands.insert(stream.operands.end(), step.outputs.begin(), step.outputs.end());
        judge.decode(std::move(payload->words), compiled.ptePart ? Decoding::Once : decoding, stream);
        if (compiled.ptePart) {
            stream.cacheBytes = npu::cacheBytesReachedBy(stream.commands);
            file.cacheBytes = std::max(file.cacheBytes, stream.cacheBytes);
        }
        if (payload->separateIo) {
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
