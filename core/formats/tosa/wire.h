#pragma once

#include "formats/reading.h"
#include "model/tosa.h"

#include <tosa_generated.h>

// Private to this folder, since the generated accessors are slow to compile. All of these refuse as require() does.
namespace weir::tosa {

using formats::bytesIn;

[[nodiscard]] DataType typeFrom(wire::DType stored);
[[nodiscard]] Op opFrom(std::uint32_t number);

/// `type` is that of the operator's first input.
[[nodiscard]] Attributes attributesOf(const wire::Operator& stored, DataType type);

} // namespace weir::tosa
