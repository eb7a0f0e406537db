#include "analyse/dataflow.h"

#include "analyse/address_map.h"
#include "analyse/stages.h"

#include <set>

namespace weir::analyse {
namespace {

/// From the lowest to the highest byte of one row. Any gaps between belong to the same tensor.
ByteRange spanOfRow(const program::FeatureMap& map, Extent size, int y)
{
    ByteRange span;
    for (const int x :
         {0, std::min(map.width0, size.width) - 1, std::min(map.width0, size.width - 1), size.width - 1}) {
        for (const int c : {0, size.depth - 1}) {
            const Bytes address = map.addressOf(y, x, c);
            span = span.hull({address, address + program::bytesOf(map.type)});
        }
    }
    return span;
}

class Tracer {
public:
    Tracer(const program::Program& program, const Model& model) : m_program(program), m_model(model) {}

    Dataflow run(const std::vector<Step>& steps)
    {
        m_flow.steps.resize(steps.size());
        for (const TensorId tensor : m_model.tensors.ids()) {
            const auto& inputs = m_model.inputs;
            const bool isInput = !m_model.ptePart && std::find(inputs.begin(), inputs.end(), tensor) != inputs.end();
            if (m_model.tensors[tensor].isVariable || isInput) {
                placeTensor(tensor, program::arenaRegion);
            }
        }
        m_step = 0;
        for (int index = 0; index < std::ssize(m_program.segments); ++index) {
            const program::Segment& segment = m_program.segments[index];
            m_inputs = m_outputs = {};
            if (m_model.ptePart) {
                // ExecuTorch gives each call a fresh scratch, and copies the inputs into it.
                m_arena = m_cache = {};
                for (const TensorId tensor : segment.inputs) {
                    placeTensor(tensor, program::arenaRegion);
                }
            } else if (m_entered.insert(segment.subgraph).second) {
                for (const TensorId tensor : m_model.subgraph(segment.subgraph).inputs) {
                    placeTensor(tensor, program::arenaRegion);
                }
            }
            for (const TensorId tensor : segment.inputs) {
                placeTensor(tensor, program::inputRegion);
            }
            for (; m_step < std::ssize(steps) && steps[m_step].segment == index; ++m_step) {
                if (const auto* kernel = actionOf<program::Kernel>(m_program, steps[m_step])) {
                    trace(*kernel, m_flow.steps[m_step]);
                } else if (const auto* dma = actionOf<program::Dma>(m_program, steps[m_step])) {
                    trace(*dma, m_flow.steps[m_step]);
                }
            }
            for (const TensorId tensor :
                 segment.onCpu() ? m_model.operators[segment.cpuOperator].outputs : segment.outputs) {
                placeTensor(tensor, program::arenaRegion, !segment.onCpu());
                if (!segment.onCpu()) {
                    placeTensor(tensor, program::outputRegion, true);
                }
            }
        }
        return std::move(m_flow);
    }

private:
    struct Cell {
        TracedValueId value;
        int row;
    };

    /// Without a memory of its own, region 2 is the arena under another name.
    [[nodiscard]] int homeOf(int region) const
    {
        return region == program::cacheRegion && m_program.cacheBytes == 0 ? program::arenaRegion : region;
    }

    AddressMap<Cell>* memoryOf(int region)
    {
        switch (homeOf(region)) {
        case program::arenaRegion: return &m_arena;
        case program::cacheRegion: return &m_cache;
        case program::inputRegion: return m_program.separateIo ? &m_inputs : nullptr;
        case program::outputRegion: return m_program.separateIo ? &m_outputs : nullptr;
        default: return nullptr;
        }
    }

    TracedValueId addValue(const TracedValue& value, Bytes origin = -1)
    {
        m_settled.push_back(false);
        m_origins.push_back(origin);
        return m_flow.add(value);
    }

    /// Does nothing unless the tensor belongs in that region.
    void placeTensor(TensorId tensor, int region, bool writtenByStream = false)
    {
        const auto offset = m_program.offsets.find(tensor);
        const bool isInArena = !m_program.separateIo || m_model.tensors[tensor].isVariable;
        if (offset == m_program.offsets.end() || m_model.tensors[tensor].bytes() == 0 ||
            isInArena != (region == program::arenaRegion)) {
            return;
        }
        const ByteRange bytes{offset->second, offset->second + m_model.tensors[tensor].bytes()};
        const TracedValueId value = addValue({region, bytes, noStep, tensor, false});
        if (writtenByStream) {
            memoryOf(region)->visit(bytes, [&](ByteRange, Cell cell) { m_flow.join(cell.value, value); });
        }
        m_settled[m_flow.rootOf(value)] = true;
        memoryOf(region)->assign(bytes, {value, 0});
    }

    void readBytes(Read& read, int region, ByteRange bytes)
    {
        read.bytes = read.bytes.hull(bytes);
        if (const AddressMap<Cell>* memory = memoryOf(region)) {
            memory->visit(bytes, [&](ByteRange, Cell cell) {
                const Range row{cell.row, cell.row + 1};
                if (!read.sources.empty() && read.sources.back().value == cell.value) {
                    read.sources.back().rows = read.sources.back().rows.hull(row);
                    return;
                }
                read.sources.push_back({cell.value, row});
                m_flow.join(read.sources.front().value, cell.value);
                m_settled[m_flow.rootOf(cell.value)] = true;
            });
        }
    }

