#pragma once

#include "lower/allowance.h"
#include "lower/filters.h"
#include "lower/lattice.h"

namespace weir::lower {

/// The byte that each byte becomes, whatever the two mean as numbers.
using ByteMap = std::array<std::uint8_t, 256>;

/// Copies elements along any number of axes. Rewrites remove most; the rest become kernels or a DMA at the end.
struct Move {
    ValueId source = none<ValueId>;
    ValueId destination = none<ValueId>;
    Bytes sourceOffset = 0;
    Bytes destinationOffset = 0;
    Lattice lattice; ///< Only the destination's strides may be negative.
    int elementBytes = 1;
    bool isUnsigned = false;
    /// Stands for a memory-only operator that cannot be bypassed, so it stays to be shown as a DMA or a NOP.
    bool isKept = false;
    std::shared_ptr<const ByteMap> map; ///< Applied to each byte on its way.
    /// A kernel that has the same effect as the map without a table or, if there is no map, only clamps.
    std::optional<Compute> kernel;

    [[nodiscard]] bool isPlain() const { return !map && !kernel; }
    [[nodiscard]] Bytes bytes() const;
};

struct Step {
    std::variant<std::monostate, Compute, Move, CpuCall> work; ///< Empty once it has been removed.
    std::vector<OperatorId> operators;                         ///< As in Operation.

    /// Adds operators to those that are fused into the step.
    void absorb(const std::vector<OperatorId>& others);
};

/// A Graph while it is being rewritten. Steps are in an order in which they can run.
struct Draft {
    IdVector<ValueId, Value> values;
    std::vector<Step> steps;
    Allowance allowance;

    /// Whether only the NPU's steps know of a value, so that it may be moved, changed or dropped.
    [[nodiscard]] bool isPrivate(ValueId id) const { return !exists(values[id].exposedAs) && !values[id].constant; }

    /// Whether a move puts all the bytes of one value into another of the same size, in their order.
    [[nodiscard]] bool keepsPlaces(const Move& move) const;

    ValueId addConstant(SharedBlob bytes);
    void eraseEmptySteps();
};

[[nodiscard]] std::vector<ValueId> readsOf(const Step& step);
[[nodiscard]] std::vector<ValueId> writesOf(const Step& step);

/// The steps that write and read a value, in order and without repeats.
struct Uses {
    std::vector<int> writers;
    std::vector<int> readers;
};

[[nodiscard]] IdVector<ValueId, Uses> usesOf(const Draft& draft);

} // namespace weir::lower
