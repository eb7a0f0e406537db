#include "analyse/stages.h"
#include "base/text.h"
#include "model/calls.h"

namespace weir::analyse {

void addSubgraphs(Analysis& analysis, const program::Program& program, const Model& model)
{
    for (const std::string& role : subgraphRolesOf(model)) {
        analysis.subgraphs.push_back({.role = printable(role)});
    }
    for (int index = 0; index < std::ssize(analysis.steps); ++index) {
        const Step& step = analysis.steps[index];
        const int subgraph = program.segments[step.segment].subgraph;
        SubgraphUse& use = analysis.subgraphs[subgraph];
        use.steps = use.steps.hull({index, index + 1});
        use.cycles += step.span.size();
        if (exists(step.layer)) {
            analysis.layers[step.layer].subgraph = subgraph;
        }
    }
    for (Layer& layer : analysis.layers) {
        layer.subgraph = exists(layer.op) ? model.subgraphOf(layer.op) : layer.subgraph;
        SubgraphUse& use = analysis.subgraphs[layer.subgraph];
        if (!exists(layer.op) || !model.operators[layer.op].isDropped) {
            ++(layer.placement == Placement::Cpu ? use.cpuOperators : use.npuOperators);
        }
    }
    for (const CallEvent& event : callOrderOf(model)) {
        if (event.kind == CallEvent::Kind::Leave && exists(event.op)) {
            Range& callerSteps = analysis.subgraphs[model.subgraphOf(event.op)].steps;
            callerSteps = callerSteps.hull(analysis.subgraphs[event.subgraph].steps);
        } else if (event.kind == CallEvent::Kind::Leave) {
            analysis.subgraphs[event.subgraph].isEntryPoint = true;
        }
    }
}

} // namespace weir::analyse
