#include "fuzz/targets/targets.h"

#include <map>

namespace weir::fuzz {

Trial trialNamed(std::string_view name)
{
    const std::map<std::string_view, Trial> trials = {
        {"model", tryModel},     {"compiled", tryCompiled}, {"weights", tryWeights}, {"ini", tryConfiguration},
        {"project", tryProject}, {"npy", tryArray},         {"log", tryLog}};
    return trials.contains(name) ? trials.at(name) : nullptr;
}

} // namespace weir::fuzz
