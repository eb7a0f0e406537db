#include "base/require.h"
#include "model/calls.h"
#include "model/validate.h"
#include "verify/runtime/limits.h"
#include "verify/runtime/simulated_runtime.h"

// IF, WHILE and CALL_ONCE make TFLite Micro's copies in its order, so that a plan that overlaps them goes wrong here
// too.

namespace weir::verify {

void SimulatedRuntime::copyTensors(const std::vector<TensorId>& from, const std::vector<TensorId>& to, FindingsLog& log)
{
    require(from.size() == to.size(), "it copies {} tensors to {}", from.size(), to.size());
    for (std::size_t i = 0; i < from.size() && m_hasFinished; ++i) {
        require(exists(from[i]) && m_model.tensors[from[i]].bytes() == m_model.tensors[to[i]].bytes(),
                "it copies a tensor of another size to {}", describe(m_model, to[i]));
        const BlobView value = read(from[i], "The call", log);
        assign(to[i], Blob(value.begin(), value.end()));
        m_cpu->copyHandle(from[i], to[i]);
    }
}

bool SimulatedRuntime::holdsTrue(const std::vector<TensorId>& conditions, FindingsLog& log) const
{
    require(!conditions.empty() && exists(conditions.front()) && m_model.tensors[conditions.front()].bytes() == 1,
            "its condition is not one bool");
    const BlobView value = m_hasFinished ? read(conditions.front(), "The call", log) : BlobView();
    return !value.empty() && value.front() != 0;
}

void SimulatedRuntime::runCall(OperatorId id, InferenceState& inference)
{
    const Operator& op = m_model.operators[id];
    FindingsLog& log = inference.log;
    const auto call = [&](int index, const std::vector<TensorId>& arguments) {
        const Subgraph callee = m_model.subgraph(index);
        inference.budget.spendOnCall(callee, streamWorkOf(m_file, callee));
        copyTensors(arguments, callee.inputs, log);
        runSubgraph(index, inference);
        log.moveTo(indexOf(id), 0);
        return callee.outputs;
    };
    const auto run = [&] {
        const int first = op.options.subgraph;
        const int second = op.options.secondSubgraph;
        if (op.code == OpCode::If) {
            copyTensors(call(holdsTrue(op.inputs, log) ? first : second, argumentsOf(op)), op.outputs, log);
        } else if (op.code == OpCode::While) {
            bool goesOn = holdsTrue(call(first, op.inputs), log);
            copyTensors(op.inputs, m_model.subgraph(second).inputs, log);
            copyTensors(op.inputs, op.outputs, log);
            for (; goesOn; goesOn = holdsTrue(call(first, op.outputs), log)) {
                inference.budget.spendOnTurn();
                copyTensors(call(second, op.outputs), op.outputs, log);
            }
        } else if (m_initialised.insert(first).second) {
            call(first, {});
        }
    };
    const Result<> done = attempt(run);
    if (done) {
        return;
    }
    // Only the outermost call stands in, so that a spent budget ends all the loops that are under way.
    if (!inference.hooks.standIn || !inference.outermost.contains(id)) {
        refuse("Cannot run {}: {}.", describe(m_model, id), done.error().message);
    }
    const std::vector<Blob> outputs =
        inference.hooks.standIn(id, std::vector<BlobView>(op.inputs.size()), done.error());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        assign(op.outputs[i], outputs[i]);
    }
}

} // namespace weir::verify
