#include "emit/stream_builder.h"

#include "base/invariant.h"
#include "base/large_blob.h"
#include "emit/hazards.h"
#include "emit/insertions.h"
#include "emit/notes.h"
#include "emit/table_slots.h"
#include "npu/u55/blocks.h"

#include <algorithm>

namespace weir::emit {
namespace {

using namespace schedule;

class StreamBuilder {
public:
    StreamBuilder(const Schedule& schedule, ConstantPool& constants)
        : m_schedule(schedule), m_workload(*schedule.workload), m_spec(specOf(m_workload.settings.target.accelerator)),
          m_constants(constants)
    {
    }

    std::vector<program::Command> run(std::span<const Step> steps)
    {
        m_commands.reserve(steps.size() + steps.size() / 2); // Waits and table loads join them.
        preferHugePages(m_commands.data(), steps.size() * sizeof(program::Command));
        for (const Step& step : steps) {
            if (step.startsLoad) {
                addLoad(step);
            } else if (m_workload.nodes[step.node].kind == NodeKind::Kernel) {
                addKernel(step);
            } else {
                addCopy(step);
            }
        }
        insertAll(m_tableLoads, m_commands);
        return resolveHazards(std::move(m_commands), m_spec, m_workload.settings.allows(Technique::BlockOverlap));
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

    void addCopy(const Step& step)
    {
        const Node& node = m_workload.nodes[step.node];
        const auto& copy = std::get<graph::Copy>(m_workload.graph->operations[node.operation].work);
        const Location source = locationOf(copy.source);
        const Location destination = locationOf(copy.destination);
        const program::CommandNote note = {.operation = program::OperationId{step.node},
                                           .input = accessOf(copy.source),
                                           .output = accessOf(copy.destination),
                                           .purpose = program::DmaPurpose::Copy};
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

    void addLoad(const Step& step)
    {
        const WeightLoad& load = m_schedule.loads[step.load];
        const SliceLayout& slice = m_constants.slice(load.node, load.channels);
        ensure(slice.block.size() == load.bytes.size(), "a weight buffer differs in size from its slice");
        m_firstLoad.try_emplace(load.node, position());
        m_commands.push_back({program::Dma{program::constantsRegion, slice.block.begin, m_workload.fastRegion(),
                                           load.bytes.begin, load.bytes.size()},
                              {.operation = program::OperationId{load.node},
                               .output = {bufferOfLoad(m_workload, step.load), {0, 1}},
                               .channels = load.channels,
                               .purpose = program::DmaPurpose::Weights,
                               .sharing = slice.sharing}});
    }

    void attachWeights(const Step& step, program::Kernel& kernel, program::CommandNote& note)
    {
        const SliceLayout& slice = m_constants.slice(step.node, step.box.channels);
        const auto locate = [&](std::array<ByteRange, 2> cores) {
            if (step.load < 0 || !slice.block.contains(cores[0].begin)) {
                return program::CoreRanges{program::constantsRegion, cores};
            }
            const Bytes shift = m_schedule.loads[step.load].bytes.begin - slice.block.begin;
            for (ByteRange& bytes : cores) {
                bytes = bytes.empty() ? ByteRange{} : ByteRange{bytes.begin + shift, bytes.end + shift};
            }
            return program::CoreRanges{m_workload.fastRegion(), cores};
        };
        kernel.weights = locate(slice.streams);
        kernel.scales = locate(slice.records);
        note.weights = step.load < 0 ? none<program::BufferId> : bufferOfLoad(m_workload, step.load);
        note.sharing = slice.sharing;
    }

    void attachTable(const Step& step, const SharedBlob& table, program::Kernel& kernel)
    {
        const TableSlots::Use use = m_tables.use(*table, position());
        kernel.tableSlot = use.slot;
        if (!use.needsLoad) {
            return;
        }
        // Ahead of the node's weights, since behind them it would have to wait for every later load too.
        const auto firstLoad = m_firstLoad.find(step.node);
        const int wanted = std::min(firstLoad == m_firstLoad.end() ? position() : firstLoad->second, m_afterLastKernel);
        // One kernel more must have been issued, or the load would stall the reader until the slot's last user ends.
        const int before =
            std::min(std::max(wanted, afterNextKernel(use.freeSince)), std::max(m_afterLastKernel, use.freeSince));
        const Bytes destination = m_spec.firstTableBank * program::bankBytes + use.slot * program::tableSlotBytes;
        m_tableLoads.emplace(
            before,
            program::Command{program::Dma{program::constantsRegion, m_constants.addressOf(table), program::shramRegion,
                                          destination, std::ssize(*table)},
                             {.operation = program::OperationId{step.node}, .purpose = program::DmaPurpose::Table}});
    }

    [[nodiscard]] int afterNextKernel(int from) const
    {
        const auto isKernel = [](const program::Command& one) {
            return std::holds_alternative<program::Kernel>(one.action);
        };
        const auto next = std::find_if(m_commands.begin() + from, m_commands.end(), isKernel) - m_commands.begin();
        return from == 0 ? 0 : std::min(static_cast<int>(next) + 1, position());
    }

    void addKernel(const Step& step)
    {
        const Node& node = m_workload.nodes[step.node];
        const NodePlan& plan = m_schedule.nodes[step.node];
        const Range rows = step.box.rows;
        program::Kernel kernel = kernelFor(m_workload, node, step.box, plan.liesFlat,
                                           {locationOf(node.inputs[0].view.value),
                                            locationOf(node.inputs[1].view.value), locationOf(node.output.view.value)});
        kernel.block = npu::u55::blockForStripe(kernel, plan.block, m_spec);
        const std::optional<program::ShramLayout> shram = npu::u55::shramLayout(kernel, m_spec);
        ensure(shram.has_value(), "a chosen block does not fit SHRAM");
        kernel.shram = *shram;

        program::CommandNote note = {.operation = program::OperationId{step.node},
                                     .input = accessOf(node.inputs[0], rowsRead(node, 0, rows)),
                                     .secondInput = accessOf(node.inputs[1], rowsRead(node, 1, rows)),
                                     .output = accessOf(node.output, rows),
                                     .outputRows = rows,
                                     .channels = step.box.channels};
        if (node.hasWeights()) {
            attachWeights(step, kernel, note);
        }
        if (node.compute->table) {
            attachTable(step, node.compute->table, kernel);
        } else if (m_spec.sharesTableBanks()) {
            m_tables.clobber(position());
        }
        m_commands.push_back({kernel, note});
        m_afterLastKernel = position();
    }

    [[nodiscard]] int position() const { return static_cast<int>(m_commands.size()); }

    const Schedule& m_schedule;
    const Workload& m_workload;
    const AcceleratorSpec& m_spec;
    ConstantPool& m_constants;
    TableSlots m_tables;
    std::vector<program::Command> m_commands;
    Insertions m_tableLoads;
    std::map<int, int> m_firstLoad; ///< The position of each node's first load of weights.
    int m_afterLastKernel = 0;
};

} // namespace

std::vector<program::Command> commandsFor(const Schedule& schedule, std::span<const Step> steps,
                                          ConstantPool& constants)
{
    return StreamBuilder(schedule, constants).run(steps);
}

} // namespace weir::emit
