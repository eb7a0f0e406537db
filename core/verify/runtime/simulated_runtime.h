#pragma once

#include "reference/interpreter.h"
#include "verify/common/npu_judge.h"
#include "verify/data/inputs.h"
#include "verify/runtime/run_result.h"

namespace weir::verify {

/// Ways to look into an inference, or to help it on. Each may be empty.
struct InferenceHooks {
    /// Gives the outputs of a CPU operator that the reference kernels cannot run. Without it, the inference fails.
    std::function<std::vector<Blob>(OperatorId, const std::vector<BlobView>& inputs, const Error& why)> standIn;
    std::function<void(OperatorId, BlobView output)> cpuOutput;
    OperandObserver observer;
    std::function<void(double fraction)> progress;
};

/// A device with a model loaded. It keeps the model's state from one inference to the next.
class SimulatedRuntime {
public:
    /// Fails if the model would take unreasonable memory or time. The model must outlive the runtime.
    [[nodiscard]] static Result<std::unique_ptr<SimulatedRuntime>> load(const Model& compiled, CompiledFile file);

    /// For a source model: any plan is ignored, so every tensor keeps its value until the next inference.
    [[nodiscard]] static Result<std::unique_ptr<SimulatedRuntime>> loadSource(const Model& source);

    SimulatedRuntime(const Model& model, CompiledFile file);

    void reset();
    /// Runs the first subgraph, or another by itself.
    [[nodiscard]] Result<RunResult> invoke(const InputSet& inputs, const InferenceHooks& hooks, const Task& task,
                                           int subgraph = 0);

    /// Whether any inference since the last reset has entered it.
    [[nodiscard]] bool hasRun(int subgraph) const { return m_hasRun[subgraph]; }
    /// Whether the last inference reached its end, as opposed to a command that is not executable.
    [[nodiscard]] bool hasFinished() const { return m_hasFinished; }
    [[nodiscard]] BlobView valueOf(TensorId id) const;

private:
    /// One inference under way. Running refuses as require() does.
    struct InferenceState {
        const InferenceHooks& hooks;
        const Task& task;
        IdRange<OperatorId> outermost;
        reference::CallBudget budget;
        FindingsLog log;
    };

    [[nodiscard]] std::optional<ByteRange> placeOf(TensorId id) const;
    void assign(TensorId id, BlobView value);
    BlobView read(TensorId id, std::string_view reader, FindingsLog& log) const;
    void forgetActivations();
    void handOverInputs(const CommandStream& stream, FindingsLog& log);
    void takeOutputs(const CommandStream& stream, FindingsLog& log);
    void runSubgraph(int index, InferenceState& inference);
    void runStream(const CommandStream& stream, InferenceState& inference);
    void runOnCpu(OperatorId id, InferenceState& inference);
    void runCall(OperatorId id, InferenceState& inference);
    void copyTensors(const std::vector<TensorId>& from, const std::vector<TensorId>& to, FindingsLog& log);
    bool holdsTrue(const std::vector<TensorId>& conditions, FindingsLog& log) const;

    const Model& m_model;
    CompiledFile m_file;
    Findings m_staticFindings; ///< What the streams show without being run.
    bool m_isExecutable = true;
    bool m_hasFinished = false;
    std::vector<bool> m_hasRun;
    std::set<int> m_initialised; ///< Subgraphs that CALL_ONCE has run.
    RegionMemories m_memories;
    std::unique_ptr<NpuSimulator> m_npu; ///< Null if there are no streams.
    std::optional<reference::Interpreter> m_cpu;
    IdVector<TensorId, Blob> m_unplanned;
};

} // namespace weir::verify
