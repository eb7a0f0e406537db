#include "table.h"

#include <fmt/core.h>

#include <cmath>

namespace weir::bench {

void printHeading(std::string_view corner, const std::vector<std::string>& columns)
{
    std::string rule = "|---|";
    fmt::print("\n| {} |", corner);
    for (const std::string& column : columns) {
        fmt::print(" {} |", column);
        rule += "--:|";
    }
    fmt::print("\n{}\n", rule);
}

void printRow(std::string_view name, const Row& row)
{
    fmt::print("| {:<20} |", name);
    for (const Ratio& ratio : row) {
        const std::string text = fmt::format("{:.{}f}", ratio.value, ratio.value < 2 ? 3 : 1);
        fmt::print(" {:>7} |", ratio.counts ? text + " " : "(" + text + ")");
    }
    fmt::print("\n");
    std::fflush(stdout);
}

Row geometricMeans(const std::vector<Row>& rows)
{
    Row means(rows.empty() ? 0 : rows.front().size());
    for (std::size_t column = 0; column < means.size(); ++column) {
        double logarithms = 0;
        int count = 0;
        for (const Row& row : rows) {
            logarithms += row[column].counts ? std::log(row[column].value) : 0;
            count += row[column].counts ? 1 : 0;
        }
        means[column] = {std::exp(logarithms / std::max(count, 1)), count > 0};
    }
    return means;
}

} // namespace weir::bench
