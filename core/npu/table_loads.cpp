// The table slots are a cache in which a new table replaces whatever was used longest ago. Its load goes ahead of the
// kernel before, so that the two overlap, unless the slots are still needed then.

#include "npu/table_loads.h"

#include "npu/insertions.h"

#include <algorithm>
#include <limits>

namespace weir::npu {
namespace {

/// Which tables the NPU holds as a stream goes on.
class TableSlots {
public:
    struct Use {
        int slot = 0;
        bool needsLoad = false;
        int freeSince = 0; ///< For a load: the position after the last command that needed those slots.
    };

    explicit TableSlots(const TableMemory& memory) : m_slots(memory.slots), m_slotBytes(memory.slotBytes) {}

    Use use(ByteRange table, int position)
    {
        const int width = static_cast<int>(table.size() / m_slotBytes);
        Use best = {.needsLoad = true, .freeSince = std::numeric_limits<int>::max()};
        for (int first = 0; first < std::ssize(m_slots) && best.needsLoad; first += width) {
            const std::span<const Slot> slots = std::span(m_slots).subspan(first, width);
            int freeSince = 0;
            for (const Slot& slot : slots) {
                freeSince = std::max(freeSince, slot.neededUntil);
            }
            if (std::all_of(slots.begin(), slots.end(), [&](const Slot& slot) { return slot.table == table; })) {
                best = {.slot = first};
            } else if (freeSince < best.freeSince) {
                best = {first, true, freeSince};
            }
        }
        std::fill_n(m_slots.begin() + best.slot, width, Slot{table, position + 1});
        return best;
    }

    /// The kernel at this position uses the table banks as working memory.
    void clobber(int position) { std::ranges::fill(m_slots, Slot{{}, position + 1}); }

private:
    struct Slot {
        ByteRange table;
        int neededUntil = 0;
    };

    std::vector<Slot> m_slots;
    Bytes m_slotBytes;
};

class TableLoader {
public:
    TableLoader(std::vector<program::Command>& commands, const TableMemory& memory)
        : m_commands(commands), m_memory(memory), m_slots(memory)
    {
    }

    void run(std::span<const TableUse> tables)
    {
        for (m_position = 0; !tables.empty(); ++m_position) {
            program::Command& command = m_commands[m_position];
            if (auto* kernel = std::get_if<program::Kernel>(&command.action)) {
                if (tables.front().command == m_position) {
                    kernel->tableSlot = slotFor(tables.front().bytes, command.note.operation);
                    tables = tables.subspan(1);
                } else if (m_memory.isShared) {
                    m_slots.clobber(m_position);
                }
                if (!kernel->ofm.isChained()) {
                    m_afterLastKernel = m_position + 1;
                    m_afterKernelsSinceLoad.push_back(m_afterLastKernel);
                }
            } else if (command.note.purpose == program::DmaPurpose::Weights) {
                m_firstWeightLoad.try_emplace(command.note.operation, m_position);
                m_afterKernelsSinceLoad.clear();
            }
        }
        insertAll(m_loads, m_commands);
    }

private:
    int slotFor(ByteRange table, program::OperationId operation)
    {
        const TableSlots::Use use = m_slots.use(table, nextKernelEnd(m_position));
        if (!use.needsLoad) {
            return use.slot;
        }
        // Ahead of the operation's weights, since behind them it would have to wait for every later load too.
        const auto firstLoad = m_firstWeightLoad.find(operation);
        const int wanted =
            std::min(firstLoad == m_firstWeightLoad.end() ? m_position : firstLoad->second, startFor(table));
        // One kernel more must have been issued, or the load would stall the reader until the slot's last user ends.
        const int before =
            std::min(std::max(wanted, afterNextKernel(use.freeSince)), std::max(m_afterLastKernel, use.freeSince));
        const Bytes destination = m_memory.address + use.slot * m_memory.slotBytes;
        const program::Dma load = {program::constantsRegion, table.begin, program::shramRegion, destination,
                                   table.size()};
        m_loads.emplace(before,
                        program::Command{load, {.operation = operation, .purpose = program::DmaPurpose::Table}});
        return use.slot;
    }

    /// A large table takes longer to load than the small kernels before a softmax take to run, so it starts sooner. It
    /// never goes ahead of weights.
    [[nodiscard]] int startFor(ByteRange table) const
    {
        constexpr std::size_t mostKernelsAhead = 4;
        const std::vector<int>& places = m_afterKernelsSinceLoad;
        return table.size() == m_memory.slotBytes || places.empty()
                   ? m_afterLastKernel
                   : places[places.size() - std::min(places.size(), mostKernelsAhead)];
    }

    /// The position of the next kernel that is alone, or the last of its chain.
    [[nodiscard]] int nextKernelEnd(int from) const
    {
        const auto isEnd = [](const program::Command& one) {
            const auto* kernel = std::get_if<program::Kernel>(&one.action);
            return kernel != nullptr && !kernel->ofm.isChained();
        };
        return static_cast<int>(std::find_if(m_commands.begin() + from, m_commands.end(), isEnd) - m_commands.begin());
    }

    [[nodiscard]] int afterNextKernel(int from) const
    {
        return from == 0 ? 0 : std::min(nextKernelEnd(from) + 1, m_position);
    }

    std::vector<program::Command>& m_commands;
    const TableMemory& m_memory;
    TableSlots m_slots;
    Insertions m_loads;
    std::map<program::OperationId, int> m_firstWeightLoad; ///< Its position.
    std::vector<int> m_afterKernelsSinceLoad;              ///< The position after each, since weights were last loaded.
    int m_position = 0;
    int m_afterLastKernel = 0;
};

} // namespace

void addTableLoads(std::vector<program::Command>& commands, std::span<const TableUse> tables, const TableMemory& memory)
{
    TableLoader(commands, memory).run(tables);
}

} // namespace weir::npu
