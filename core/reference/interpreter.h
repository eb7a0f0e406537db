#pragma once

#include "base/result.h"
#include "base/task.h"
#include "model/model.h"

#include <map>
#include <optional>
#include <set>

namespace weir::reference {

/// The outputs of one operator without state, by TensorFlow Lite's reference arithmetic. `inputs` matches
/// `op.inputs`, constants included; an omitted one is empty. Fails for an operator or type that has no kernel here.
[[nodiscard]] Result<std::vector<Blob>> runOperator(const Model& graph, const Operator& op,
                                                    const std::vector<BlobView>& inputs);

/// Whether the operator needs no value but those of constants.
[[nodiscard]] bool hasConstantResults(const Model& model, const Operator& op);

/// Its outputs, if so, and if there is a kernel for it.
[[nodiscard]] std::optional<std::vector<Blob>> constantResultsOf(const Model& model, const Operator& op);

/// What a variable tensor holds after a reset: its zero point if it is int8, and otherwise 0.
[[nodiscard]] Blob resetValueOf(const Tensor& variable);

/// What running one operator changed.
struct Effects {
    std::vector<Blob> outputs;          ///< Matches `op.outputs`. That of a resource is empty.
    std::map<TensorId, Blob> variables; ///< The new values of those inputs that are variable tensors.
};

/// Keeps loops and nested calls, whose work a model's size says nothing about, within model/limits.h.
class CallBudget {
public:
    explicit CallBudget(const Model& model) : m_model(model) {}

    /// These two refuse as require() does. `extraWork` is for what workOf() does not see.
    void spendOnCall(const Subgraph& callee, double extraWork = 0);
    void spendOnTurn();
    void renew() { m_work = m_turns = 0; }

private:
    const Model& m_model;
    double m_work = 0;
    int m_turns = 0;
};

/// Runs a model, and keeps its state from one inference to the next. The model must outlive it.
class Interpreter {
public:
    /// Is shown each output of each operator of the main subgraph, in order.
    using Observer = std::function<void(OperatorId op, TensorId output, BlobView value)>;

    explicit Interpreter(const Model& model) : m_model(model), m_budget(model) {}

    /// One inference. Errors name the operator.
    [[nodiscard]] Result<std::vector<Blob>> invoke(const std::vector<Blob>& inputs, const Task& task = {},
                                                   const Observer& observer = {});

    /// One operator, for a caller that holds the tensors itself, variable ones included. Unlike runOperator(), it also
    /// runs LSTM, IF, WHILE, CALL_ONCE and those of resource variables.
    [[nodiscard]] Result<Effects> step(const Operator& op, const std::vector<BlobView>& inputs, const Task& task = {});

    /// For a caller that runs calls itself: a tensor that is a resource's handle makes its copy one too.
    void copyHandle(TensorId from, TensorId to);

private:
    Result<std::vector<Blob>> runGraph(const Subgraph& graph, const std::vector<BlobView>& inputs, const Task& task,
                                       const Observer& observer);
    Effects run(const Operator& op, const std::vector<BlobView>& inputs, const Task& task);
    std::vector<Blob> runControlFlow(const Operator& op, const std::vector<BlobView>& inputs, const Task& task);
    std::vector<Blob> runResource(const Operator& op, const std::vector<BlobView>& inputs);

    const Model& m_model;
    CallBudget m_budget;
    std::map<TensorId, Blob> m_variables;
    std::map<TensorId, std::string> m_handles;
    std::map<std::string, Blob> m_resources;
    std::set<int> m_initialised; ///< Subgraphs that CALL_ONCE has run.
};

/// The model's outputs for one inference from reset state.
[[nodiscard]] Result<std::vector<Blob>> runModel(const Model& model, const std::vector<Blob>& inputs,
                                                 const Task& task = {});

} // namespace weir::reference
