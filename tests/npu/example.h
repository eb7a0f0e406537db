#pragma once

#include "formats/formats.h"
#include "npu/read_program.h"
#include "support/cases.h"

namespace weir::test {

/// The stream that docs/hardware/commands.md, section 9, explains word by word: a DMA, a wait and a convolution.
inline program::Segment exampleSegment()
{
    const auto file = caseNamed("ops/conv_then_tanh").velaFiles().at("u55-128-perf");
    return npu::readProgram(*modelAt(file)).value().segments.at(0);
}

inline program::Kernel exampleKernel()
{
    return std::get<program::Kernel>(exampleSegment().commands.at(2).action);
}

} // namespace weir::test
