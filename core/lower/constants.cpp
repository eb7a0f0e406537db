#include "lower/constants.h"

#include "lower/conditions.h"
#include "model/work.h"
#include "reference/interpreter.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// A result may be this much larger than its operands, in bytes, before it is better made at run time.
constexpr Bytes mostFoldedGrowth = 16384;

/// As workOf() counts it: about a second, and ten passes over the model's constants.
constexpr double mostFoldingWork = 1e10;
constexpr double workPerConstantByte = 2000;

bool isWorthFolding(const Subgraph& graph, const Operator& op)
{
    const bool readsValues = op.code != OpCode::Shape && op.code != OpCode::Rank && op.code != OpCode::ZerosLike;
    Bytes growth = 0;
    for (const TensorId id : op.inputs) {
        if (exists(id) && readsValues) {
            if (!graph.tensors[id].isConstant()) {
                return false;
            }
            growth -= graph.tensors[id].bytes();
        }
    }
    for (const TensorId id : op.outputs) {
        // The runtime gives the application an output's place in the arena, so something has to write it there.
        if (graph.tensors[id].isVariable || std::ranges::count(graph.outputs, id) > 0) {
            return false;
        }
        growth += graph.tensors[id].bytes();
    }
    return growth <= mostFoldedGrowth && !hasSideEffects(op);
}

} // namespace

IdVector<OperatorId, bool> foldConstants(Subgraph& graph, const Request& request, const Task& task)
{
    IdVector<OperatorId, bool> isFolded(graph.operators.size());
    // Joining a constant to itself doubles it, so small operands alone do not keep the work small.
    double workLeft = mostFoldingWork + workPerConstantByte * static_cast<double>(constantBytesOf(graph));
    for (const OperatorId id : graph.operators.ids()) {
        const Operator& op = graph.operators[id];
        if (!isWorthFolding(graph, op) || userReason(op, id, request) || workOf(graph, op) > workLeft) {
            continue;
        }
        workLeft -= workOf(graph, op);
        task.checkpoint();
        std::vector<BlobView> inputs;
        for (const TensorId input : op.inputs) {
            const bool isKnown = exists(input) && graph.tensors[input].isConstant();
            inputs.push_back(isKnown ? BlobView(*graph.tensors[input].data)
                                           .first(graph.tensors[input].isOpaque ? 0 : graph.tensors[input].bytes())
                                     : BlobView());
        }
        if (auto outputs = reference::runOperator(graph, op, inputs)) {
            for (std::size_t i = 0; i < outputs->size(); ++i) {
                graph.tensors[op.outputs[i]].data = share(std::move((*outputs)[i]));
            }
            isFolded[id] = true;
        }
    }
    return isFolded;
}

} // namespace weir::lower
