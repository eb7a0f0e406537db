#include "npu/u85/u85.h"

#include "npu/block_dependency.h"
#include "npu/hazards.h"
#include "npu/table_loads.h"
#include "npu/touched_bytes.h"
#include "npu/u85/block_search.h"
#include "npu/u85/capabilities.h"
#include "npu/u85/decode.h"
#include "npu/u85/encode.h"
#include "npu/u85/kernel_mode.h"
#include "npu/u85/pipeline.h"
#include "npu/u85/registers.h"
#include "npu/u85/weight_order.h"
#include "weights/fast_format.h"

namespace weir::npu::u85 {
namespace {

constexpr Bytes smallestTableBytes = 256;
/// What the registers that a chain loses take to write again, for its head and for the kernel after it.
constexpr int wordsAroundChain = 20;
constexpr int wordsOfLink = 18;

SchedulingTraits traitsOf(const ChipSpec& spec)
{
    const int moreStreams = 4 * (spec.decoders - 1);
    int rows = 1;
    for (const Extent& microBlock : spec.microBlocks) {
        rows = std::max(rows, microBlock.height);
    }
    return {.words = {.kernel = 16,
                      .nextStripe = 6,
                      .otherKernel = 24 + moreStreams,
                      .dma = 7,
                      .depthSlice = 20 + moreStreams},
            .stripeRowMultiple = rows,
            .dmasLeftRunning = 1,
            .dmaBufferBytes = spec.readBuffers.stream,
            .wrapsSecondInput = true};
}

program::TableFormat tableFormatOf(const program::Kernel& kernel)
{
    using enum program::TableFormat;
    const program::ActivationFunction function = kernel.arithmetic.activation.function;
    if (function != program::ActivationFunction::Table) {
        return function == program::ActivationFunction::None ? Implied : Curve;
    }
    switch (kernel.ofm.type) {
    case program::ElementType::UInt8: return UInt8;
    case program::ElementType::Int8: return Int8;
    case program::ElementType::Int16: return Int16;
    default: return Int8To32;
    }
}

/// Says in the U85's terms what a graph leaves implied.
void spellOutArithmetic(program::Kernel& kernel)
{
    program::Arithmetic& arithmetic = kernel.arithmetic;
    if (std::exchange(arithmetic.reversesOperands, false)) {
        std::swap(kernel.ifm, kernel.ifm2);
        std::swap(kernel.ifmBroadcast, kernel.broadcast);
        arithmetic.scalarIsFirst = arithmetic.scalar.has_value();
    }
    if (program::isElementwise(arithmetic.kind)) {
        arithmetic.operandScaling = program::OperandScaling::Both;
    }
    arithmetic.usesGlobalScale = !program::hasWeights(arithmetic.kind);
    program::Activation& activation = arithmetic.activation;
    activation.tableFormat = tableFormatOf(kernel);
    activation.clipsAsInt8 = false;
    activation.clamps = program::bytesOf(kernel.ofm.type) < 4 || kernel.usesTable();
}

HazardRules hazardRulesOf(const ChipSpec& spec, const StreamOptions& options)
{
    // No known stream has so many DMAs unfinished that it shows the depth of their queue.
    constexpr int anyQueue = 64;
    HazardRules rules = {.dmasInFlight = options.avoidance.covers(Behaviour::DmaQueueDepth) ? anyQueue : dmasInFlight,
                         .dmasLeftRunning = 1,
                         .touchesTable = [](const program::Kernel& kernel, ByteRange bytes) {
                             return tableBytesOf(kernel).overlaps(bytes);
                         }};
    rules.overlapsOutputWithInput = !options.avoidance.covers(Behaviour::OutputOverInput);
    if (options.overlapsKernels) {
        const bool avoidsOverwrite = options.avoidance.covers(Behaviour::ElementwiseOverwritesInput);
        rules.blockDependency = [&spec, avoidsOverwrite](const program::Kernel& previous,
                                                         const program::Kernel& kernel) {
            const bool hasNoPrecedent = avoidsOverwrite && program::isElementwise(kernel.arithmetic.kind) &&
                                        program::accumulates(previous.arithmetic.kind) &&
                                        TouchedBytes(kernel.ofm, kernel.ofmSize()).meetsInputsOf(previous);
            return hasNoPrecedent
                       ? 0
                       : safeBlockDependency(previous, kernel, {largestBlockDependency, jobDepth(kernel, spec), false});
        };
    }
    return rules;
}

/// A setup's mode is the number of its KernelMode.
class U85 final : public Npu {
public:
    explicit U85(const Target& target) : m_accelerator(target.accelerator), m_hardware(target) {}

