#include "analyse/stages.h"

namespace weir::analyse {

void addCpuTime(Analysis& analysis, const program::Program& program, const Model& model, const CpuSpec& cpu)
{
    Cycles before = 0;
    for (Step& step : analysis.steps) {
        step.cpuCyclesBefore = before;
        if (step.kind == StepKind::Cpu) {
            Layer& layer = analysis.layers[step.layer];
            layer.cpuTime = cpu::timeOf(model, model.operators[layer.op], cpu);
            step.cpuCycles = layer.cpuTime ? layer.cpuTime->seconds * analysis.totals.clockHz : 0;
            before += step.cpuCycles;
        }
    }
    analysis.totals.cpu = cpu::timeOf(model, program.cpuOperators(), cpu);
}

} // namespace weir::analyse
