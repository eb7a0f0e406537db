#include "lower/passes/passes.h"
#include "lower/passes/rewriter.h"

namespace weir::lower {

void removeMoves(WorkingGraph& graph, const Task& task)
{
    Rewriter rewriter(graph);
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
        } else if (!graph.conservative) {
            foldSignFlip(rewriter, index);
        }
    }
    graph.eraseRemoved();
}

} // namespace weir::lower
