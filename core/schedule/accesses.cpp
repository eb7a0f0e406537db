#include "schedule/accesses.h"

#include <algorithm>

namespace weir::schedule {

std::vector<graph::ValueId> valuesRead(const graph::Graph& graph, const graph::Operation& operation)
{
    std::vector<graph::ValueId> values = graph::readsOf(operation);
    std::erase_if(values, [&](graph::ValueId value) { return graph.values[value].constant != nullptr; });
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

std::vector<graph::ValueId> valuesWritten(const graph::Operation& operation)
{
    return graph::writesOf(operation);
}

} // namespace weir::schedule
