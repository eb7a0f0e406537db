#pragma once

#include "base/result.h"

#include <vector>

namespace weir {

/// A place in a configuration file.
struct IniLocation {
    std::string file; ///< Empty for a value that no file gives.
    int line = 0;     ///< 0 where `file` is a flag.

    /// "board.ini:12", "--npu-clock" or "default".
    [[nodiscard]] std::string text() const;
    friend bool operator==(const IniLocation&, const IniLocation&) = default;
};

struct IniEntry {
    std::string key; ///< As it was written.
    std::string value;
    IniLocation origin;
};

struct IniSection {
    std::string name;
    IniLocation origin;
    std::vector<IniEntry> entries;

    /// In any letter case; null if absent.
    [[nodiscard]] const IniEntry* find(std::string_view key) const;
};

/// Splits UTF-8 text into sections and entries, and gives them no meaning. `file` is for origins and errors.
[[nodiscard]] Result<std::vector<IniSection>> parseIni(std::string_view text, const std::string& file);

} // namespace weir
