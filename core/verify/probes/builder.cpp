#include "verify/probes/builder.h"

#include "base/invariant.h"
#include "verify/common/tracked_memory.h"
#include "weights/records.h"

namespace weir::verify {
namespace {

ProbeOperand denseOperand(int region, Bytes address, Extent size, program::ElementType type, program::Layout layout)
{
    const Bytes element = program::bytesOf(type);
    const bool bricks = layout == program::Layout::Bricks;
    program::FeatureMap map = {.region = region,
                               .strideY = element * size.depth * size.width,
                               .strideX = element * (bricks ? program::brickDepth : size.depth),
                               .strideC = element * (bricks ? program::brickDepth * size.width : 1),
                               .type = type,
                               .layout = layout};
    map.placeAt(address, std::max(size.height, size.width));
    return {map, size};
}

} // namespace

ProbeOperand ProbeOperand::withZeroPoint(int zeroPoint) const
{
    ProbeOperand changed = *this;
    changed.map.zeroPoint = zeroPoint;
    return changed;
}

ProbeOperand ProbeOperand::rows(Range some) const
{
    ProbeOperand part = *this;
    part.map.bases[0] += some.begin * map.strideY;
    part.size.height = some.size();
    return part;
}

KernelDraft& KernelDraft::scaledBy(program::Scale scale, program::Rounding rounding)
{
    kernel.arithmetic.usesGlobalScale = true;
    kernel.arithmetic.outputScale = scale;
    kernel.arithmetic.rounding = rounding;
    return *this;
}

KernelDraft& KernelDraft::withWindow(int taps)
{
    kernel.window.y = kernel.window.x = {.taps = taps, .padBefore = (taps - 1) / 2, .padAfter = taps / 2};
    return *this;
}

KernelDraft& KernelDraft::withByteTable()
{
    kernel.arithmetic.activation.function = program::ActivationFunction::Table;
    table.resize(256);
    for (std::size_t entry = 0; entry < table.size(); ++entry) {
        table[entry] = static_cast<std::uint8_t>(entry * 167 + static_cast<std::size_t>(kernel.ofm.region % 255));
    }
    return *this;
}

KernelDraft& KernelDraft::withScalar(int value)
{
    kernel.arithmetic.scalar = value;
    return *this;
}

ProbeBuilder::ProbeBuilder(Accelerator accelerator, std::optional<Behaviour> behaviour, int workRegion)
    : m_accelerator(accelerator), m_npu(npu::makeNpu({.accelerator = accelerator})), m_workRegion(workRegion),
      m_probe{.behaviour = behaviour}
{
    Behaviours avoided = {Behaviour::StaleRegisters, Behaviour::OutputOverInput, Behaviour::DmaQueueDepth,
                          Behaviour::ElementwiseOverwritesInput};
    if (behaviour) {
        avoided.erase(*behaviour);
    }
    // The one is a case of the other.
    if (behaviour == Behaviour::ElementwiseOverwritesInput) {
        avoided.erase(Behaviour::OutputOverInput);
    }
    m_options.avoidance = {false, std::move(avoided)};
}

ProbeOperand ProbeBuilder::memory(Extent size, program::ElementType type, program::Layout layout)
{
    const ProbeOperand operand = denseOperand(m_workRegion, m_probe.arenaBytes, size, type, layout);
    m_probe.arenaBytes += roundUp(size.elements() * program::bytesOf(type), alignment);
    ensure(m_probe.arenaBytes <= probeArenaBytes, "a probe fits the least arena");
    return operand;
}

ProbeOperand ProbeBuilder::rolling(Extent size, program::Layout layout)
{
    // An NPU that does not wrap stays within the two rows more.
    const ProbeOperand whole = memory({size.height + 2, size.width, size.depth}, program::ElementType::Int8, layout);
    ProbeOperand operand = whole.rows({2, size.height + 2});
    operand.map.wrapAfter(size.height - 2, whole.map.bases[0]);
    return operand;
}

ByteRange ProbeBuilder::addConstants(BlobView bytes)
{
    Blob& all = m_probe.constants;
    const Bytes begin = std::ssize(all);
    all.insert(all.end(), bytes.begin(), bytes.end());
    all.resize(roundUp(std::ssize(all), alignment));
    return {begin, std::ssize(all)};
}

ProbeOperand ProbeBuilder::constants(Extent size, program::ElementType type, const std::vector<std::int64_t>& values)
{
    const std::size_t element = program::bytesOf(type);
    Blob bytes(size.elements() * element);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] = static_cast<std::uint8_t>(values[i / element % values.size()] >> 8 * (i % element));
    }
    return denseOperand(program::constantsRegion, addConstants(bytes).begin, size, type, program::Layout::Nhwc);
}

