#include "lower/passes/passes.h"
#include "lower/passes/rewriter.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// Whether a move puts a concatenation, which others read too, into a larger one.
bool extendsConcatenation(const Rewriter& rewriter, const Move& move)
{
    const WorkingGraph& graph = rewriter.graph;
    const Uses& uses = rewriter.uses[move.source];
    const auto isMove = [&](int writer) { return std::holds_alternative<Move>(graph.operations[writer].work); };
    return move.isPlain() && !move.isKept && move.bytes() < graph.values[move.destination].bytes &&
           uses.readers.size() > 1 && uses.writers.size() > 1 && std::ranges::all_of(uses.writers, isMove);
}

} // namespace

void removeMoves(WorkingGraph& graph, const Task& task)
{
    Rewriter rewriter(graph);
    // The outermost first, or the users of the innermost would be relocated again for each one around it.
    for (int index = static_cast<int>(graph.operations.size()) - 1; index >= 0; --index) {
        task.checkpoint();
        if (const Move* move = std::get_if<Move>(&graph.operations[index].work);
            move && extendsConcatenation(rewriter, *move)) {
            elideMove(rewriter, index);
        }
    }
    for (int index = 0; index < std::ssize(graph.operations); ++index) {
        task.checkpoint();
        const Move* move = std::get_if<Move>(&graph.operations[index].work);
        if (!move || move->isKept) {
            continue;
        }
        if (!move->isPlain()) {
            fuseIntoProducers(rewriter, index);
        }
        if (move->isPlain()) {
            elideMove(rewriter, index);
        } else if (!graph.avoids(Behaviour::ConvolutionChangesSign) && !graph.avoids(Behaviour::InferredTypes)) {
            foldSignFlip(rewriter, index);
        }
    }
    graph.eraseRemoved();
}

} // namespace weir::lower
