#pragma once

#include "base/blob.h"
#include "base/result.h"

#include <optional>

/// What the test prints (docs/board-test.md).
namespace weir::board {

inline constexpr int logVersion = 1;

enum class JobResult {
    Ok,      ///< It gave the simulator's result.
    Ran,     ///< It finished, and nothing was compared.
    Wrong,   ///< It finished with another result.
    Fault,   ///< The NPU reported an error.
    Hang,    ///< It did not finish.
    Refused, ///< The driver did not start it.
    Skipped,
};

/// As in the log: "ok".
[[nodiscard]] std::string_view nameOf(JobResult result);

/// Whether the NPU was started and did not do as it should.
[[nodiscard]] constexpr bool isFailure(JobResult result)
{
    return result == JobResult::Wrong || result == JobResult::Fault || result == JobResult::Hang;
}

struct LogRecord {
    std::vector<std::string> label; ///< Such as "probe" and "wrapped-nhwc". Never empty.
    JobResult result = JobResult::Skipped;
    std::int64_t number = 0; ///< For a job, the counter's ticks.
};

/// One run of the test.
struct BoardRun {
    std::string exportHash; ///< Empty if both its first and its last line are lost.
    double ticksPerSecond = 0;
    std::vector<LogRecord> records;
    std::optional<std::int64_t> printedRecords; ///< Known from its last line.

    [[nodiscard]] bool isWhole() const { return printedRecords == std::ssize(records); }
};

/// Finds the runs among whatever else a terminal saved, in any encoding that ASCII is a part of. A line that was
/// damaged is left out. Fails if there is no run, or only runs of a newer version.
[[nodiscard]] Result<std::vector<BoardRun>> readLog(BlobView bytes);

/// A line as the test prints it, with its prefix and its check.
[[nodiscard]] std::string logLineOf(std::string_view text);

} // namespace weir::board
