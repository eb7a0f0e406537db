#pragma once

#include "verify/compute/stream_simulator.h"
#include "verify/u55/kernels.h"
#include "verify/u55/weight_order.h"

namespace weir::verify::u55 {

/// Each kernel loads its inputs whole into dense tensors, computes on those, and stores its output.
class Simulator final : public StreamSimulator {
private:
    using Weights = DecodedWeights<std::array<WeightOrder, 2>>;

    void loadInput(const program::Kernel& kernel, bool isSecond);
    const PackedWeights* weightsOf(const program::Kernel& kernel);
    std::vector<ChannelScale> scalesOf(const program::Kernel& kernel);
    bool runKernel(const program::Kernel& kernel) override;

    Weights m_weights;
    DenseTensor m_input;
    DenseTensor m_secondInput;
    DenseTensor m_output;
};

} // namespace weir::verify::u55
