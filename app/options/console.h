#pragma once

#include "base/result.h"

#include <vector>

/// Results go to standard output, and messages to standard error.
namespace weir::app {

/// These are promised to scripts.
namespace exit_status {
inline constexpr int done = 0;
inline constexpr int badInput = 1; ///< Also a failed verification.
inline constexpr int usage = 2;
inline constexpr int doesNotFit = 3;
inline constexpr int brokenInvariant = 70;
} // namespace exit_status

/// What messages begin with.
void setProgramName(std::string name);

/// Whether a person, not a program, reads the results.
[[nodiscard]] bool isOutputATerminal();

void printResult(std::string_view text);
void printNote(std::string_view message);
void printWarning(std::string_view message);
void printWarnings(const std::vector<std::string>& messages);

/// Prints the error and returns `status`.
[[nodiscard]] int refuse(const Error& error, int status = exit_status::badInput);

/// A line that the next message or result replaces. Shown only on a terminal. Any thread may call it.
void showProgress(std::string_view text);
void clearProgress();

} // namespace weir::app
