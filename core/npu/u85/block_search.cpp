// The search for a kernel's plans. Each traversal and sparsity gets the micro-block that leaves the fewest MACs idle,
// and those whose MACs come near the quickest are searched. For a few depths and heights, bisection finds the widest
// block that fits the buffers twice, and that and narrower ones are costed in closed form. Where the weights then hold
// the MACs up, larger blocks that fit only once are tried, and so is the fast format.
//
// A stride beyond the hardware's is planned as the largest of the kernels that take its place (npu/wide_strides.h): in
// phases, and if it is the rows' stride, also a row at a time.

#include "npu/u85/block_search.h"

#include "base/invariant.h"
#include "npu/block_classes.h"
#include "npu/u85/kernel_estimate.h"
#include "npu/u85/kernel_mode.h"
#include "npu/u85/weight_order.h"
#include "npu/wide_strides.h"
#include "weights/fast_format.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

namespace weir::npu::u85 {
namespace {

/// The factor on the least MAC cycles up to which another traversal may still win, by fetching less.
constexpr double macCyclesWorthSearching = 1.2;
/// The factor on its engines' time from which a kernel counts as held up by its weights.
constexpr double heldUpSlowdown = 1.08;
/// Among equals, leave the ports free for DMA.
constexpr double trafficPenalty = 0.04;
/// Cycles that one more byte of weights must save, for its room.
constexpr double weightByteWorth = 0.05;
/// What one more stream adds to a filter's, with its header and its padding.
constexpr Bytes bytesOfStream = 32;

/// How much of the buffers a block may take.
enum class BufferShare : std::uint8_t {
    Usual, ///< Half of each for a sum over depth. Any other leaves room for one more row of micro-blocks' input.
    All,
};

Extent blockUnitOf(const program::Kernel& kernel, KernelMode mode, const ChipSpec& spec)
{
    if (program::isResize(kernel.arithmetic.kind)) {
        return {1, 1, program::brickDepth};
    }
    const Extent& micro = spec.microBlocks[mode.microBlock];
    return {micro.height, micro.width,
            program::isElementwise(kernel.arithmetic.kind) ? program::brickDepth : micro.depth};
}

/// Overwrites the kernel's own block.
bool fits(program::Kernel& kernel, Extent block, BufferShare share, const ChipSpec& spec)
{
    const program::KernelKind kind = kernel.arithmetic.kind;
    kernel.block = block;
    if (!program::accumulates(kind)) {
        return !program::isResize(kind) || block.width <= widestResizeBlock(kernel, spec);
    }
    const bool sums = program::sumsOverDepth(kind);
    const int copies = sums && share == BufferShare::Usual ? 2 : 1;
    if (copies * blockSumBytes(kernel) > spec.accumulatorBytes) {
        return false;
    }
    const Extent& size = kernel.size;
    const bool isOneBlock = block.height >= size.height && block.width >= size.width && block.depth >= size.depth;
    if (!sums && isOneBlock) {
        return fitsInputBuffer(kernel, spec);
    }
    kernel.block.height += !sums && share == BufferShare::Usual ? kernel.microBlock.height : 0;
    return copies * jobBytes(kernel, spec) <= spec.inputBufferBytes;
}

/// Sizes up to `most`, ever larger, that cut an axis evenly.
std::vector<int> sidesToTry(int size, int unit, int most)
{
    std::vector<int> sides;
    const int whole = roundUp(size, unit);
    for (int units = 1; sides.empty() || sides.back() < whole; units += std::max(1, units / 2)) {
        const int side = evened(size, std::min(units * unit, most), unit);
        if (sides.empty() || side > sides.back()) {
            sides.push_back(side);
        }
        if (units * unit >= most) {
            break;
        }
    }
    return sides;
}

/// `wanted` is among them if it is possible.
std::vector<int> depthsToTry(const program::Kernel& kernel, Extent blockUnit, int wanted = 0)
{
    const int depth = kernel.size.depth;
    const int unit = std::lcm(program::brickDepth, blockUnit.depth);
    const bool movesChannels = program::storedSize({1, 1, 2}, kernel.outputOrder).depth == 1;
    const bool isOneBrick = program::isResize(kernel.arithmetic.kind) || kernel.reversal == program::Reversal::Channels;
    const int most = isOneBrick ? program::brickDepth : movesChannels ? largestBlock.width : largestBlock.depth;
    std::vector<int> depths = sidesToTry(depth, unit, most);
    if (wanted % unit == 0 && wanted > 0 && wanted < std::min(depth, most + 1) &&
        std::ranges::count(depths, wanted) == 0) {
        depths.insert(std::ranges::lower_bound(depths, wanted), wanted);
    }
    return depths;
}

class PlanSearch {
public:
    PlanSearch(const KernelQuery& query, program::PhaseSteps steps, const Hardware& hardware)
        : m_query(query), m_steps(steps), m_hardware(hardware), m_spec(hardware.spec()), m_kernels(kernelsLike(query)),
          m_head(m_kernels.front())
    {
        m_head = largestPartOf(m_head, steps, widestStride);
        for (const program::Kernel& link : std::span(m_kernels).subspan(1)) {
            m_links.push_back(&link);
        }
        if (program::hasWeights(query.kind)) {
            m_head.scales.cores[0] = {0, weights::recordBytes * query.size.depth};
        }
    }

