#pragma once

#include "base/task.h"
#include "graph/graph.h"
#include "model/model.h"
#include "npu/capabilities.h"

#include <set>

namespace weir::lower {

/// The part of the settings that lowering depends on.
struct LoweringSettings {
    const npu::Capabilities* capabilities = &npu::capabilitiesOf(Accelerator::U55x256);
    bool conservative = false;
    std::set<OpCode> ignoredOps;
    std::set<OperatorId> keptOnCpu;
    bool chains = true; ///< Where the NPU has them.
    bool unfoldsColumns = true;

    friend bool operator==(const LoweringSettings&, const LoweringSettings&) = default;
};

/// Whether it computes in floating point and has no quantised feature map at all.
[[nodiscard]] bool isFloatModel(const Model& model);

/// A float model is, unless it was edited or its file states shapes that are wrong.
[[nodiscard]] bool isExportedUnchanged(const Model& model);

/// Turns a validated model into NPU operations. What the NPU cannot do exactly stays on the CPU, with a reason.
/// A model beyond model/limits.h is refused as require() does, so call this within attempt().
[[nodiscard]] graph::Graph lowerModel(const Model& model, const LoweringSettings& settings, const Task& task = {});

} // namespace weir::lower
