#include "analyse/address_map.h"
#include "analyse/dataflow.h"
#include "analyse/stages.h"

namespace weir::analyse {
namespace {

using program::BufferKind;

/// A buffer that seems to have more rows than any feature map can is drawn as one row.
constexpr Bytes mostRows = 1 << 16;

class BufferFinder {
public:
    BufferFinder(program::Notes& notes, std::vector<Step>& steps, Dataflow& flow, const program::Program& program,
                 const Model& model)
        : m_notes(notes), m_steps(steps), m_flow(flow), m_program(program), m_model(model)
    {
    }

    void run()
    {
        for (const TracedValueId id : m_flow.values.ids()) {
            addValue(id);
        }
        for (const BufferId id : m_notes.buffers.ids()) {
            shape(m_notes.buffers[id], m_writers[id]);
        }
        for (int i = 0; i < std::ssize(m_steps); ++i) {
            noteAccesses(m_steps[i].note, m_flow.steps[i]);
        }
    }

private:
    struct Writers {
        int firstKernel = noStep;
        bool isOneOperation = true;
        Bytes bytes = 0;
    };

    void addValue(TracedValueId id)
    {
        const TracedValue& value = m_flow.values[id];
        const TracedValueId root = m_flow.rootOf(id);
        if (root == id) {
            m_notes.buffers.emplace_back().region = value.region;
            m_writers.emplace_back();
        }
        const BufferId home = root == id ? BufferId{m_notes.buffers.count() - 1} : m_homes[root];
        m_homes.push_back(home);
        program::BufferNote& buffer = m_notes.buffers[home];
        buffer.bytes = buffer.bytes.hull(value.bytes);
        if (exists(value.tensor)) {
            addTensor(buffer, value.tensor);
            return;
        }
        const Step& step = m_steps[value.step];
        if (step.note.purpose == program::DmaPurpose::Weights && buffer.tensors.empty()) {
            buffer.kind = BufferKind::Weights;
        }
        Writers& writers = m_writers[home];
        writers.bytes += step.bytes;
        if (step.kind == StepKind::Kernel && writers.firstKernel == noStep) {
            writers.firstKernel = value.step;
        }
        writers.isOneOperation = writers.isOneOperation && step.kind == StepKind::Kernel &&
                                 m_steps[writers.firstKernel].note.operation == step.note.operation;
    }

    void addTensor(program::BufferNote& buffer, TensorId tensor) const
    {
        const auto isAmong = [&](const std::vector<TensorId>& list) {
            return std::find(list.begin(), list.end(), tensor) != list.end();
        };
        addOnce(buffer.tensors, tensor);
        buffer.holdsInput = buffer.holdsInput || isAmong(m_model.inputs);
        buffer.holdsOutput = buffer.holdsOutput || isAmong(m_model.outputs);
        if (m_model.tensors[tensor].isVariable || buffer.kind == BufferKind::State) {
            buffer.kind = BufferKind::State;
        } else if (buffer.holdsInput || buffer.holdsOutput) {
            buffer.kind = buffer.holdsInput ? BufferKind::ModelInput : BufferKind::ModelOutput;
        }
    }

    void shapeAsTensor(program::BufferNote& buffer) const
    {
        const Tensor& tensor = m_model.tensors[buffer.tensors.front()];
        const Shape& sizes = tensor.shape;
        const int depth = sizes.empty() ? 1 : sizes.back();
        const int width = sizes.size() < 2 ? 1 : sizes[sizes.size() - 2];
        buffer.shape = {1, width, depth};
        buffer.rowBytes = Bytes{width} * depth * bitsOf(tensor.type) / 8;
        buffer.payloadBytes = tensor.bytes();
    }

    void shapeAsOutput(program::BufferNote& buffer, const Writers& writers) const
    {
        const Step& step = m_steps[writers.firstKernel];
        const program::Kernel& kernel = *actionOf<program::Kernel>(m_program, step);
        const program::FeatureMap& map = kernel.ofm;
        buffer.layout = map.layout;
        buffer.shape = program::storedSize(m_notes.operations[step.note.operation].size, kernel.outputOrder);
        // A transposing kernel's rows interleave, so they cannot be told apart by address.
        const Bytes pitch = rowPitchOf(map, {kernel.ofmSize().height, buffer.shape.width, buffer.shape.depth});
        const bool rowsAreApart =
            map.layout == program::Layout::Bricks || pitch > map.strideX * (buffer.shape.width - 1);
        buffer.rowBytes = rowsAreApart ? pitch : 0;
        if (buffer.rowBytes <= 0) {
            return;
        }
        const Bytes slots = ceilDiv(buffer.bytes.size(), buffer.rowBytes);
        if (writers.isOneOperation && slots < buffer.shape.height) {
            buffer.kind = BufferKind::Rolling;
            buffer.slots = static_cast<int>(slots);
            buffer.payloadBytes = writers.bytes / buffer.shape.height * slots;
        }
        if (map.layout == program::Layout::Bricks) {
            // The last brick's padding is never written.
            const Bytes brick = program::brickDepth * program::bytesOf(map.type);
            buffer.bytes.end = buffer.bytes.begin + roundUp(buffer.bytes.size(), brick);
        }
    }

