#include "verify/dataflow/dataflow.h"

#include "model/calls.h"
#include "model/limits.h"
#include "verify/common/npu_judge.h"
#include "verify/dataflow/operand_parts.h"
#include "verify/dataflow/shadow_memory.h"

#include <algorithm>
#include <set>

// An inference is replayed without its arithmetic. A write tags its addresses with which bytes of which tensor they now
// hold, in a shadow of each memory. A read works out, from the expected accesses, the tag that it must find, and any
// other tag is a violation. Tables are small, so those are compared by content. What passes through a chain or stays in
// the accumulators has no address: the next kernel must want just the part that the last one made.

namespace weir::verify {
namespace {

/// A stream does not show it, since the hardware sees only a chain with fewer rows.
constexpr UnconfirmedBehaviour stripedChain{"striped-chain", "A chain of kernels is cut into stripes.", true};

/// Where a byte of a content would lie if the whole of that began at 0, in its own layout.
Bytes placeWithin(const Content& content, Bytes offset, Bytes elementBytes)
{
    if (content.layout == program::Layout::Nhwc) {
        return offset;
    }
    const Bytes brick = program::brickDepth * elementBytes;
    const Bytes pixelBytes = content.depth * elementBytes;
    const Bytes pixel = offset / pixelBytes;
    const Bytes inPixel = offset % pixelBytes;
    const Bytes brickRow = pixel / content.width * ceilDiv(content.depth, program::brickDepth) + inPixel / brick;
    return (brickRow * content.width + pixel % content.width) * brick + inPixel % brick;
}

/// The tag of a tile that holds these elements. None if its layout or strides do not suit them.
std::optional<ByteTag> tagOf(const program::FeatureMap& map, const OperandBox& tile, const OperandPart& elements,
                             const Content& content)
{
    const Bytes elementBytes = program::bytesOf(map.type);
    const auto originAt = [&](int y, int x, int c) {
        const Bytes offset =
            elements.offset + y * elements.strides[0] + x * elements.strides[1] + c * elements.strides[2];
        return map.addressOf(y, x, c) - placeWithin(content, offset, elementBytes);
    };
    const int y = tile.rows.begin;
    const int x = tile.columns.begin;
    const Bytes origin = originAt(y, x, 0);
    if (map.layout != content.layout || originAt(tile.rows.end - 1, x, 0) != origin ||
        originAt(y, tile.columns.end - 1, 0) != origin || originAt(y, x, tile.channels.end - 1) != origin) {
        return std::nullopt;
    }
    return ByteTag{elements.content, origin};
}

class DataflowChecker {
public:
    DataflowChecker(const Model& compiled, const CompiledFile& file, const ExpectedAccesses& expected, FindingsLog& log)
        : m_model(compiled), m_file(file), m_expected(expected), m_log(log),
          m_contentOf(compiled.tensors.size(), none<ContentId>)
    {
    }

    void run(const Task& task)
    {
        m_log.moveTo(0, 0);
        if (!matchFile()) {
            m_log.violation("wrong-operand", "The file's operators are not those that were meant.");
            return;
        }
        std::vector<TensorId> state;
        for (const TensorId id : m_model.tensors.ids()) {
            if (exists(m_contentOf[id]) && m_expected.contents[m_contentOf[id]].isState) {
                state.push_back(id);
            }
        }
        writeTensors(state);
        for (const int entryPoint : entryPointsOf(m_model)) {
            writeTensors(m_model.subgraph(entryPoint).inputs);
            runSubgraph(entryPoint, task);
            readTensors("The application", m_model.subgraph(entryPoint).outputs);
        }
        readTensors("The next inference", state);
    }

private:
    void runSubgraph(int index, const Task& task)
    {
        for (const OperatorId id : m_model.subgraph(index).operators) {
            m_log.moveTo(indexOf(id), 0);
            const Operator& op = m_model.operators[id];
            if (const CommandStream* stream = m_file.streamOf(id)) {
                runStream(*stream, task);
            } else if (!calleesOf(op).empty()) {
                runCall(id, task);
            } else {
                readTensors("The CPU operator", op.inputs);
                writeTensors(op.outputs);
            }
        }
    }

