#pragma once

#include "program/program.h"

#include <map>

namespace weir::npu {

/// Commands to be added to a list, by the position of the command that each goes before.
using Insertions = std::multimap<std::size_t, program::Command>;

/// In place, since a long list is a compile's largest allocation.
inline void insertAll(const Insertions& insertions, std::vector<program::Command>& commands)
{
    std::size_t unmoved = commands.size();
    commands.resize(unmoved + insertions.size());
    auto filled = commands.end();
    for (auto entry = insertions.end(); entry != insertions.begin();) {
        --entry;
        for (; unmoved > entry->first; --unmoved) {
            *--filled = commands[unmoved - 1];
        }
        *--filled = entry->second;
    }
}

} // namespace weir::npu
