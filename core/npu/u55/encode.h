#pragma once

#include "npu/payload.h"
#include "program/program.h"

namespace weir::npu::u55 {

enum class RegisterWrites {
    Fewest, ///< A register whose value does not matter keeps its old one, as some of Vela's do.
    All,    ///< Every register gets the kernel's own value: for `conservative`.
};

/// Fills in `segment.words` and each command's range of them. It writes only the registers that change.
///
/// The register writes of an operation go ahead of the waits before it, so that they are read while the NPU is still
/// busy. They then count among the words of the first of those waits.
void encode(program::Segment& segment, Accelerator accelerator, RegisterWrites writes = RegisterWrites::Fewest);

} // namespace weir::npu::u55
