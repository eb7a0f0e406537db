#include "lower/rewrites/relocation.h"
#include "lower/rewrites/rewrites.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// A part that is ready this many steps before its concatenation is a long skip, which no one cascade will span.
constexpr int longSkip = 8;

/// A view keeps its whole parent alive. For a long skip into a large concatenation a copy is cheaper, since the
/// concatenation can then be a rolling buffer. One that the runtime sees has to be whole in any case.
bool pinsTooMuch(const Editor& editor, const Move& move, int step)
{
    const Value& whole = editor.draft.values[move.destination];
    if (exists(whole.exposedAs) || 4 * whole.bytes < editor.largestStep || 4 * move.bytes() > 3 * whole.bytes) {
        return false;
    }
    std::set<OperatorId> between;
    for (int i = editor.uses[move.source].writers.back() + 1; i < step && std::ssize(between) <= longSkip; ++i) {
        if (std::holds_alternative<Compute>(editor.draft.steps[i].work)) {
            between.insert(editor.draft.steps[i].operators.front());
        }
    }
    return std::ssize(between) > longSkip;
}

} // namespace

void writeThrough(Editor& editor, int step)
{
    Draft& draft = editor.draft;
    const Move move = editor.moveAt(step);
    if (!draft.isPrivate(move.source) || move.source == move.destination || draft.values[move.destination].isState) {
        return;
    }
    const auto relocation = Relocation::of(move, draft.values[move.source].bytes);
    if (!relocation || pinsTooMuch(editor, move, step)) {
        return;
    }
    std::map<int, Step> changed;
    for (const auto* users : {&editor.uses[move.source].writers, &editor.uses[move.source].readers}) {
        for (const int user : *users) {
            if (user != step && !changed.contains(user)) {
                auto relocated = relocation->applyTo(draft.steps[user]);
                if (!relocated) {
                    return;
                }
                changed.emplace(user, std::move(*relocated));
            }
        }
    }
    for (auto& [user, relocated] : changed) {
        draft.steps[user] = std::move(relocated);
    }
    editor.removeStep(step, move.source, move.destination);
}

} // namespace weir::lower
