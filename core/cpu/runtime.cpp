#include "cpu/runtime.h"

#include "cpu/arena.h"
#include "cpu/kernels.h"
#include "formats/tflite/reader.h"

namespace weir::cpu {

RuntimeNeeds runtimeNeedsOf(const Model& file)
{
    RuntimeNeeds needs;
    std::set<std::string_view> variables;
    for (const OperatorId id : file.operators.ids()) {
        const Operator& op = file.operators[id];
        if (op.code == OpCode::VarHandle) {
            variables.insert(op.options.variableName);
        }
        const std::string_view kernel = kernelNameOf(op);
        if (kernel.empty()) {
            needs.missingKernels.push_back({id, op.typeName(), ""});
            continue;
        }
        needs.resolverMethods.insert("Add" + std::string(kernel));
        if (std::string operands = refusedOperandsOf(file, op); !operands.empty()) {
            needs.missingKernels.push_back({id, op.typeName(), std::move(operands)});
        }
    }
    needs.resourceVariables = static_cast<int>(variables.size());
    const std::optional<Model> loaded = tflite::withDormantCalls(file);
    if (loaded) {
        needs.resolverMethods.insert("AddIf");
    }
    needs.arena = arenaNeedsOf(loaded ? *loaded : file, needs.resourceVariables);
    return needs;
}

} // namespace weir::cpu