    std::vector<KernelPlan> run()
    {
        if (m_query.weightMode >= 0) {
            searchLike(KernelMode::numbered(m_query.weightMode));
        }
        if (m_plans.empty()) {
            searchModes();
        }
        ensure(!m_plans.empty(), "no block of a kernel fits the buffers");
        return std::move(m_plans);
    }

private:
    /// A mode, and what the MACs would take with it if the kernel were one block.
    struct RankedMode {
        KernelMode mode;
        Cycles cycles = std::numeric_limits<Cycles>::infinity();
    };

    /// With the best micro-block that suits it, of this depth if one is given.
    RankedMode withMicroBlock(KernelMode mode, int depth = 0)
    {
        RankedMode best;
        const auto rankOf = [&](const RankedMode& one) {
            const Extent& shape = m_spec.microBlocks[one.mode.microBlock];
            return std::tuple(one.cycles, shape.depth, program::accumulates(m_query.kind) ? 0 : shape.height);
        };
        for (mode.microBlock = 0; mode.microBlock < std::ssize(m_spec.microBlocks); ++mode.microBlock) {
            const Extent& shape = m_spec.microBlocks[mode.microBlock];
            mode.applyTo(m_head, m_spec);
            if (shape.height > 0 && (depth == 0 || shape.depth == depth) && suitsMicroBlock(m_head, shape, m_spec)) {
                const Extent& size = m_head.size;
                m_head.block = size;
                const BlockWork work =
                    KernelRates(m_head, m_links, m_hardware).block({0, size.height}, {0, size.width}, size.depth);
                const RankedMode ranked = {mode, work.total(&BlockWork::Job::mac)};
                best = rankOf(ranked) < rankOf(best) ? ranked : best;
            }
        }
        return best;
    }

    /// For the streams that another kernel with the same filter reads.
    void searchLike(KernelMode other)
    {
        const RankedMode ranked = withMicroBlock(other, m_spec.microBlocks[other.microBlock].depth);
        if (std::isfinite(ranked.cycles)) {
            searchBlocks(ranked.mode, BufferShare::Usual);
        }
    }

