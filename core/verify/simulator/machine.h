#pragma once

#include "reference/interpreter.h"
#include "verify/run.h"
#include "verify/simulator/npu.h"

namespace weir::verify {

/// Ways to look into an inference, or to help it on. Each may be empty.
struct Hooks {
    /// Gives the outputs of a CPU operator that the reference kernels cannot run. Without it, the inference fails.
    std::function<std::vector<Blob>(OperatorId, const std::vector<BlobView>& inputs, const Error& why)> standIn;
    std::function<void(OperatorId, BlobView output)> cpuOutput;
    TrafficObserver traffic;
    std::function<void(double fraction)> progress;
};

/// A device with a model loaded, as TFLite Micro would lay it out: planned tensors lie in the arena where the plan
/// says, whatever they overlap, and the others apart. It keeps the model's state from one inference to the next.
class Machine {
public:
    /// Fails if the model would take unreasonable memory or time. The model must outlive the machine.
    [[nodiscard]] static Result<std::unique_ptr<Machine>> load(const Model& compiled, const Task& task);

    /// For a source model: any plan is ignored, so every tensor keeps its value until the next inference.
    [[nodiscard]] static Result<std::unique_ptr<Machine>> loadSource(const Model& source);

    Machine(const Model& model, CompiledFile file);

    void reset();
    /// Runs the first subgraph, or another by itself.
    [[nodiscard]] Result<RunResult> invoke(const InputSet& inputs, const Hooks& hooks, const Task& task,
                                           int subgraph = 0);

    /// Whether any inference since the last reset has entered it.
    [[nodiscard]] bool hasRun(int subgraph) const { return m_hasRun[subgraph]; }
    /// Whether the last inference reached its end, as opposed to a command without a meaning.
    [[nodiscard]] bool hasFinished() const { return m_hasFinished; }
    [[nodiscard]] BlobView valueOf(TensorId id) const;

private:
    /// One inference under way. Running refuses as require() does.
    struct Inference {
        const Hooks& hooks;
        const Task& task;
        IdRange<OperatorId> outermost;
        reference::CallBudget budget;
        Log log;
    };

    [[nodiscard]] std::optional<ByteRange> placeOf(TensorId id) const;
    void assign(TensorId id, BlobView value);
    BlobView read(TensorId id, std::string_view reader, Log& log) const;
    void forgetActivations();
    void handOverInputs(const Stream& stream, Log& log);
    void takeOutputs(const Stream& stream, Log& log);
    void runSubgraph(int index, Inference& inference);
    void runStream(const Stream& stream, Inference& inference);
    void runOnCpu(OperatorId id, Inference& inference);
    void runCall(OperatorId id, Inference& inference);
    void copyTensors(const std::vector<TensorId>& from, const std::vector<TensorId>& to, Log& log);
    bool holdsTrue(const std::vector<TensorId>& conditions, Log& log) const;

    const Model& m_model;
    CompiledFile m_file;
    Findings m_standing; ///< What the streams show without being run.
    bool m_isMeaningful = true;
    bool m_hasFinished = false;
    std::vector<bool> m_hasRun;
    std::set<int> m_initialised; ///< Subgraphs that CALL_ONCE has run.
    Memory m_arena;
    Npu m_npu;
    std::optional<reference::Interpreter> m_cpu;
    IdVector<TensorId, Blob> m_unplanned;
};

} // namespace weir::verify
