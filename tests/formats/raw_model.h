#pragma once

#include "formats/package.h"

#include <schema_generated.h>

namespace weir::test {

/// Ways in which other writers' files differ from ours.
struct RawStyle {
    bool oldOpcodeOnly = false;
    bool dataOutside = false;  ///< The constant and the custom options follow the FlatBuffer.
    bool newerField = false;   ///< In the operator's options.
    bool newerOptions = false; ///< A union tag beyond the schema's.
    bool externalBuffer = false;
    bool sparse = false;
    bool dynamicOutput = false;        ///< The output's stated shape is a placeholder.
    std::vector<std::string> metadata; ///< Each entry holds its own name.
};

/// One MUL of an int8 input by the constant {1, 2, 3, 4}, with fused RELU6, and then the custom operator "Mine" with
/// the options {9, 8, 7}. Written with the generated accessors alone.
[[nodiscard]] Blob rawModel(const RawStyle& style);

/// Carries every operator over, with nothing planned.
[[nodiscard]] formats::Package allOnCpu(const Model& model);

} // namespace weir::test