    [[nodiscard]] const Capabilities& capabilities() const override { return familyCapabilities(); }
    [[nodiscard]] const Buses& buses() const override { return m_hardware; }
    [[nodiscard]] const SchedulingTraits& traits() const override { return m_traits; }

    [[nodiscard]] bool canReadBricks(program::KernelKind kind, program::ElementType inputType) const override
    {
        return kind != program::KernelKind::ReduceSum || inputType != program::ElementType::Int32;
    }

    [[nodiscard]] bool driverMisjudgesWraps(const program::Arithmetic& /*arithmetic*/,
                                            const program::Window& /*window*/) const override
    {
        return false;
    }

    [[nodiscard]] int rowsDriverExpects(const program::Arithmetic& /*arithmetic*/, const program::Window& /*window*/,
                                        const WrappedRows& /*operand*/) const override
    {
        return 0;
    }

    [[nodiscard]] WeightOptions weightOptionsOf(const weights::Filter& filter) const override
    {
        return {isTwoOfFourSparse(filter), weights::fastBitsOf(filter)};
    }

    [[nodiscard]] std::vector<KernelPlan> plans(const KernelQuery& query) const override
    {
        std::vector<KernelPlan> found = searchPlans(query, m_hardware);
        for (KernelPlan& plan : found) {
            plan.extraWords +=
                query.links.empty() ? 0 : wordsAroundChain + wordsOfLink * static_cast<int>(query.links.size());
        }
        return found;
    }

    [[nodiscard]] std::vector<KernelSetup> nearbySetups(const KernelSetup& setup, program::Kernel kernel) const override
    {
        return searchNearbySetups(setup, kernel, m_hardware.spec());
    }

    [[nodiscard]] weights::SharedEncoding encodeWeights(const FilterUse& use, WeightFormat format,
                                                        weights::Cache& cache, const Task& task) const override
    {
        return encodeFilter(use, format, m_hardware.spec(), cache, task);
    }

    void applySetup(const KernelSetup& setup, program::Kernel& kernel) const override
    {
        kernel.block = setup.block;
        KernelMode::numbered(setup.mode).applyTo(kernel, m_hardware.spec());
        spellOutArithmetic(kernel);
    }

    void finishStream(program::Segment& segment, std::span<const TableUse> tables,
                      const StreamOptions& options) const override
    {

        addTableLoads(segment.commands, tables, {0, tableMemoryBytes / smallestTableBytes, smallestTableBytes});
        // A table's number counts in units of its own size.
        for (program::Command& command : segment.commands) {
            if (auto* kernel = std::get_if<program::Kernel>(&command.action);
                kernel != nullptr && kernel->usesTable()) {
                kernel->tableSlot /= static_cast<int>(tableBytesOf(*kernel).size() / smallestTableBytes);
            }
        }
        if (options.addsWaits) {
            resolveHazards(segment.commands, hazardRulesOf(m_hardware.spec(), options));
        }
        encode(segment, m_accelerator, registerWritesFor(options.avoidance));
    }

    [[nodiscard]] DecodedStream decode(std::span<const std::uint32_t> words) const override
    {
        return decodeStream(words, m_accelerator);
    }

    [[nodiscard]] std::int64_t countCommands(std::span<const std::uint32_t> words) const override
    {
        return Registers::countOperations(words);
    }

    [[nodiscard]] std::vector<Instruction> disassemble(std::span<const std::uint32_t> words, Range range) const override
    {
        return Registers::instructionsIn(words, range);
    }

    [[nodiscard]] MacArrayUse macArrayUse(const program::Kernel& kernel) const override
    {
        return KernelRates(kernel, {}, m_hardware).macArrayUse();
    }

    [[nodiscard]] SegmentTiming time(const program::Segment& segment) const override
    {
        return timeSegment(segment, m_hardware);
    }

private:
    Accelerator m_accelerator;
    Hardware m_hardware;
    SchedulingTraits m_traits = traitsOf(m_hardware.spec());
};

} // namespace

std::unique_ptr<const Npu> makeU85(const Target& target)
{
    return std::make_unique<const U85>(target);
}

} // namespace weir::npu::u85
