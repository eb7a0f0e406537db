#pragma once

#include "compiler/compilation.h"

/// Whether a compiled file will work on the chosen board, within the budgets.
namespace weir::report {

enum class CheckVerdict {
    Passed,
    Warning, ///< It may work, if the firmware does something unusual or an estimate holds.
    Failed,
    NotChecked, ///< There is nothing to check against, or too little is known.
};

/// Every text is plain and printable.
struct Check {
    std::string key;   ///< In JSON: "accelerator".
    std::string title; ///< "Accelerator"
    CheckVerdict verdict = CheckVerdict::NotChecked;
    std::string finding; ///< In sentences, like the next.
    std::string remedy;  ///< Empty if it passed.
};

/// Always in one order, without those that do not apply. They are against the compilation's board. A file for another
/// accelerator is opened without the board that was `chosen`, so that may be given too.
[[nodiscard]] std::vector<Check> deploymentChecks(const Compilation& compilation,
                                                  const std::optional<Board>& chosen = {});

/// All of them as one. Its title claims only what was checked: "Fits the SRAM and flash budgets".
[[nodiscard]] Check overallVerdict(const Compilation& compilation, const std::vector<Check>& checks);

/// What an export should warn of: each check that failed, or that casts doubt on the C header.
[[nodiscard]] std::vector<std::string> exportWarnings(const std::vector<Check>& checks);

/// In JSON: "not-checked".
[[nodiscard]] std::string_view nameOf(CheckVerdict verdict);

/// "Not checked"
[[nodiscard]] std::string_view labelOf(CheckVerdict verdict);

} // namespace weir::report
