#include "verify/u55/simulator.h"

#include "npu/disassembly.h"
#include "verify/u55/channels.h"
#include "verify/u55/chip.h"
#include "verify/u55/operands.h"

namespace weir::verify::u55 {
namespace {

constexpr UnconfirmedBehaviour shiftOutOfRange{
    "shift-out-of-range",
    "On these inputs, a CLZ or a doubly rounded SHR meets a negative value, or a shift exceeds 31 or overflows. "
    "A softmax does so when very many classes are about equally likely.",
    true};
constexpr UnconfirmedBehaviour tableOutOfRange{"table-out-of-range", "A 16-bit table can give a value beyond int16."};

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

void Simulator::loadInput(const program::Kernel& kernel, bool isSecond)
{
    const program::FeatureMap& map = isSecond ? kernel.ifm2 : kernel.ifm;
    DenseTensor& tensor = isSecond ? m_secondInput : m_input;
    if (isSecond && kernel.arithmetic.scalar) {
        tensor = {{}, {*kernel.arithmetic.scalar}};
    } else {
        load(isSecond ? "second input" : "input", map, isSecond ? kernel.ifm2Size() : kernel.ifmSize(), tensor);
        observe(tensor, map.type, false);
    }
    prepareInput(tensor, map.type == program::ElementType::Int32 ? 0 : map.zeroPoint, kernel.window.upscale);
}

const PackedWeights* Simulator::weightsOf(const program::Kernel& kernel)
{
    const int cores = std::min(chipSpecOf(stream().accelerator).cores, kernel.size.depth);
    Weights::Key key;
    std::array<BlobView, 2> streams;
    for (int core = 0; core < cores; ++core) {
        streams[core] = fetch("weights", kernel.weights.region, kernel.weights.cores[core]);
        key.order[core] = weightOrderOf(kernel, core, chipSpecOf(stream().accelerator));
        key.setStream(core, streams[core]);
    }
    if (const PackedWeights* known = m_weights.find(key)) {
        return known;
    }
    std::vector<std::vector<std::int16_t>> decoded;
    for (int core = 0; core < cores; ++core) {
        Result<std::vector<std::int16_t>> weights = decodeWeights(streams[core], key.order[core]);
        if (!weights) {
            log().violation("weight-stream", "The weight stream of core {} breaks rule {}.", core,
                            weights.error().message);
            return nullptr;
        }
        decoded.push_back(std::move(*weights));
    }
    return m_weights.keep(std::move(key), packWeights(kernel, decoded));
}

std::vector<ChannelScale> Simulator::scalesOf(const program::Kernel& kernel)
{
    const ChipSpec& npu = chipSpecOf(stream().accelerator);
    std::vector<ChannelScale> scales(kernel.size.depth);
    int shiftBits = 0;
    for (int core = 0; core < npu.cores; ++core) {
        const Bytes begin = kernel.scales.cores[core].begin;
        const ByteRange bytes = {begin, begin + channelsOfCore(kernel, core, npu) * scaleRecordBytes};
        const std::uint8_t* record = fetch("scale records", kernel.scales.region, bytes).data();
        for (int channel = core; channel < kernel.size.depth; channel += npu.cores, record += scaleRecordBytes) {
            scales[channel] = decodeScaleRecord(record);
            shiftBits |= record[9];
        }
    }
    if (shiftBits > 63) {
        log().violation("weight-stream", "A scale record has a shift above 63.");
    }
    return scales;
}

bool Simulator::runKernel(const program::Kernel& kernel)
{
    const ChipSpec& npu = chipSpecOf(stream().accelerator);
    const program::KernelKind kind = kernel.arithmetic.kind;
    loadInput(kernel, false);
    if (program::isBinary(kind)) {
        loadInput(kernel, true);
    }
    if (npu.sharesTableBanks() && !kernel.usesTable()) {
        memoryOf(program::shramRegion).forget({npu.firstTableBank * bankBytes, npu.banks * bankBytes});
    }
    OutOfRangeFlags outOfRange;
    const BlobView table = fetch("table", program::shramRegion, tableBytesOf(kernel, npu));
    const OutputStage stage(kernel, table, outOfRange);
    m_output.resize(kernel.size);
    const KernelRun run{kernel, m_input, stage, m_output, task()};
    if (program::hasWeights(kind)) {
        const PackedWeights* weights = weightsOf(kernel);
        if (weights == nullptr) {
            return false;
        }
        noteHeadroom(kernel, *weights, kernel.arithmetic.wideAccumulators ? 40 : 32, log());
        convolve(run, *weights, scalesOf(kernel));
    } else if (program::isElementwise(kind)) {
        applyElementwise(run, m_secondInput);
    } else {
        pool(run);
    }
    report(outOfRange, kernel, table, log());
    memoryOf(kernel.ofm.region).store(kernel.ofm, m_output);
    observe(m_output, kernel.ofm.type, true);
    return true;
}

} // namespace weir::verify::u55