ProbeOperand ProbeBuilder::handed(Extent size, int position)
{
    return {{.region = program::chainRegion + position, .layout = program::Layout::Bricks}, size};
}

KernelDraft ProbeBuilder::kernel(program::KernelKind kind, const ProbeOperand& input, const ProbeOperand& output) const
{
    using enum program::KernelKind;
    const program::ElementType type = output.map.type;
    const ValueRange clamp = valuesOfType(program::bytesOf(type) > 2 ? program::ElementType::Int16 : type);
    const bool scales = kind == AveragePool || kind == Mul || kind == Add || kind == Sub || kind == Abs;
    return {{.arithmetic = {.kind = kind,
                            .rounding = program::Rounding::Natural,
                            .usesGlobalScale = scales,
                            .activation = {.minimum = static_cast<int>(clamp.lowest),
                                           .maximum = static_cast<int>(clamp.highest)}},
             .size = output.size,
             .ifmDepth = input.size.depth,
             .ifm = input.map,
             .ofm = output.map}};
}

KernelDraft ProbeBuilder::binary(program::KernelKind kind, const ProbeOperand& first, const ProbeOperand& second,
                                 const ProbeOperand& output) const
{
    KernelDraft draft = kernel(kind, first, output);
    draft.kernel.ifm2 = second.map;
    draft.kernel.arithmetic.outputScale.shift = kind == program::KernelKind::Add ? 1 : 0;
    return draft;
}

KernelDraft ProbeBuilder::copy(const ProbeOperand& input, const ProbeOperand& output) const
{
    using enum program::KernelKind;
    return kernel(capabilities().has(SumPool) ? SumPool : AveragePool, input, output);
}

int ProbeBuilder::draw(int lowest, int highest)
{
    // The standard fixes this engine's numbers, but not those of its distributions.
    return lowest + static_cast<int>(m_random() % static_cast<unsigned>(highest - lowest + 1));
}

KernelDraft ProbeBuilder::filtered(program::KernelKind kind, const ProbeOperand& input, const ProbeOperand& output,
                                   program::Scale scale, int taps)
{
    KernelDraft draft = kernel(kind, input, output).withWindow(taps);
    draft.kernel.arithmetic.wideAccumulators = program::bytesOf(input.map.type) == 2;
    draft.filter = {output.size.depth, taps, taps, kind == program::KernelKind::Depthwise ? 1 : input.size.depth};
    weights::Values::Vector values(static_cast<std::size_t>(output.size.depth) * taps * taps * draft.filter.inputs);
    std::ranges::generate(values, [this] { return static_cast<std::int16_t>(draw(-127, 127)); });
    draft.filter.values = std::move(values);
    draft.records.resize(output.size.depth);
    std::ranges::generate(draft.records, [&] { return weights::ScaleRecord{draw(-2000, 2000), scale}; });
    return draft;
}

npu::KernelSetup ProbeBuilder::setupFor(std::span<const KernelDraft> members) const
{
    const KernelDraft& head = members.front();
    npu::KernelQuery query = npu::queryOf(head.kernel);
    for (const KernelDraft& link : members.subspan(1)) {
        npu::addLink(query, link.kernel);
    }
    query.weightBytes = std::ssize(head.filter.values) - std::ranges::count(head.filter.values, 0);
    query.tableBytes = std::ssize(head.table);
    query.avoidsSingleBuffering = true;
    npu::KernelSetup setup = m_npu->plans(query).front().setup;
    if (head.changeSetup) {
        head.changeSetup(setup);
    }
    return setup;
}

