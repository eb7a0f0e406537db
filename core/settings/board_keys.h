#pragma once

#include "settings/configuration.h"

/// What the keys of a [Board.NAME] section mean. For this folder only.
namespace weir::config {

[[nodiscard]] const std::vector<std::string>& boardKeys();

/// `own` is the section as it was written. `flat` has all that it inherits too, and its name lacks the prefix.
[[nodiscard]] Result<BoardDescription> readBoard(const IniSection& own, const IniSection& flat);

/// The section that readBoard() turns into the target's board and profile, under another name.
[[nodiscard]] std::string writeBoard(const std::string& name, const Target& target);

} // namespace weir::config
