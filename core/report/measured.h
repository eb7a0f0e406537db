#pragma once

#include "board/measurement.h"

/// A measurement in words and tables, for a terminal, the HTML report and the window. Every text is plain.
namespace weir::report {

/// "measured on the board" or "traced on the virtual platform".
[[nodiscard]] std::string_view originPhrase(const board::Measurement& measurement);

/// "1.90 ms measured on the board, est. 1.20 ms", with "(NPU only)" and the like. Empty unless every region was timed.
[[nodiscard]] std::string measuredTimePhrase(const Compilation& compilation, const board::Measurement& measurement);

/// For a table of layers: "12.5 µs", "in C1" or "with others" if it ran with other layers, or empty.
[[nodiscard]] std::string measuredLayerPhrase(const Compilation& compilation, const board::Measurement& measurement,
                                              analyse::LayerId layer);

/// What the times of parts and layers are, and why they do not add up to their region's. Sentences.
[[nodiscard]] std::string_view partsExplanation(const board::Measurement& measurement);

/// "37 passed, 1 failed". Empty if none ran.
[[nodiscard]] std::string probesPhrase(const board::Measurement& measurement);

struct MeasuredTable {
    std::string title;
    std::string explanation; ///< May be empty.
    std::vector<std::string> heads;
    std::string alignments; ///< An 'l' or an 'r' for each column.
    std::vector<std::vector<std::string>> rows;
};

/// The regions, the parts and the transfers, with a row for each.
[[nodiscard]] std::array<MeasuredTable, 3> timeTables(const board::Measurement& measurement);

/// The fitted figures, and the errors before and after.
[[nodiscard]] std::vector<MeasuredTable> calibrationTables(const board::Calibration& calibration);

/// All of those that have any rows.
[[nodiscard]] std::vector<MeasuredTable> measuredTables(const board::Measurement& measurement);

/// The verdict, each diagnosis with its remedy, and those tables.
[[nodiscard]] std::string measuredText(const Compilation& compilation, const board::Measurement& measurement);

} // namespace weir::report
