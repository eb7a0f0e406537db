#include "match/file_graph.h"

#include "analyse/dataflow.h"
#include "analyse/queries.h"
#include "base/require.h"
#include "verify/families.h"

#include <algorithm>
#include <utility>

namespace weir::match {
namespace {

using program::FeatureMap;

constexpr Bytes largestTracedMemory = Bytes{1} << 27;
constexpr Bytes mostTracedBytes = Bytes{1} << 33;

/// Calls `visit` for each run of bytes that an operand takes.
template <typename Visit>
void forEachRun(const FeatureMap& map, Extent size, const Visit& visit)
{
    const int depthOfRun = map.layout == program::Layout::Bricks ? program::brickDepth : size.depth;
    ByteRange run;
    for (int y = 0; y < size.height; ++y) {
        for (int c = 0; c < size.depth; c += depthOfRun) {
            const Bytes length = Bytes{std::min(depthOfRun, size.depth - c)} * program::bytesOf(map.type);
            for (int x = 0; x < size.width; ++x) {
                const Bytes address = map.addressOf(y, x, c);
                if (address != run.end) {
                    visit(run);
                    run.begin = address;
                }
                run.end = address + length;
            }
        }
    }
    visit(run);
}

class FileTracer {
public:
    FileTracer(const Model& compiled, const program::Program& program, const analyse::Analysis& analysis,
               const WeightIndex& weights)
        : m_model(compiled), m_program(program), m_analysis(analysis), m_weights(weights)
    {
        for (const program::OperationId id : analysis.operations.ids()) {
            m_parts.push_back({m_graph.add({.operation = id, .size = analysis.operations[id].size})});
        }
    }

    FileGraph run(const Task& task)
    {
        for (const TensorId input : m_model.allInputs()) {
            m_writers[input] = {addEnd(FileNode::Kind::Input, input)};
        }
        int step = 0;
        for (int index = 0; index < std::ssize(m_program.segments); ++index) {
            m_segment = &m_program.segments[index];
            m_segment->onCpu() ? traceCpu() : enterStream();
            for (; step < std::ssize(m_analysis.steps) && m_analysis.steps[step].segment == index; ++step) {
                task.checkpoint();
                traceStep(step);
            }
            if (!m_segment->onCpu()) {
                leaveStream();
            }
        }
        for (const TensorId output : m_model.allOutputs()) {
            link(m_writers[output], addEnd(FileNode::Kind::Output, output));
        }
        std::ranges::for_each(m_copiesToCache, [&](NodeId copy) { bypassForLaterReaders(copy); });
        return std::move(m_graph);
    }

private:
    /// What some bytes hold: the results of nodes, or a copy of constants.
    struct Content {
        std::set<NodeId> writers;
        std::optional<Bytes> distanceToConstants;
    };

    NodeId addEnd(FileNode::Kind kind, TensorId tensor)
    {
        return m_graph.add({.kind = kind, .subgraph = m_model.subgraphOf(tensor), .end = tensor});
    }

    void link(const std::set<NodeId>& producers, NodeId consumer)
    {
        for (const NodeId producer : producers) {
            if (producer != consumer) {
                m_graph[producer].consumers.insert(consumer);
                m_graph[consumer].producers.insert(producer);
            }
        }
    }

    /// A copy that stages a tensor in the cache belongs to its first reader. The others read the tensor itself.
    void bypassForLaterReaders(NodeId copy)
    {
        std::set<NodeId>& readers = m_graph[copy].consumers;
        while (readers.size() > 1) {
            const NodeId reader = readers.extract(std::prev(readers.end())).value();
            m_graph[reader].producers.erase(copy);
            link(m_graph[copy].producers, reader);
        }
    }

    /// For each of the bytes, an index into m_contents.
    std::span<int> cellsOf(int region, ByteRange bytes)
    {
        if (region == program::constantsRegion || region >= program::shramRegion || bytes.empty()) {
            return {};
        }
        m_tracedBytes += bytes.size();
        require(bytes.begin >= 0 && bytes.end <= largestTracedMemory && m_tracedBytes <= mostTracedBytes,
                "the compiled file addresses more memory than Weir can trace");
        const bool isAlias = region == program::cacheRegion && m_program.cacheBytes == 0;
        std::vector<int>& cells = m_memories[isAlias ? program::arenaRegion : region];
        cells.resize(std::max<std::size_t>(cells.size(), bytes.end));
        return std::span(cells).subspan(bytes.begin, bytes.size());
    }

