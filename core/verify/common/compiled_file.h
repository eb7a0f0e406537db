#pragma once

#include "program/program.h"
#include "verify/common/findings_log.h"

namespace weir::verify {

class NpuJudge;

inline constexpr Bytes scaleRecordBytes = 10;

/// What a stream can address. Regions that alias are one space.
enum class AddressSpace : std::uint8_t { Constants, Arena, Cache, Shram, Unbound, Inputs, Outputs };

/// Tensors that the runtime keeps, and where in a region of their own a stream finds them.
using SeparateTensors = std::map<TensorId, ByteRange>;

/// A list of commands takes several times the room of their words.
enum class Decoding { Once, ForEachReading };

/// One NPU operator of a compiled file, decoded.
struct CommandStream {
    int segment = 0;
    Accelerator accelerator{};
    std::vector<program::Command> commands;
    std::vector<DecodingFinding> decodingFindings;
    /// If it is set, those two are empty, and this decodes the stream for a visitor. Only the checker accepts that.
    std::function<std::vector<DecodingFinding>(const program::CommandVisitor&)> decodeFor;
    std::vector<TensorId> operands; ///< The activations and state that it reads and writes.
    SharedBlob constants;           ///< Never null.
    Bytes arenaBytes = 0;           ///< Of this operator's own scratch tensor.
    Bytes cacheBytes = 0;
    Bytes shramBytes = 0;           ///< Of the NPU's own memory, into which tables are loaded.
    SeparateTensors separateInputs; ///< Empty unless the payload asks for separate I/O regions.
    SeparateTensors separateOutputs;
    Bytes inputBytes = 0; ///< To the end of the last of those, rounded up as a DMA's length is.
    Bytes outputBytes = 0;

    /// In order. A command lasts only for its visit. Returns the findings that `decodingFindings` lacks.
    std::vector<DecodingFinding> forEachCommand(const program::CommandVisitor& visit) const;

    [[nodiscard]] AddressSpace spaceOf(int region) const;
    [[nodiscard]] Bytes sizeOf(AddressSpace space) const;
};

/// A compiled model as the runtime sees it.
struct CompiledFile {
    const NpuJudge* judge = nullptr; ///< Of the family that its streams are for; null if it has none.
    std::vector<CommandStream> streams;
    std::map<TensorId, Bytes> offsets; ///< In the arena.
    Bytes arenaBytes = 0;              ///< To the end of the scratch tensor or of the last planned tensor.
    Bytes cacheBytes = 0;

    /// Null for an operator that runs on the CPU.
    [[nodiscard]] const CommandStream* streamOf(OperatorId id) const;
};

/// "the arena", and so on.
[[nodiscard]] std::string_view spaceName(AddressSpace space);

/// The place of a command's own word.
[[nodiscard]] inline int wordOf(const program::Command& command)
{
    return command.ownWord();
}

} // namespace weir::verify
