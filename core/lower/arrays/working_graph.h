#pragma once

#include "lower/arrays/alternative.h"
#include "lower/arrays/loop_nest.h"
#include "lower/arrays/size_guard.h"

namespace weir::lower {

/// The byte that each byte becomes, whatever the two mean as numbers.
using ByteMap = std::array<std::uint8_t, 256>;

/// Copies elements along any number of axes. Passes remove most; the rest become kernels or a DMA at the end.
struct Move {
    ValueId source = none<ValueId>;
    ValueId destination = none<ValueId>;
    Bytes sourceOffset = 0;
    Bytes destinationOffset = 0;
    LoopNest nest; ///< Only the destination's strides may be negative.
    int elementBytes = 1;
    bool isUnsigned = false;
    /// Stands for a memory-only operator that cannot be bypassed, so it stays to be shown as a DMA or a NOP.
    bool isKept = false;
    std::shared_ptr<const ByteMap> map; ///< Applied to each byte on its way.
    /// A kernel that has the same effect as the map without a table or, if there is no map, only clamps or has a
    /// table of 16 bits. A
    /// second input is a scalar, or else the source again.
    std::optional<Compute> kernel;

    [[nodiscard]] bool isPlain() const { return !map && !kernel; }
    [[nodiscard]] Bytes bytes() const;
};

struct WorkingOperation {
    /// Empty once it has been removed. A copy is a lookup: any other is still a move.
    std::variant<std::monostate, Compute, Move, Copy, CpuCall> work;
    std::vector<OperatorId> operators; ///< As in Operation.

    /// Adds operators to those that are fused into the operation.
    void absorb(const std::vector<OperatorId>& others);
};

/// What the passes need to know of one of the model's operators. All but `subgraph` is for those on the CPU.
struct SourceOperator {
    int subgraph = 0;
    std::vector<TensorId> inputs; ///< Some, such as resources, have no value in the graph.
    std::vector<TensorId> outputs;
    bool mustRun = false;        ///< Even if no value that it writes is needed.
    bool hasSideEffects = false; ///< Those of a subgraph keep their order.
};

/// A Graph while it is being built and rewritten: it has moves as well. Its operations are in an order in which they
/// can run.
struct WorkingGraph {
    const Capabilities& capabilities;
    bool conservative = false;
    Behaviours avoided;
    IdVector<ValueId, Value> values;
    std::vector<WorkingOperation> operations;
    SizeGuard sizeGuard;
    IdVector<OperatorId, SourceOperator> sources;
    int tensorCount = 0;
    int subgraphCount = 0;
    bool unfoldsColumns = true;
    /// Whether a product is only begun, since tiles are expected to replace it. The graph is then of no use unless
    /// every `incomplete` value is dead.
    bool expectsTiles = false;
    std::set<ValueId> incomplete;
    double shareOfTiles = 1;      ///< Of the usual number, that each matrix of attention may have.
    Bytes bytesOfTallerTiles = 0; ///< As in Graph.
    bool mayCopyToSaveMemory = true;
    bool hasCopiedToSaveMemory = false;
    bool transposesInTiles = false; ///< Always, and not as an alternative, since the graph's ends are channels-first.
    Alternatives taken;
    std::map<Alternative, Bytes> offered; ///< With the bytes of the tensors that each would concern.

    /// Whether this lowering takes an alternative. Ask only where it would make a difference.
    [[nodiscard]] bool takes(Alternative alternative, Bytes concerned)
    {
        offered[alternative] += concerned;
        return taken.contains(alternative);
    }

    [[nodiscard]] bool avoids(Behaviour behaviour) const { return Avoidance::covers(conservative, avoided, behaviour); }

    /// Whether only the NPU's operations know of a value, so that it may be moved, changed or dropped.
    [[nodiscard]] bool isPrivate(ValueId id) const { return !exists(values[id].exposedAs) && !values[id].constant; }

    /// Whether a move puts all the bytes of one value into another of the same size, in their order.
    [[nodiscard]] bool keepsPlaces(const Move& move) const;

    ValueId addConstant(SharedBlob bytes);
    /// All of a new value, with the size and the format of another view.
    [[nodiscard]] View addValueLike(View view);
    void eraseRemoved();
};

[[nodiscard]] std::vector<ValueId> readsOf(const WorkingOperation& operation);
[[nodiscard]] std::vector<ValueId> writesOf(const WorkingOperation& operation);

/// The operations that write and read a value, in order and without repeats.
struct Uses {
    std::vector<int> writers;
    std::vector<int> readers;
};

[[nodiscard]] IdVector<ValueId, Uses> usesOf(const WorkingGraph& graph);

} // namespace weir::lower
