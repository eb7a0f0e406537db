#pragma once

#include <string>
#include <vector>

namespace weir::report {

using Row = std::vector<std::string>;

/// Rows in aligned columns, indented by two. `alignments` has an 'l' or an 'r' for each column.
[[nodiscard]] std::string formatTable(const std::vector<Row>& rows, std::string_view alignments);

/// A CSV field for text: quoted where need be, and never taken for a formula by a spreadsheet.
[[nodiscard]] std::string csvText(std::string_view text);

/// Fields that are ready for a CSV file, as one line.
[[nodiscard]] std::string csvLine(const Row& fields);

/// With the middle left out, if it has more than `width` characters.
[[nodiscard]] std::string elided(std::string_view text, int width);

} // namespace weir::report
