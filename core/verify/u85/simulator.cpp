#include "verify/u85/simulator.h"

#include "npu/disassembly.h"

#include <utility>

namespace weir::verify::u85 {
namespace {

constexpr UnconfirmedBehaviour shiftOutOfRange{"shift-out-of-range",
                                               "On these inputs, a shift is negative or exceeds 31. A softmax's does "
                                               "when very many classes are about equally likely.",
                                               true};
constexpr UnconfirmedBehaviour undefinedDivision{"undefined-division",
                                                 "On these inputs, a DIV divides by 0, or -2^31 by -1.", true};
constexpr UnconfirmedBehaviour wrappedValue{
    "value-beyond-int32", "On these inputs, a scaled operand, or a result that is then clamped, does not fit 32 bits."};
constexpr UnconfirmedBehaviour tableOutOfRange{"table-out-of-range",
                                               "On these inputs, a table's input or its output is beyond its type."};

void report(const OutOfRangeFlags& outOfRange, const program::Kernel& kernel, FindingsLog& log)
{
    if (outOfRange.accumulatorOverflow) {
        log.violation("accumulator-overflow", "A sum of this {} does not fit its {}-bit accumulators.",
                      npu::mnemonicOf(kernel.arithmetic.kind), accumulatorBitsOf(kernel));
    }
    for (const auto& [isMet, behaviour] : {std::pair{outOfRange.shift.load(), shiftOutOfRange},
                                           {outOfRange.division.load(), undefinedDivision},
                                           {outOfRange.wrapped.load(), wrappedValue},
                                           {outOfRange.table.load(), tableOutOfRange}}) {
        if (isMet) {
            log.use(behaviour);
        }
    }
}

template <typename Value>
Dense<Value> rearranged(const Dense<Value>& computed, const program::Kernel& kernel)
{
    const Extent size = computed.size;
    std::array<std::int64_t, 3> steps = {std::int64_t{size.width} * size.depth, size.depth, 1};
    std::int64_t first = 0;
    if (kernel.reversal != program::Reversal::None) {
        const auto axis = static_cast<std::size_t>(kernel.reversal) - 1;
        first = (std::array{size.height, size.width, size.depth}[axis] - 1) * steps[axis];
        steps[axis] = -steps[axis];
    }
    steps = program::inStoredOrder(steps[0], steps[1], steps[2], kernel.outputOrder);
    Dense<Value> stored;
    stored.resize(kernel.ofmSize());
    Value* next = stored.values.data();
    for (int y = 0; y < stored.size.height; ++y) {
        for (int x = 0; x < stored.size.width; ++x) {
            for (int c = 0; c < stored.size.depth; ++c) {
                *next++ = computed.values[first + y * steps[0] + x * steps[1] + c * steps[2]];
            }
        }
    }
    return stored;
}

} // namespace

void Simulator::startStream()
{
    m_hasKeptSums = false;
    m_resultsRegion = program::noRegion;
}

bool Simulator::takeInput(const program::Kernel& kernel, bool isSecond)
{
    const program::FeatureMap& map = isSecond ? kernel.ifm2 : kernel.ifm;
    const Extent size = isSecond ? kernel.ifm2Size() : kernel.ifmSize();
    DenseTensor& tensor = isSecond ? m_secondInput : m_input;
    if (map.isChained()) {
        if (map.region != m_resultsRegion || size != m_results.values.size) {
            log().violation("chain-buffer", "The kernel before did not leave this operand in its chaining buffer.");
            return false;
        }
        tensor = m_results.values;
        cutToType(tensor.values, map.type);
        observe(tensor, map.type, false);
    } else if (map.isInMemory()) {
        load(isSecond ? "second input" : "input", map, size, tensor);
        observe(tensor, map.type, false);
    } else {
        tensor = {{}, {kernel.arithmetic.scalar.value_or(0)}};
    }
    prepareInput(tensor, map.zeroPoint, isSecond ? program::Upscale::None : kernel.window.upscale);
    return true;
}

bool Simulator::startSums(const program::Kernel& kernel)
{
    const bool hasKeptSums = std::exchange(m_hasKeptSums, kernel.arithmetic.keepsSums);
    if (kernel.arithmetic.sumsStart == program::SumsStart::Kept && (!hasKeptSums || m_sums.size != kernel.size)) {
        log().violation("acc-keep", "The kernel before did not keep sums of this size.");
        return false;
    }
    if (kernel.arithmetic.sumsStart == program::SumsStart::SecondInput) {
        if (!kernel.ifm2.isInMemory()) {
            log().violation("chain-members", "Sums cannot start from a chaining buffer.");
            return false;
        }
        load("starting sums", kernel.ifm2, kernel.size, m_sums);
        observe({m_sums.size, {m_sums.values.begin(), m_sums.values.end()}}, kernel.ifm2.type, false);
    }
    return true;
}

const PackedWeights* Simulator::weightsOf(const program::Kernel& kernel)
{
    DecodedWeights<WeightOrder>::Key key{weightOrderOf(kernel, chipSpecOf(stream().accelerator))};
    std::array<BlobView, program::mostWeightStreams> streams;
    for (std::size_t decoder = 0; decoder < streams.size(); ++decoder) {
        streams[decoder] = fetch("weights", kernel.weights.region, kernel.weights.cores[decoder]);
        key.setStream(decoder, streams[decoder]);
    }
    if (const PackedWeights* known = m_weights.find(key)) {
        return known;
    }
    const Result<std::vector<std::int16_t>> weights = decodeWeights(streams, key.order);
    if (!weights) {
        log().violation("weight-stream", "The weights cannot be decoded: {}.", weights.error().message);
        return nullptr;
    }
    return m_weights.keep(std::move(key), packWeights(kernel, {&*weights, 1}));
}

bool Simulator::accumulate(const KernelRun& run)
{
    const program::Kernel& kernel = run.kernel;
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    Result<std::vector<ChannelScale>> scales =
        std::vector<ChannelScale>(arithmetic.keepsSums ? 0 : kernel.size.depth, {0, arithmetic.outputScale});
    if (needsRecords(kernel)) {
        const Bytes first = kernel.scales.cores[0].begin;
        scales = decodeScaleRecords(
            fetch("scale records", kernel.scales.region, {first, first + kernel.size.depth * scaleRecordBytes}),
            kernel.size.depth, arithmetic.wideAccumulators);
    }
    if (!scales) {
        log().violation("weight-stream", "The scales cannot be decoded: {}.", scales.error().message);
        return false;
    }
    const Accumulation accumulation{*scales, m_sums};
    if (program::isPool(arithmetic.kind)) {
        pool(run, accumulation);
    } else if (arithmetic.kind == program::KernelKind::MatrixProduct) {
        multiplyMatrices(run, accumulation);
    } else if (const PackedWeights* weights = weightsOf(kernel)) {
        // An int16 layer with an int32 bias sums in 32 bits in its source too.
        noteHeadroom(kernel, *weights, accumulatorBitsOf(kernel), log(),
                     kernel.ifm.type == program::ElementType::Int16 && !arithmetic.wideAccumulators);
        convolve(run, accumulation, *weights);
    } else {
        return false;
    }
    return true;
}

void Simulator::giveOutput(const program::Kernel& kernel)
{
    const program::FeatureMap& map = kernel.ofm;
    m_resultsRegion = map.isChained() ? map.region : program::noRegion;
    if (kernel.arithmetic.keepsSums) {
        setFlag(std::nullopt);
        return;
    }
    const bool isWide = map.type == program::ElementType::Int64;
    if (kernel.rearrangesOutput()) {
        // The move may be one layer's work, and what is moved another's.
        observe(m_results.values, map.type, false);
        m_results = {rearranged(m_results.values, kernel),
                     isWide ? rearranged(m_results.wideValues, kernel) : WideTensor()};
    }
    if (map.isInMemory()) {
        isWide ? memoryOf(map.region).store(map, m_results.wideValues)
               : memoryOf(map.region).store(map, m_results.values);
    }
    observe(m_results.values, map.type, true);
    setFlag(kernel.size.elements() == 1 ? std::optional((m_results.values.values[0] & 1) != 0) : std::nullopt);
}

bool Simulator::runKernel(const program::Kernel& kernel)
{
    const program::KernelKind kind = kernel.arithmetic.kind;
    const bool hasTwoOperands = program::isBinary(kind) || kind == program::KernelKind::MatrixProduct;
    if (!(kind == program::KernelKind::PassSums || takeInput(kernel, false)) ||
        (hasTwoOperands && !takeInput(kernel, true)) || !startSums(kernel)) {
        return false;
    }
    OutOfRangeFlags outOfRange;
    const OutputStage stage(kernel, fetch("table", program::shramRegion, chip::tableBytesOf(kernel)), m_results,
                            outOfRange);
    const KernelRun run{kernel, m_input, m_secondInput, stage, task()};
    if (program::isElementwise(kind)) {
        applyElementwise(run);
    } else if (program::isResize(kind)) {
        resize(run);
    } else if (!accumulate(run)) {
        return false;
    }
    report(outOfRange, kernel, log());
    giveOutput(kernel);
    return true;
}

} // namespace weir::verify::u85
