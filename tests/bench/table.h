#pragma once

#include <string>
#include <vector>

namespace weir::bench {

struct Ratio {
    double value = 0;
    bool counts = true; ///< If not, it is shown in brackets and left out of the mean.
};

using Row = std::vector<Ratio>;

/// Markdown, printed as it comes.
void printHeading(std::string_view corner, const std::vector<std::string>& columns);
void printRow(std::string_view name, const Row& row);

[[nodiscard]] Row geometricMeans(const std::vector<Row>& rows);

} // namespace weir::bench
