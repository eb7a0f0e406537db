#pragma once

#include "program/program.h"

namespace weir::npu {

/// Something in a stream's words that its commands cannot express.
struct StreamFault {
    enum class Kind {
        Format,       ///< An unknown or unfinished command, a missing STOP, or a register that was never written.
        FieldRange,   ///< Bits outside a field, or a value without a meaning.
        ParallelMode, ///< Not set to the accelerator's cores.
        Untested,     ///< A setting that is defined, but that no known stream has.
        BrokenRule,   ///< Another of the family's rules, which only the words show.
    };
    Kind kind = Kind::Format;
    int word = 0;
    std::string detail;
    bool isLargeTile = false; ///< Untested, and without a detail: a tile exceeds its box as no known stream's does.
    std::string_view rule;    ///< For a broken rule, its name.
};

struct DecodedStream {
    /// Each one's words run from the end of the one before up to its own word. Tiles are cut down to the box, and
    /// those that are not used have base 0.
    std::vector<program::Command> commands;
    std::vector<StreamFault> faults; ///< In the order of their words; large tiles aside, only a hundred of a kind.
};

} // namespace weir::npu
