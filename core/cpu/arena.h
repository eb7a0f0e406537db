#pragma once

#include "cpu/runtime.h"

namespace weir::cpu {

[[nodiscard]] ArenaNeeds arenaNeedsOf(const Model& file, int resourceVariables);

} // namespace weir::cpu