    /// Reading after writing finds a destination that overlaps its source.
    void copyTensors(const std::vector<TensorId>& from, const std::vector<TensorId>& to)
    {
        writeTensors(to);
        readTensors("The call", from);
    }

    /// Takes both branches of an IF, and one turn of a WHILE, with the runtime's copies.
    void runCall(OperatorId id, const Task& task)
    {
        const Operator& op = m_model.operators[id];
        const auto call = [&](int index, const std::vector<TensorId>& arguments, const std::vector<TensorId>& results) {
            const Subgraph callee = m_model.subgraph(index);
            copyTensors(arguments, callee.inputs);
            // Nested calls multiply. Each callee is followed once, and again for as long as that stays quick.
            const bool isFirstCall = m_followed.insert(index).second;
            m_repeatsLeft -= isFirstCall ? 0 : 1 + callee.operators.count;
            if (isFirstCall || m_repeatsLeft > 0) {
                runSubgraph(index, task);
                m_log.moveTo(indexOf(id), 0);
            } else {
                writeTensors(callee.outputs);
            }
            copyTensors(callee.outputs, results);
        };
        readTensors("The call", op.inputs);
        if (op.code == OpCode::While) {
            call(op.options.subgraph, op.inputs, {});
            copyTensors(op.inputs, m_model.subgraph(op.options.secondSubgraph).inputs);
            copyTensors(op.inputs, op.outputs);
            call(op.options.secondSubgraph, op.outputs, op.outputs);
            call(op.options.subgraph, op.outputs, {});
            readTensors("The call", op.outputs);
            return;
        }
        for (const int branch : calleesOf(op)) {
            call(branch, argumentsOf(op), op.outputs);
        }
    }

    /// Finds the content of each of the file's tensors. False if the file has another form than was expected.
    bool matchFile()
    {
        const auto match = [&](const std::vector<TensorId>& tensors, const std::vector<ContentId>& contents) {
            return contents.size() <= tensors.size() &&
                   std::equal(contents.rbegin(), contents.rend(), tensors.rbegin(),
                              [&](ContentId content, TensorId id) {
                                  if (exists(id) && !exists(m_contentOf[id])) {
                                      m_contentOf[id] = content;
                                  }
                                  return content == (exists(id) ? m_contentOf[id] : none<ContentId>);
                              });
        };
        const auto matchOperator = [&](const Operator& op, const ExpectedSegment& expected) {
            return match(op.inputs, expected.inputs) && match(op.outputs, expected.outputs);
        };
        bool hasSameEnds = m_model.subgraphCount() == std::ssize(m_expected.subgraphs);
        for (int index = 0; index < m_model.subgraphCount() && hasSameEnds; ++index) {
            hasSameEnds = match(m_model.subgraph(index).inputs, m_expected.subgraphs[index].inputs) &&
                          match(m_model.subgraph(index).outputs, m_expected.subgraphs[index].outputs);
        }
        return hasSameEnds && std::equal(m_model.operators.begin(), m_model.operators.end(),
                                         m_expected.segments.begin(), m_expected.segments.end(), matchOperator);
    }

    void read(std::string_view reader, AddressSpace space, const StridedRuns& runs, ByteTag wanted)
    {
        std::optional<std::pair<ByteTag, Bytes>> wrong;
        m_shadows[space].visit(runs, [&wrong, &wanted](ByteTag found, Bytes address) {
            if (!wrong && (found != wanted || !exists(found.content))) {
                wrong = {found, address};
            }
        });
        if (!wrong) {
            return;
        }
        const auto [found, address] = *wrong;
        const auto describeByte = [at = address](ByteTag tag) {
            return exists(tag.content) ? fmt::format("byte {} of value {}", at - tag.origin, indexOf(tag.content))
                                       : "nothing";
        };
        m_log.violation(exists(found.content) ? "stale-read" : "unwritten-read",
                        "{} needs {} at {} of {}, which holds {}.", reader, describeByte(wanted), address,
                        spaceName(space), describeByte(found));
    }

