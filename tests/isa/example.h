#pragma once

#include "isa/decode.h"
#include "support/cases.h"

namespace weir::test {

/// The stream that docs/hardware/commands.md, section 9, explains word by word: a DMA, a wait and a convolution.
inline isa::Segment exampleSegment()
{
    const auto file = caseNamed("ops/conv_then_tanh").velaFiles().at("u55-128-perf");
    return isa::readProgram(*modelAt(file)).value().segments.at(0);
}

inline isa::Kernel exampleKernel()
{
    return std::get<isa::Kernel>(exampleSegment().commands.at(2).action);
}

} // namespace weir::test
