#pragma once

#include "npu/u55/decode.h"
#include "verify/rules/log.h"

namespace weir::verify {

/// What a stream can address. Regions that alias are one space.
enum class Space : std::uint8_t { Constants, Arena, Cache, Shram, Unbound, Inputs, Outputs };

/// Tensors that the runtime keeps, and where in a region of their own a stream finds them.
using SeparateTensors = std::map<TensorId, ByteRange>;

/// One `ethos-u` operator.
struct Stream {
    int segment = 0;
    const AcceleratorSpec* npu = nullptr;
    std::vector<program::Command> commands;
    std::vector<npu::u55::StreamFault> faults;
    SharedBlob constants; ///< Never null.
    Bytes arenaBytes = 0; ///< Of this operator's own scratch tensor.
    Bytes cacheBytes = 0;
    SeparateTensors separateInputs; ///< Empty unless the payload asks for separate I/O regions.
    SeparateTensors separateOutputs;
    Bytes inputBytes = 0; ///< To the end of the last of those, rounded up as a DMA's length is.
    Bytes outputBytes = 0;

    [[nodiscard]] Space spaceOf(int region) const;
    [[nodiscard]] Bytes sizeOf(Space space) const;
};

/// A compiled model as the runtime sees it.
struct CompiledFile {
    std::vector<Stream> streams;
    std::map<TensorId, Bytes> offsets; ///< In the arena.
    Bytes arenaBytes = 0;              ///< To the end of the scratch tensor or of the last planned tensor.
    Bytes cacheBytes = 0;

    /// Null for an operator that runs on the CPU.
    [[nodiscard]] const Stream* streamOf(OperatorId id) const;
};

[[nodiscard]] Result<CompiledFile> readCompiledFile(const Model& compiled, const Task& task);

/// "the arena", and so on.
[[nodiscard]] std::string_view spaceName(Space space);

/// The place of a command's own word.
[[nodiscard]] inline int wordOf(const program::Command& command)
{
    return command.words.end - 1;
}

} // namespace weir::verify
