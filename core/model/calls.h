#pragma once

#include "base/result.h"
#include "model/model.h"

/// How subgraphs call each other.
namespace weir {

/// The subgraphs that an IF, WHILE or CALL_ONCE runs; none for any other operator.
[[nodiscard]] std::vector<int> calleesOf(const Operator& op);

/// Those of a call's inputs that become its callees' inputs: all but an IF's condition.
[[nodiscard]] std::vector<TensorId> argumentsOf(const Operator& call);

/// Fails unless each call names subgraphs that exist, without recursion or undue depth.
[[nodiscard]] Result<> checkCalls(const Model& model);

/// The subgraphs that only an application can run, since nothing calls them: the first, and further signatures.
[[nodiscard]] std::vector<int> entryPointsOf(const Model& model);

/// Visits every subgraph once, in the order in which they are planned and shown: each entry point in turn, with a
/// callee straight after its first call.
///
///     CONV, WHILE, [LESS], [FULLY_CONNECTED, ADD], SOFTMAX
struct CallEvent {
    enum class Kind { Operator, Enter, Leave };
    Kind kind = Kind::Operator;
    int subgraph = 0;
    OperatorId op = none<OperatorId>; ///< On entering and leaving, the call; none for an entry point.
};
[[nodiscard]] std::vector<CallEvent> callOrderOf(const Model& model);

/// Such as "signature 'encode'" or "the body of WHILE #2", for each subgraph.
[[nodiscard]] std::vector<std::string> subgraphRolesOf(const Model& model);

} // namespace weir
