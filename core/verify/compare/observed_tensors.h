#pragma once

#include "verify/runtime/simulated_runtime.h"

namespace weir::verify {

/// Looks for the source model's tensors among all that a compiled model reads and writes.
class ObservedTensors {
public:
    struct ObservedKernel {
        int segment = 0;
        int word = 0;
        Extent size;
        int elementBytes = 1;
        std::vector<TensorId> read;    ///< The tensors that one of its inputs is part of.
        std::vector<TensorId> written; ///< Likewise for its output.
    };

    /// `expected` has run the source model, and must keep its values.
    ObservedTensors(const Model& source, const SimulatedRuntime& expected);

    void observe(const KernelOperand& operand);
    void observeWhole(BlobView bytes);

    /// Whether all of the tensor has been seen with its right values.
    [[nodiscard]] bool isReproduced(TensorId id) const;
    [[nodiscard]] const std::vector<ObservedKernel>& kernels() const { return m_kernels; }

private:
    struct SoughtTensor {
        TensorId id;
        BlobView bytes;
        int elementBytes;
        int width;
        int depth;
        std::vector<bool> isSeen; ///< For each element.
    };

    bool seek(SoughtTensor& tensor, BlobView box, Extent size, int width, int depth);
    bool matchesAt(SoughtTensor& tensor, BlobView box, Extent size, std::int64_t first, int width, int depth);

    std::vector<SoughtTensor> m_sought;
    std::map<TensorId, std::size_t> m_positions;
    std::vector<ObservedKernel> m_kernels;
    std::vector<TensorId> m_read;
    std::int64_t m_effortLeft = 2'000'000'000;
};

} // namespace weir::verify
