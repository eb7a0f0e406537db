#pragma once

#include "compiler/compilation.h"

/// Weir's figures in the forms that scripts written for Vela read (docs/hardware/container.md, section 6).
namespace weir::report {

/// The 52 columns of `<stem>_summary_<system>.csv`.
[[nodiscard]] std::string velaSummaryCsv(const Compilation& compilation, std::string_view stem);

/// `<stem>_per-layer.csv`: a row for each layer that has work of its own.
[[nodiscard]] std::string velaLayersCsv(const Compilation& compilation);

/// "Total SRAM used", "CPU operators =" and their like.
[[nodiscard]] std::string velaSummaryLines(const Compilation& compilation);

} // namespace weir::report
