#pragma once

#include "lower/arrays/working_graph.h"

namespace weir::lower {

/// A graph with an index of its uses, which rewrites keep current.
struct Rewriter {
    WorkingGraph& graph;
    IdVector<ValueId, Uses> uses;
    /// The most of the model's tensors that one operation reads and writes: a measure of the network's need for SRAM.
    Bytes largestOperation = 0;

    explicit Rewriter(WorkingGraph& edited);

    [[nodiscard]] Move& moveAt(int index) const { return std::get<Move>(graph.operations[index].work); }

    /// Removes an operation with one input and one output, once all uses of the value `from` have been changed to `to`.
    void remove(int index, ValueId from, ValueId to);
};

/// Hands a move's table or clamp to the operations that write its source, if nothing else reads that. The move is then
/// plain.
///
///     CONV -> x -> TANH -> y   becomes   CONV+table -> x -> copy -> y
void fuseIntoProducers(Rewriter& rewriter, int index);

/// Removes a plain move by letting everything that uses its source use its destination.
///
///     CONV -> x -> copy -> part of y   becomes   CONV -> part of y
void elideMove(Rewriter& rewriter, int index);

/// Removes a move that only turns uint8 into int8 or back, if convolutions can read its source as it is.
void foldSignFlip(Rewriter& rewriter, int index);

} // namespace weir::lower
