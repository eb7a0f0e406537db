#pragma once

#include "compiler/compiler.h"

/// A frontier in the terms of the budgets: all of the SRAM, the file, and the whole inference.
namespace weir {

/// One for each point of the frontier, in its order.
using FrontierNeeds = std::vector<FirmwareNeeds>;

/// Exact, and so it writes every schedule's file. The limit, the strategy and the budgets play no part.
[[nodiscard]] Result<FrontierNeeds> findFrontierNeeds(Compiler& compiler, const Settings& settings,
                                                      const Task& task = {});

/// At once, by giving every schedule the runtime's part and the file's overhead of the chosen one.
[[nodiscard]] FrontierNeeds estimateFrontierNeeds(const Compilation& compilation);

/// Whether the SRAM and flash budgets leave this schedule open. One that is too slow can still be chosen.
[[nodiscard]] bool isWithinMemoryBudgets(const FirmwareNeeds& schedule, const Budgets& budgets);

/// With the limit and the strategy that give this schedule. A budget that rules it out is raised, to whole KiB.
[[nodiscard]] Settings takingSchedule(Settings settings, const FirmwareNeeds& schedule);

} // namespace weir
