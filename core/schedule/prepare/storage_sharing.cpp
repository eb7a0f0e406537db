// Coalescing, in two passes. First each copy whose ends can have one address becomes a NOP, and its result another name
// for its source. Then each kernel that works element by element takes over an input that dies there. Every group of
// values that results is one storage, live from the first use of any of them to the last.

#include "schedule/prepare/storage_sharing.h"

#include "schedule/accesses.h"
#include "schedule/prepare/separate_io.h"

#include <algorithm>

namespace weir::schedule {
namespace {

using graph::ValueId;

/// Who uses a value under any of its names, by position.
struct Users {
    std::vector<int> readers;
    std::vector<int> writers;
    int lastUse = -1;
    bool isInput = false;
    bool isOutput = false;
    bool staysInArena = false;
    bool isSeparate = false;
};

bool sameElements(const graph::View& a, const graph::View& b)
{
    return a.offset == b.offset && a.size == b.size && a.strideC == b.strideC &&
           program::bytesOf(a.type) == program::bytesOf(b.type) && (a.size.height == 1 || a.strideY == b.strideY) &&
           (a.size.width == 1 || a.strideX == b.strideX);
}

/// Whether the node has read each element of an input by the time that it writes the element in the same place. No
/// known stream shows that for a chain, unless the input is that of an elementwise head.
bool readsElementByElement(const Node& node, int role, bool sparesChains)
{
    using enum program::KernelKind;
    const program::KernelKind kind = node.compute->arithmetic.kind;
    const bool isCopy = (kind == MaxPool || kind == AveragePool || kind == SumPool) && node.window == program::Window{};
    if (role >= 2) {
        return !sparesChains;
    }
    return program::isElementwise(kind) || (isCopy && (node.links.empty() || !sparesChains));
}

class StorageSharing {
public:
    explicit StorageSharing(Workload& workload)
        : m_workload(workload), m_graph(*workload.graph), m_original(m_graph.values.size()),
          m_users(m_graph.values.size())
    {
        for (const ValueId value : m_graph.values.ids()) {
            m_original[value] = value;
        }
        m_replaced = m_original;
    }

    void run()
    {
        if (m_workload.settings.allows(Technique::InPlace)) {
            findUsers();
            dropCopies();
            findUsers();
            for (int position = 0; position < m_workload.nodeCount(); ++position) {
                overwriteAnInput(position);
            }
        } else {
            findUsers();
        }
        makeStorages();
    }

private:
    [[nodiscard]] const graph::Operation& operationOf(const Node& node) const
    {
        return m_graph.operations[node.operation];
    }

    void findUsers()
    {
        std::fill(m_users.begin(), m_users.end(), Users{});
        for (const ValueId id : m_graph.values.ids()) {
            Users& users = m_users[m_original[id]];
            users.isInput |= m_graph.values[id].isInput;
            users.isOutput |= m_graph.values[id].isOutput;
            users.staysInArena |= exists(m_graph.values[id].exposedAs);
            users.isSeparate |= m_workload.settings.deployment.separateIo && isHandedOver(m_graph.values[id]);
        }
        int regionBegin = 0;
        for (int position = 0; position < m_workload.nodeCount(); ++position) {
            const Node& node = m_workload.nodes[position];
            regionBegin = node.kind == NodeKind::Cpu ? position : regionBegin;
            const auto use = [&](ValueId value, std::vector<int> Users::* role) {
                Users& users = m_users[m_original[value]];
                users.staysInArena |= users.lastUse >= 0 && users.lastUse < regionBegin;
                users.lastUse = position;
                if (node.kind != NodeKind::Nop && ((users.*role).empty() || (users.*role).back() != position)) {
                    (users.*role).push_back(position);
                }
            };
            for (const ValueId value : valuesRead(m_graph, operationOf(node))) {
                use(value, &Users::readers);
            }
            for (const ValueId value : valuesWritten(operationOf(node))) {
                use(value, &Users::writers);
            }
        }
    }

    [[nodiscard]] bool canShare(const graph::Copy& copy) const
    {
        const graph::Value& source = m_graph.values[copy.source];
        const graph::Value& destination = m_graph.values[copy.destination];
        if (copy.lookup || copy.changesMemory || source.constant || source.isState || destination.isState) {
            return false;
        }
        const Users& users = m_users[m_original[copy.source]];
        if (const bool isSeparate = m_users[copy.destination].isSeparate; isSeparate || users.isSeparate) {
            // Such bytes are one tensor's, and last for one NPU operator.
            if ((isSeparate && users.isSeparate) || m_hasCpuNodes) {
                return false;
            }
        }
        const bool readElsewhere = m_users[copy.source].readers.size() > 1 || users.isOutput;
        if (m_workload.settings.conservative) {
            return !readElsewhere;
        }
        // The application may change one output in place before it reads another.
        return !(destination.isOutput && users.isOutput);
    }

    void dropCopies()
    {
        for (Node& node : m_workload.nodes) {
            const auto* copy = std::get_if<graph::Copy>(&operationOf(node).work);
            if (copy != nullptr && canShare(*copy)) {
                node.kind = NodeKind::Nop;
                m_original[copy->destination] = m_original[copy->source];
                m_users[m_original[copy->source]].isOutput |= m_graph.values[copy->destination].isOutput;
                m_users[m_original[copy->source]].isSeparate |= m_users[copy->destination].isSeparate;
            }
            for (Operand& input : node.inputs) {
                if (exists(input.view.value)) {
                    input.view.value = m_original[input.view.value];
                }
            }
        }
    }

