#include "emit/stream_builder.h"

#include "base/invariant.h"
#include "base/large_blob.h"
#include "emit/notes.h"
#include "npu/wide_strides.h"

namespace weir::emit {
namespace {

using namespace schedule;

program::Dma gatherFor(const graph::Lookup& lookup, Location table, Location indices, Location result)
{
    const Bytes row = lookup.rowBytes;
    return {table.region,
            table.address,
            result.region,
            result.address,
            row,
            {lookup.resultRows, row, row},
            {lookup.planes, lookup.tableRows * row, lookup.resultRows * row},
            {program::DmaIndices::Side::Source, indices.region, lookup.tableRows - 1, indices.address,
             Bytes{sizeof(std::int32_t)} * lookup.resultRows}};
}

class StreamBuilder {
public:
    StreamBuilder(const Schedule& schedule, ConstantPool& constants)
        : m_schedule(schedule), m_workload(*schedule.workload), m_constants(constants)
    {
    }

    void run(std::span<const ScheduleStep> steps, program::Segment& segment)
    {
        m_commands.reserve(steps.size() + steps.size() / 2); // Waits and table loads join them.
        preferHugePages(m_commands.data(), steps.size() * sizeof(program::Command));
        for (const ScheduleStep& step : steps) {
            if (step.startsLoad) {
                addLoad(step);
            } else if (m_workload.nodes[step.node].kind == NodeKind::Kernel) {
                addKernel(step);
            } else {
                addCopy(step);
            }
        }
        segment.commands = std::move(m_commands);
        m_workload.npu->finishStream(segment, m_tables,
                                     {.overlapsKernels = m_workload.settings.allows(Technique::BlockOverlap),
                                      .avoidance = {m_workload.settings.conservative, m_workload.settings.avoided}});
    }

private:
    Location locationOf(graph::ValueId value)
    {
        if (!exists(value)) {
            return {};
        }
        if (const SharedBlob& constant = m_workload.graph->values[value].constant) {
            return {program::constantsRegion, m_constants.addressOf(constant)};
        }
        return m_schedule.locations[m_workload.storageOf[value]];
    }

    [[nodiscard]] program::Access accessOf(const Operand& operand, Range rows) const
    {
        return exists(operand.storage)
                   ? program::Access{bufferOf(operand.storage), storageRows(m_workload, operand, rows)}
                   : program::Access{};
    }

    [[nodiscard]] program::Access accessOf(graph::ValueId value) const
    {
        const StorageId storage = m_workload.storageOf[value];
        return exists(storage) ? program::Access{bufferOf(storage), {0, m_workload.storages[storage].shape.height}}
                               : program::Access{};
    }

    void addCopy(const ScheduleStep& step)
    {
        const Node& node = m_workload.nodes[step.node];
        const auto& copy = std::get<graph::Copy>(m_workload.graph->operations[node.operation].work);
        const Location source = locationOf(copy.source);
        const Location destination = locationOf(copy.destination);
        program::CommandNote note = {.operation = program::OperationId{node.number},
                                     .input = accessOf(copy.source),
                                     .output = accessOf(copy.destination),
                                     .purpose = program::DmaPurpose::Copy};
        if (copy.lookup) {
            note.secondInput = accessOf(copy.lookup->indices);
            m_commands.push_back(
                {gatherFor(*copy.lookup, source, locationOf(copy.lookup->indices), destination), note});
            return;
        }
        const Bytes length = roundUp(m_workload.graph->values[copy.destination].bytes, alignment);
        if (node.kind == NodeKind::Copy) {
            m_commands.push_back(
                {program::Dma{source.region, source.address, destination.region, destination.address, length}, note});
            return;
        }
        // Shared storage may be a rolling buffer, and then is smaller than the tensor.
        const Storage& storage = m_workload.storages[m_workload.storageOf[copy.source]];
        const Bytes held = source.slots > 0 ? roundUp(source.slots * storage.rowBytes, alignment) : storage.bytes;
        m_commands.push_back({program::Nop{source.region, {source.address, source.address + held}}, note});
    }

    void addLoad(const ScheduleStep& step)
    {
        const WeightLoad& load = m_schedule.loads[step.load];
        const SliceLayout& slice = m_constants.slice(load.node, load.channels);
        const Bytes after = m_schedule.isContinued(step.load) ? m_schedule.loads[step.load + 1].bytes.size() : 0;
        ensure(slice.block.size() == load.bytesBefore + load.bytes.size() + after,
               "a weight buffer differs in size from its slice");
        m_commands.push_back({program::Dma{program::constantsRegion, slice.block.begin + load.bytesBefore,
                                           m_workload.fastRegion(), load.bytes.begin, load.bytes.size()},
                              {.operation = program::OperationId{m_workload.nodes[load.node].number},
                               .output = {bufferOfLoad(m_workload, step.load), {0, 1}},
                               .channels = load.channels,
                               .purpose = program::DmaPurpose::Weights,
                               .sharing = slice.sharing}});
    }

