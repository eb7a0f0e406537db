#include "lower/passes/relocation.h"
#include "lower/passes/rewriter.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// A part that waits for this many operators is a long skip, which no one cascade will span.
constexpr int longSkip = 8;
/// With more parts, their copies and the reader of the concatenation would hardly make one cascade.
constexpr std::size_t mostPartsToCopy = 24;

bool areFarApart(const WorkingGraph& graph, int first, int last)
{
    std::set<OperatorId> between;
    for (int i = first + 1; i < last && std::ssize(between) <= longSkip; ++i) {
        if (std::holds_alternative<Compute>(graph.operations[i].work)) {
            between.insert(graph.operations[i].operators.front());
        }
    }
    return std::ssize(between) > longSkip;
}

/// Whether a concatenation gains no part for a long time after this one. Branches that are made one after another are
/// no skips: they all have to wait for the last, wherever they lie.
bool isLongSkip(const Rewriter& rewriter, const Move& move)
{
    const std::vector<int>& writers = rewriter.uses[move.destination].writers;
    if (writers.size() > mostPartsToCopy) {
        return false;
    }
    std::set<int> ready{writers.back()};
    for (const int writer : writers) {
        const Move* part = std::get_if<Move>(&rewriter.graph.operations[writer].work);
        const bool isComputed = part && !rewriter.uses[part->source].writers.empty();
        ready.insert(isComputed ? rewriter.uses[part->source].writers.back() : writer);
    }
    const auto isGap = [&](int first, int last) { return areFarApart(rewriter.graph, first, last); };
    return std::adjacent_find(ready.lower_bound(rewriter.uses[move.source].writers.back()), ready.end(), isGap) !=
           ready.end();
}

/// Whether a move takes all of its source, to be a modest part of its destination.
bool movesAPart(const WorkingGraph& graph, const Move& move)
{
    return move.bytes() == graph.values[move.source].bytes &&
           4 * move.bytes() <= 3 * graph.values[move.destination].bytes;
}

/// A view keeps its whole parent alive, so a part is better copied if it lives long before its concatenation or after
/// it, or has another to go into. The concatenation can then be a rolling buffer. One that the runtime sees has to be
/// whole in any case.
bool pinsTooMuch(const Rewriter& rewriter, const Move& move, int index)
{
    WorkingGraph& graph = rewriter.graph;
    const Value& whole = graph.values[move.destination];
    if (exists(whole.exposedAs) || !movesAPart(graph, move)) {
        return false;
    }
    const Uses& part = rewriter.uses[move.source];
    const auto takesItElsewhere = [&](int reader) {
        const Move* other = std::get_if<Move>(&graph.operations[reader].work);
        return other && other->destination != move.destination && movesAPart(graph, *other);
    };
    if (std::ranges::any_of(part.readers, takesItElsewhere)) {
        return true;
    }
    const std::vector<int>& readers = rewriter.uses[move.destination].readers;
    const bool savesMemory = graph.mayCopyToSaveMemory && 4 * whole.bytes >= rewriter.largestOperation &&
                             (isLongSkip(rewriter, move) ||
                              areFarApart(graph, readers.empty() ? index : readers.back(), part.readers.back()));
    graph.hasCopiedToSaveMemory |= savesMemory;
    return savesMemory;
}

} // namespace

void elideMove(Rewriter& rewriter, int index)
{
    WorkingGraph& graph = rewriter.graph;
    const Move move = rewriter.moveAt(index);
    if (!graph.isPrivate(move.source) || move.source == move.destination || graph.values[move.destination].isState) {
        return;
    }
    const auto relocation = Relocation::of(move, graph.values[move.source].bytes);
    if (!relocation || pinsTooMuch(rewriter, move, index)) {
        return;
    }
    // Its other readers would have to pick it out of the whole.
    if (movesAPart(graph, move) && rewriter.uses[move.source].readers.size() > 1 &&
        graph.takes(Alternative::CopiedParts, move.bytes())) {
        return;
    }
    std::map<int, WorkingOperation> changed;
    for (const auto* users : {&rewriter.uses[move.source].writers, &rewriter.uses[move.source].readers}) {
        for (const int user : *users) {
            if (user != index && !changed.contains(user)) {
                auto relocated = relocation->applyTo(graph.operations[user], graph.capabilities);
                if (!relocated) {
                    return;
                }
                changed.emplace(user, std::move(*relocated));
            }
        }
    }
    for (auto& [user, relocated] : changed) {
        graph.operations[user] = std::move(relocated);
    }
    rewriter.remove(index, move.source, move.destination);
}

} // namespace weir::lower