    /// The tag of a content that lies in one piece, as the CPU and the DMA engine take it.
    ByteTag wholeAt(Bytes address, ContentId content)
    {
        if (exists(content) && m_expected.contents[content].layout != program::Layout::Nhwc) {
            m_log.violation("wrong-operand", "Value {} is in bricks, and is taken for NHWC.", indexOf(content));
        }
        return {content, address};
    }

    void readTensors(std::string_view reader, const std::vector<TensorId>& ids)
    {
        for (const TensorId id : ids) {
            if (const auto planned = m_file.offsets.find(id); planned != m_file.offsets.end()) {
                read(reader, AddressSpace::Arena, {planned->second, m_model.tensors[id].bytes()},
                     wholeAt(planned->second, m_contentOf[id]));
            }
        }
    }

    void writeTensors(const std::vector<TensorId>& ids)
    {
        for (const TensorId id : ids) {
            if (const auto planned = m_file.offsets.find(id); planned != m_file.offsets.end()) {
                m_shadows[AddressSpace::Arena].write({planned->second, m_model.tensors[id].bytes()},
                                                     wholeAt(planned->second, m_contentOf[id]));
            }
        }
    }

    void runStream(const CommandStream& stream, const Task& task)
    {
        // Between two NPU operators, another model may have used the NPU and its cache.
        m_shadows[AddressSpace::Cache] = {};
        m_tables.clear();
        m_sourcesOfWeights.clear();
        m_handedOn.reset();
        m_stream = &stream;
        m_shadows[AddressSpace::Inputs] = m_shadows[AddressSpace::Outputs] = {};
        for (const auto& [id, place] : stream.separateInputs) {
            m_shadows[AddressSpace::Inputs].write({place.begin, place.size()}, wholeAt(place.begin, m_contentOf[id]));
        }
        runCommands(stream, task);
        for (const auto& [id, place] : stream.separateOutputs) {
            read("The runtime", AddressSpace::Outputs, {place.begin, place.size()},
                 wholeAt(place.begin, m_contentOf[id]));
        }
    }

    void runCommands(const CommandStream& stream, const Task& task)
    {
        const std::vector<ExpectedCommand>& commands = m_expected.segments[stream.segment].commands;
        auto expected = commands.begin();
        bool hasOthers = false;
        stream.forEachCommand([&](const program::Command& command) {
            task.checkpoint();
            m_log.moveTo(stream.segment, wordOf(command));
            const auto* kernel = std::get_if<program::Kernel>(&command.action);
            const auto* dma = std::get_if<program::Dma>(&command.action);
            if (kernel != nullptr && expected != commands.end()) {
                runKernel(*kernel, *expected++);
            } else if (dma != nullptr && expected != commands.end()) {
                runDma(*dma, *expected++);
            } else {
                hasOthers |= !std::holds_alternative<program::Wait>(command.action);
            }
        });
        if (hasOthers || expected != commands.end()) {
            m_log.violation("wrong-operand", "The stream's commands are not those that were meant.");
        }
    }

    /// The runs on one side of a DMA that is not linear.
    void accessRuns(std::string_view side, const program::RunGrid& runs, const ContentView& meant, bool reads,
                    bool writes)
    {
        const AddressSpace space = m_stream->spaceOf(runs.region);
        if (!isOfContent(side, meant.content, space)) {
            return;
        }
        if ((runs.counts[0] > 1 && runs.strides[0] != meant.strideX) ||
            (runs.counts[1] > 1 && runs.strides[1] != meant.strideY)) {
            m_log.violation("wrong-operand", "{} has strides that do not suit value {}.", side, indexOf(meant.content));
            return;
        }
        const ByteTag tag = wholeAt(runs.base - meant.offset, meant.content);
        Footprint(space, runs).forEachStridedRuns([&](const StridedRuns& some) {
            if (reads) {
                read(side, space, some, tag);
            }
            if (writes) {
                m_shadows[space].write(some, tag);
            }
        });
    }

    /// Any run of an indexed side may be the one. So a scatter's destination must hold its value already.
    void runDmaOfRuns(const program::Dma& dma, const ExpectedOperation& operation)
    {
        accessRuns("The DMA's source", dma.sourceRuns(), operation.input, true, false);
        if (dma.isIndexed()) {
            accessRuns("The DMA's list of indices", dma.indexRuns(), operation.secondInput, true, false);
        } else if (exists(operation.secondInput.content)) {
            m_log.violation("wrong-operand", "The DMA is meant to be indexed.");
        }
        accessRuns("The DMA's destination", dma.destinationRuns(), operation.output,
                   dma.indices.side == program::DmaIndices::Side::Destination, true);
    }

