#pragma once

#include "npu/decoded_stream.h"
#include "verify/common/compiled_file.h"

namespace weir::verify {

/// Sets a stream's `commands` and `decodingFindings`.
void takeDecoded(npu::DecodedStream decoded, CommandStream& stream);

/// Reports those of the findings that matter to a simulation. Returns whether the commands can be simulated.
bool reportForSimulation(const CommandStream& stream, FindingsLog& log);

} // namespace weir::verify
