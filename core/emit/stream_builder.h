#pragma once

#include "emit/constants.h"
#include "program/program.h"

namespace weir::emit {

/// The commands for the steps of one NPU region, with table loads, waits and block dependencies.
[[nodiscard]] std::vector<program::Command> commandsFor(const schedule::Schedule& schedule,
                                                        std::span<const schedule::Step> steps, ConstantPool& constants);

} // namespace weir::emit
