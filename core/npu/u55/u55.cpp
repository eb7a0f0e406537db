#include "npu/u55/u55.h"

#include "base/invariant.h"
#include "npu/block_classes.h"
#include "npu/hazards.h"
#include "npu/table_loads.h"
#include "npu/u55/block_dependency.h"
#include "npu/u55/block_search.h"
#include "npu/u55/blocks.h"
#include "npu/u55/capabilities.h"
#include "npu/u55/decode.h"
#include "npu/u55/encode.h"
#include "npu/u55/kernel_rates.h"
#include "npu/u55/pipeline.h"
#include "npu/u55/registers.h"
#include "npu/u55/weight_order.h"

namespace weir::npu::u55 {
namespace {

constexpr CommandWords usualWords = {.kernel = 16, .nextStripe = 6, .otherKernel = 24, .dma = 7, .depthSlice = 20};

bool touchesTable(const program::Kernel& kernel, ByteRange shram, const ChipSpec& spec)
{
    if (!kernel.usesTable()) {
        return spec.sharesTableBanks();
    }
    const Bytes length = kernel.arithmetic.activation.clipsAsInt8 ? 1024
                         : program::bytesOf(kernel.ofm.type) == 2 ? 2048
                                                                  : 256;
    const Bytes first = spec.firstTableBank * bankBytes + kernel.tableSlot * tableSlotBytes;
    return shram.overlaps({first, first + length});
}

/// A setup's mode is its Traversal.
class U55 final : public Npu {
public:
    explicit U55(const Target& target) : m_accelerator(target.accelerator), m_hardware(target) {}

    [[nodiscard]] const Capabilities& capabilities() const override { return familyCapabilities(); }
    [[nodiscard]] const Buses& buses() const override { return m_hardware; }
    [[nodiscard]] const SchedulingTraits& traits() const override { return m_traits; }

    [[nodiscard]] bool canReadBricks(program::KernelKind kind, program::ElementType inputType) const override
    {
        return kind != program::KernelKind::ReduceSum ||
               (inputType != program::ElementType::Int32 && m_spec.cores == 1);
    }

    /// The Linux driver ignores upscaling, and takes NATURAL rounding to mean that the output has one tile.
    [[nodiscard]] bool driverMisjudgesWraps(const program::Arithmetic& arithmetic,
                                            const program::Window& window) const override
    {
        return m_spec.hasLinuxDriver &&
               (window.upscale != program::Upscale::None || arithmetic.rounding == program::Rounding::Natural);
    }

    [[nodiscard]] int rowsDriverExpects(const program::Arithmetic& arithmetic, const program::Window& window,
                                        const WrappedRows& operand) const override
    {
        if (operand.isOutput) {
            return arithmetic.rounding == program::Rounding::Natural ? operand.firstSlot + operand.rows : 0;
        }
        // It counts twice the rows, and those after the wrap from the buffer's start, or from the region's.
        return window.upscale == program::Upscale::None
                   ? 0
                   : operand.firstSlot + 2 * operand.rows + operand.rowStep - 1 - operand.bufferRows;
    }

    [[nodiscard]] WeightOptions weightOptionsOf(const weights::Filter& /*filter*/) const override { return {}; }

    [[nodiscard]] std::vector<KernelPlan> plans(const KernelQuery& query) const override
    {
        program::Kernel kernel = kernelsLike(query).front();
        kernel.partKernelFirst = query.kind == program::KernelKind::Convolution &&
                                 prefersPartKernel(query.window, query.inputDepth, kernel.ifm.type);
        const Traversal convolution = kernel.partKernelFirst ? Traversal::PartKernelFirst : Traversal::DepthFirst;
        const Traversal traversal = query.kind == program::KernelKind::Depthwise ? Traversal::Depthwise : convolution;
        std::vector<KernelPlan> found = searchBlocks(kernel, m_hardware);
        const auto hasOtherDepth = [&](const KernelPlan& plan) { return plan.setup.block.depth != query.blockDepth; };
        if (!std::ranges::all_of(found, hasOtherDepth)) {
            std::erase_if(found, hasOtherDepth);
        }
        for (KernelPlan& plan : found) {
            plan.setup.mode = static_cast<int>(traversal);
            plan.stallInCascade = stallInCascade(query, plan.cost);
        }
        return found;
    }

