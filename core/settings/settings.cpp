#include "settings/settings.h"

namespace weir {

Budgets Settings::effectiveBudgets() const
{
    const Budgets usual = target.board ? target.board->budgets : Budgets();
    return {budgets.sramBytes ? budgets.sramBytes : usual.sramBytes,
            budgets.flashBytes ? budgets.flashBytes : usual.flashBytes,
            budgets.seconds ? budgets.seconds : usual.seconds};
}

BehaviourProfile Settings::effectiveProfile() const
{
    BehaviourProfile profile = target.profile;
    profile.refuted.insert(avoided.begin(), avoided.end());
    profile.confirmed.insert(confirmed.begin(), confirmed.end());
    std::erase_if(profile.confirmed, [&](Behaviour behaviour) { return profile.refuted.contains(behaviour); });
    return profile;
}

CpuSpec Settings::effectiveCpu() const
{
    const CpuChoice usual = target.board ? target.board->cpu : CpuChoice{.core = CpuCore::CortexM55};
    return {cpu.core ? cpu.core : usual.core, cpu.clockHz.value_or(usual.clockHz.value_or(target.clockHz))};
}

} // namespace weir