    void searchModes()
    {
        std::vector<RankedMode> modes = {withMicroBlock({})};
        if (m_query.kind == program::KernelKind::Convolution) {
            modes.push_back(withMicroBlock({.partKernelFirst = true}));
            if (m_query.weightOptions.mayBeSparse) {
                modes.push_back(withMicroBlock({.coding = {.isSparse = true}}));
                modes.push_back(withMicroBlock({.partKernelFirst = true, .coding = {.isSparse = true}}));
            }
        }
        std::ranges::stable_sort(modes, {}, &RankedMode::cycles);
        Cycles least = 0;
        for (const RankedMode& ranked : modes) {
            least = m_plans.empty() ? ranked.cycles : least;
            if (ranked.cycles <= macCyclesWorthSearching * least) {
                searchBlocks(ranked.mode, BufferShare::Usual);
            }
        }
        if (m_plans.empty()) {
            searchBlocks(modes.front().mode, BufferShare::All);
        } else if (program::sumsOverDepth(m_query.kind)) {
            relieveWeights();
        }
    }

    /// Each block reads all the weights. Larger ones, or another micro-block's, may cover the plane with fewer.
    void searchFewerBlocks(KernelMode mode)
    {
        const Extent own = m_spec.microBlocks[mode.microBlock];
        for (mode.microBlock = 0; mode.microBlock < std::ssize(m_spec.microBlocks); ++mode.microBlock) {
            const Extent& shape = m_spec.microBlocks[mode.microBlock];
            mode.applyTo(m_head, m_spec);
            if (shape.depth != own.depth || !suitsMicroBlock(m_head, shape, m_spec)) {
                continue;
            }
            if (shape != own) {
                searchBlocks(mode, BufferShare::Usual);
            }
            if (!m_query.avoidsSingleBuffering) {
                searchBlocks(mode, BufferShare::All);
            }
        }
    }

    void relieveWeights()
    {
        const KernelPlan best = *std::ranges::min_element(m_plans, {}, &KernelPlan::score);
        const KernelCost& cost = best.cost;
        if (cost.steady <= heldUpSlowdown * cost.engines + (m_links.empty() ? 0 : exposedLatency * cost.latency)) {
            return;
        }
        KernelMode mode = KernelMode::numbered(best.setup.mode);
        if (cost.positions > 1) {
            searchFewerBlocks(mode);
        }
        const Cycles fetch =
            m_hardware.reads(m_query.weightsRegion).stream(static_cast<double>(m_query.weightBytes)).time;
        if (m_query.weightOptions.fastBits > 0 && !m_steps.takesApart() &&
            heldUpSlowdown * cost.positions * fetch < cost.steady) {
            mode.coding.isFast = true;
            searchBlocks(mode, BufferShare::Usual);
        }
    }

    int widestFitting(int height, int depth, BufferShare share)
    {
        int fitting = 0;
        int tooWide = ceilDiv(std::min(m_head.size.width, largestBlock.width), m_unit.width) + 1;
        while (fitting + 1 < tooWide) {
            const int middle = (fitting + tooWide) / 2;
            (fits(m_head, {height, middle * m_unit.width, depth}, share, m_spec) ? fitting : tooWide) = middle;
        }
        return fitting * m_unit.width;
    }

    void searchBlocks(KernelMode mode, BufferShare share)
    {
        mode.applyTo(m_head, m_spec);
        m_unit = blockUnitOf(m_head, mode, m_spec);
        m_paddingBytes = paddingBytesOf(m_head, m_spec);
        m_head.weights.cores[0] = {0, weightBytesFor(mode) + m_paddingBytes};
        const KernelRates rates(m_head, m_links, m_hardware);
        const Extent& size = m_head.size;
        const std::vector<int> heights =
            sidesToTry(size.height, m_unit.height, program::isResize(m_query.kind) ? 1 : largestBlock.height);
        for (const int depth : depthsToTry(m_head, m_unit, m_query.blockDepth)) {
            for (const int height : heights) {
                const int widest = widestFitting(height, depth, share);
                if (widest == 0) {
                    break;
                }
                // Narrower blocks fill the pipeline sooner, and leave room to keep more of the input.
                int previous = 0;
                for (const int parts : {1, 2, 4}) {
                    const int width = roundUp(ceilDiv(size.width, parts * ceilDiv(size.width, widest)), m_unit.width);
                    if (std::exchange(previous, width) != width && (parts == 1 || share == BufferShare::Usual)) {
                        consider({{height, width, depth}, mode.number(), m_steps}, rates);
                    }
                }
            }
        }
    }

