#pragma once

#include "formats/tflite/wire.h"
#include "model/model.h"

#include <variant>

namespace weir::tflite {

using OptionMember = std::variant<int Options::*, float Options::*, bool Options::*, PaddingMode Options::*,
                                  FusedActivation Options::*, DataType Options::*>;

/// NONE for an operator whose options are empty, or mean nothing to Weir.
[[nodiscard]] wire::BuiltinOptions optionsTagOf(OpCode code);

/// Where a field of an options table is kept; null for one that Weir does not act on.
[[nodiscard]] const OptionMember* optionMemberOf(std::string_view field);

/// Like the runtimes, this ignores a table that belongs to another operator.
[[nodiscard]] Options readOptions(OpCode code, const wire::Operator& stored);

} // namespace weir::tflite
