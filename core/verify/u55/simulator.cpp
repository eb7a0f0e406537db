#include "verify/u55/simulator.h"

#include "npu/disassembly.h"
#include "verify/u55/channels.h"
#include "verify/u55/chip.h"
#include "verify/u55/operands.h"

// Each kernel loads its inputs whole into dense tensors, computes on those, and stores its output; blocks and waits
// play no part, and are left to the checker. Decoded weights are kept by their bytes and order, since every stripe of a
// layer reads the same.

namespace weir::verify::u55 {
namespace {

constexpr UnconfirmedBehaviour shiftOutOfRange{
    "shift-out-of-range",
    "On these inputs, a CLZ or a doubly rounded SHR meets a negative value, or a shift exceeds 31 or overflows. "
    "A softmax does so when very many classes are about equally likely.",
    true};
constexpr UnconfirmedBehaviour tableOutOfRange{"table-out-of-range", "A 16-bit table can give a value beyond int16."};
constexpr UnconfirmedBehaviour accumulatorHeadroom{
    "accumulator-headroom", "A convolution's weights are so large that some input overflows its accumulators."};

constexpr std::int64_t mostWeightsKept = std::int64_t{1} << 27;

DenseTensor upscaled(const DenseTensor& input, program::Upscale upscale)
{
    DenseTensor result;
    result.resize({2 * input.size.height, 2 * input.size.width, input.size.depth});
    const int step = upscale == program::Upscale::Nearest ? 1 : 2;
    for (int y = 0; y < result.size.height; y += step) {
        for (int x = 0; x < result.size.width; x += step) {
            std::copy_n(input.pixel(y / 2, x / 2), input.size.depth, result.pixel(y, x));
        }
    }
    return result;
}

/// Random inputs come nowhere near the worst case, so that is worked out.
bool canOverflow(const program::Kernel& kernel, const PackedWeights& weights)
{
    return largestSumOf(kernel, weights) >> (kernel.arithmetic.wideAccumulators ? 39 : 31) != 0;
}

void report(const OutOfRangeFlags& outOfRange, const program::Kernel& kernel, BlobView table, FindingsLog& log)
{
    if (outOfRange.accumulatorOverflow) {
        log.violation("accumulator-overflow", "A sum of this {} does not fit its {}-bit accumulators.",
                      npu::mnemonicOf(kernel.arithmetic.kind), kernel.arithmetic.wideAccumulators ? 40 : 32);
    }
    if (outOfRange.shiftOutOfRange) {
        log.use(shiftOutOfRange);
    }
    if (kernel.usesTable() && program::bytesOf(kernel.ofm.type) == 2 && leavesInt16(table)) {
        log.use(tableOutOfRange);
    }
}

} // namespace

struct Simulator::StreamRun {
    const CommandStream& stream;
    RegionMemories& memories;
    FindingsLog& log;
    const OperandObserver& observer;
    const Task& task;
    int command = 0;

    void observe(const DenseTensor& tensor, program::ElementType type, bool isOutput) const
    {
        if (observer) {
            observer({stream.segment, wordOf(stream.commands[command]), tensor, type, isOutput});
        }
    }

