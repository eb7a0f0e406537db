#include "report/behaviour_list.h"

#include "board/board_test.h"
#include "compiler/behaviour_uses.h"

#include <algorithm>

namespace weir::report {

std::vector<ListedBehaviour> listBehaviours(const Compilation& compilation, const BehaviourProfile& found)
{
    const BehaviourProfile stated = compilation.settings.effectiveProfile();
    const BehaviourProfile profile = board::updatedProfile(stated, found);
    const Behaviours used = behavioursOf(compilation);
    const std::vector<verify::Probe> probes = board::probesOf(compilation.program.accelerator);
    std::vector<ListedBehaviour> list;
    for (const Behaviour behaviour : allBehaviours()) {
        ListedBehaviour listed = {.name = nameOf(behaviour)};
        if (profile.refuted.contains(behaviour)) {
            listed.standing = ListedBehaviour::Standing::Refuted;
            listed.isOnlyInLog =
                !compilation.settings.target.profile.refuted.contains(behaviour) && found.refuted.contains(behaviour);
        } else if (profile.confirmed.contains(behaviour)) {
            listed.standing = ListedBehaviour::Standing::Confirmed;
            listed.isOnlyInLog = !stated.confirmed.contains(behaviour);
        } else if (!used.contains(behaviour)) {
            continue;
        }
        listed.use = used.contains(behaviour) ? "relied on" : stated.refuted.contains(behaviour) ? "avoided" : "";
        const auto probesIt = [&](const verify::Probe& probe) { return probe.behaviour == behaviour; };
        if (const auto probe = std::ranges::find_if(probes, probesIt); probe != probes.end()) {
            listed.reading = probe->reading;
        }
        list.push_back(std::move(listed));
    }
    std::ranges::stable_sort(list, {},
                             [](const ListedBehaviour& one) { return std::pair(one.standing, one.use.empty()); });
    return list;
}

} // namespace weir::report
