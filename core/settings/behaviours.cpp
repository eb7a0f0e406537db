#include "settings/behaviours.h"

#include "settings/behaviour_table.h"
#include "settings/names.h"
#include "settings/text.h"

#include <algorithm>

namespace weir {

static_assert(std::ranges::all_of(behaviourTable, [](const BehaviourRow& row) {
    return &row == &behaviourTable.at(static_cast<std::size_t>(row.behaviour));
}));

Reliance relianceOn(Behaviour behaviour)
{
    return behaviourTable.at(static_cast<std::size_t>(behaviour)).reliance;
}

std::string nameOf(Behaviour behaviour)
{
    return std::string(behaviourTable.at(static_cast<std::size_t>(behaviour)).name);
}

std::vector<Behaviour> allBehaviours()
{
    std::vector<Behaviour> all(behaviourTable.size());
    std::ranges::transform(behaviourTable, all.begin(), &BehaviourRow::behaviour);
    return all;
}

Result<Behaviour> parseBehaviour(std::string_view name)
{
    return chooseName("behaviour", trimmed(name), namesOf(allBehaviours())).map([](std::size_t position) {
        return behaviourTable.at(position).behaviour;
    });
}

} // namespace weir
