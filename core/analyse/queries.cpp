#include "analyse/queries.h"

#include "analyse/stages.h"

namespace weir::analyse {

int stepAt(const Analysis& analysis, Cycles time)
{
    const std::vector<Step>& steps = analysis.steps;
    const auto found =
        std::partition_point(steps.begin(), steps.end(), [&](const Step& step) { return step.span.end <= time; });
    return static_cast<int>(std::min(found - steps.begin(), std::ssize(steps) - 1));
}

const program::Command* commandOf(const program::Program& program, const Step& step)
{
    return step.kind == StepKind::Cpu ? nullptr : &program.segments[step.segment].commands[step.command];
}

int stepOfWord(const Analysis& analysis, const program::Program& program, int fileOperator, int word)
{
    const int segment = program.segmentOf(fileOperator);
    const std::vector<Step>& steps = analysis.steps;
    auto step = std::partition_point(steps.begin(), steps.end(), [&](const Step& s) { return s.segment < segment; });
    for (; step != steps.end() && step->segment == segment; ++step) {
        if (step->kind == StepKind::Cpu || commandOf(program, *step)->words.contains(word)) {
            return static_cast<int>(step - steps.begin());
        }
    }
    return noStep;
}

LayerId layerOf(const Analysis& analysis, OperatorId op)
{
    if (const LayerId same{indexOf(op)}; analysis.layers.has(same) && analysis.layers[same].op == op) {
        return same;
    }
    for (const int step : analysis.lanes.cpu) {
        if (const LayerId layer = analysis.steps[step].layer; analysis.layers[layer].op == op) {
            return layer;
        }
    }
    return none<LayerId>;
}

RangeTotals totalsOf(const Analysis& analysis, Range steps)
{
    steps = steps.intersection({0, static_cast<int>(analysis.steps.size())});
    RangeTotals totals;
    for (int i = steps.begin; i < steps.end; ++i) {
        const Step& step = analysis.steps[i];
        totals.cycles += step.span.size();
        totals.cpuCycles += step.cpuCycles;
        totals.traffic += step.traffic;
        totals.liveBytes = std::max(totals.liveBytes, analysis.sram().live[i].total());
        totals.kernels += step.kind == StepKind::Kernel ? 1 : 0;
        if (step.kind == StepKind::Dma) {
            ++totals.dmas;
            totals.dmaBytes += step.bytes;
        }
    }
    for (const Stall& stall : stallsOf(analysis, steps)) {
        totals.stalls.add(stall);
    }
    return totals;
}

const program::Kernel* mainKernelOf(const Analysis& analysis, const program::Program& program, LayerId layer)
{
    const Step* longest = nullptr;
    for (const int index : analysis.layers[layer].steps) {
        const Step& step = analysis.steps[index];
        if (step.kind == StepKind::Kernel && (longest == nullptr || step.slice.size() > longest->slice.size())) {
            longest = &step;
        }
    }
    return longest != nullptr ? actionOf<program::Kernel>(program, *longest) : nullptr;
}

std::vector<Slot> slotsAt(const Analysis& analysis, BufferId buffer, int step)
{
    const Buffer& ring = analysis.buffers[buffer];
    std::vector<Slot> slots(ring.slots);
    if (step < 0 || step >= std::ssize(analysis.steps)) {
        return slots;
    }
    const Step& current = analysis.steps[step];
    const auto uses = [&](const program::Access& access, int row) {
        return current.kind != StepKind::Wait && access.buffer == buffer && access.rows.contains(row);
    };
    for (int row = 0; row < std::ssize(ring.rows); ++row) {
        const Range life = ring.rows[row].steps;
        Slot& slot = slots[ring.rows[row].slot];
        if (life.empty() || life.begin > step || (slot.row >= 0 && ring.rows[slot.row].steps.begin > life.begin)) {
            continue;
        }
        slot.row = row;
        if (uses(current.note.output, row)) {
            slot.state = SlotState::Writing;
        } else if (uses(current.note.input, row) || uses(current.note.secondInput, row)) {
            slot.state = SlotState::Reading;
        } else {
            slot.state = life.contains(step) ? SlotState::Kept : SlotState::Dead;
        }
    }
    return slots;
}

std::vector<StripeUse> stripesOf(const Analysis& analysis, OperationId operation)
{
    std::vector<StripeUse> stripes;
    Range lastRows;
    for (const int index : analysis.operations[operation].steps) {
        const program::CommandNote& note = analysis.steps[index].note;
        if (!stripes.empty() && note.outputRows == lastRows) {
            stripes.back().steps.end = index + 1;
            continue;
        }
        lastRows = note.outputRows;
        stripes.push_back({{index, index + 1}, note.output, {}});
        for (const program::Access& input : {note.input, note.secondInput}) {
            if (exists(input.buffer)) {
                stripes.back().inputs.push_back(input);
            }
        }
    }
    return stripes;
}

std::vector<program::Access> rowsNeeded(const Analysis& analysis, CascadeId cascade, program::Access rows)
{
    std::vector<program::Access> needed = {rows};
    const auto entryOf = [&](BufferId buffer) {
        return std::find_if(needed.begin(), needed.end(),
                            [&](const program::Access& entry) { return entry.buffer == buffer; });
    };
    const std::vector<OperationId>& operations = analysis.cascades[cascade].operations;
    for (std::size_t i = operations.size(); i-- > 0;) {
        const OperationUse& operation = analysis.operations[operations[i]];
        const auto output = entryOf(operation.output);
        if (output == needed.end()) {
            continue;
        }
        const Range wanted = output->rows;
        for (const int index : operation.steps) {
            const program::CommandNote& note = analysis.steps[index].note;
            for (const program::Access& input : {note.input, note.secondInput}) {
                if (!note.output.rows.overlaps(wanted) || !exists(input.buffer) || input.buffer == rows.buffer) {
                    continue;
                }
                if (const auto entry = entryOf(input.buffer); entry != needed.end()) {
                    entry->rows = entry->rows.hull(input.rows);
                } else {
                    needed.push_back(input);
                }
            }
        }
    }
    return needed;
}

} // namespace weir::analyse