    void shape(program::BufferNote& buffer, const Writers& writers) const
    {
        buffer.payloadBytes = writers.bytes;
        if (!buffer.tensors.empty()) {
            shapeAsTensor(buffer);
        } else if (writers.firstKernel != noStep && buffer.kind != BufferKind::Weights) {
            shapeAsOutput(buffer, writers);
        }
        if (buffer.kind != BufferKind::Rolling) {
            if (buffer.rowBytes <= 0 || buffer.bytes.size() / buffer.rowBytes > mostRows) {
                buffer.rowBytes = std::max<Bytes>(buffer.bytes.size(), 1);
            }
            buffer.slots = buffer.shape.height =
                static_cast<int>(std::max<Bytes>(ceilDiv(buffer.bytes.size(), buffer.rowBytes), 1));
        }
        buffer.payloadBytes = std::min(buffer.payloadBytes, buffer.bytes.size());
        buffer.bytes.end += -buffer.bytes.end & (alignment - 1);
    }

    [[nodiscard]] static Range rowsAt(const program::BufferNote& buffer, ByteRange bytes)
    {
        bytes = bytes.intersection(buffer.bytes);
        const auto rowOf = [&](Bytes address) {
            return static_cast<int>(
                std::clamp<Bytes>((address - buffer.bytes.begin) / buffer.rowBytes, 0, buffer.slots - 1));
        };
        return {rowOf(bytes.begin), rowOf(bytes.end - 1) + 1};
    }

    [[nodiscard]] program::Access accessOf(const Read& read) const
    {
        if (read.sources.empty()) {
            return {};
        }
        program::Access access{m_homes[read.sources.front().value], {}};
        if (m_notes.buffers[access.buffer].kind != BufferKind::Rolling) {
            return {access.buffer, rowsAt(m_notes.buffers[access.buffer], read.bytes)};
        }
        for (const TracedRows& source : read.sources) {
            const int first = m_steps[m_flow.values[source.value].step].note.outputRows.begin;
            access.rows = access.rows.hull({first + source.rows.begin, first + source.rows.end});
        }
        return access;
    }

    void noteAccesses(program::CommandNote& note, const StepFlow& flow) const
    {
        note.input = accessOf(flow.inputs[0]);
        note.secondInput = accessOf(flow.inputs[1]);
        note.weights = exists(flow.weights) ? m_homes[flow.weights] : none<BufferId>;
        note.restOfWeights = exists(flow.restOfWeights) ? m_homes[flow.restOfWeights] : none<BufferId>;
        if (exists(flow.output)) {
            const program::BufferNote& buffer = m_notes.buffers[m_homes[flow.output]];
            note.output = {m_homes[flow.output], buffer.kind == BufferKind::Rolling
                                                     ? note.outputRows
                                                     : rowsAt(buffer, m_flow.values[flow.output].bytes)};
        }
    }

    program::Notes& m_notes;
    std::vector<Step>& m_steps;
    Dataflow& m_flow;
    const program::Program& m_program;
    const Model& m_model;
    IdVector<TracedValueId, BufferId> m_homes;
    IdVector<BufferId, Writers> m_writers;
};

/// What a cascade's tensors would need whole, one operation after another, less what their buffers take.
void estimateSavings(program::Notes& notes, const std::vector<Step>& steps)
{
    IdVector<OperationId, std::vector<BufferId>> operands(notes.operations.size());
    IdVector<BufferId, Range> users(notes.buffers.size());
    for (const Step& step : steps) {
        if (doesWork(step)) {
            for (const program::Access& access : {step.note.input, step.note.secondInput, step.note.output}) {
                addOnce(operands[step.note.operation], access.buffer);
                if (exists(access.buffer)) {
                    const int operation = indexOf(step.note.operation);
                    users[access.buffer] = users[access.buffer].hull({operation, operation + 1});
                }
            }
        }
    }
    for (program::CascadeNote& cascade : notes.cascades) {
        std::vector<BufferId> buffers;
        AddressMap<bool> taken;
        for (const OperationId operation : cascade.operations) {
            for (const BufferId id : operands[operation]) {
                addOnce(buffers, id);
                taken.assign(notes.buffers[id].bytes, true);
            }
        }
        Bytes whole = 0;
        for (const OperationId operation : cascade.operations) {
            Bytes needed = 0;
            for (const BufferId id : buffers) {
                const program::BufferNote& buffer = notes.buffers[id];
                needed += users[id].contains(indexOf(operation)) ? buffer.rowBytes * buffer.shape.height : 0;
            }
            whole = std::max(whole, needed);
        }
        taken.visit({0, INT64_MAX}, [&](ByteRange part, bool) { whole -= part.size(); });
        cascade.bytesSaved = std::max<Bytes>(whole, 0);
    }
}

} // namespace

program::Notes inferNotes(std::vector<Step>& steps, const program::Program& program, const Model& model)
{
    program::Notes notes;
    Dataflow flow = traceDataflow(steps, program, model);
    inferOperations(notes, steps, flow, program, model.ptePart != nullptr);
    BufferFinder(notes, steps, flow, program, model).run();
    estimateSavings(notes, steps);
    return notes;
}

} // namespace weir::analyse
