// Each node is described by numbers that do not depend on its place: its geometry, its storages', and how far back and
// ahead those are used. Two runs are alike if their nodes' descriptions are, which a trie of descriptions finds.

#include "schedule/variants/run_classes.h"

#include "schedule/tuning.h"

#include <algorithm>

namespace weir::schedule {
namespace {

class NodeDescriber {
public:
    explicit NodeDescriber(const Workload& workload)
        : m_workload(workload), m_lastWriter(workload.graph->values.size(), -1),
          m_lastTouch(workload.storages.size(), {-1, 0})
    {
    }

    /// The same for nodes that stripe alike. They must be asked for in order.
    const std::vector<std::int64_t>& describe(int position)
    {
        const Node& node = m_workload.nodes[position];
        m_position = position;
        m_numbers.clear();
        add(node.kind, node.touched.size());
        for (int index = 0; index < std::ssize(node.touched); ++index) {
            addStorage(node.touched[index], index);
        }
        if (node.kind == NodeKind::Kernel) {
            addKernel(node);
            m_lastWriter[node.output.view.value] = position;
        }
        return m_numbers;
    }

private:
    template <typename... Numbers>
    void add(Numbers... numbers)
    {
        (m_numbers.push_back(static_cast<std::int64_t>(numbers)), ...);
    }

    /// No run can tell distances beyond its own length apart.
    [[nodiscard]] int distanceTo(int position) const
    {
        return position < 0 ? tuning::longestRun : std::min(std::abs(position - m_position), tuning::longestRun);
    }

    void addStorage(StorageId id, int index)
    {
        const Storage& storage = m_workload.storages[id];
        add(storage.bytes, storage.rowBytes, storage.shape.height, storage.layout, storage.canRoll,
            storage.slotMultiple, m_workload.alwaysSpills(storage), distanceTo(storage.liveRange.begin),
            distanceTo(storage.liveRange.end - 1));
        for (const ByteRange live : {storage.liveBefore(m_position), storage.liveBefore(m_position + 1)}) {
            add(live.begin, live.end);
        }
        const auto [toucher, indexThere] = std::exchange(m_lastTouch[id], {m_position, index});
        add(distanceTo(toucher), indexThere);
    }

    void addKernel(const Node& node)
    {
        add(node.axesSwapped, node.canStripe, node.canEmitAsRow, node.needsRoomForDriver, node.isTakenApart,
            node.startsWithThinSlice, node.pinnedRows, node.compute->arithmetic.kind, node.compute->arithmetic.rounding,
            node.window.upscale, node.outputOrder, node.links.size());
        const program::ResizeAxis& resize = node.window.resizeY;
        add(resize.denominator, resize.step, resize.offset);
        for (const program::WindowAxis& axis : {node.window.y, node.window.x}) {
            add(axis.taps, axis.stride, axis.dilation, axis.padBefore, axis.padAfter);
        }
        for (int role = 0; role <= node.outputRole(); ++role) {
            const Operand* operand = &node.operand(role);
            const graph::View& view = operand->view;
            add(std::ranges::find(node.touched, operand->storage) - node.touched.begin());
            if (exists(operand->storage)) {
                add(view.size.height, view.size.width, view.size.depth, view.offset, view.strideY, view.strideX,
                    view.strideC, program::bytesOf(view.type), operand->firstRow, operand->rowStep, operand->rowSpan,
                    distanceTo(m_lastWriter[view.value]));
            }
        }
    }

    const Workload& m_workload;
    int m_position = 0;
    std::vector<std::int64_t> m_numbers;
    IdVector<graph::ValueId, int> m_lastWriter;
    IdVector<StorageId, std::pair<int, int>> m_lastTouch; ///< The node, and the storage's place among those it touches.
};

template <typename Key>
int numberOf(const Key& key, std::map<Key, int>& known)
{
    return known.try_emplace(key, static_cast<int>(known.size())).first->second;
}

} // namespace

std::vector<int> RunClassifier::Trie::classesOf(const std::vector<Run>& runs, const std::vector<int>& labels)
{
    std::vector<int> classes;
    classes.reserve(runs.size());
    Range walked;
    int prefix = 0;
    for (const Run& run : runs) {
        if (run.nodes.begin != walked.begin) {
            walked = {run.nodes.begin, run.nodes.begin};
            prefix = 0;
        }
        for (; walked.end < run.nodes.end; ++walked.end) {
            const std::uint64_t key = static_cast<std::uint64_t>(prefix) << 32U | labels[walked.end];
            prefix = m_children.try_emplace(key, static_cast<int>(m_classAt.size())).first->second;
            m_classAt.resize(m_children.size() + 1, -1);
        }
        m_classAt[prefix] = m_classAt[prefix] < 0 ? m_classCount++ : m_classAt[prefix];
        classes.push_back(m_classAt[prefix]);
    }
    return classes;
}

std::vector<RunClass> RunClassifier::classify(const Workload& workload, const NodeCosts& costs,
                                              const std::vector<Run>& runs)
{
    NodeDescriber describer(workload);
    std::vector<int> shapes(workload.nodes.size());
    std::vector<int> shapesAndPlans(workload.nodes.size());
    for (int position = 0; position < workload.nodeCount(); ++position) {
        shapes[position] = numberOf(describer.describe(position), m_shapes);
        shapesAndPlans[position] =
            numberOf({shapes[position], costs.classOf(position), costs.isLoadExposed(position)}, m_shapesAndPlans);
    }
    const std::vector<int> byShape = m_byShape.classesOf(runs, shapes);
    const std::vector<int> byCost = m_byCost.classesOf(runs, shapesAndPlans);
    std::vector<RunClass> classes(runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
        classes[run] = {byShape[run], byCost[run]};
    }
    return classes;
}

} // namespace weir::schedule
