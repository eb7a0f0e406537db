#include "analyse/names.h"
#include "analyse/queries.h"
#include "analyse/stages.h"
#include "model/calls.h"

#include <fmt/core.h>

namespace weir::analyse {
namespace {

using program::BufferKind;

/// Follows the steps, and records who uses each row and when.
class RowTracker {
public:
    RowTracker(Analysis& analysis, const program::Program& program, const Model& model)
        : m_analysis(analysis), m_program(program), m_model(model)
    {
        for (const BufferId id : analysis.buffers.ids()) {
            const Buffer& buffer = analysis.buffers[id];
            if (buffer.region != program::cacheRegion && buffer.kind != BufferKind::Rolling) {
                for (const TensorId tensor : buffer.tensors) {
                    m_homes.emplace(tensor, id);
                }
            }
        }
    }

    void follow(int index)
    {
        const Step& step = m_analysis.steps[index];
        if (step.kind == StepKind::Cpu) {
            followCpu(index, m_model.operators[m_program.segments[step.segment].cpuOperator]);
        } else if (step.kind != StepKind::Wait) {
            read(index, step.note.input);
            read(index, step.note.secondInput);
            if (step.kind == StepKind::Kernel) {
                readWeights(index, step.note.weights);
                readWeights(index, step.note.restOfWeights);
            }
            write(index, step.note.output);
            placeRows(step);
        }
    }

    /// A subgraph's inputs are there as it begins, and its outputs and its call's operands as it ends.
    void followBoundary(const CallEvent& event)
    {
        const bool enters = event.kind == CallEvent::Kind::Enter;
        const Subgraph subgraph = m_model.subgraph(event.subgraph);
        const Range steps = m_analysis.subgraphs[event.subgraph].steps;
        const int index = enters ? steps.begin : steps.end - 1;
        std::vector<TensorId> tensors = enters ? subgraph.inputs : subgraph.outputs;
        if (exists(event.op)) {
            const Operator& call = m_model.operators[event.op];
            const std::vector<TensorId>& operands = enters ? call.inputs : call.outputs;
            tensors.insert(tensors.end(), operands.begin(), operands.end());
        }
        for (const TensorId tensor : tensors) {
            if (Buffer* buffer = steps.empty() ? nullptr : keepWhole(tensor, index); buffer && exists(event.op)) {
                buffer->call = layerOf(m_analysis, event.op);
            } else if (buffer) {
                markAsInterface(*buffer, enters);
            }
        }
    }

    /// ExecuTorch copies a delegate's inputs in before its first command, and its outputs out after its last.
    void followCopies(int index)
    {
        const std::vector<Step>& steps = m_analysis.steps;
        const int own = steps[index].segment;
        const auto keep = [&](const std::vector<TensorId>& tensors, bool areInputs) {
            for (const TensorId tensor : tensors) {
                if (Buffer* buffer = keepWhole(tensor, index)) {
                    markAsInterface(*buffer, areInputs);
                }
            }
        };
        if (index == 0 || steps[index - 1].segment != own) {
            keep(m_program.segments[own].inputs, true);
        }
        if (index + 1 == std::ssize(steps) || steps[index + 1].segment != own) {
            keep(m_program.segments[own].outputs, false);
        }
    }

private:
    /// Makes every row of the tensor's buffer live at a step. Null if it has no buffer.
    Buffer* keepWhole(TensorId tensor, int index)
    {
        const BufferId home = wholeOf(tensor).buffer;
        if (!exists(home)) {
            return nullptr;
        }
        for (RowLife& row : m_analysis.buffers[home].rows) {
            row.steps = row.steps.hull({index, index + 1});
        }
        return &m_analysis.buffers[home];
    }

    static void markAsInterface(Buffer& buffer, bool isInput)
    {
        (isInput ? buffer.holdsInput : buffer.holdsOutput) = true;
        if (buffer.kind == BufferKind::FeatureMap) {
            buffer.kind = isInput ? BufferKind::ModelInput : BufferKind::ModelOutput;
        }
    }

