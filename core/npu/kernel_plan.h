#pragma once

#include "program/command.h"
#include "program/phases.h"

#include <vector>

/// What the scheduler asks an NPU about one kernel, and what it is told.
namespace weir::npu {

struct OperandQuery {
    int region = program::arenaRegion; ///< It also tells of a chained operand, and of sums that are kept.
    int elementBytes = 1;
    program::Layout layout = program::Layout::Nhwc;
    Bytes strideX = 0;

    friend constexpr auto operator<=>(const OperandQuery&, const OperandQuery&) = default;
};

/// An elementwise kernel that follows another in a chain.
struct LinkQuery {
    program::KernelKind kind = program::KernelKind::Add;
    OperandQuery operand; ///< The one that is not handed on, whose elements are as large as those that are.
    program::Broadcast broadcast;

    friend constexpr auto operator<=>(const LinkQuery&, const LinkQuery&) = default;
};

/// What a filter's values allow, besides the standard format.
struct WeightOptions {
    bool mayBeSparse = false;
    int fastBits = 0; ///< For each weight in the fast format; 0 if they cannot have it.

    friend constexpr auto operator<=>(const WeightOptions&, const WeightOptions&) = default;
};

/// All that an NPU may know of a kernel when it plans it. Equal queries therefore have equal plans, and a query is its
/// own key in a cache. It leaves out addresses and scales, so that many kernels share one.
struct KernelQuery {
    Extent size; ///< Of the output.
    int inputDepth = 1;
    program::KernelKind kind = program::KernelKind::AveragePool;
    program::ActivationFunction activation = program::ActivationFunction::None;
    bool rescalesOperand = false; ///< An ADD or SUB gives one operand a full scale.
    bool hasScalar = false;
    bool wideAccumulators = false;
    program::SumsStart sumsStart = program::SumsStart::Reset;
    program::AxisOrder outputOrder = program::AxisOrder::Hwc;
    program::Reversal reversal = program::Reversal::None;
    program::Broadcast broadcast;
    program::Broadcast firstBroadcast;
    program::Window window; ///< Its strides may be beyond the hardware's, for the kinds that can be run in phases.
    std::array<OperandQuery, 2> inputs;
    OperandQuery output; ///< The last link's, if there are links.
    std::vector<LinkQuery> links;

    int weightsRegion = program::constantsRegion;
    Bytes weightBytes = 0; ///< Of the streams, without the records.
    Bytes tableBytes = 0;
    int blockDepth = 0;  ///< If any plan has a block of this depth, only such plans are wanted.
    int weightMode = -1; ///< Likewise for the streams that this mode gives.
    WeightOptions weightOptions;
    bool avoidsSingleBuffering = false;

    friend auto operator<=>(const KernelQuery&, const KernelQuery&) = default;
};

/// For a kernel with its maps in place. The fields from `weightsRegion` on are the caller's to fill in.
[[nodiscard]] KernelQuery queryOf(const program::Kernel& kernel);
/// Adds the next kernel of a chain to the query of its head.
void addLink(KernelQuery& query, const program::Kernel& link);

/// A kernel that costs what any with this query does, and then the links of its chain.
[[nodiscard]] std::vector<program::Kernel> kernelsLike(const KernelQuery& query);

/// The part of a setup that decides its weight streams.
struct WeightFormat {
    int blockDepth = 0;
    int mode = 0;
    program::PhaseSteps phases;

    friend constexpr bool operator==(const WeightFormat&, const WeightFormat&) = default;
};

/// How the NPU is set up to run a kernel.
struct KernelSetup {
    Extent block;
    int mode = 0; ///< The family's own number for its other choices, such as the order in which it reads weights.
    program::PhaseSteps phases;

    [[nodiscard]] constexpr WeightFormat weightFormat() const { return {block.depth, mode, phases}; }
};

/// A kernel's time in closed form: quick enough to compare thousands of blocks, and close to the timing model's.
struct KernelCost {
    Cycles steady = 0;  ///< While the pipeline is full, with every engine and port counted.
    Cycles engines = 0; ///< The same if memory were never in the way of the MACs or the output stage.
    Cycles latency = 0; ///< What filling and draining the pipeline adds, if no other kernel overlaps.
    std::array<Cycles, 2> ports{};
    int positions = 1; ///< Blocks in the plane. The weights are read once for each.
    /// What each further depth slice adds, by fetching again the input that the blocks of one kernel would share.
    Cycles refetch = 0;
};

/// One way to run a kernel, and what it costs.
struct KernelPlan {
    KernelSetup setup;
    KernelCost cost;
    Cycles score = 0; ///< What plans are ranked by.
    /// What each stripe loses where other kernels run between its stripes, whichever those are.
    Cycles stallInCascade = 0;
    Bytes extraWeightBytes = 0; ///< What its weight streams take beyond those of the query.
    int leastSliceDepth = 0;    ///< If a depth slice of its weights cannot be a single block.
    int extraWords = 0;         ///< What each stripe's commands take beyond an ordinary kernel's.
};

} // namespace weir::npu
