#pragma once

#include "settings/configuration.h"

/// What the keys of an `.ini` file mean. For this folder only.
namespace weir::config {

inline constexpr std::string_view systemPrefix = "System_Config.";
inline constexpr std::string_view modePrefix = "Memory_Mode.";
inline constexpr std::string_view boardPrefix = "Board.";

inline constexpr std::string_view clockKey = "core_clock";
inline constexpr std::string_view scaleSuffix = "clock_scale";

/// Such as "Sram_clock_scale".
[[nodiscard]] std::string memoryKey(MemoryKind kind, std::string_view suffix);

[[nodiscard]] const std::vector<std::string>& systemKeys();
[[nodiscard]] const std::vector<std::string>& modeKeys();

/// Each section has all that it inherits, and its name lacks the prefix.
[[nodiscard]] Result<ResolvedTarget> readTarget(Accelerator accelerator, const IniSection& system,
                                                const IniSection& mode);

/// The two sections that readTarget() turns into `target`.
[[nodiscard]] std::string writeTarget(const Target& target);

} // namespace weir::config
