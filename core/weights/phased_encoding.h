#pragma once

#include "program/phases.h"
#include "weights/encoding.h"

#include <functional>

namespace weir::weights {

/// Encodes some output channels of one phase, for a kernel with this window that makes just those.
using EncodePhase = std::function<SharedEncoding(const Filter&, const program::Window&)>;

/// Each phase of each `granule` channels has streams of its own.
[[nodiscard]] SharedEncoding encodeInPhases(const Filter& filter, const program::Window& window,
                                            program::PhaseSteps steps, int granule, const EncodePhase& encodePhase);

} // namespace weir::weights
