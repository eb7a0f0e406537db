#pragma once

#include "program/program.h"

#include <algorithm>

namespace weir::test {

/// The index of the command that a word belongs to, or -1. Register writes that stand ahead of a wait belong to the
/// operation that they prepare.
[[nodiscard]] inline int commandAt(const program::Segment& segment, int word)
{
    const std::vector<program::Command>& commands = segment.commands;
    auto found = std::partition_point(commands.begin(), commands.end(),
                                      [word](const program::Command& command) { return command.words.end <= word; });
    if (found != commands.end() && word != found->words.end - 1) {
        found = std::find_if(found, commands.end(), [](const program::Command& command) {
            return std::holds_alternative<program::Kernel>(command.action) ||
                   std::holds_alternative<program::Dma>(command.action);
        });
    }
    return found == commands.end() || word < 0 ? -1 : static_cast<int>(found - commands.begin());
}

} // namespace weir::test
