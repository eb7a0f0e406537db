#include "npu/u85/kernel_estimate.h"

#include "npu/block_classes.h"

namespace weir::npu::u85 {
namespace {

/// One block's time while the pipeline is full.
Cycles steadyCycles(const program::Kernel& kernel, const KernelRates& rates, const BlockWork& work, Cycles fetch)
{
    const Cycles mac = work.total(&BlockWork::Job::macOrWeights);
    const Cycles output = work.outputOrTransfers;
    // There is room for two inputs, so each must be fetched, waited for and used in two jobs' time.
    if (!program::sumsOverDepth(kernel.arithmetic.kind)) {
        const Cycles held = std::max(fetch, program::accumulates(kernel.arithmetic.kind) ? mac : output);
        return std::max({fetch, mac, output, (rates.inputLatency() + held) / 2});
    }
    const Cycles turnaround = (fetch + work.jobs * rates.inputLatency() + mac) / (rates.inputCopies() < 2 ? 1 : 2);
    if (rates.holdsTwoBlocks()) {
        return std::max({fetch, mac, output, turnaround});
    }
    return std::max({fetch, mac, turnaround}) + output;
}

/// The MACs' time over a block whose first `kept` jobs fetch nothing, after a job that fetched nothing. Its first fetch
/// can then overlap only that job, which takes `shareBefore` of the time of one of its own.
Cycles macCyclesAfterKeptJob(const KernelRates& rates, const BlockWork& work, int kept, double shareBefore = 1)
{
    const Cycles mac = work.total(&BlockWork::Job::macOrWeights);
    const double fetches = work.jobs - kept;
    if (fetches == 0) {
        return mac;
    }
    const Cycles macOfJob = mac / work.jobs;
    const Cycles fetch = (work.inputs(kept, false).time + work.secondInput) / fetches;
    const Cycles arrival = fetch + rates.inputLatency();
    if (rates.inputCopies() < 2) {
        return mac + fetches * arrival;
    }
    return (kept + 1) * macOfJob + std::max(0.0, arrival - shareBefore * macOfJob) +
           (fetches - 1) * std::max({fetch, macOfJob, (arrival + macOfJob) / 2});
}

/// One block's time where those at one position share their input. `firstShare` of such blocks must fetch it all.
Cycles steadyCyclesWithKeptJobs(const program::Kernel& kernel, const KernelRates& rates, const BlockWork& work,
                                double firstShare)
{
    const int blocksDeep = ceilDiv(kernel.size.depth, kernel.block.depth);
    const int lastDepth = roundUp(kernel.size.depth - (blocksDeep - 1) * kernel.block.depth, rates.microBlock().depth);
    const Cycles mac = firstShare * macCyclesAfterKeptJob(rates, work, 0, 1.0 * lastDepth / kernel.block.depth) +
                       (1 - firstShare) * macCyclesAfterKeptJob(rates, work, rates.keptJobs());
    const Cycles output = work.outputOrTransfers;
    if (!rates.holdsTwoBlocks()) {
        return mac + output;
    }
    // The two buffers of input and of sums let a fetch hide behind the output of three blocks, and no more.
    const double exposed = std::max(0.0, 1 - 3.0 / blocksDeep);
    return std::max(output, mac + exposed * std::max(0.0, output - work.total(&BlockWork::Job::macOrWeights)));
}

/// Phases that have as many taps along one axis.
struct PhaseClass {
    int firstTap = 0;
    int count = 0;
};

std::array<PhaseClass, 2> phaseClassesOf(const program::WindowAxis& axis, int step)
{
    const int phases = program::phaseCount(axis, step);
    const int longer = (axis.taps - 1) % phases + 1;
    return {{{0, longer}, {longer, phases - longer}}};
}

/// Commands come through the port of the constants.
void addCommands(KernelCost& cost, double words, const Hardware& hardware)
{
    Cycles& port = cost.ports[hardware.portOf(program::constantsRegion)];
    port += hardware.reads(program::constantsRegion).stream(4 * words).wire;
    cost.steady = std::max({cost.steady, cost.ports[0], cost.ports[1], words * hardware.wordCycles()});
}

} // namespace

KernelCost estimateWith(const program::Kernel& kernel, const KernelRates& rates, const Hardware& hardware)
{
    const bool sums = program::sumsOverDepth(kernel.arithmetic.kind);
    const int kept = rates.keptJobs();
    KernelCost cost;
    cost.positions = ceilDiv(kernel.size.height, kernel.block.height) * ceilDiv(kernel.size.width, kernel.block.width);
    const int blocksDeep = ceilDiv(kernel.size.depth, kernel.block.depth);
    const bool sharesInput = kept > 0 && blocksDeep > 1;
    std::array<PortLoad, 2> loads;
    forEachBlockClass(kernel.size, kernel.block, [&](Range rows, Range columns, Range channels, double count) {
        const BlockWork work = rates.block(rows, columns, channels.size());
        // Only the first block at each position fetches all its jobs.
        const bool mayBeFirst = channels.size() == std::min(kernel.block.depth, kernel.size.depth);
        const double firstShare = mayBeFirst ? 1.0 / std::max(kernel.size.depth / kernel.block.depth, 1) : 0;
        Transfer inputs = work.inputs(0, false) * firstShare;
        inputs += work.inputs(kept, false) * (1 - firstShare);
        const Cycles fetch = inputs.time + work.secondInput;
        const Cycles alone = steadyCycles(kernel, rates, work, work.inputs(0, false).time + work.secondInput);
        const Cycles steady = sharesInput ? steadyCyclesWithKeptJobs(kernel, rates, work, firstShare) : alone;
        cost.steady += count * steady;
        cost.refetch += sharesInput ? count * (alone - steady) / (blocksDeep - 1) : 0;
        cost.engines += count * std::max({fetch, work.total(&BlockWork::Job::mac), work.output});
        // The stages of any other kernel run at once, but the next kernel may have to wait for a whole block.
        const Cycles drain =
            rates.holdsTwoBlocks() ? std::min(work.total(&BlockWork::Job::macOrWeights), work.outputOrTransfers) : 0;
        cost.latency = std::max(cost.latency, sums ? work.ordinary.input.time + drain : steady / 16);
        loads[hardware.portOf(kernel.ifm.region)].reads += inputs * count;
        for (std::size_t port = 0; port < loads.size(); ++port) {
            loads[port].reads += work.ports[port].reads * count;
            loads[port].writes += work.ports[port].writes * count;
        }
    });
    cost.refetch = std::max(cost.refetch, 0.0);
    cost.ports = {loads[0].busy(), loads[1].busy()};
    cost.steady = std::max({cost.steady, cost.ports[0], cost.ports[1]});
    cost.latency +=
        std::max({rates.inputLatency(), rates.weightLatency(), rates.linkLatency()}) + rates.outputLatency();
    cost.steady += kernel.isInChain() ? exposedLatency * cost.latency : 0;
    return cost;
}

KernelCost estimatePhases(const program::Kernel& largest, const program::Window& window, program::PhaseSteps steps,
                          const Hardware& hardware)
{
    const bool hasWeights = program::hasWeights(largest.arithmetic.kind);
    const KernelRates finishing(largest, {}, hardware);
    KernelCost cost;
    cost.positions =
        ceilDiv(largest.size.height, largest.block.height) * ceilDiv(largest.size.width, largest.block.width);
    std::array<PortLoad, 2> loads;
    const auto addPhases = [&](program::Phase first, int phases) {
        program::Kernel kernel = largest;
        kernel.window = program::windowOfPhase(window, steps, first);
        kernel.arithmetic.keepsSums = true;
        kernel.ofm.region = program::noRegion;
        kernel.scales = {};
        kernel.weights.cores[0].end =
            largest.weights.bytes() * kernel.window.y.taps * kernel.window.x.taps / (window.y.taps * window.x.taps);
        const KernelRates rates(kernel, {}, hardware);
        forEachBlockClass(kernel.size, kernel.block, [&](Range rows, Range columns, Range channels, double blocks) {
            const BlockWork work = rates.block(rows, columns, channels.size());
            const Transfer inputs = work.inputs(0, false);
            const Cycles steady = steadyCycles(kernel, rates, work, inputs.time);
            const Cycles firstFetch = program::sumsOverDepth(kernel.arithmetic.kind) ? work.ordinary.input.time : 0;
            const Cycles latency =
                std::max(firstFetch + rates.inputLatency(), rates.weightLatency()) + rates.outputLatency();
            const double count = blocks * phases;
            // Two kernels are in flight at most, so each must be filled and drained in the time of two.
            cost.steady += count * std::max(steady, (steady + latency) / 2);
            cost.engines += count * std::max(inputs.time, work.total(&BlockWork::Job::mac));
            cost.latency = std::max(cost.latency, latency);
            loads[hardware.portOf(kernel.ifm.region)].reads += inputs * count;
            loads[hardware.portOf(kernel.weights.region)].reads +=
                work.ports[hardware.portOf(kernel.weights.region)].reads * count;
        });
    };
    for (const PhaseClass rows : phaseClassesOf(window.y, steps.rows)) {
        for (const PhaseClass columns : phaseClassesOf(window.x, steps.columns)) {
            if (rows.count * columns.count > 0) {
                addPhases({rows.firstTap, columns.firstTap}, rows.count * columns.count);
            }
        }
    }
    double blocks = 0;
    forEachBlockClass(largest.size, largest.block, [&](Range rows, Range columns, Range channels, double count) {
        const BlockWork work = finishing.block(rows, columns, channels.size());
        // The next block's second phase cannot start until this block has been written.
        cost.steady += count * work.outputOrTransfers;
        const int port = hardware.portOf(largest.ofm.region);
        loads[port].writes += work.ports[port].writes * count;
        blocks += count;
    });
    cost.ports = {loads[0].busy(), loads[1].busy()};
    addCommands(cost, blocks * program::phaseCount(window, steps) * wordsOfPart(hasWeights, hardware.spec()), hardware);
    return cost;
}

int wordsOfPart(bool changesWeights, const ChipSpec& spec)
{
    constexpr int wordsOfPlace = 6;
    constexpr int wordsOfStream = 4;
    return wordsOfPlace + (changesWeights ? wordsOfStream * spec.decoders : 0);
}

KernelCost repeatedForRows(KernelCost row, int rows, const Hardware& hardware)
{
    KernelCost cost = row;
    // Two kernels are in flight at most, so each must be filled and drained in the time of two.
    cost.steady = row.steady + (rows - 1) * std::max(row.steady, (row.steady + row.latency) / 2);
    cost.engines *= rows;
    cost.ports = {row.ports[0] * rows, row.ports[1] * rows};
    cost.positions *= rows;
    cost.refetch *= rows;
    addCommands(cost, (rows - 1) * wordsOfPart(false, hardware.spec()), hardware);
    return cost;
}

} // namespace weir::npu::u85
