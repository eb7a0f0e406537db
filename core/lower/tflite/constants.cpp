#include "lower/tflite/constants.h"

#include "lower/tflite/conditions.h"
#include "lower/tflite/rule.h"
#include "model/work.h"
#include "reference/interpreter.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

/// A result may be this much larger than its operands, in bytes, before it is better made at run time.
constexpr Bytes mostFoldedGrowth = 16384;

/// As workOf() counts it: about a second, and ten passes over the model's constants.
constexpr double mostFoldingWork = 1e10;
constexpr double workPerConstantByte = 2000;

bool isWorthFolding(const Model& model, const Operator& op, const std::set<TensorId>& subgraphOutputs)
{
    Bytes growth = 0;
    for (const TensorId id : op.inputs) {
        growth -= exists(id) && model.tensors[id].isConstant() ? model.tensors[id].bytes() : 0;
    }
    for (const TensorId id : op.outputs) {
        // The runtime gives the application an output's place in the arena, so something has to write it there.
        if (model.tensors[id].isVariable || subgraphOutputs.contains(id)) {
            return false;
        }
        growth += model.tensors[id].bytes();
    }
    return reference::hasConstantResults(model, op) && growth <= mostFoldedGrowth && !hasSideEffects(op);
}

} // namespace

IdVector<OperatorId, bool> foldConstants(Model& model, const LoweringSettings& settings, const Task& task)
{
    IdVector<OperatorId, bool> isFolded(model.operators.size());
    // Joining a constant to itself doubles it, so small operands alone do not keep the work small.
    double workLeft = mostFoldingWork + workPerConstantByte * static_cast<double>(constantBytesOf(model));
    const std::vector<TensorId> ends = model.allOutputs();
    const std::set subgraphOutputs(ends.begin(), ends.end());
    for (const OperatorId id : model.operators.ids()) {
        const Operator& op = model.operators[id];
        if (!isWorthFolding(model, op, subgraphOutputs) || userReason(op, id, settings) ||
            workOf(model, op) > workLeft) {
            continue;
        }
        workLeft -= workOf(model, op);
        task.checkpoint();
        if (auto outputs = reference::constantResultsOf(model, op)) {
            for (std::size_t i = 0; i < outputs->size(); ++i) {
                model.tensors[op.outputs[i]].data = share(std::move((*outputs)[i]));
            }
            isFolded[id] = true;
        }
    }
    return isFolded;
}

} // namespace weir::lower::tflite
