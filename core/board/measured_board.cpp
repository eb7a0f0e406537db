#include "board/measurement.h"

#include "base/version.h"
#include "settings/configuration.h"

#include <algorithm>
#include <functional>

namespace weir::board {

BehaviourProfile updatedProfile(BehaviourProfile earlier, const BehaviourProfile& later)
{
    for (const Behaviour behaviour : later.confirmed) {
        earlier.refuted.erase(behaviour);
        earlier.confirmed.insert(behaviour);
    }
    for (const Behaviour behaviour : later.refuted) {
        earlier.confirmed.erase(behaviour);
        earlier.refuted.insert(behaviour);
    }
    return earlier;
}

std::string boardNameFor(const std::filesystem::path& path)
{
    std::string name = path.stem().string();
    const auto isPlain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
    };
    std::ranges::replace_if(name, std::not_fn(isPlain), '-');
    name.erase(0, name.find_first_not_of('-'));
    return name.empty() ? "measured" : name;
}

Result<std::string> measuredBoardText(const Compilation& compilation, const Measurement& measurement,
                                      const std::string& name)
{
    if (!measurement.describesBoard()) {
        return fail("{}, so there is no board to save", measurement.isFromBoard
                                                            ? "the log has no probe's result and no transfer's time"
                                                            : "a trace has no probes and no transfers");
    }
    Target target = measurement.calibration ? measurement.calibration->target : compilation.settings.target;
    target.systemName = name;
    target.profile = updatedProfile(target.profile, measurement.profile);
    const std::string_view figures = measurement.calibration
                                         ? "Figures of a memory that the test did not time are as they were stated."
                                         : "Nothing was timed, so the system's figures are as they were stated.";
    return formatBoard(name, target).map([&](const std::string& sections) {
        return fmt::format("; Written by Weir {} from a board test's log.\n; {}\n\n{}", version(), figures, sections);
    });
}

} // namespace weir::board
