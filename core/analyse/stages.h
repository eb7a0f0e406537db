#pragma once

#include "analyse/analysis.h"
#include "npu/timing.h"

#include <algorithm>

/// The parts of analyseProgram, in the order in which it calls them. Each fills in more of the analysis.
namespace weir::analyse {

/// Steps and lanes, with their times and the notes that the program has.
void addSteps(Analysis& analysis, const program::Program& program, const Model& model, const npu::Timing& timing);

/// Works out notes for a program that has none, from its addresses, and writes each step's.
[[nodiscard]] program::Notes inferNotes(std::vector<Step>& steps, const program::Program& program, const Model& model);

/// Layers, operations, cascades and chains, and the steps that belong to them.
void addLayers(Analysis& analysis, const program::Notes& notes, const program::Program& program, const Model& model);

/// Which steps and layers are each subgraph's.
void addSubgraphs(Analysis& analysis, const program::Program& program, const Model& model);

/// Buffers, with the life of each row.
void addBuffers(Analysis& analysis, const program::Notes& notes, const program::Program& program, const Model& model);

/// Live bytes and peaks.
void addMemories(Analysis& analysis, const program::Program& program, const Model& model, const Target& target);

/// What each layer costs, and the totals.
void addCosts(Analysis& analysis, const program::Program& program, const Model& model, const Target& target,
              const npu::Timing& timing);

/// The gaps between kernels, in the list, the layers and the totals.
void addStalls(Analysis& analysis);

/// The time of the CPU's operators, in their layers, the steps and the totals.
void addCpuTime(Analysis& analysis, const program::Program& program, const Model& model, const CpuSpec& cpu);

/// The action of a step if it is of this kind, else null.
template <typename Action>
[[nodiscard]] const Action* actionOf(const program::Program& program, const Step& step)
{
    return step.kind == StepKind::Cpu
               ? nullptr
               : std::get_if<Action>(&program.segments[step.segment].commands[step.command].action);
}

/// Such as "depthwise 3x3".
[[nodiscard]] std::string typeOf(const program::Kernel& kernel);

/// Whether it is a copy that writes its rows as columns, which is how a U55 or U65 transposes.
[[nodiscard]] bool transposesByStrides(const program::Kernel& kernel);

/// Whether a step does an operation's own work, rather than waiting or loading for it.
[[nodiscard]] inline bool doesWork(const Step& step)
{
    return step.kind == StepKind::Kernel || step.kind == StepKind::Nop ||
           (step.kind == StepKind::Dma && step.note.purpose == program::DmaPurpose::Copy);
}

/// Adds an item that exists and is not there yet.
template <TypedId Id>
void addOnce(std::vector<Id>& items, Id item)
{
    if (exists(item) && std::find(items.rbegin(), items.rend(), item) == items.rend()) {
        items.push_back(item);
    }
}

} // namespace weir::analyse