    void reportUnwritten(std::string_view what, int region, std::optional<Bytes> address) const
    {
        if (address) {
            log.violation("unwritten-read", "The kernel reads its {} from byte {} of {}, which holds nothing.", what,
                          *address, spaceName(stream.spaceOf(region)));
        }
    }
};

TrackedMemory& Simulator::memoryOf(int region, const StreamRun& context)
{
    switch (context.stream.spaceOf(region)) {
    case AddressSpace::Constants: return m_constants;
    case AddressSpace::Cache: return context.memories.cache;
    case AddressSpace::Shram: return m_shram;
    case AddressSpace::Inputs: return context.memories.inputs;
    case AddressSpace::Outputs: return context.memories.outputs;
    default: return context.memories.arena;
    }
}

BlobView Simulator::fetch(std::string_view what, int region, ByteRange bytes, const StreamRun& context)
{
    const TrackedMemory& memory = memoryOf(region, context);
    context.reportUnwritten(what, region, memory.firstUnwritten(bytes));
    return memory.view(bytes);
}

void Simulator::loadInput(const program::Kernel& kernel, bool isSecond, const StreamRun& context)
{
    const program::FeatureMap& map = isSecond ? kernel.ifm2 : kernel.ifm;
    DenseTensor& tensor = isSecond ? m_secondInput : m_input;
    if (isSecond && kernel.arithmetic.scalar) {
        tensor = {{}, {*kernel.arithmetic.scalar}};
    } else {
        tensor.resize(isSecond ? kernel.ifm2Size() : kernel.ifmSize());
        context.reportUnwritten(isSecond ? "second input" : "input", map.region,
                                memoryOf(map.region, context).load(map, tensor));
        context.observe(tensor, map.type, false);
    }
    if (const int zeroPoint = map.zeroPoint; zeroPoint != 0 && map.type != program::ElementType::Int32) {
        for (std::int32_t& value : tensor.values) {
            value -= zeroPoint;
        }
    }
    if (kernel.window.upscale != program::Upscale::None) {
        tensor = upscaled(tensor, kernel.window.upscale);
    }
}

const PackedWeights* Simulator::weightsOf(const program::Kernel& kernel, const StreamRun& context)
{
    const int cores = std::min(chipSpecOf(context.stream.accelerator).cores, kernel.size.depth);
    WeightKey key;
    std::array<BlobView, 2> streams;
    for (int core = 0; core < cores; ++core) {
        streams[core] = fetch("weights", kernel.weights.region, kernel.weights.cores[core], context);
        key.orders[core] = weightOrderOf(kernel, core, chipSpecOf(context.stream.accelerator));
        key.streams[core].assign(reinterpret_cast<const char*>(streams[core].data()), streams[core].size());
    }
    if (const auto known = m_weights.find(key); known != m_weights.end()) {
        return &known->second;
    }
    std::vector<std::vector<std::int16_t>> decoded;
    for (int core = 0; core < cores; ++core) {
        Result<std::vector<std::int16_t>> weights = decodeWeights(streams[core], key.orders[core]);
        if (!weights) {
            context.log.violation("weight-stream", "The weight stream of core {} breaks rule {}.", core,
                                  weights.error().message);
            return nullptr;
        }
        decoded.push_back(std::move(*weights));
    }
    if (m_weightsKept > mostWeightsKept) {
        m_weights.clear();
        m_weightsKept = 0;
    }
    const PackedWeights& packed = m_weights[std::move(key)] = packWeights(kernel, decoded);
    m_weightsKept += std::ssize(packed.values) + kernel.weights.bytes();
    return &packed;
}

std::vector<ChannelScale> Simulator::scalesOf(const program::Kernel& kernel, const StreamRun& context)
{
    const ChipSpec& npu = chipSpecOf(context.stream.accelerator);
    std::vector<ChannelScale> scales(kernel.size.depth);
    int shiftBits = 0;
    for (int core = 0; core < npu.cores; ++core) {
        const Bytes begin = kernel.scales.cores[core].begin;
        const ByteRange bytes = {begin, begin + channelsOfCore(kernel, core, npu) * scaleRecordBytes};
        const std::uint8_t* record = fetch("scale records", kernel.scales.region, bytes, context).data();
        for (int channel = core; channel < kernel.size.depth; channel += npu.cores, record += scaleRecordBytes) {
            scales[channel] = decodeScaleRecord(record);
            shiftBits |= record[9];
        }
    }
    if (shiftBits > 63) {
        context.log.violation("weight-stream", "A scale record has a shift above 63.");
    }
    return scales;
}

bool Simulator::runKernel(const program::Kernel& kernel, const StreamRun& context)
{
    const ChipSpec& npu = chipSpecOf(context.stream.accelerator);
    const program::KernelKind kind = kernel.arithmetic.kind;
    loadInput(kernel, false, context);
    if (program::isBinary(kind)) {
        loadInput(kernel, true, context);
    }
    if (npu.sharesTableBanks() && !kernel.usesTable()) {
        m_shram.forget({npu.firstTableBank * bankBytes, npu.banks * bankBytes});
    }
    OutOfRangeFlags outOfRange;
    const BlobView table = fetch("table", program::shramRegion, tableBytesOf(kernel, npu), context);
    const OutputStage stage(kernel, table, outOfRange);
    m_output.resize(kernel.size);
    const KernelRun run{kernel, m_input, stage, m_output, context.task};
    if (program::hasWeights(kind)) {
        const PackedWeights* weights = weightsOf(kernel, context);
        if (weights == nullptr) {
            return false;
        }
        if (canOverflow(kernel, *weights)) {
            context.log.use(accumulatorHeadroom);
        }
        convolve(run, *weights, scalesOf(kernel, context));
    } else if (program::isElementwise(kind)) {
        applyElementwise(run, m_secondInput);
    } else {
        pool(run);
    }
    report(outOfRange, kernel, table, context.log);
    memoryOf(kernel.ofm.region, context).store(kernel.ofm, m_output);
    context.observe(m_output, kernel.ofm.type, true);
    return true;
}

bool Simulator::run(const CommandStream& stream, RegionMemories& memories, FindingsLog& log,
                    const OperandObserver& observer, const std::function<void(double)>& progress, const Task& task)
{
    if (m_constantsSource != stream.constants) {
        m_constants = TrackedMemory(*stream.constants);
        m_constantsSource = stream.constants;
    }
    // Another model may use SHRAM between two operators. The spare bytes let a table in a wrong slot be read.
    m_shram = TrackedMemory(stream.sizeOf(AddressSpace::Shram) + tableSlots * tableSlotBytes);

    StreamRun context{stream, memories, log, observer, task};
    for (; context.command < std::ssize(stream.commands); ++context.command) {
        progress(static_cast<double>(context.command) / static_cast<double>(stream.commands.size()));
        const program::Command& command = stream.commands[context.command];
        log.moveTo(stream.segment, wordOf(command));
        if (const auto* kernel = std::get_if<program::Kernel>(&command.action)) {
            if (!runKernel(*kernel, context)) {
                return false;
            }
        } else if (const auto* dma = std::get_if<program::Dma>(&command.action); dma != nullptr && dma->length > 0) {
            memoryOf(dma->destinationRegion, context)
                .copy(dma->destination, memoryOf(dma->sourceRegion, context), {dma->source, dma->source + dma->length});
        }
    }
    return true;
}

} // namespace weir::verify::u55
