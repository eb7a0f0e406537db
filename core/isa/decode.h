#pragma once

#include "base/result.h"
#include "isa/program.h"

namespace weir::isa {

/// Something in a stream's words that its commands cannot express.
struct StreamFault {
    enum class Kind {
        Format,       ///< An unknown or unfinished command, a missing STOP, or a register that was never written.
        FieldRange,   ///< Bits outside a field, or a value without a meaning.
        ParallelMode, ///< Not set to the accelerator's cores.
        Untested,     ///< A setting that is defined, but that no known stream has.
    };
    Kind kind = Kind::Format;
    int word = 0;
    std::string detail;
    bool isLargeTile = false; ///< Untested, and without a detail: a tile exceeds its box as no known stream's does.
};

struct DecodedStream {
    /// Each one's words run from the end of the one before up to its own word. Tiles are cut down to the box, and
    /// those that are not used have base 0.
    std::vector<Command> commands;
    std::vector<StreamFault> faults; ///< In the order of their words; large tiles aside, only a hundred of a kind.
};

/// Decodes as much as can be, whatever the words are.
[[nodiscard]] DecodedStream decodeStream(std::span<const std::uint32_t> words, Accelerator accelerator);

/// Fails if a model has streams outside its main subgraph, or more commands than can be held. Operators may share a
/// stream, so a small file can have very many.
[[nodiscard]] Result<> checkStreamsAreReadable(const Model& compiled);

/// The program of a compiled model, ours or Vela's. It has no notes. Fails if a stream is too damaged to describe;
/// one that merely breaks a rule of the hardware is read.
[[nodiscard]] Result<Program> readProgram(const Model& compiled);

} // namespace weir::isa
