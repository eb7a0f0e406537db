#include "board/change.h"

#include "settings/names.h"
#include "settings/target_choice.h"

#include <algorithm>

namespace weir::board {
namespace {

/// A board that has another accelerator is not the one that was tested, unless that is its chip's other NPU.
TargetChoice choiceWithAccelerator(const TargetChoice& choice, Accelerator accelerator)
{
    if (const Result<BoardDescription> board = boardOf(choice); !board || board->accelerator == accelerator) {
        return withoutBoardDefaults(withAcceleratorInSameMode(choice, accelerator));
    }
    for (const BoardDescription& other : otherNpus(choice)) {
        if (other.accelerator == accelerator) {
            return withBoard(choice, other.name);
        }
    }
    return withAccelerator(withoutBoard(choice), accelerator);
}

} // namespace

Result<ChangedSettings> withChange(TargetChoice target, Settings settings, const Change& change)
{
    if (change.accelerator) {
        target = choiceWithAccelerator(target, *change.accelerator);
    }
    if (change.memoryMode) {
        const std::vector<TargetChoice> others = otherMemoryModes(target, settings.target);
        const auto found = std::ranges::find_if(others, [&](const TargetChoice& other) {
            const Result<ResolvedTarget> resolved = resolveTarget(other);
            return resolved && resolved->target.mode() == change.memoryMode;
        });
        if (found == others.end()) {
            return fail("this board or system has no memory mode of the kind {}", labelOf(*change.memoryMode));
        }
        target = *found;
        // It was the size of the cache.
        settings.limit.reset();
    }
    settings.avoided.insert(change.avoided.begin(), change.avoided.end());
    settings.disabled.insert(change.disabled.begin(), change.disabled.end());
    settings.conservative = settings.conservative || change.conservative;
    if (change.limit) {
        settings.limit = change.limit;
    }
    if (change.pin && std::ranges::count(settings.pins, *change.pin) == 0) {
        settings.pins.push_back(*change.pin);
    }
    return resolveTarget(target).map([&](const ResolvedTarget& resolved) {
        settings.target = resolved.target;
        return ChangedSettings{std::move(target), std::move(settings)};
    });
}

} // namespace weir::board