    [[nodiscard]] std::vector<KernelSetup> nearbySetups(const KernelSetup& setup, program::Kernel kernel) const override
    {
        kernel.partKernelFirst = static_cast<Traversal>(setup.mode) == Traversal::PartKernelFirst;
        const Extent unit = blockUnitOf(kernel, m_spec);
        std::vector<KernelSetup> nearby =
            setupsAround(setup, kernel.size, unit, largestBlock, depthsToTry(kernel.size.depth, unit.depth));
        std::erase_if(nearby, [&](const KernelSetup& other) {
            kernel.block = other.block;
            return !shramLayout(kernel, m_spec);
        });
        return nearby;
    }

    [[nodiscard]] weights::SharedEncoding encodeWeights(const FilterUse& use, WeightFormat format,
                                                        weights::Cache& cache, const Task& task) const override
    {
        return encodeFilter(cache, use.filter,
                            {.accelerator = m_accelerator,
                             .traversal = static_cast<Traversal>(format.mode),
                             .ifmBits = 8 * program::bytesOf(use.inputType),
                             .dilationY = use.window.y.dilation,
                             .dilationX = use.window.x.dilation,
                             .blockDepth = format.blockDepth,
                             .conservative = use.conservative},
                            task);
    }

    void applySetup(const KernelSetup& setup, program::Kernel& kernel) const override
    {
        kernel.partKernelFirst = static_cast<Traversal>(setup.mode) == Traversal::PartKernelFirst;
        kernel.block = blockForStripe(kernel, setup.block, m_spec);
        const std::optional<program::ShramLayout> shram = shramLayout(kernel, m_spec);
        ensure(shram.has_value(), "a chosen block does not fit SHRAM");
        kernel.shram = *shram;
    }

    void finishStream(program::Segment& segment, std::span<const TableUse> tables,
                      const StreamOptions& options) const override
    {
        addTableLoads(segment.commands, tables,
                      {m_spec.firstTableBank * bankBytes, tableSlots, tableSlotBytes, m_spec.sharesTableBanks()});
        HazardRules rules = {.dmasInFlight = m_spec.dmasInFlight,
                             .touchesTable = [this](const program::Kernel& kernel, ByteRange shram) {
                                 return touchesTable(kernel, shram, m_spec);
                             }};
        if (options.overlapsKernels) {
            rules.blockDependency = [this](const program::Kernel& previous, const program::Kernel& kernel) {
                return largestBlockDependency(previous, kernel, m_spec);
            };
        }
        rules.overlapsOutputWithInput = !options.avoidance.covers(Behaviour::OutputOverInput);
        if (options.addsWaits) {
            resolveHazards(segment.commands, rules);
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
        return KernelRates(kernel, m_hardware).macArrayUse();
    }

    [[nodiscard]] SegmentTiming time(const program::Segment& segment) const override
    {
        return timeSegment(segment, m_hardware);
    }

private:
    [[nodiscard]] Cycles stallInCascade(const KernelQuery& query, const KernelCost& cost) const
    {
        // An elementwise kernel takes all of SHRAM, so it overlaps with neither neighbour.
        constexpr double latenciesExposed = 1.5;
        Cycles stall = program::isElementwise(query.kind) ? latenciesExposed * cost.latency : 0;
        if (query.tableBytes > 0 && m_spec.sharesTableBanks()) {
            // Its neighbours overwrite the table, so each stripe loads it again.
            const Channel& constants = m_hardware.reads(program::constantsRegion);
            const Cycles overhead = usualWords.depthSlice * m_hardware.wordCycles() + constants.latency();
            stall += constants.stream(static_cast<double>(query.tableBytes)).time + overhead + cost.latency;
        }
        return stall;
    }

    Accelerator m_accelerator;
    Hardware m_hardware;
    const ChipSpec& m_spec = m_hardware.spec();
    SchedulingTraits m_traits = {.words = usualWords, .stripeRowMultiple = m_spec.microBlock.height};
};

} // namespace

std::unique_ptr<const Npu> makeU55(const Target& target)
{
    return std::make_unique<const U55>(target);
}

} // namespace weir::npu::u55
