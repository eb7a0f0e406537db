#pragma once

#include "compiler/compilation.h"
#include "support/pte_writer.h"

namespace weir::test {

/// A compiled TOSA graph, as ExecuTorch packs it.
[[nodiscard]] pte::Delegate delegateOf(const Compilation& graph);

/// A method that only calls the delegate.
[[nodiscard]] PteMethod methodAround(const pte::Delegate& delegate);

/// Three methods, in this order:
///
///     get_size   no call
///     decode     quantize, a VgfBackend's delegate, graph 3
///     forward    quantize, graph 0, graph 1, dequantize, add, quantize, graph 2, dequantize
///
/// Each graph is a convolution. Those of 0, 1 and 3 have the same inputs and outputs, and that of 2 is larger.
struct SampleProgram {
    explicit SampleProgram(const Settings& settings = {
                               builtInTarget(Accelerator::U55x64, "Ethos_U55_Deep_Embedded", "Shared_Sram")});

    std::vector<SharedCompilation> graphs;
    std::vector<PteMethod> methods;

    [[nodiscard]] PteMethod& forward() { return methods.back(); }
};

} // namespace weir::test