    [[nodiscard]] Bytes weightBytesFor(KernelMode mode) const
    {
        if (!mode.coding.isFast) {
            return m_query.weightBytes;
        }
        return weights::fastStreamBytes(weightsPerGroup(m_head, m_spec) * ceilDiv(m_head.size.depth, m_unit.depth),
                                        mode.coding.isSparse ? weights::rawFastBits : m_query.weightOptions.fastBits);
    }

    /// What weights beyond the standard format's cost in room, and to load if they are read from a buffer.
    [[nodiscard]] Cycles chargeFor(Bytes extraBytes) const
    {
        const auto bytes = static_cast<double>(std::max<Bytes>(extraBytes, 0));
        const bool isLoaded = m_hardware.portOf(m_query.weightsRegion) != m_hardware.portOf(program::constantsRegion);
        return weightByteWorth * bytes + (isLoaded ? m_hardware.reads(program::constantsRegion).stream(bytes).time : 0);
    }

    /// For the head's block.
    [[nodiscard]] KernelPlan planOfPhases() const
    {
        const Extent& size = m_head.size;
        const Extent& block = m_head.block;
        const bool hasWeights = program::hasWeights(m_query.kind);
        const int kernelsAtPosition = ceilDiv(size.depth, block.depth) * program::phaseCount(m_query.window, m_steps);
        KernelPlan plan = {.extraWeightBytes =
                               hasWeights ? bytesOfStream * m_spec.decoders * (kernelsAtPosition - 1) : 0};
        program::Kernel largest = m_head;
        largest.weights.cores[0].end += plan.extraWeightBytes;
        plan.cost = estimatePhases(largest, m_query.window, m_steps, m_hardware);
        plan.extraWords = (plan.cost.positions * kernelsAtPosition - 1) * wordsOfPart(hasWeights, m_spec);
        return plan;
    }

    /// For the head's block.
    [[nodiscard]] KernelPlan costedPlan(const KernelRates& rates) const
    {
        KernelPlan plan =
            m_steps.takesApart()
                ? planOfPhases()
                : KernelPlan{.cost = estimateWith(m_head, rates, m_hardware),
                             .extraWeightBytes = m_head.weights.bytes() - m_paddingBytes - m_query.weightBytes};
        if (const int rows = m_query.size.height; rows > m_head.size.height) {
            plan.cost = repeatedForRows(plan.cost, rows, m_hardware);
            plan.extraWords = rows * plan.extraWords + (rows - 1) * wordsOfPart(false, m_spec);
        }
        return plan;
    }

    void consider(KernelSetup setup, const KernelRates& rates)
    {
        m_head.block = setup.block;
        KernelPlan plan = costedPlan(rates);
        plan.setup = setup;
        plan.score = plan.cost.steady + exposedLatency * plan.cost.latency +
                     trafficPenalty * (plan.cost.ports[0] + plan.cost.ports[1]) +
                     chargeFor(plan.extraWeightBytes + m_paddingBytes) +
                     weightByteWorth * sizeof(std::uint32_t) * plan.extraWords;
        const bool hasWeights = program::hasWeights(m_query.kind);
        const auto rival = std::ranges::find_if(m_plans, [&](const KernelPlan& other) {
            return !hasWeights || (other.setup.block.depth == setup.block.depth &&
                                   KernelMode::numbered(other.setup.mode).coding.isFast == m_head.weightCoding.isFast);
        });
        if (rival == m_plans.end() || plan.score < rival->score) {
            plan.leastSliceDepth = hasWeights && !m_steps.takesApart() ? weightLayoutOf(m_head, m_spec).granule : 0;
            (rival == m_plans.end() ? m_plans.emplace_back() : *rival) = plan;
        }
    }

