#pragma once

#include "model/model.h"

#include <optional>

namespace weir::cpu {

enum class KernelSet { Reference, CmsisNn };

/// What one operator's kernel takes from the arena. The lists are in the order in which it asks.
struct KernelMemory {
    Bytes options = 0;
    Bytes state = 0;
    std::vector<Bytes> kept;
    std::vector<Bytes> workBuffers; ///< Live only while it runs.
    Bytes borrowed = 0;             ///< Only while it prepares.
};

/// Nothing if the kernel is not known, or its operands make no sense. A resource variable is not any one kernel's.
[[nodiscard]] std::optional<KernelMemory> kernelMemoryOf(const Model& model, OperatorId id, KernelSet kernels);

} // namespace weir::cpu
