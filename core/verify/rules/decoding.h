#pragma once

#include "npu/decoded_stream.h"
#include "verify/common/compiled_file.h"

namespace weir::verify {

using StreamDecoder = npu::DecodedStream (*)(std::span<const std::uint32_t>, Accelerator,
                                             const program::CommandVisitor&);

/// Sets a stream's `commands` and `decodingFindings`, or else its `decodeFor`.
void decodeWith(StreamDecoder decoder, std::vector<std::uint32_t> words, Decoding decoding, CommandStream& stream);

/// Reports all that decoding finds, and visits each command with the log at its word.
void checkEachCommand(const CommandStream& stream, FindingsLog& log, const program::CommandVisitor& check);

/// Reports those of the findings that matter to a simulation. Returns whether the commands can be simulated.
bool reportForSimulation(const CommandStream& stream, FindingsLog& log);

} // namespace weir::verify
