#pragma once

#include "schedule/schedule.h"

/// With separate I/O regions, the runtime hands each NPU operator its inputs in region 3 and takes its outputs from
/// region 4. Only the arena, which keeps the state, lasts from one operator to the next.
namespace weir::schedule {

/// Whether the runtime holds the value, when the regions are separate.
[[nodiscard]] inline bool isHandedOver(const graph::Value& value)
{
    return exists(value.exposedAs) && !value.isState && !value.constant;
}

/// An output that several NPU operators use is kept in the arena, and copied out once it is whole. The order
/// decides which operators those are, so the result has its operations in that order, and must be run in it.
///
///     a -> CONV -> y[0], b -> CPU -> CONV -> y[1]   becomes   ... -> t[0], ... -> t[1], t -> COPY -> y
[[nodiscard]] std::shared_ptr<const graph::Graph> withStagedOutputs(const graph::Graph& original,
                                                                    const std::vector<graph::OperationId>& order);

/// Gives each separate storage its region, and an offset that is free in every operator that uses it.
void locateSeparateStorages(Schedule& schedule);

} // namespace weir::schedule