    void runDma(const program::Dma& dma, const ExpectedCommand& expected)
    {
        const AddressSpace source = m_stream->spaceOf(dma.sourceRegion);
        const AddressSpace destination = m_stream->spaceOf(dma.destinationRegion);
        const ExpectedOperation& operation = m_expected.operations[expected.operation];
        const bool isCopy = destination != AddressSpace::Shram && !exists(expected.weights);
        if (!dma.isLinear() || (isCopy && exists(operation.secondInput.content))) {
            runDmaOfRuns(dma, operation);
            return;
        }
        if (const ContentId content = operation.input.content; isCopy && exists(content)) {
            read("The DMA", source, {dma.source, m_expected.contents[content].bytes}, wholeAt(dma.source, content));
        } else if (source != AddressSpace::Constants) {
            m_log.violation("wrong-operand", "The DMA is meant to fetch constants, and reads {}.", spaceName(source));
        } else if (destination == AddressSpace::Shram) {
            m_tables.resize(m_stream->sizeOf(AddressSpace::Shram));
            std::copy_n(m_stream->constants->begin() + dma.source, dma.length, m_tables.begin() + dma.destination);
        } else if (exists(expected.weights)) {
            const Bytes first = dma.source - expected.weightsBefore;
            if (m_sourcesOfWeights.try_emplace({expected.operation, expected.weights}, first).first->second != first) {
                m_log.violation("wrong-operand", "The DMA does not fetch the rest of the weights that another began.");
            }
        }
        if (destination != AddressSpace::Shram) {
            m_shadows[destination].write({dma.destination, dma.length},
                                         isCopy ? wholeAt(dma.destination, operation.output.content)
                                                : wholeAt(dma.destination - expected.weightsBefore, expected.weights));
        }
    }

    /// False for what is meant to be constant, which must then be among the constants.
    bool isOfContent(std::string_view operand, ContentId content, AddressSpace space)
    {
        if (!exists(content) && space != AddressSpace::Constants) {
            m_log.violation("wrong-operand", "{} is meant to be constant, and is in {}.", operand, spaceName(space));
        }
        return exists(content);
    }

    /// Calls `access` with the bytes of an operand, and the tag that they bear if they are these elements.
    template <typename Access>
    void forEachStridedRuns(std::string_view operand, const program::FeatureMap& map, const OperandPart& elements,
                            const Access& access)
    {
        const AddressSpace space = m_stream->spaceOf(map.region);
        if (!isOfContent(operand, elements.content, space)) {
            return;
        }
        for (int index = 0; index < tileCount; ++index) {
            const OperandBox tile = OperandBox::whole(elements.size).inTile(map, index);
            if (tile.empty()) {
                continue;
            }
            if (const auto tag = tagOf(map, tile, elements, m_expected.contents[elements.content])) {
                Footprint(space, map, tile).forEachStridedRuns([&](const StridedRuns& runs) {
                    access(space, runs, *tag);
                });
            } else {
                m_log.violation("wrong-operand", "{} has a layout or strides that do not suit value {}.", operand,
                                indexOf(elements.content));
            }
        }
    }

    void takeFromLastKernel(std::string_view what, const OperandPart& wanted)
    {
        if (!m_handedOn || !m_handedOn->isSameAs(wanted)) {
            m_log.violation("stale-read",
                            "{} must be the part of value {} from byte {}, which the kernel before did not make.", what,
                            indexOf(wanted.content), wanted.offset);
        }
    }

    void readInput(std::string_view operand, const program::FeatureMap& map, const OperandPart& elements)
    {
        if (map.isChained()) {
            takeFromLastKernel(operand, elements);
            return;
        }
        forEachStridedRuns(operand, map, elements, [&](AddressSpace space, const StridedRuns& runs, ByteTag tag) {
            read(operand, space, runs, tag);
        });
    }

