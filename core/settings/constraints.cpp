#include "settings/constraints.h"

namespace weir {

std::vector<Constraint> constraintsOf(const Settings& settings)
{
    std::vector<Constraint> constraints(settings.pins.begin(), settings.pins.end());
    constraints.insert(constraints.end(), settings.ignoredOps.begin(), settings.ignoredOps.end());
    return constraints;
}

Settings without(Settings settings, const Constraint& constraint)
{
    if (const auto* pin = std::get_if<Pin>(&constraint)) {
        std::erase(settings.pins, *pin);
    } else {
        settings.ignoredOps.erase(std::get<OpCode>(constraint));
    }
    return settings;
}

} // namespace weir
