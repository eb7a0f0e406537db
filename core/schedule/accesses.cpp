#include "schedule/accesses.h"

#include <algorithm>

namespace weir::schedule {

std::vector<lower::ValueId> valuesRead(const lower::Graph& graph, const lower::Operation& operation)
{
    std::vector<lower::ValueId> values;
    if (const auto* compute = std::get_if<lower::Compute>(&operation.work)) {
        values = {compute->input.value, compute->secondInput.value};
    } else if (const auto* copy = std::get_if<lower::Copy>(&operation.work)) {
        values = {copy->source};
    } else {
        values = std::get<lower::CpuCall>(operation.work).inputs;
    }
    std::erase_if(values, [&](lower::ValueId value) { return !exists(value) || graph.values[value].constant; });
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

std::vector<lower::ValueId> valuesWritten(const lower::Operation& operation)
{
    if (const auto* compute = std::get_if<lower::Compute>(&operation.work)) {
        return {compute->output.value};
    }
    if (const auto* copy = std::get_if<lower::Copy>(&operation.work)) {
        return {copy->destination};
    }
    return std::get<lower::CpuCall>(operation.work).outputs;
}

} // namespace weir::schedule
