#pragma once

#include "graph/graph.h"
#include "npu/capabilities.h"

/// All of lowering speaks of these.
namespace weir::lower {

using graph::Compute;
using graph::Copy;
using graph::CpuCall;
using graph::CpuReason;
using graph::Graph;
using graph::limitsOf;
using graph::Operation;
using graph::OperationId;
using graph::Outcome;
using graph::Value;
using graph::ValueId;
using graph::View;
using npu::Capabilities;

} // namespace weir::lower
