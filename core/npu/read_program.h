#pragma once

#include "formats/package.h"
#include "program/program.h"

namespace weir::npu {

/// For a message: "the ethos-u operator #3", or "delegate 1".
[[nodiscard]] std::string streamPhrase(const Model& compiled, OperatorId id);

/// Fails if there are more commands than can be held. Operators may share a stream, so a small file can have very many.
[[nodiscard]] Result<> checkStreamsAreReadable(const formats::Package& package);

/// How much of region 2 the commands reach, for a file that does not say: an ExecuTorch program.
[[nodiscard]] Bytes cacheBytesReachedBy(const std::vector<program::Command>& commands);

/// The program of a compiled model, ours or Vela's. It has no notes. Fails if a stream is too damaged to describe;
/// one that merely breaks a rule of the hardware is read.
[[nodiscard]] Result<program::Program> readProgram(const formats::Package& package, const Model& model);

/// The same, from the model's own package.
[[nodiscard]] Result<program::Program> readProgram(const Model& compiled);

} // namespace weir::npu
