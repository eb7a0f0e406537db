#include "graph/graph.h"

namespace weir::graph {

ValueRange limitsOf(program::ElementType type)
{
    switch (type) {
    case program::ElementType::UInt8: return {0, 255};
    case program::ElementType::Int8: return {-128, 127};
    default: return {-32768, 32767};
    }
}

std::vector<ValueId> valuesOf(const std::vector<View>& views)
{
    std::vector<ValueId> values;
    for (const View& view : views) {
        if (exists(view.value)) {
            values.push_back(view.value);
        }
    }
    return values;
}

std::vector<ValueId> readsOf(const Operation& operation)
{
    if (const auto* kernel = std::get_if<Compute>(&operation.work)) {
        return valuesOf(kernel->inputs);
    }
    const auto* copy = std::get_if<Copy>(&operation.work);
    return copy ? std::vector{copy->source} : std::get<CpuCall>(operation.work).inputs;
}

std::vector<ValueId> writesOf(const Operation& operation)
{
    if (const auto* kernel = std::get_if<Compute>(&operation.work)) {
        return {kernel->output.value};
    }
    const auto* copy = std::get_if<Copy>(&operation.work);
    return copy ? std::vector{copy->destination} : std::get<CpuCall>(operation.work).outputs;
}

} // namespace weir::graph