    void followCpu(int index, const Operator& op)
    {
        program::CommandNote& note = m_analysis.steps[index].note;
        for (const TensorId tensor : op.inputs) {
            if (const program::Access access = wholeOf(tensor); exists(access.buffer)) {
                read(index, access);
                (exists(note.input.buffer) ? note.secondInput : note.input) = access;
            }
        }
        for (const TensorId tensor : op.outputs) {
            write(index, note.output = wholeOf(tensor));
        }
    }

    [[nodiscard]] program::Access wholeOf(TensorId tensor) const
    {
        const auto home = m_homes.find(tensor);
        if (home == m_homes.end()) {
            return {};
        }
        return {home->second, {0, static_cast<int>(m_analysis.buffers[home->second].rows.size())}};
    }

    void read(int index, program::Access access)
    {
        if (exists(access.buffer)) {
            touch(index, access, {index, index + 1});
            addOnce(m_analysis.buffers[access.buffer].readers, m_analysis.steps[index].layer);
        }
    }

    void readWeights(int index, BufferId id)
    {
        if (exists(id)) {
            Buffer& buffer = m_analysis.buffers[id];
            if (buffer.kind == BufferKind::Weights && buffer.readers.empty()) {
                buffer.prefetchedUntil = index;
            }
            read(index, {id, {}});
        }
    }

    void write(int index, program::Access access)
    {
        if (!exists(access.buffer)) {
            return;
        }
        const Step& step = m_analysis.steps[index];
        Buffer& buffer = m_analysis.buffers[access.buffer];
        // Weights arrive while earlier kernels still run.
        const bool early = buffer.kind == BufferKind::Weights && step.slice.begin < step.span.begin;
        touch(index, access, {early ? stepAt(m_analysis, step.slice.begin) : index, index + 1});
        buffer.writer = exists(buffer.writer) ? buffer.writer : step.layer;
    }

    void touch(int index, program::Access access, Range steps)
    {
        Buffer& buffer = m_analysis.buffers[access.buffer];
        steps = steps.hull(m_analysis.steps[index].chainSteps);
        const Range all{0, static_cast<int>(buffer.rows.size())};
        const bool whole = access.rows.empty() || buffer.kind == BufferKind::Weights;
        const Range rows = whole ? all : access.rows.intersection(all);
        for (int row = rows.begin; row < rows.end; ++row) {
            buffer.rows[row].steps = buffer.rows[row].steps.hull(steps);
        }
        if (const LayerId layer = m_analysis.steps[index].layer; exists(layer)) {
            addOnce(m_analysis.layers[layer].buffers, access.buffer);
        }
    }

    /// Takes the slots of a rolling buffer from the addresses that the kernel really writes.
    void placeRows(const Step& step)
    {
        const auto* kernel = actionOf<program::Kernel>(m_program, step);
        const program::Access& output = step.note.output;
        if (!kernel || !exists(output.buffer) || output.rows.size() != kernel->size.height) {
            return;
        }
        Buffer& buffer = m_analysis.buffers[output.buffer];
        if (buffer.kind != BufferKind::Rolling || buffer.rowBytes <= 0) {
            return;
        }
        for (int row = output.rows.begin; row < std::min<int>(output.rows.end, buffer.rows.size()); ++row) {
            const Bytes offset = kernel->ofm.addressOf(row - output.rows.begin, 0, 0) - buffer.bytes.begin;
            buffer.rows[row].slot = static_cast<int>(std::clamp<Bytes>(offset / buffer.rowBytes, 0, buffer.slots - 1));
        }
    }

