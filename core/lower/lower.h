#pragma once

#include "base/task.h"
#include "graph/graph.h"
#include "lower/arrays/alternative.h"
#include "model/model.h"
#include "npu/capabilities.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace weir::lower {

/// How far a network with much attention gets fewer, taller tiles of scores.
enum class TileBound : std::uint8_t {
    None,
    ForArena, ///< Only so far as the compile needs, since they take SRAM.
    ForCache, ///< Further, since they can lie in DRAM, and their softmaxes then take fewer kernels.
};

/// The part of the settings that lowering depends on.
struct LoweringSettings {
    const npu::Capabilities* capabilities = &npu::capabilitiesOf(Accelerator::U55x256);
    bool conservative = false;
    std::set<OpCode> ignoredOps;
    std::set<OperatorId> keptOnCpu;
    bool chains = true; ///< Where the NPU has them.
    bool unfoldsColumns = true;
    TileBound tileBound = TileBound::ForArena;
    bool expectsTiles = false; ///< As WorkingGraph has it. Only lowerModel() sets it.
    Alternatives alternatives; ///< Those that this lowering takes.
    Behaviours avoided;
    std::map<OperatorId, Behaviour> cannotAvoid; ///< Operators with no exact form that does without one of those.

    [[nodiscard]] bool avoids(Behaviour behaviour) const { return Avoidance::covers(conservative, avoided, behaviour); }
    [[nodiscard]] Avoidance avoidance() const { return {conservative, avoided}; }

    friend bool operator==(const LoweringSettings&, const LoweringSettings&) = default;
};

/// Why an operator of `cannotAvoid` does not run on the NPU.
[[nodiscard]] inline graph::CpuReason reasonToAvoid(Behaviour behaviour, std::string remedy)
{
    return {"Hardware behaviour that a board refuted, or that --avoid names, is not used.",
            fmt::format("Every exact form of it relies on {}.", nameOf(behaviour)), std::move(remedy)};
}

/// Whether it computes in floating point and has no quantised feature map at all.
[[nodiscard]] bool isFloatModel(const Model& model);

/// A float model is, unless it was edited or its file states shapes that are wrong.
[[nodiscard]] bool isExportedUnchanged(const Model& model);

/// The layers of a TOSA model that the NPU cannot run, each with its reason. With no CPU to fall back on, lowerModel()
/// refuses a model that has any. Call this within attempt() too.
[[nodiscard]] std::map<OperatorId, graph::CpuReason> refusalsOf(const Model& model, const LoweringSettings& settings,
                                                                const Task& task = {});

/// docs/operators.md, written from the rules of both dialects.
[[nodiscard]] std::string operatorManual();

/// Turns a validated model into NPU operations. What the NPU cannot do exactly stays on the CPU, with a reason.
/// A model beyond model/limits.h is refused as require() does, so call this within attempt().
[[nodiscard]] graph::Graph lowerModel(const Model& model, const LoweringSettings& settings, const Task& task = {});

} // namespace weir::lower