void ProbeBuilder::placeWeights(const KernelDraft& draft, const npu::KernelSetup& setup, program::Kernel& kernel)
{
    const npu::FilterUse use = {std::make_shared<const weights::Filter>(draft.filter),
                                kernel.arithmetic.kind,
                                kernel.ifm.type,
                                kernel.window,
                                !draft.makesWeightChoices,
                                kernel.arithmetic.wideAccumulators};
    weights::Cache cache;
    const weights::SharedEncoding encoding = m_npu->encodeWeights(use, setup.weightFormat(), cache, {});
    const Range channels = {0, draft.filter.outputs};
    for (int list = 0; list < std::min(encoding->recordFormat().lists, channels.size()); ++list) {
        Blob bytes;
        weights::appendRecordList(draft.records, list, encoding->recordFormat(), bytes);
        kernel.scales.cores.at(list) = addConstants(bytes);
    }
    for (int core = 0; core < encoding->cores(); ++core) {
        if (encoding->streamBytes(channels, core) > 0) {
            Blob bytes;
            encoding->appendStream(channels, core, bytes);
            kernel.weights.cores.at(core) = addConstants(bytes);
        }
    }
}

program::Kernel ProbeBuilder::completed(const KernelDraft& draft, const npu::KernelSetup& setup)
{
    program::Kernel kernel = draft.kernel;
    m_npu->applySetup(setup, kernel);
    if (program::hasWeights(kernel.arithmetic.kind)) {
        placeWeights(draft, setup, kernel);
    }
    if (!draft.table.empty()) {
        m_tables.push_back({static_cast<int>(m_segment.commands.size()), addConstants(draft.table)});
    }
    return kernel;
}

program::Kernel ProbeBuilder::prepared(const KernelDraft& draft)
{
    return completed(draft, setupFor({&draft, 1}));
}

void ProbeBuilder::append(const program::Action& action)
{
    m_segment.commands.push_back({action});
}

void ProbeBuilder::addChain(const std::vector<KernelDraft>& members)
{
    const npu::KernelSetup setup = setupFor(members);
    for (const KernelDraft& member : members) {
        append(completed(member, setup));
    }
}

std::pair<ProbeOperand, ProbeOperand> ProbeBuilder::moveConstants(int& region, std::span<ByteRange> streams)
{
    ByteRange all;
    for (const ByteRange stream : streams) {
        all = all.hull(stream);
    }
    const Extent size = {1, static_cast<int>(all.size() / alignment), static_cast<int>(alignment)};
    const ProbeOperand moved = memory(size);
    const Bytes shift = moved.map.bases[0] - all.begin;
    region = m_workRegion;
    for (ByteRange& stream : streams) {
        stream = stream.empty() ? stream : ByteRange{stream.begin + shift, stream.end + shift};
    }
    return {denseOperand(program::constantsRegion, all.begin, size, moved.map.type, moved.map.layout), moved};
}

std::span<std::uint8_t> ProbeBuilder::constantBytes(ByteRange range)
{
    return std::span(m_probe.constants).subspan(range.begin, range.size());
}

void ProbeBuilder::insertBeforeLast(const Words& words)
{
    m_makeWords = [words](const Words& /*stream*/) { return words; };
}

Probe ProbeBuilder::finish()
{
    m_npu->finishStream(m_segment, m_tables, m_options);
    m_probe.words = std::move(m_segment.words);
    if (m_makeWords) {
        const Words more = m_makeWords(m_probe.words);
        m_probe.words.insert(m_probe.words.begin() + m_segment.commands.back().ownWord(), more.begin(), more.end());
    }
    return std::move(m_probe);
}

} // namespace weir::verify