    int addContent(Content content)
    {
        m_contents.push_back(std::move(content));
        return static_cast<int>(m_contents.size()) - 1;
    }

    void gatherWriters(std::set<NodeId>& writers, int region, ByteRange bytes)
    {
        int last = 0;
        for (const int cell : cellsOf(region, bytes)) {
            if (cell != last) {
                writers.insert(m_contents[cell].writers.begin(), m_contents[cell].writers.end());
                last = cell;
            }
        }
    }

    [[nodiscard]] std::pair<int, ByteRange> placeOf(TensorId id, int separateRegion) const
    {
        const Tensor& tensor = m_model.tensors[id];
        const auto offset = m_program.offsets.find(id);
        return {m_program.separateIo && !tensor.isVariable ? separateRegion : program::arenaRegion,
                offset == m_program.offsets.end() ? ByteRange()
                                                  : ByteRange{offset->second, offset->second + tensor.bytes()}};
    }

    void traceCpu()
    {
        const Operator& op = m_model.operators[m_segment->cpuOperator];
        const NodeId node = m_graph.add(
            {.kind = FileNode::Kind::Cpu, .subgraph = m_segment->subgraph, .cpuOperator = m_segment->cpuOperator});
        for (const TensorId input : op.inputs) {
            link(m_writers[input], node);
        }
        for (const TensorId output : op.outputs) {
            m_writers[output] = {node};
        }
    }

    void enterStream()
    {
        for (const TensorId input : m_segment->inputs) {
            const auto [region, bytes] = placeOf(input, program::inputRegion);
            std::ranges::fill(cellsOf(region, bytes), addContent({m_writers[input], {}}));
        }
    }

    void leaveStream()
    {
        for (const TensorId output : m_segment->outputs) {
            const auto [region, bytes] = placeOf(output, program::outputRegion);
            gatherWriters(m_writers[output], region, bytes);
        }
    }

    void traceStep(int index)
    {
        const analyse::Step& step = m_analysis.steps[index];
        const program::Command* command = analyse::commandOf(m_program, step);
        if (step.kind == analyse::StepKind::Kernel) {
            traceKernel(std::get<program::Kernel>(command->action), index);
        } else if (step.kind == analyse::StepKind::Dma) {
            const bool isCopy = step.note.purpose == program::DmaPurpose::Copy;
            traceDma(std::get<program::Dma>(command->action),
                     isCopy ? m_parts[step.note.operation].front() : none<NodeId>);
        }
    }

    void traceDma(const program::Dma& dma, NodeId copy)
    {
        Content content;
        if (exists(copy)) {
            std::set<NodeId> producers;
            gatherWriters(producers, dma.sourceRegion, analyse::certainSourceOf(dma));
            gatherWriters(producers, dma.indices.region, dma.indexRuns().hull());
            link(producers, copy);
            m_graph[copy].subgraph = m_segment->subgraph;
            content.writers = {copy};
            if (dma.isLinear() && m_program.cacheBytes > 0 && dma.destinationRegion == program::cacheRegion &&
                dma.sourceRegion != program::cacheRegion) {
                m_copiesToCache.insert(copy);
            }
        } else if (dma.sourceRegion == program::constantsRegion) {
            content.distanceToConstants = dma.source - dma.destination;
        }
        std::ranges::fill(cellsOf(dma.destinationRegion, dma.destinationRuns().hull()), addContent(std::move(content)));
    }

    /// Convolutions that read one tensor and write side by side in a concatenation look like depth slices of one.
    NodeId nodeFor(const program::Kernel& kernel, program::OperationId operation)
    {
        const bool isWhole = kernel.arithmetic.sumsStart != program::SumsStart::Kept;
        const WeightFacts weights =
            program::hasWeights(kernel.arithmetic.kind) && isWhole ? weightsOf(kernel) : WeightFacts();
        std::vector<NodeId>& parts = m_parts[operation];
        for (const NodeId part : parts) {
            if (m_graph[part].kernel != nullptr && m_graph[part].weights.join(weights)) {
                return part;
            }
        }
        if (m_graph[parts.front()].kernel != nullptr) {
            parts.push_back(m_graph.add({.operation = operation, .size = m_graph[parts.front()].size}));
        }
        FileNode& node = m_graph[parts.back()];
        node.kind = FileNode::Kind::Kernels;
        node.subgraph = m_segment->subgraph;
        node.kernel = &kernel;
        node.weights = weights;
        return parts.back();
    }

