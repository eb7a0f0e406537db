#include "lower/passes/relocation.h"
#include "lower/passes/rewriter.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// A part that is ready this many operations before its concatenation is a long skip, which no one cascade will span.
constexpr int longSkip = 8;

/// A view keeps its whole parent alive. For a long skip into a large concatenation a copy is cheaper, since the
/// concatenation can then be a rolling buffer. One that the runtime sees has to be whole in any case.
bool pinsTooMuch(const Rewriter& rewriter, const Move& move, int index)
{
    const Value& whole = rewriter.graph.values[move.destination];
    if (exists(whole.exposedAs) || 4 * whole.bytes < rewriter.largestOperation || 4 * move.bytes() > 3 * whole.bytes) {
        return false;
    }
    std::set<OperatorId> between;
    for (int i = rewriter.uses[move.source].writers.back() + 1; i < index && std::ssize(between) <= longSkip; ++i) {
        if (std::holds_alternative<Compute>(rewriter.graph.operations[i].work)) {
            between.insert(rewriter.graph.operations[i].operators.front());
        }
    }
    return std::ssize(between) > longSkip;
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
    std::map<int, WorkingOperation> changed;
    for (const auto* users : {&rewriter.uses[move.source].writers, &rewriter.uses[move.source].readers}) {
        for (const int user : *users) {
            if (user != index && !changed.contains(user)) {
                auto relocated = relocation->applyTo(graph.operations[user]);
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
