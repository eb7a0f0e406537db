#include "schedule/accesses.h"

#include <algorithm>

namespace weir::schedule {

std::vector<lower::ValueId> valuesRead(const lower::Graph& graph, const lower::Operation& operation)
{
    std::vector<lower::ValueId> values = lower::readsOf(operation);
    std::erase_if(values, [&](lower::ValueId value) { return graph.values[value].constant != nullptr; });
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

std::vector<lower::ValueId> valuesWritten(const lower::Operation& operation)
{
    return lower::writesOf(operation);
}

} // namespace weir::schedule
