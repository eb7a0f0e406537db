#include "analyse/analysis.h"

#include "analyse/stages.h"

namespace weir::analyse {

Analysis analyseProgram(const program::Program& program, const Model& model, const Target& target, const CpuSpec& cpu)
{
    const npu::Timing timing = npu::estimateTiming(program, target);
    Analysis analysis;
    analysis.cycles = timing.total;
    analysis.isInferred = !program.notes;
    addSteps(analysis, program, model, timing);

    const program::Notes inferred = program.notes ? program::Notes{} : inferNotes(analysis.steps, program, model);
    const program::Notes& notes = program.notes ? *program.notes : inferred;
    addLayers(analysis, notes, program, model);
    addSubgraphs(analysis, program, model);
    addBuffers(analysis, notes, program, model);
    addMemories(analysis, program, model, target);
    addCosts(analysis, program, model, target, timing);
    addStalls(analysis);
    addCpuTime(analysis, program, model, cpu);
    analysis.totals.npuOperators -= static_cast<int>(std::ranges::count_if(model.operators, &Operator::isDropped));
    return analysis;
}

} // namespace weir::analyse
