#pragma once

#include "verify/compute/stream_simulator.h"
#include "verify/u85/kernels.h"
#include "verify/u85/weights.h"

namespace weir::verify::u85 {

/// Each kernel takes its inputs whole as dense tensors, and computes on those. So a chaining buffer and the
/// accumulators each hold a whole output, and not a block.
class Simulator final : public StreamSimulator {
private:
    void startStream() override;
    bool runKernel(const program::Kernel& kernel) override;

    // Each of these returns false, or null, after it has reported a fault that ends the run.
    bool takeInput(const program::Kernel& kernel, bool isSecond);
    bool startSums(const program::Kernel& kernel);
    const PackedWeights* weightsOf(const program::Kernel& kernel);
    bool accumulate(const KernelRun& run);

    void giveOutput(const program::Kernel& kernel);

    DecodedWeights<WeightOrder> m_weights;
    DenseTensor m_input;
    DenseTensor m_secondInput;
    Results m_results;
    WideTensor m_sums;
    bool m_hasKeptSums = false;
    int m_resultsRegion = program::noRegion; ///< The chaining buffer that `m_results` are, if they are one.
};

} // namespace weir::verify::u85
