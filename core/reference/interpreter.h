#pragma once

#include "base/result.h"
#include "base/task.h"
#include "model/model.h"

#include <map>
#include <set>

namespace weir::reference {

/// The outputs of one operator without state, by TensorFlow Lite's reference arithmetic. `inputs` matches
/// `op.inputs`, constants included; an omitted one is empty. Fails for an operator or type that has no kernel here.
[[nodiscard]] Result<std::vector<Blob>> runOperator(const Subgraph& graph, const Operator& op,
                                                    const std::vector<BlobView>& inputs);

/// What a variable tensor holds after a reset: its zero point if it is int8, and otherwise 0.
[[nodiscard]] Blob resetValueOf(const Tensor& variable);

/// What running one operator changed.
struct Effects {
    std::vector<Blob> outputs;          ///< Matches `op.outputs`. That of a resource is empty.
    std::map<TensorId, Blob> variables; ///< The new values of those inputs that are variable tensors.
};

/// Runs a model, and keeps its state from one inference to the next. The model must outlive it.
class Interpreter {
public:
    /// Is shown each output of each operator of the main subgraph, in order.
    using Observer = std::function<void(OperatorId op, TensorId output, BlobView value)>;

    explicit Interpreter(const Model& model);

    /// One inference. Errors name the operator.
    [[nodiscard]] Result<std::vector<Blob>> invoke(const std::vector<Blob>& inputs, const Task& task = {},
                                                   const Observer& observer = {});

    /// One operator of the main subgraph, for a caller that holds the tensors itself, variable ones included.
    /// Unlike runOperator(), it also runs LSTM, IF, WHILE, CALL_ONCE and those of resource variables.
    [[nodiscard]] Result<Effects> step(const Operator& op, const std::vector<BlobView>& inputs, const Task& task = {});

private:
    using Place = std::pair<const Subgraph*, TensorId>;

    Result<std::vector<Blob>> runGraph(const Subgraph& graph, const std::vector<BlobView>& inputs, const Task& task,
                                       const Observer& observer);
    Effects run(const Subgraph& graph, const Operator& op, const std::vector<BlobView>& inputs, const Task& task);
    std::vector<Blob> runControlFlow(const Subgraph& graph, const Operator& op, const std::vector<BlobView>& inputs,
                                     const Task& task);
    std::vector<Blob> runResource(const Subgraph& graph, const Operator& op, const std::vector<BlobView>& inputs);

    const Model& m_model;
    std::map<Place, Blob> m_variables;
    std::map<Place, std::string> m_handles;
    std::map<std::string, Blob> m_resources;
    std::set<int> m_initialised; ///< Subgraphs that CALL_ONCE has run.
    int m_iterations = 0;
    double m_calleeWork = 0; ///< For the current operator of the main subgraph.
    int m_shares;            ///< The operators of the main subgraph among which the limit on that is shared.
};

/// The model's outputs for one inference from reset state.
[[nodiscard]] Result<std::vector<Blob>> runModel(const Model& model, const std::vector<Blob>& inputs,
                                                 const Task& task = {});

} // namespace weir::reference
