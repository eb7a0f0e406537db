#pragma once

#include "app/weirc/input.h"
#include "board/measurement.h"

namespace weir::app {

/// `--measured` and `--save-board`.
class MeasuredFlags {
public:
    void addTo(CommandLine& line);

    [[nodiscard]] bool isGiven() const { return !m_log.empty(); }

    /// Null if there is no log.
    [[nodiscard]] Result<board::SharedMeasurement> read(const Compilation& compilation) const;

    /// Saves the board if that was asked for. Returns the exit status, which is that of the verdict.
    [[nodiscard]] Result<int> finish(const Input& input, const Compilation& compilation,
                                     const board::Measurement& measurement, bool isQuiet) const;

private:
    std::string m_log;
    std::string m_boardFile;
};

} // namespace weir::app