    void writeOutput(const program::Kernel& kernel, const OperandPart& result)
    {
        m_handedOn = kernel.ofm.isInMemory() ? std::nullopt : std::optional(result);
        if (kernel.ofm.isInMemory()) {
            forEachStridedRuns(
                "The output", kernel.ofm, asStored(result, kernel),
                [&](AddressSpace space, const StridedRuns& runs, ByteTag tag) { m_shadows[space].write(runs, tag); });
        }
    }

    void readConstants(const program::Kernel& kernel, const ExpectedCommand& expected)
    {
        kernel.forEachWeightRange([&](int region, ByteRange bytes) {
            if (const AddressSpace space = m_stream->spaceOf(region); space != AddressSpace::Constants) {
                read(bytes == kernel.scales.cores[0] || bytes == kernel.scales.cores[1] ? "The list of scales"
                                                                                        : "The weight stream",
                     space, {bytes.begin, bytes.size()}, {expected.weights, expected.weightsAddress});
            }
        });
        if (kernel.arithmetic.keepsSums) {
            return;
        }
        const SharedBlob& table = m_expected.operations[expected.operation].table;
        const ByteRange slots = m_file.judge->tableBytes(kernel, m_stream->accelerator);
        if (slots.size() != (table ? std::ssize(*table) : 0)) {
            m_log.violation("wrong-operand", "The kernel's table is not of the size that was meant.");
        } else if (table && (slots.end > std::ssize(m_tables) ||
                             !std::equal(table->begin(), table->end(), m_tables.begin() + slots.begin))) {
            m_log.violation("stale-read", "Slot {} does not hold the kernel's table.", kernel.tableSlot);
        }
    }

    void runKernel(const program::Kernel& kernel, const ExpectedCommand& expected)
    {
        const ExpectedOperation& operation = m_expected.operations[expected.operation];
        if (const std::optional<OperandPart> input = ifmPartOf(kernel, operation, expected); !input) {
            m_log.violation("wrong-operand", "The resize has not the ratio or the offset that was meant.");
        } else if (kernel.hasIfm()) {
            readInput("The input", kernel.ifm, *input);
        }
        if (kernel.hasIfm2()) {
            readInput("The second input", kernel.ifm2, ifm2PartOf(kernel, operation, expected));
        }
        if (kernel.isChainLink() && (expected.row > 0 || expected.column > 0)) {
            m_log.use(stripedChain);
        }
        readConstants(kernel, expected);
        const OperandPart result = resultPartOf(kernel, operation, expected);
        if (kernel.arithmetic.sumsStart == program::SumsStart::Kept) {
            // Sums have no element size, so they are known by their place in the operation.
            const auto placeOf = [&](const ExpectedCommand& command) {
                const ContentView& output = m_expected.operations[command.operation].output;
                return std::tuple(output.content, output.offset, command.row, command.column, command.channel);
            };
            if (!m_handedOn || placeOf(*m_lastKernel) != placeOf(expected)) {
                m_log.violation("stale-read", "The accumulators do not hold the sums of this part of value {}.",
                                indexOf(result.content));
            }
        }
        writeOutput(kernel, result);
        m_lastKernel = &expected;
    }

    const Model& m_model;
    const CompiledFile& m_file;
    const ExpectedAccesses& m_expected;
    FindingsLog& m_log;
    const CommandStream* m_stream = nullptr;
    IdVector<TensorId, ContentId> m_contentOf;
    std::set<int> m_followed;
    int m_repeatsLeft = limits::operators;
    std::map<AddressSpace, ShadowMemory> m_shadows;
    Blob m_tables;                                                 ///< SHRAM, as far as DMAs have written it.
    std::map<std::pair<int, ContentId>, Bytes> m_sourcesOfWeights; ///< By operation: where the loads of each begin.
    const ExpectedCommand* m_lastKernel = nullptr;
    std::optional<OperandPart> m_handedOn; ///< What that made, if it is in no memory.
};

} // namespace

void checkDataflow(const Model& compiled, const CompiledFile& file, const ExpectedAccesses& expected, FindingsLog& log,
                   const Task& task)
{
    DataflowChecker(compiled, file, expected, log).run(task);
}

} // namespace weir::verify