    const KernelQuery& m_query;
    program::PhaseSteps m_steps;
    const Hardware& m_hardware;
    const ChipSpec& m_spec;
    std::vector<program::Kernel> m_kernels;
    program::Kernel& m_head;
    std::vector<const program::Kernel*> m_links;
    Extent m_unit;            ///< Of which a block is a multiple.
    Bytes m_paddingBytes = 0; ///< Of the mode that is being searched. It is too rough to reserve SRAM by.
    std::vector<KernelPlan> m_plans;
};

} // namespace

std::vector<KernelPlan> searchPlans(const KernelQuery& query, const Hardware& hardware)
{
    const auto stepAlong = [](const program::WindowAxis& axis) { return axis.stride > widestStride ? axis.stride : 1; };
    const program::PhaseSteps steps = {stepAlong(query.window.y), stepAlong(query.window.x)};
    std::vector<KernelPlan> plans = PlanSearch(query, {1, steps.columns}, hardware).run();
    if (steps.rows > 1 && query.size.height > 1) {
        std::ranges::move(PlanSearch(query, steps, hardware).run(), std::back_inserter(plans));
    }
    const auto hasOtherDepth = [&](const KernelPlan& plan) { return plan.setup.block.depth != query.blockDepth; };
    if (!std::ranges::all_of(plans, hasOtherDepth)) {
        std::erase_if(plans, hasOtherDepth);
    }
    std::ranges::stable_sort(plans, {}, &KernelPlan::score);
    return plans;
}

std::vector<KernelSetup> searchNearbySetups(const KernelSetup& setup, program::Kernel kernel, const ChipSpec& spec)
{
    const KernelMode mode = KernelMode::numbered(setup.mode);
    kernel = largestPartOf(kernel, setup.phases, widestStride);
    mode.applyTo(kernel, spec);
    const Extent largest = {program::isResize(kernel.arithmetic.kind) ? 1 : largestBlock.height, largestBlock.width};
    const Extent blockUnit = blockUnitOf(kernel, mode, spec);
    std::vector<KernelSetup> nearby =
        setupsAround(setup, kernel.size, blockUnit, largest, depthsToTry(kernel, blockUnit));
    std::erase_if(nearby,
                  [&](const KernelSetup& other) { return !fits(kernel, other.block, BufferShare::Usual, spec); });
    // A small filter's streams are largely padding, whose size only encoding them shows.
    std::vector<KernelMode> modes;
    for (int microBlock = 0; microBlock < std::ssize(spec.microBlocks); ++microBlock) {
        modes.push_back({microBlock, mode.partKernelFirst, mode.coding});
        if (kernel.arithmetic.kind == program::KernelKind::Convolution) {
            modes.push_back({microBlock, !mode.partKernelFirst, mode.coding});
        }
    }
    if (mode.coding.isSparse) {
        modes.emplace_back(mode).coding.isSparse = false;
    }
    for (const KernelMode& other : modes) {
        const Extent& shape = spec.microBlocks[other.microBlock];
        other.applyTo(kernel, spec);
        if (other.number() != setup.mode && shape.height > 0 && suitsMicroBlock(kernel, shape, spec)) {
            const Extent unit = blockUnitOf(kernel, other, spec);
            Extent block = {roundUp(std::min(setup.block.height, kernel.size.height), unit.height),
                            roundUp(std::min(setup.block.width, kernel.size.width), unit.width), setup.block.depth};
            if (!fits(kernel, block, BufferShare::Usual, spec)) {
                block.height = std::max(roundDown(setup.block.height, unit.height), unit.height);
                block.width = std::max(roundDown(setup.block.width, unit.width), unit.width);
            }
            if (block.depth % unit.depth == 0 && fits(kernel, block, BufferShare::Usual, spec)) {
                nearby.push_back({block, other.number(), setup.phases});
            }
        }
    }
    return nearby;
}

} // namespace weir::npu::u85