    Analysis& m_analysis;
    const program::Program& m_program;
    const Model& m_model;
    std::map<TensorId, BufferId> m_homes;
};

Buffer bufferOfNote(const program::BufferNote& note)
{
    Buffer buffer;
    static_cast<program::BufferNote&>(buffer) = note;
    buffer.slots = std::max(buffer.slots, 1);
    buffer.rows.resize(note.kind == BufferKind::Weights ? 1 : std::max(note.shape.height, 1));
    for (int row = 0; row < std::ssize(buffer.rows); ++row) {
        buffer.rows[row].slot = row % buffer.slots;
    }
    return buffer;
}

void settleLife(Buffer& buffer, int stepCount)
{
    for (RowLife& row : buffer.rows) {
        row.steps = buffer.kind == BufferKind::State ? Range{0, stepCount} : row.steps;
        buffer.steps = buffer.steps.hull(row.steps);
    }
}

std::string bufferName(const Analysis& analysis, const Buffer& buffer, const Model& model)
{
    const bool isInterface = bandOf(buffer.kind) == Band::Interface || buffer.kind == BufferKind::State;
    if (!isInterface && exists(buffer.writer)) {
        const char* role = buffer.kind == BufferKind::Weights               ? "weights"
                           : buffer.tensors.empty() && !analysis.isInferred ? "intermediate"
                                                                            : "output";
        return fmt::format("{} {}", labelOf(analysis, buffer.writer), role);
    }
    if (model.ptePart && !buffer.tensors.empty()) {
        return model.tensors[buffer.tensors.front()].name;
    }
    const auto listed = buffer.kind == BufferKind::ModelOutput ? model.allOutputs() : model.allInputs();
    auto tensor = std::find_first_of(buffer.tensors.begin(), buffer.tensors.end(), listed.begin(), listed.end());
    tensor = tensor == buffer.tensors.end() ? buffer.tensors.begin() : tensor;
    const std::string name = tensor == buffer.tensors.end() ? "" : shortTensorName(model.tensors[*tensor]);
    return name.empty() ? std::string(nameOf(buffer.kind)) : fmt::format("{} '{}'", nameOf(buffer.kind), name);
}

void findSharing(IdVector<BufferId, Buffer>& buffers)
{
    std::vector<BufferId> order;
    for (const BufferId id : buffers.ids()) {
        order.push_back(id);
    }
    std::stable_sort(order.begin(), order.end(),
                     [&](BufferId a, BufferId b) { return buffers[a].steps.begin < buffers[b].steps.begin; });
    std::vector<BufferId> active;
    for (const BufferId id : order) {
        Buffer& buffer = buffers[id];
        std::erase_if(active, [&](BufferId other) { return buffers[other].steps.end <= buffer.steps.begin; });
        for (const BufferId other : active) {
            if (buffers[other].region == buffer.region && buffers[other].bytes.overlaps(buffer.bytes) &&
                buffers[other].steps.overlaps(buffer.steps)) {
                buffer.sharesWith.push_back(other);
                buffers[other].sharesWith.push_back(id);
            }
        }
        active.push_back(id);
    }
}

} // namespace

void addBuffers(Analysis& analysis, const program::Notes& notes, const program::Program& program, const Model& model)
{
    for (const program::BufferNote& note : notes.buffers) {
        analysis.buffers.add(bufferOfNote(note));
    }
    const int stepCount = static_cast<int>(analysis.steps.size());
    RowTracker tracker(analysis, program, model);
    for (int i = 0; i < stepCount; ++i) {
        tracker.follow(i);
        if (model.ptePart) {
            tracker.followCopies(i);
        }
    }
    for (const CallEvent& event : callOrderOf(model)) {
        if (event.kind != CallEvent::Kind::Operator) {
            tracker.followBoundary(event);
        }
    }
    for (Buffer& buffer : analysis.buffers) {
        settleLife(buffer, stepCount);
        buffer.name = bufferName(analysis, buffer, model);
    }
    findSharing(analysis.buffers);
}

Band bandOf(BufferKind kind)
{
    static constexpr std::array bands = {Band::Interface,  Band::Interface, Band::FeatureMap,
                                         Band::FeatureMap, Band::Rolling,   Band::Weights};
    return bands.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(Band band)
{
    static constexpr std::array names = {"model input/output", "feature map", "rolling buffer", "weight buffer"};
    return names.at(static_cast<std::size_t>(band));
}

std::string_view nameOf(BufferKind kind)
{
    static constexpr std::array names = {"model input", "model output",   "state",
                                         "feature map", "rolling buffer", "weight buffer"};
    return names.at(static_cast<std::size_t>(kind));
}

} // namespace weir::analyse
