#include "graph/graph.h"

#include <algorithm>
#include <iterator>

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
    values.reserve(views.size());
    for (const View& view : views) {
        if (exists(view.value)) {
            values.push_back(view.value);
        }
    }
    return values;
}

std::vector<ValueId> readsOf(const Copy& copy)
{
    return copy.lookup ? std::vector{copy.source, copy.lookup->indices} : std::vector{copy.source};
}

program::AxisOrder storedOrderOf(const View& output, bool avoidsCrossedStrides)
{
    using enum program::AxisOrder;
    const Bytes bytes = program::bytesOf(output.type);
    const bool isTall = output.size.height > 1;
    const bool isWide = output.size.width > 1;
    if (output.size.depth == 1 || std::abs(output.channelStride()) == bytes) {
        const bool isCrossed = isTall && isWide && std::abs(output.strideX) > std::abs(output.strideY);
        return isCrossed && (avoidsCrossedStrides || output.strideC == bytes) ? Whc : Hwc;
    }
    if (isWide ? std::abs(output.strideX) == bytes : !isTall || std::abs(output.strideY) != bytes) {
        return isTall && std::abs(output.strideY) < output.strideC ? Chw : Hcw;
    }
    return isWide && std::abs(output.strideX) < output.strideC ? Cwh : Wch;
}

bool isStoredInOrder(const View& output, bool avoidsCrossedStrides)
{
    return storedOrderOf(output, avoidsCrossedStrides) == program::AxisOrder::Hwc &&
           (output.size.height == 1 || output.strideY >= 0) && (output.size.width == 1 || output.strideX >= 0) &&
           (output.size.depth == 1 || output.strideC >= 0);
}

const Compute* lastKernelOf(const Operation& operation)
{
    return std::get_if<Compute>(operation.links.empty() ? &operation.work : &operation.links.back().work);
}

std::vector<ValueId> readsOf(const Operation& operation)
{
    if (const auto* kernel = std::get_if<Compute>(&operation.work)) {
        std::vector<ValueId> values = valuesOf(kernel->inputs);
        for (const Operation& link : operation.links) {
            const ValueId handed = kernel->output.value;
            kernel = &std::get<Compute>(link.work);
            std::ranges::remove_copy(valuesOf(kernel->inputs), std::back_inserter(values), handed);
        }
        return values;
    }
    const auto* copy = std::get_if<Copy>(&operation.work);
    return copy ? readsOf(*copy) : std::get<CpuCall>(operation.work).inputs;
}

std::vector<ValueId> writesOf(const Operation& operation)
{
    if (const Compute* kernel = lastKernelOf(operation)) {
        return {kernel->output.value};
    }
    const auto* copy = std::get_if<Copy>(&operation.work);
    return copy ? std::vector{copy->destination} : std::get<CpuCall>(operation.work).outputs;
}

} // namespace weir::graph
