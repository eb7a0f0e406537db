#pragma once

#include "base/units.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace weir::bench {

struct ProcessCost {
    double seconds = 0; ///< From start to exit.
    Bytes peakMemory = 0;
};

/// The quickest of several runs, with its output discarded. Nothing if it cannot be started or fails.
/// `outputFolder` is removed before each run, so that none pays for deleting another's files.
[[nodiscard]] std::optional<ProcessCost> costOfRunning(const std::vector<std::string>& command, int runs,
                                                       const std::filesystem::path& outputFolder = {});

} // namespace weir::bench
