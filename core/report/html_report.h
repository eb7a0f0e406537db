#pragma once

#include "advise/advice.h"
#include "board/measurement.h"

/// The report to send: one file that needs no network and no script (docs/exports.md). report/html writes it.
namespace weir::report {

struct Baseline {
    std::string name;
    SharedCompilation compilation;
};

/// What the report holds beyond the compilation. Each may be left out.
struct ReportExtras {
    std::string commandLine;
    std::optional<Result<advise::Advice>> advice;
    std::optional<Baseline> baseline;
    board::SharedMeasurement measurement; ///< The JSON report has it too.
};

/// Its size is bounded, however many steps and layers the model has.
[[nodiscard]] std::string htmlReport(const Compilation& compilation, std::string_view modelName,
                                     const ReportExtras& extras = {});

} // namespace weir::report
