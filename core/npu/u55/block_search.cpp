// The search for a kernel's block. For each likely depth and height, bisection finds the widest block that fits SHRAM,
// and that and a few narrower ones are costed. The cost is in closed form: along each axis a block is either whole or
// at the edge, so at most eight are worked out, and each is weighted by how many there are like it.

#include "npu/u55/block_search.h"

#include "base/invariant.h"
#include "npu/block_classes.h"
#include "npu/u55/blocks.h"
#include "npu/u55/kernel_rates.h"

namespace weir::npu::u55 {
namespace {

KernelCost estimateWith(const program::Kernel& kernel, const KernelRates& rates, const Hardware& hardware)
{
    using Job = BlockWork::Job;
    const bool elementwise = program::isElementwise(kernel.arithmetic.kind);
    KernelCost cost;
    cost.positions = ceilDiv(kernel.size.height, kernel.block.height) * ceilDiv(kernel.size.width, kernel.block.width);
    std::array<PortLoad, 2> loads;
    const auto add = [&](const BlockWork& work, double count) {
        const Cycles fetch = work.total(&Job::fetch);
        const Cycles mac = work.total(&Job::macOrWeights);
        // There is room for two inputs, so each slot must be filled, waited for and used in two jobs' time.
        const Cycles turnaround =
            (fetch + work.jobs * rates.inputLatency() + (elementwise ? work.outputOrWrites : mac)) / 2;
        cost.steady += count * std::max({fetch, mac, work.outputOrWrites, turnaround});
        cost.engines += count * std::max({fetch, work.total(&Job::mac), work.output});
        cost.latency =
            std::max(cost.latency, work.ordinary.fetch + std::min(std::max(fetch, mac), work.outputOrWrites));
        for (std::size_t port = 0; port < loads.size(); ++port) {
            loads[port].reads += work.ports[port].reads * count;
            loads[port].writes += work.ports[port].writes * count;
        }
    };
    forEachBlockClass(kernel.size, kernel.block, [&](Range rows, Range columns, Range channels, double count) {
        add(rates.block(rows, columns, channels.size()), count);
    });
    cost.ports = {loads[0].busy(), loads[1].busy()};
    cost.steady = std::max({cost.steady, cost.ports[0], cost.ports[1]});
    cost.latency += rates.inputLatency() + rates.outputLatency();
    if (program::hasWeights(kernel.arithmetic.kind)) {
        cost.latency += std::max(0.0, hardware.reads(kernel.weights.region).latency() - rates.inputLatency());
    }
    return cost;
}

class BlockSearch {
public:
    BlockSearch(const program::Kernel& kernel, const Hardware& hardware)
        : m_kernel(kernel), m_hardware(hardware), m_rates(m_kernel, hardware),
          m_unit(blockUnitOf(kernel, hardware.spec()))
    {
    }

    std::vector<KernelPlan> run()
    {
        const int tallest = std::min(roundUp(m_kernel.size.height, m_unit.height), largestBlock.height);
        for (const int depth : depthsToTry(m_kernel.size.depth, m_unit.depth)) {
            for (int height = m_unit.height; height <= tallest; height += m_unit.height) {
                const bool worthTrying = height == evened(m_kernel.size.height, height, m_unit.height) &&
                                         (height <= 8 || height % 4 == 0 || height * 2 >= tallest);
                if (worthTrying && !tryWidths(height, depth)) {
                    break;
                }
            }
        }
        std::stable_sort(m_plans.begin(), m_plans.end(),
                         [](const KernelPlan& a, const KernelPlan& b) { return a.score < b.score; });
        return std::move(m_plans);
    }

private:
    std::optional<program::ShramLayout> layoutOf(Extent block)
    {
        m_kernel.block = block;
        return shramLayout(m_kernel, m_hardware.spec());
    }

    int widestFitting(int height, int depth)
    {
        int fits = 0;
        int tooWide = ceilDiv(std::min(m_kernel.size.width, largestBlock.width), m_unit.width) + 1;
        while (fits + 1 < tooWide) {
            const int middle = (fits + tooWide) / 2;
            (layoutOf({height, middle * m_unit.width, depth}) ? fits : tooWide) = middle;
        }
        return fits * m_unit.width;
    }

    /// False if even the narrowest block does not fit.
    bool tryWidths(int height, int depth)
    {
        const int widest = widestFitting(height, depth);
        if (widest == 0) {
            return false;
        }
        const int size = m_kernel.size.width;
        const int fewest = ceilDiv(size, widest);
        const int firstWidth = roundUp(ceilDiv(size, fewest), m_unit.width);
        int previous = 0;
        // Narrower blocks fill the pipeline sooner and leave SHRAM to be split another way.
        for (const int count : {fewest, fewest + 1, fewest * 2, fewest * 4}) {
            const int width = roundUp(ceilDiv(size, count), m_unit.width);
            if (width != previous) {
                consider({height, width, depth});
            }
            previous = width;
        }
        // Bursts are 64 bytes, which is four pixels of a brick.
        if (const int inBursts = roundDown(widest, 4); inBursts > 0 && inBursts < size && inBursts != firstWidth) {
            consider({height, inBursts, depth});
        }
        return true;
    }

    void consider(Extent block)
    {
        // The share of filling and draining that neighbouring kernels do not hide.
        constexpr double exposedLatency = 0.5;
        // Among equals, leave the ports free for DMA.
        constexpr double trafficPenalty = 0.04;
        m_kernel.block = block;
        const KernelCost cost = estimateWith(m_kernel, m_rates, m_hardware);
        const KernelPlan plan = {.setup = {block},
                                 .cost = cost,
                                 .score = cost.steady + exposedLatency * cost.latency +
                                          trafficPenalty * (cost.ports[0] + cost.ports[1])};
        const auto rival = std::find_if(m_plans.begin(), m_plans.end(), [&](const KernelPlan& other) {
            return other.setup.block.depth == block.depth;
        });
        if (rival == m_plans.end()) {
            m_plans.push_back(plan);
        } else if (plan.score < rival->score) {
            *rival = plan;
        }
    }

    program::Kernel m_kernel;
    const Hardware& m_hardware;
    KernelRates m_rates;
    Extent m_unit;
    std::vector<KernelPlan> m_plans;
};

} // namespace

std::vector<int> depthsToTry(int depth, int unit)
{
    std::vector<int> depths;
    for (int block = program::brickDepth; block < depth && block <= largestBlock.depth; block += program::brickDepth) {
        if (block <= 64 || block % 32 == 0 || block == evened(depth, block, program::brickDepth)) {
            depths.push_back(block);
        }
    }
    if (depth <= largestBlock.depth) {
        depths.push_back(roundUp(depth, unit));
    }
    return depths;
}

Extent blockUnitOf(const program::Kernel& kernel, const ChipSpec& spec)
{
    return kernel.window.upscale == program::Upscale::None ? spec.microBlock : Extent{2, 2, spec.microBlock.depth};
}

std::vector<KernelPlan> searchBlocks(const program::Kernel& kernel, const Hardware& hardware)
{
    std::vector<KernelPlan> plans = BlockSearch(kernel, hardware).run();
    ensure(!plans.empty(), "no block of a kernel fits SHRAM");
    return plans;
}

} // namespace weir::npu::u55