    void readMap(Read& read, const program::FeatureMap& map, Extent size)
    {
        for (int y = 0; y < size.height; ++y) {
            readBytes(read, map.region, spanOfRow(map, size, y));
        }
    }

    /// Returns where the bytes lie among the constants.
    template <std::size_t Count>
    Bytes readWeights(StepFlow& flow, const program::CoreRanges<Count>& ranges)
    {
        const Bytes address = ranges.cores[0].begin;
        Bytes origin = address;
        const AddressMap<Cell>* memory = memoryOf(ranges.region);
        const auto read = [&](ByteRange bytes, Cell cell) {
            TracedValue& value = m_flow.values[cell.value];
            value.isReadAsWeights = true;
            m_settled[m_flow.rootOf(cell.value)] = true;
            origin = bytes.contains(address) ? m_origins[cell.value] + address - value.bytes.begin : origin;
            (!exists(flow.weights) || flow.weights == cell.value ? flow.weights : flow.restOfWeights) = cell.value;
        };
        for (const ByteRange bytes : ranges.cores) {
            if (memory != nullptr && !bytes.empty()) {
                memory->visit(bytes, read);
            }
        }
        return origin;
    }

    void writeBytes(AddressMap<Cell>& memory, ByteRange bytes, Cell cell)
    {
        // Nobody overwrites a tensor that has not been read yet, so this fills the gaps of the same one.
        memory.visit(bytes, [&](ByteRange, Cell old) {
            if (!m_settled[m_flow.rootOf(old.value)]) {
                m_flow.join(old.value, cell.value);
            }
        });
        memory.assign(bytes, cell);
        m_flow.values[cell.value].bytes = m_flow.values[cell.value].bytes.hull(bytes);
    }

    void trace(const program::Kernel& kernel, StepFlow& flow)
    {
        if (kernel.readsIfm()) {
            readMap(flow.inputs[0], kernel.ifm, kernel.ifmSize());
        }
        if (kernel.readsIfm2()) {
            readMap(flow.inputs[1], kernel.ifm2, kernel.ifm2Size());
        }
        if (kernel.scales.bytes() > 0) {
            flow.scalesOrigin = readWeights(flow, kernel.scales);
        }
        if (program::hasWeights(kernel.arithmetic.kind)) {
            flow.weightsOrigin = readWeights(flow, kernel.weights);
        }
        if (AddressMap<Cell>* memory = memoryOf(kernel.ofm.region)) {
            flow.output = addValue({homeOf(kernel.ofm.region), {}, m_step, none<TensorId>, false});
            for (int y = 0; y < kernel.ofmSize().height; ++y) {
                writeBytes(*memory, spanOfRow(kernel.ofm, kernel.ofmSize(), y), {flow.output, y});
            }
        }
    }

    void trace(const program::Dma& dma, StepFlow& flow)
    {
        readBytes(flow.inputs[0], dma.sourceRegion, certainSourceOf(dma));
        flow.inputs[0].bytes.end = dma.sourceRuns().hull().end;
        readBytes(flow.inputs[1], dma.indices.region, dma.indexRuns().hull());
        if (AddressMap<Cell>* memory = memoryOf(dma.destinationRegion)) {
            flow.output = addValue({homeOf(dma.destinationRegion), {}, m_step, none<TensorId>, false}, dma.source);
            writeBytes(*memory, dma.destinationRuns().hull(), {flow.output, 0});
        }
    }

    const program::Program& m_program;
    const Model& m_model;
    Dataflow m_flow;
    std::set<int> m_entered = {0};
    AddressMap<Cell> m_arena;
    AddressMap<Cell> m_cache;
    AddressMap<Cell> m_inputs;
    AddressMap<Cell> m_outputs;
    IdVector<TracedValueId, bool> m_settled; ///< For a root: whether its buffer has been read, or is known to be whole.
    IdVector<TracedValueId, Bytes> m_origins; ///< The source address of a DMA's value.
    int m_step = 0;
};

} // namespace

TracedValueId Dataflow::add(const TracedValue& value)
{
    m_parents.push_back(TracedValueId{values.count()});
    return values.add(value);
}

void Dataflow::join(TracedValueId a, TracedValueId b)
{
    a = rootOf(a);
    b = rootOf(b);
    if (values[a].region == values[b].region) {
        m_parents[std::max(a, b)] = std::min(a, b);
    }
}

TracedValueId Dataflow::rootOf(TracedValueId value)
{
    while (m_parents[value] != value) {
        value = m_parents[value] = m_parents[m_parents[value]];
    }
    return value;
}

ByteRange certainSourceOf(const program::Dma& dma)
{
    return dma.isLinear() ? ByteRange{dma.source, dma.source + std::max<Bytes>(dma.length - (alignment - 1), 1)}
                          : dma.sourceRuns().hull();
}

Bytes rowPitchOf(const program::FeatureMap& map, Extent size)
{
    if (std::min(map.height0, size.height) > 1 || size.height - map.height0 > 1) {
        return map.strideY;
    }
    const Bytes element = program::bytesOf(map.type);
    if (map.layout == program::Layout::Bricks) {
        return element * size.width * roundUp(size.depth, program::brickDepth);
    }
    return size.width > 1 ? size.width * map.strideX : element * size.depth;
}

Dataflow traceDataflow(const std::vector<Step>& steps, const program::Program& program, const Model& model)
{
    return Tracer(program, model).run(steps);
}

} // namespace weir::analyse
