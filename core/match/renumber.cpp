#include "match/renumber.h"

#include <algorithm>

namespace weir::match {
namespace {

using program::OperationId;

class Renumberer {
public:
    Renumberer(const Model& compiled, const Model& source, const Ties& ties)
        : m_compiled(compiled), m_source(source), m_ties(ties), m_result{.model = source}
    {
    }

    Renumbered run(const program::Program& program, const analyse::Analysis& analysis)
    {
        m_result.program = program;
        renumberEnds();
        for (program::Segment& segment : m_result.program.segments) {
            renumberTensors(segment.inputs);
            renumberTensors(segment.outputs);
            segment.cpuOperator = segment.onCpu() ? cpuOperatorFor(segment.cpuOperator) : none<OperatorId>;
        }
        m_result.program.offsets.clear();
        for (const auto& [tensor, offset] : program.offsets) {
            m_result.program.offsets[tensorFor(tensor)] = offset;
        }
        addNotes(analysis);

        Model& model = m_result.model;
        if (!model.furtherSubgraphs.empty()) {
            Subgraph& last = model.furtherSubgraphs.back();
            last.tensors.count = model.tensors.count() - last.tensors.first;
            last.operators.count = model.operators.count() - last.operators.first;
        }
        return std::move(m_result);
    }

private:
    TensorId tensorFor(TensorId own)
    {
        if (!exists(own)) {
            return own;
        }
        const auto [entry, isNew] = m_tensors.try_emplace(own);
        if (isNew) {
            const auto tie = m_ties.tensors.find(own);
            if (tie != m_ties.tensors.end() && m_taken.insert(tie->second).second) {
                entry->second = tie->second;
                m_result.model.tensors[tie->second] = m_compiled.tensors[own];
            } else {
                entry->second = m_result.model.tensors.add(m_compiled.tensors[own]);
            }
        }
        return entry->second;
    }

    void renumberTensors(std::vector<TensorId>& ids)
    {
        std::ranges::transform(ids, ids.begin(), [this](TensorId id) { return tensorFor(id); });
    }

    void renumberEnds()
    {
        Model& model = m_result.model;
        for (int index = 0; index < model.subgraphCount(); ++index) {
            Subgraph own = m_compiled.subgraph(index);
            renumberTensors(own.inputs);
            renumberTensors(own.outputs);
            (index == 0 ? model.inputs : model.furtherSubgraphs[index - 1].inputs) = own.inputs;
            (index == 0 ? model.outputs : model.furtherSubgraphs[index - 1].outputs) = own.outputs;
        }
        model.signatureKey = m_compiled.signatureKey;
    }

    OperatorId cpuOperatorFor(OperatorId own)
    {
        Operator op = m_compiled.operators[own];
        renumberTensors(op.inputs);
        renumberTensors(op.outputs);
        renumberTensors(op.intermediates);
        const auto tie = m_ties.cpuOperators.find(own);
        if (tie == m_ties.cpuOperators.end()) {
            return m_result.model.operators.add(std::move(op));
        }
        m_result.model.operators[tie->second] = std::move(op);
        return tie->second;
    }

    OperatorId unmatchedOperator()
    {
        if (!exists(m_result.unmatched)) {
            m_result.unmatched = m_result.model.operators.add({.code = OpCode::Custom, .customCode = "unmatched"});
        }
        return m_result.unmatched;
    }

    [[nodiscard]] program::CommandNote& noteOf(const analyse::Step& step)
    {
        return m_result.program.segments[step.segment].commands[step.command].note;
    }

