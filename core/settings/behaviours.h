#pragma once

#include "base/result.h"

#include <set>
#include <vector>

/// What an NPU is taken to do, although only a board can confirm it (docs/board-test.md).
namespace weir {

/// Each has a row in behaviour_table.h, and a probe for every family that has it.
enum class Behaviour {
    OutputOverInput,
    AverageLastBit,
    TanhLastBit,
    SigmoidLastBit,
    MatrixLayout,
    ShiftOutOfRange,
    StaleRegisters,
    WrappedNhwc,
    WrappedSecondInput,
    WeightOffsetOne,
    WeightNarrowRaw,
    WeightBeyondWidth,
    Int16DoubleRounding,
    ComputedWeights,
    Int32ConvolutionOutput,
    ConvolutionChangesSign,
    LargeUnaryBlock,
    Int16NarrowAccumulators,
    InferredTypes,
    InferredRoundingOffset,
    InferredOutputStage,
    InferredLink,
    SumsLoadedInBlocks,
    KeptSumsOfWindows,
    WrappedInChain,
    StripedChain,
    ChainOverOperand,
    ChainWithTables,
    TransposingStrides,
    ReduceSumZeroPoint,
    LargeWindow,
    FastWeightsEmptyTable,
    SingleBufferedConvolution,
    ElementwiseOverwritesInput,
    DmaQueueDepth,
    IndexOutOfRange,
    UndefinedDivision,
    ScalarZeroPoint,
    WindowOfPadding,
    AccumulatorHeadroom,
    TableOutOfRange,
    ValueBeyondInt32,
    PartialDmaWait,
    SpareAccumulatorBanks,
    LargeTile,
    StaleStrideC,
    SideTiles,
    TruncatingRounding,
    ReversedScaleRecords,
    UnspecifiedFlag,
    UnguardedState,
    UntestedAccumulators,
    UntestedClamp,
    UntestedCurve,
    UntestedDma,
    UntestedLayout,
    UntestedOperandScales,
    UntestedOperation,
    UntestedRegisterValue,
    UntestedResize,
    UntestedRounding,
    UntestedScalar,
    UntestedScale,
    UntestedStride,
    UntestedTable,
    UntestedTiles,
    UntestedTypes,
    UntestedUpscaling,
    UntestedZeroPoints,
};

using Behaviours = std::set<Behaviour>;

/// When Weir's exports rely on a behaviour.
enum class Reliance {
    Always,          ///< Wherever the model needs it, as Vela's do.
    ForGain,         ///< Where it gains something, unless the compile is conservative.
    OnInvalidInputs, ///< Only on inputs for which the source model has no result, so there is nothing to avoid.
    Never,
};

[[nodiscard]] Reliance relianceOn(Behaviour behaviour);

/// "wrapped-nhwc"
[[nodiscard]] std::string nameOf(Behaviour behaviour);
[[nodiscard]] Result<Behaviour> parseBehaviour(std::string_view name);
[[nodiscard]] std::vector<Behaviour> allBehaviours();

/// What a compile does without.
class Avoidance {
public:
    Avoidance(bool conservative = false, Behaviours named = {})
        : m_conservative(conservative), m_named(std::move(named))
    {
    }

    [[nodiscard]] bool covers(Behaviour behaviour) const { return covers(m_conservative, m_named, behaviour); }

    [[nodiscard]] static bool covers(bool conservative, const Behaviours& named, Behaviour behaviour)
    {
        return named.contains(behaviour) || (conservative && relianceOn(behaviour) == Reliance::ForGain);
    }

private:
    bool m_conservative;
    Behaviours m_named;
};

/// What has been found on a board. Compiles avoid what is refuted, and do not warn of what is confirmed.
struct BehaviourProfile {
    Behaviours confirmed;
    Behaviours refuted;

    friend bool operator==(const BehaviourProfile&, const BehaviourProfile&) = default;
};

} // namespace weir