    [[nodiscard]] bool canOverwrite(int position, const graph::View& input) const
    {
        const Node& node = m_workload.nodes[position];
        const graph::View& output = node.output.view;
        if (!exists(input.value) || input.value == output.value || !sameElements(input, output)) {
            return false;
        }
        const graph::Value& value = m_graph.values[input.value];
        const Users& users = m_users[input.value];
        bool readDifferently = false;
        for (int role = 0; role < node.outputRole(); ++role) {
            const graph::View& other = node.inputs[role].view;
            readDifferently |=
                other.value == input.value &&
                !(sameElements(other, input) &&
                  readsElementByElement(node, role, m_workload.settings.avoids(Behaviour::ChainOverOperand)));
        }
        if (value.constant || value.isState || users.isOutput || users.lastUse != position || readDifferently ||
            users.isSeparate || m_users[output.value].isSeparate || value.bytes != m_graph.values[output.value].bytes ||
            (m_workload.hasCache() && users.staysInArena != m_users[output.value].staysInArena)) {
            return false;
        }
        // Earlier readers must finish first, which splits a cascade. A broadcast along the rows splits it anyway.
        const auto isOneRow = [&](const Operand& other) {
            const graph::View& view = other.view;
            return exists(view.value) && !m_graph.values[view.value].constant && view.size.height == 1;
        };
        return users.readers.size() == 1 || output.size.height == 1 || std::ranges::any_of(node.inputs, isOneRow);
    }

    void overwriteAnInput(int position)
    {
        Node& node = m_workload.nodes[position];
        if (node.kind != NodeKind::Kernel) {
            return;
        }
        const graph::View& output = node.output.view;
        const graph::Value& result = m_graph.values[output.value];
        if (result.isState || output.size.elements() * program::bytesOf(output.type) != result.bytes) {
            return;
        }
        // The input that was made last has waited least, so holding it as long as the result costs least.
        const auto madeAt = [&](ValueId value) {
            return m_users[value].writers.empty() ? -1 : m_users[value].writers.front();
        };
        ValueId chosen = none<ValueId>;
        for (const Operand& input : node.inputs) {
            if (canOverwrite(position, input.view) && (!exists(chosen) || madeAt(input.view.value) > madeAt(chosen))) {
                chosen = input.view.value;
            }
        }
        if (exists(chosen)) {
            m_replaced[output.value] = m_replaced[chosen];
            if (const std::vector<int>& readers = m_users[chosen].readers; readers.size() > 1) {
                node.earliestRunStart = readers[readers.size() - 2] + 1;
            }
        }
    }

    void addValue(Storage& storage, ValueId id) const
    {
        const graph::Value& value = m_graph.values[id];
        storage.values.push_back(id);
        storage.payloadBytes = std::max(storage.payloadBytes, value.bytes);
        storage.isInput |= value.isInput;
        storage.isOutput |= value.isOutput;
        storage.isState |= value.isState;
        storage.staysInArena |= m_users[m_original[id]].staysInArena;
        storage.isSeparate |= m_users[m_original[id]].isSeparate;
        if (exists(value.exposedAs)) {
            storage.addressStep = m_workload.settings.deployment.tensorAlignment;
        }
        if (value.isInput || value.isState) {
            storage.liveRange = storage.liveRange.hull({-1, 1});
        }
        if (value.isOutput || value.isState) {
            storage.liveRange = storage.liveRange.hull({m_workload.nodeCount(), m_workload.nodeCount() + 1});
        }
    }

    void makeStorages()
    {
        auto& storageOf = m_workload.storageOf;
        storageOf.assign(m_graph.values.size(), none<StorageId>);
        for (const ValueId value : m_graph.values.ids()) {
            const Users& users = m_users[m_original[value]];
            const bool isUsed = users.lastUse >= 0 || exists(m_graph.values[value].exposedAs);
            if (isUsed && !m_graph.values[value].constant) {
                StorageId& shared = storageOf[m_replaced[m_original[value]]];
                shared = exists(shared) ? shared : m_workload.storages.add({});
                storageOf[value] = shared;
                addValue(m_workload.storages[shared], value);
            }
        }
        for (int position = 0; position < m_workload.nodeCount(); ++position) {
            linkNode(position);
        }
        for (Storage& storage : m_workload.storages) {
            // Nothing makes it, so it is simply there from the start.
            if (storage.liveRange.empty() || storage.liveRange.begin >= m_workload.nodeCount()) {
                storage.liveRange = storage.liveRange.hull({-1, 1});
            }
        }
    }

    void linkNode(int position)
    {
        Node& node = m_workload.nodes[position];
        for (const auto& values : {valuesRead(m_graph, operationOf(node)), valuesWritten(operationOf(node))}) {
            for (const ValueId value : values) {
                const StorageId storage = m_workload.storageOf[value];
                Range& live = m_workload.storages[storage].liveRange;
                live = live.hull({position, position + 1});
                if (std::find(node.touched.begin(), node.touched.end(), storage) == node.touched.end()) {
                    node.touched.push_back(storage);
                }
            }
        }
        for (int role = 0; role <= node.outputRole(); ++role) {
            if (Operand& operand = node.operand(role); exists(operand.view.value)) {
                operand.storage = m_workload.storageOf[operand.view.value];
            }
        }
    }

    Workload& m_workload;
    const graph::Graph& m_graph;
    IdVector<ValueId, ValueId> m_original; ///< The value that it is another name of.
    IdVector<ValueId, ValueId> m_replaced; ///< The first value that lay where it lies.
    IdVector<ValueId, Users> m_users;
    bool m_hasCpuNodes = std::any_of(m_workload.nodes.begin(), m_workload.nodes.end(),
                                     [](const Node& node) { return node.kind == NodeKind::Cpu; });
};

} // namespace

void assignStorage(Workload& workload)
{
    StorageSharing(workload).run();
}

} // namespace weir::schedule
