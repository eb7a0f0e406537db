#pragma once

#include "settings/behaviours.h"

#include <array>
#include <optional>

namespace weir {

struct BehaviourRow {
    Behaviour behaviour;
    std::string_view name; ///< Logs, boards and projects hold it, so it never changes.
    Reliance reliance;
};

/// In the order of the enumeration.
inline constexpr auto behaviourTable = std::to_array<BehaviourRow>({
    {Behaviour::OutputOverInput, "output-over-input", Reliance::Always},
    {Behaviour::AverageLastBit, "average-last-bit", Reliance::Always},
    {Behaviour::TanhLastBit, "tanh-last-bit", Reliance::Always},
    {Behaviour::SigmoidLastBit, "sigmoid-last-bit", Reliance::Always},
    {Behaviour::MatrixLayout, "matrix-layout", Reliance::Always},
    {Behaviour::ShiftOutOfRange, "shift-out-of-range", Reliance::Always},
    {Behaviour::StaleRegisters, "stale-registers", Reliance::ForGain},
    {Behaviour::WrappedNhwc, "wrapped-nhwc", Reliance::ForGain},
    {Behaviour::WrappedSecondInput, "wrapped-second-input", Reliance::ForGain},
    {Behaviour::WeightOffsetOne, "weight-offset-one", Reliance::ForGain},
    {Behaviour::WeightNarrowRaw, "weight-narrow-raw", Reliance::ForGain},
    {Behaviour::WeightBeyondWidth, "weight-beyond-width", Reliance::ForGain},
    {Behaviour::Int16DoubleRounding, "int16-double-rounding", Reliance::ForGain},
    {Behaviour::ComputedWeights, "computed-weights", Reliance::ForGain},
    {Behaviour::Int32ConvolutionOutput, "int32-convolution-output", Reliance::ForGain},
    {Behaviour::ConvolutionChangesSign, "convolution-changes-sign", Reliance::ForGain},
    {Behaviour::LargeUnaryBlock, "large-unary-block", Reliance::ForGain},
    {Behaviour::Int16NarrowAccumulators, "int16-narrow-accumulators", Reliance::ForGain},
    {Behaviour::InferredTypes, "inferred-types", Reliance::ForGain},
    {Behaviour::InferredRoundingOffset, "inferred-rounding-offset", Reliance::ForGain},
    {Behaviour::InferredOutputStage, "inferred-output-stage", Reliance::ForGain},
    {Behaviour::InferredLink, "inferred-link", Reliance::ForGain},
    {Behaviour::SumsLoadedInBlocks, "sums-loaded-in-blocks", Reliance::ForGain},
    {Behaviour::KeptSumsOfWindows, "kept-sums-of-windows", Reliance::ForGain},
    {Behaviour::WrappedInChain, "wrapped-in-chain", Reliance::ForGain},
    {Behaviour::StripedChain, "striped-chain", Reliance::ForGain},
    {Behaviour::ChainOverOperand, "chain-over-operand", Reliance::ForGain},
    {Behaviour::ChainWithTables, "chain-with-tables", Reliance::ForGain},
    {Behaviour::TransposingStrides, "transposing-strides", Reliance::ForGain},
    {Behaviour::ReduceSumZeroPoint, "reduce-sum-zero-point", Reliance::ForGain},
    {Behaviour::LargeWindow, "large-window", Reliance::ForGain},
    {Behaviour::FastWeightsEmptyTable, "fast-weights-empty-table", Reliance::ForGain},
    {Behaviour::SingleBufferedConvolution, "single-buffered-convolution", Reliance::ForGain},
    {Behaviour::ElementwiseOverwritesInput, "elementwise-overwrites-input", Reliance::ForGain},
    {Behaviour::DmaQueueDepth, "dma-queue-depth", Reliance::ForGain},
    {Behaviour::IndexOutOfRange, "index-out-of-range", Reliance::OnInvalidInputs},
    {Behaviour::UndefinedDivision, "undefined-division", Reliance::OnInvalidInputs},
    {Behaviour::ScalarZeroPoint, "scalar-zero-point", Reliance::Never},
    {Behaviour::WindowOfPadding, "window-of-padding", Reliance::Never},
    {Behaviour::AccumulatorHeadroom, "accumulator-headroom", Reliance::ForGain},
    {Behaviour::TableOutOfRange, "table-out-of-range", Reliance::Never},
    {Behaviour::ValueBeyondInt32, "value-beyond-int32", Reliance::Never},
    {Behaviour::PartialDmaWait, "partial-dma-wait", Reliance::Never},
    {Behaviour::SpareAccumulatorBanks, "spare-accumulator-banks", Reliance::Never},
    {Behaviour::LargeTile, "large-tile", Reliance::Never},
    {Behaviour::StaleStrideC, "stale-stride-c", Reliance::Never},
    {Behaviour::SideTiles, "side-tiles", Reliance::Never},
    {Behaviour::TruncatingRounding, "truncating-rounding", Reliance::Never},
    {Behaviour::ReversedScaleRecords, "reversed-scale-records", Reliance::Never},
    {Behaviour::UnspecifiedFlag, "unspecified-flag", Reliance::Never},
    {Behaviour::UnguardedState, "unguarded-state", Reliance::Never},
    {Behaviour::UntestedAccumulators, "untested-accumulators", Reliance::Never},
    {Behaviour::UntestedClamp, "untested-clamp", Reliance::Never},
    {Behaviour::UntestedCurve, "untested-curve", Reliance::Never},
    {Behaviour::UntestedDma, "untested-dma", Reliance::Never},
    {Behaviour::UntestedLayout, "untested-layout", Reliance::Never},
    {Behaviour::UntestedOperandScales, "untested-operand-scales", Reliance::Never},
    {Behaviour::UntestedOperation, "untested-operation", Reliance::Never},
    {Behaviour::UntestedRegisterValue, "untested-register-value", Reliance::Never},
    {Behaviour::UntestedResize, "untested-resize", Reliance::Never},
    {Behaviour::UntestedRounding, "untested-rounding", Reliance::Never},
    {Behaviour::UntestedScalar, "untested-scalar", Reliance::Never},
    {Behaviour::UntestedScale, "untested-scale", Reliance::Never},
    {Behaviour::UntestedStride, "untested-stride", Reliance::Never},
    {Behaviour::UntestedTable, "untested-table", Reliance::Never},
    {Behaviour::UntestedTiles, "untested-tiles", Reliance::Never},
    {Behaviour::UntestedTypes, "untested-types", Reliance::Never},
    {Behaviour::UntestedUpscaling, "untested-upscaling", Reliance::Never},
    {Behaviour::UntestedZeroPoints, "untested-zero-points", Reliance::Never},
});

[[nodiscard]] constexpr std::optional<Behaviour> behaviourNamed(std::string_view name)
{
    for (const BehaviourRow& row : behaviourTable) {
        if (row.name == name) {
            return row.behaviour;
        }
    }
    return std::nullopt;
}

} // namespace weir