    /// Kernels that keep their sums are part of the node of the one that finishes them.
    void traceKernel(const program::Kernel& kernel, int step)
    {
        const auto read = [&](const FeatureMap& map, Extent size) {
            require(size.elements() <= mostTracedBytes, "a kernel of the compiled file is too large to trace");
            forEachRun(map, size, [&](ByteRange run) { gatherWriters(m_producers, map.region, run); });
        };
        if (kernel.readsIfm()) {
            read(kernel.ifm, kernel.ifmSize());
        }
        if (kernel.readsIfm2()) {
            read(kernel.ifm2, kernel.ifm2Size());
        }
        m_steps.push_back(step);
        if (kernel.arithmetic.keepsSums) {
            return;
        }
        const NodeId id = nodeFor(kernel, m_analysis.steps[step].note.operation);
        std::ranges::copy(std::exchange(m_steps, {}), std::back_inserter(m_graph[id].steps));
        link(std::exchange(m_producers, {}), id);
        if (!kernel.ofm.isInMemory()) {
            m_producers = {id};
            return;
        }
        const int content = addContent({{id}, {}});
        forEachRun(kernel.ofm, kernel.ofmSize(),
                   [&](ByteRange run) { std::ranges::fill(cellsOf(kernel.ofm.region, run), content); });
    }

    /// The constants that lie there, or were loaded there.
    BlobView constantsAt(int region, ByteRange bytes)
    {
        std::optional<Bytes> distance = region == program::constantsRegion ? std::optional<Bytes>(0) : std::nullopt;
        if (const std::span<int> first = cellsOf(region, {bytes.begin, bytes.begin + 1}); !first.empty()) {
            distance = m_contents[first.front()].distanceToConstants;
        }
        if (!distance || !m_segment->constants) {
            return {};
        }
        const BlobView all = *m_segment->constants;
        const ByteRange part =
            ByteRange{bytes.begin + *distance, bytes.end + *distance}.intersection({0, std::ssize(all)});
        return part.empty() ? BlobView() : all.subspan(part.begin, part.size());
    }

    const WeightFacts& weightsOf(const program::Kernel& kernel)
    {
        // Every stripe reads the same.
        const auto [known, isNew] = m_decoded.try_emplace(
            {constantsAt(kernel.weights.region, kernel.weights.cores[0]).data(),
             constantsAt(kernel.scales.region, kernel.scales.cores[0]).data(), kernel.size.depth});
        if (isNew) {
            const verify::RegionReader read = [this](int region, ByteRange bytes) {
                return constantsAt(region, bytes);
            };
            const auto channels =
                verify::judgeOf(m_program.accelerator).channelsOf(kernel, m_program.accelerator, read);
            if (!channels) {
                refuse("the weights of a kernel of the compiled file cannot be decoded: {}", channels.error().message);
            }
            known->second = m_weights.identify(*channels);
        }
        return known->second;
    }

    const Model& m_model;
    const program::Program& m_program;
    const analyse::Analysis& m_analysis;
    const WeightIndex& m_weights;
    const program::Segment* m_segment = nullptr;
    FileGraph m_graph;
    IdVector<program::OperationId, std::vector<NodeId>> m_parts;
    std::map<TensorId, std::set<NodeId>> m_writers; ///< Of the file's tensors.
    std::map<int, std::vector<int>> m_memories;     ///< By region.
    std::vector<Content> m_contents = {Content()};  ///< The first is that of bytes that nothing has written.
    std::map<std::tuple<const std::uint8_t*, const std::uint8_t*, int>, WeightFacts> m_decoded;
    std::vector<int> m_steps;     ///< The kernels so far of the next node.
    std::set<NodeId> m_producers; ///< And its producers.
    std::set<NodeId> m_copiesToCache;
    Bytes m_tracedBytes = 0;
};

} // namespace

FileGraph traceFile(const Model& compiled, const program::Program& program, const analyse::Analysis& analysis,
                    const WeightIndex& weights, const Task& task)
{
    return FileTracer(compiled, program, analysis, weights).run(task);
}

} // namespace weir::match
