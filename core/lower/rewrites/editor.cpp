#include "lower/rewrites/rewrites.h"

#include <algorithm>

namespace weir::lower {
namespace {

void mergeSteps(std::vector<int>& into, const std::vector<int>& from)
{
    for (const int step : from) {
        if (const auto place = std::ranges::lower_bound(into, step); place == into.end() || *place != step) {
            into.insert(place, step);
        }
    }
}

} // namespace

Editor::Editor(Draft& edited) : draft(edited), uses(usesOf(edited))
{
    for (const Step& step : draft.steps) {
        Bytes bytes = 0;
        for (const auto& values : {readsOf(step), writesOf(step)}) {
            for (const ValueId id : values) {
                bytes += draft.values[id].constant ? 0 : draft.values[id].bytes;
            }
        }
        largestStep = std::max(largestStep, bytes);
    }
}

void Editor::removeStep(int step, ValueId from, ValueId to)
{
    std::erase(uses[readsOf(draft.steps[step]).front()].readers, step);
    std::erase(uses[writesOf(draft.steps[step]).front()].writers, step);
    draft.steps[step].work = {};
    mergeSteps(uses[to].readers, std::exchange(uses[from].readers, {}));
    mergeSteps(uses[to].writers, std::exchange(uses[from].writers, {}));
    std::ranges::copy(std::exchange(draft.values[from].tensors, {}), std::back_inserter(draft.values[to].tensors));
}

void removeMoves(Draft& draft, const Request& request, const Task& task)
{
    Editor editor(draft);
    for (int step = 0; step < std::ssize(draft.steps); ++step) {
        task.checkpoint();
        const Move* move = std::get_if<Move>(&draft.steps[step].work);
        if (!move || move->isKept) {
            continue;
        }
        if (!move->isPlain()) {
            rideOnProducers(editor, step);
        }
        if (move->isPlain()) {
            writeThrough(editor, step);
        } else if (!request.conservative) {
            readOtherSign(editor, step);
        }
    }
    draft.eraseEmptySteps();
}

} // namespace weir::lower