    void addNotes(const analyse::Analysis& analysis)
    {
        program::Notes& notes = m_result.program.notes.emplace();
        notes.cascades.assign(analysis.cascades.begin(), analysis.cascades.end());
        notes.buffers.assign(analysis.buffers.begin(), analysis.buffers.end());
        for (program::BufferNote& buffer : notes.buffers) {
            renumberTensors(buffer.tensors);
        }
        for (const analyse::Step& step : analysis.steps) {
            if (step.kind != analyse::StepKind::Cpu) {
                noteOf(step) = step.note;
            }
        }
        std::map<OperationId, std::vector<OperationId>> partsOf;
        for (const TiedOperation& tied : m_ties.operations) {
            const OperationId id = notes.operations.add(analysis.operations[tied.inferred]);
            notes.operations[id].operators = tied.operators.empty() ? std::vector{unmatchedOperator()} : tied.operators;
            if (id != tied.inferred) {
                partsOf.try_emplace(tied.inferred, std::vector{tied.inferred}).first->second.push_back(id);
            }
        }
        for (const auto& [whole, parts] : partsOf) {
            split(notes, analysis, parts);
        }
        nameOutputs(notes, analysis);
    }

    /// The first of `parts` is the inferred operation, which so far has the commands of all.
    void split(program::Notes& notes, const analyse::Analysis& analysis, const std::vector<OperationId>& parts)
    {
        std::map<int, OperationId> partOfKernel;
        for (const OperationId part : parts) {
            const std::vector<int>& kernels = m_ties.operations[part].kernels;
            Range channels;
            for (const int step : kernels) {
                channels = channels.hull(analysis.steps[step].note.channels);
                partOfKernel[step] = part;
            }
            for (const int step : kernels) {
                Range& own = noteOf(analysis.steps[step]).channels;
                own = {own.begin - channels.begin, own.end - channels.begin};
            }
            program::OperationNote& note = notes.operations[part];
            note.size.depth = channels.size();
            note.depthSlices = ceilDiv(static_cast<int>(kernels.size()), note.stripes);
            if (part != parts.front() && exists(note.cascade)) {
                std::vector<OperationId>& members = notes.cascades[note.cascade].operations;
                members.insert(std::ranges::find(members, parts.front()) + 1, part);
            }
        }
        // A wait or a load goes with the next kernel.
        for (const int step : analysis.layers[analysis.operations[parts.front()].layer].steps) {
            if (const auto next = partOfKernel.lower_bound(step); next != partOfKernel.end()) {
                noteOf(analysis.steps[step]).operation = next->second;
            }
        }
    }

    /// A buffer that one layer writes and another reads holds the first one's output.
    void nameOutputs(program::Notes& notes, const analyse::Analysis& analysis) const
    {
        IdVector<program::BufferId, std::set<OperatorId>> readers(notes.buffers.size());
        for (const OperationId id : notes.operations.ids()) {
            for (const program::BufferId input : analysis.operations[m_ties.operations[id].inferred].inputs) {
                readers[input].insert(notes.operations[id].operators.front());
            }
        }
        for (const auto& [inferred, kernels, operators] : m_ties.operations) {
            const program::BufferId output = analysis.operations[inferred].output;
            if (!exists(output) || operators.empty() || readers[output] == std::set{operators.front()}) {
                continue;
            }
            std::vector<TensorId>& tensors = notes.buffers[output].tensors;
            for (const TensorId tensor : m_source.operators[std::ranges::max(operators)].outputs) {
                if (!m_taken.contains(tensor) && std::ranges::find(tensors, tensor) == tensors.end()) {
                    tensors.push_back(tensor);
                }
            }
        }
    }

    const Model& m_compiled;
    const Model& m_source;
    const Ties& m_ties;
    Renumbered m_result;
    std::map<TensorId, TensorId> m_tensors; ///< From the file's to the result's.
    std::set<TensorId> m_taken;             ///< Those of the source that stand for one of the file's.
};

} // namespace

Renumbered renumber(const Model& compiled, const program::Program& program, const analyse::Analysis& analysis,
                    const Model& source, const Ties& ties)
{
    return Renumberer(compiled, source, ties).run(program, analysis);
}

} // namespace weir::match