    /// `index` is among the kernels of the slice's layout.
    void attachWeights(const ScheduleStep& step, int index, program::Kernel& kernel, program::CommandNote& note)
    {
        const SliceLayout& slice = m_constants.slice(step.node, step.box.channels);
        const auto locate = [&]<std::size_t Count>(std::array<ByteRange, Count> cores) {
            if (step.load < 0 || !slice.block.contains(cores[0].begin)) {
                return program::CoreRanges<Count>{program::constantsRegion, cores};
            }
            const Bytes shift = m_schedule.loads[step.load].bytes.begin - slice.block.begin;
            for (ByteRange& bytes : cores) {
                bytes = bytes.empty() ? ByteRange{} : ByteRange{bytes.begin + shift, bytes.end + shift};
            }
            return program::CoreRanges<Count>{m_workload.fastRegion(), cores};
        };
        kernel.weights = locate(slice.kernels[index].streams);
        if (!kernel.arithmetic.keepsSums) {
            kernel.scales = locate(slice.kernels[index].records);
        }
        note.weights = step.load < 0 ? none<program::BufferId> : bufferOfLoad(m_workload, step.load);
        if (step.load >= 0 && m_schedule.isContinued(step.load)) {
            note.restOfWeights = bufferOfLoad(m_workload, step.load + 1);
        }
        note.sharing = slice.sharing;
    }

    /// What one member of a node reads and writes in memory.
    [[nodiscard]] program::CommandNote noteOf(const Node& node, int member, OutputBox box) const
    {
        const auto accessIn = [&](int role) { return accessOf(node.operand(role), rowsTouched(node, role, box.rows)); };
        return {.operation = program::OperationId{node.number + member},
                .input = member == 0 ? accessIn(0) : program::Access{},
                .secondInput = accessIn(1 + member),
                .output = member + 1 == node.memberCount() ? accessIn(node.outputRole()) : program::Access{},
                .outputRows = box.rows,
                .channels = box.channels};
    }

    void addKernel(const ScheduleStep& step)
    {
        const Node& node = m_workload.nodes[step.node];
        const ScheduledNode& scheduled = m_schedule.nodes[step.node];
        Locations locations;
        for (int role = 0; role <= node.outputRole(); ++role) {
            locations[role] = locationOf(node.operand(role).view.value);
        }
        for (int member = 0; member < node.memberCount(); ++member) {
            program::Kernel kernel = kernelFor(m_workload, node, member, step.box, scheduled.emittedAsRow, locations);
            m_workload.npu->applySetup(scheduled.setup, kernel);
            if (node.isTakenApart) {
                addParts(step, kernel);
            } else {
                append(step, member, 0, kernel, noteOf(node, member, step.box));
            }
        }
    }

    void addParts(const ScheduleStep& step, const program::Kernel& whole)
    {
        const Node& node = m_workload.nodes[step.node];
        const npu::KernelSetup& setup = m_schedule.nodes[step.node].setup;
        const int phases = program::phaseCount(node.window, setup.phases);
        const auto shifted = [](Range some, Range all) { return Range{all.begin + some.begin, all.begin + some.end}; };
        for (const npu::KernelPart& part : npu::partsOf(whole, setup, m_workload.npu->capabilities().maxStride)) {
            program::CommandNote note =
                noteOf(node, 0, {shifted(part.rows, step.box.rows), shifted(part.channels, step.box.channels)});
            note.firstColumn = part.firstColumn;
            note.phase = part.phase;
            note.output = part.kernel.arithmetic.keepsSums ? program::Access{} : note.output;
            append(step, 0, part.channels.begin / setup.block.depth * phases + part.phase, part.kernel, note);
        }
    }

    void append(const ScheduleStep& step, int member, int weightsIndex, program::Kernel kernel,
                program::CommandNote note)
    {
        const graph::Compute& compute = m_workload.nodes[step.node].member(member);
        if (compute.filter) {
            attachWeights(step, weightsIndex, kernel, note);
        }
        if (compute.table && !kernel.arithmetic.keepsSums) {
            const Bytes address = m_constants.addressOf(compute.table);
            m_tables.push_back({static_cast<int>(m_commands.size()), {address, address + std::ssize(*compute.table)}});
        }
        m_commands.push_back({kernel, note});
    }

    const Schedule& m_schedule;
    const Workload& m_workload;
    ConstantPool& m_constants;
    std::vector<program::Command> m_commands;
    std::vector<npu::TableUse> m_tables;
};

} // namespace

void buildStream(const Schedule& schedule, std::span<const ScheduleStep> steps, ConstantPool& constants,
                 program::Segment& segment)
{
    StreamBuilder(schedule, constants).run(steps, segment);
}

} // namespace weir::emit
