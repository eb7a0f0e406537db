#pragma once

#include "lower/draft.h"
#include "lower/lower.h"

/// What turns the steps of single operators into a good graph. All keep the results bit for bit.
namespace weir::lower {

/// Drops the steps that lead to no output, no state and no side effect.
void dropDeadSteps(Draft& draft, const Model& graph);

/// Applies the three rewrites below to each move, in order.
void removeMoves(Draft& draft, const Request& request, const Task& task);

/// A draft with an index of its uses, which rewrites keep current.
struct Editor {
    Draft& draft;
    IdVector<ValueId, Uses> uses;
    Bytes largestStep = 0; ///< The most that one step reads and writes: a measure of the network's need for SRAM.

    explicit Editor(Draft& edited);

    [[nodiscard]] Move& moveAt(int step) const { return std::get<Move>(draft.steps[step].work); }

    /// Removes a step with one input and one output, once all uses of the value `from` have been changed to `to`.
    void removeStep(int step, ValueId from, ValueId to);
};

/// Hands a move's table or clamp to the steps that write its source, if nothing else reads that. The move is then
/// plain.
///
///     CONV -> x -> TANH -> y   becomes   CONV+table -> x -> copy -> y
void rideOnProducers(Editor& editor, int step);

/// Removes a plain move by letting everything that uses its source use its destination.
///
///     CONV -> x -> copy -> part of y   becomes   CONV -> part of y
void writeThrough(Editor& editor, int step);

/// Removes a move that only turns uint8 into int8 or back, if convolutions can read its source as it is.
void readOtherSign(Editor& editor, int step);

/// Sorts each subgraph's steps into as few runs of NPU steps as their dependencies allow.
void orderForFewRegions(Draft& draft, const Model& graph);

/// Turns the moves that are left into kernels, apart from those that a DMA can do.
void movesToKernels(Draft& draft, const Task& task);

/// Removes a convolution that only picks channels, by changing the weights of the convolution before it or of those
/// after it.
void foldChannelPicks(Draft& draft);

/// Gives kernels without a window the height and width that their neighbours have, or that fill blocks best.
void choosePlanes(Draft& draft);

/// Lets a shallow kernel without a window see each row as fewer, deeper pixels, since depth is worked in eights.
void deepenShallowKernels(Draft& draft);

} // namespace weir::lower
