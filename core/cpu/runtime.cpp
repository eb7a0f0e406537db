#include "cpu/runtime.h"

#include "cpu/arena.h"
#include "cpu/kernels.h"
#include "cpu/subgraphs.h"

namespace weir::cpu {

RuntimeNeeds runtimeNeedsOf(const Model& file)
{
    RuntimeNeeds needs;
    std::set<std::string_view> variables;
    const std::vector<const Subgraph*> graphs = subgraphsOf(file);
    for (int index = 0; index < std::ssize(graphs); ++index) {
        const Subgraph& graph = *graphs[index];
        for (const OperatorId id : graph.operators.ids()) {
            const Operator& op = graph.operators[id];
            if (op.code == OpCode::VarHandle) {
                variables.insert(op.options.variableName);
            }
            const std::string_view kernel = kernelNameOf(op);
            if (kernel.empty()) {
                needs.missingKernels.push_back({index, id, op.typeName(), ""});
                continue;
            }
            needs.resolverMethods.insert("Add" + std::string(kernel));
            if (std::string operands = refusedOperandsOf(graph, op); !operands.empty()) {
                needs.missingKernels.push_back({index, id, op.typeName(), std::move(operands)});
            }
        }
    }
    needs.resourceVariables = static_cast<int>(variables.size());
    needs.arena = arenaNeedsOf(file, needs.resourceVariables);
    return needs;
}

} // namespace weir::cpu
