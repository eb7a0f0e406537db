#include "verify/compute/stream_simulator.h"

#include "base/require.h"
#include "verify/common/simulation_work.h"

#include <cstring>

namespace weir::verify {
namespace {

constexpr UnconfirmedBehaviour accumulatorHeadroom{
    "accumulator-headroom", "A convolution's weights are so large that some input overflows its accumulators."};
constexpr UnconfirmedBehaviour indexOutOfRange{
    "index-out-of-range", "On these inputs, an index of a DMA is out of range, and its run is taken to be skipped.",
    true};
constexpr UnconfirmedBehaviour unspecifiedFlag{"unspecified-flag",
                                               "A branch goes by a kernel that did not store just one element."};

/// They let a table in a wrong slot be read.
constexpr Bytes spareShramBytes = 2048;

/// What a loop is charged besides its commands' own work. So one that does nothing ends after 100,000 turns.
constexpr double workPerTurn = mostSimulationWork / 100'000;
constexpr double workPerCommand = 10'000;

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

} // namespace

void noteHeadroom(const program::Kernel& kernel, const PackedWeights& weights, int accumulatorBits, FindingsLog& log,
                  bool isAllowed)
{
    if (largestSumOf(kernel, weights) >> (accumulatorBits - 1) != 0) {
        log.use({accumulatorHeadroom.name, accumulatorHeadroom.description, isAllowed});
    }
}

TrackedMemory& StreamSimulator::memoryOf(int region)
{
    switch (stream().spaceOf(region)) {
    case AddressSpace::Constants: return m_constants;
    case AddressSpace::Cache: return m_run->memories.cache;
    case AddressSpace::Shram: return m_shram;
    case AddressSpace::Inputs: return m_run->memories.inputs;
    case AddressSpace::Outputs: return m_run->memories.outputs;
    default: return m_run->memories.arena;
    }
}

void StreamSimulator::reportUnwritten(std::string_view what, int region, std::optional<Bytes> address) const
{
    if (address) {
        log().violation("unwritten-read", "The command reads its {} from byte {} of {}, which holds nothing.", what,
                        *address, spaceName(stream().spaceOf(region)));
    }
}

BlobView StreamSimulator::fetch(std::string_view what, int region, ByteRange bytes)
{
    if (bytes.empty()) {
        return {};
    }
    const TrackedMemory& memory = memoryOf(region);
    reportUnwritten(what, region, memory.firstUnwritten(bytes));
    return memory.view(bytes);
}

void StreamSimulator::observe(const DenseTensor& tensor, program::ElementType type, bool isOutput) const
{
    if (m_run->observer) {
        m_run->observer({stream().segment, m_run->word, tensor, type, isOutput});
    }
}

void StreamSimulator::prepareInput(DenseTensor& tensor, int zeroPoint, program::Upscale upscale)
{
    if (zeroPoint != 0) {
        for (std::int32_t& value : tensor.values) {
            value =
                static_cast<std::int32_t>(static_cast<std::uint32_t>(value) - static_cast<std::uint32_t>(zeroPoint));
        }
    }
    if (upscale != program::Upscale::None) {
        tensor = upscaled(tensor, upscale);
    }
}

void StreamSimulator::runDma(const program::Dma& dma)
{
    using Side = program::DmaIndices::Side;
    if (dma.bytes() == 0) {
        return;
    }
    const TrackedMemory& source = memoryOf(dma.sourceRegion);
    TrackedMemory& destination = memoryOf(dma.destinationRegion);
    const bool isWatched = m_run->observer && dma.isIndexed();
    DenseTensor indices{{dma.planes.count, 1, dma.runs.count}};
    DenseTensor moved{{dma.planes.count, dma.runs.count, static_cast<int>(dma.length)}};
    for (int plane = 0; plane < dma.planes.count; ++plane) {
        task().checkpoint();
        for (int run = 0; run < dma.runs.count; ++run) {
            std::int32_t index = 0;
            if (dma.isIndexed()) {
                const Bytes at = dma.indices.address + plane * dma.indices.planeStride + Bytes{sizeof index} * run;
                std::memcpy(&index, fetch("indices", dma.indices.region, {at, at + Bytes{sizeof index}}).data(),
                            sizeof index);
            }
            if (index < 0 || index > dma.indices.largest) {
                log().use(indexOutOfRange);
                if (dma.indices.side == Side::Source) {
                    // What is then read there is the fault of the inputs, and breaks no rule.
                    const Bytes skipped =
                        dma.destination + plane * dma.planes.destinationStride + run * dma.runs.destinationStride;
                    const BlobView stale = destination.view({skipped, skipped + dma.length});
                    destination.write(skipped, Blob(stale.begin(), stale.end()));
                }
                continue;
            }
            const Bytes from = dma.source + plane * dma.planes.sourceStride +
                               (dma.indices.side == Side::Source ? index : run) * dma.runs.sourceStride;
            const Bytes to = dma.destination + plane * dma.planes.destinationStride +
                             (dma.indices.side == Side::Destination ? index : run) * dma.runs.destinationStride;
            destination.copy(to, source, {from, from + dma.length});
            if (isWatched) {
                const BlobView bytes = destination.view({to, to + dma.length});
                indices.values.push_back(index);
                moved.values.insert(moved.values.end(), bytes.begin(), bytes.end());
            }
        }
    }
    if (isWatched && std::ssize(moved.values) == moved.size.elements()) {
        observe(indices, program::ElementType::Int32, false);
        observe(moved, program::ElementType::UInt8, true);
    }
}

bool StreamSimulator::isTaken(const program::Branch& branch) const
{
    if (branch.isConditional && !m_flag) {
        log().use(unspecifiedFlag);
    }
    return !branch.isConditional || m_flag.value_or(false);
}

bool StreamSimulator::run(const CommandStream& stream, RegionMemories& memories, FindingsLog& log,
                          const OperandObserver& observer, const std::function<void(double)>& progress,
                          const Task& task)
{
    if (m_constantsSource != stream.constants) {
        m_constants = TrackedMemory(*stream.constants);
        m_constantsSource = stream.constants;
    }
    // Another model may use the NPU between two operators.
    m_shram = TrackedMemory(stream.sizeOf(AddressSpace::Shram) + spareShramBytes);
    m_flag.reset();
    m_run.emplace(StreamRun{stream, memories, log, observer, task});
    startStream();

    const std::vector<program::Command>& commands = stream.commands;
    double repeatedWork = 0; // All from the first backward branch on. The rest was weighed before the run.
    for (auto next = commands.begin(); next != commands.end();) {
        progress(static_cast<double>(next - commands.begin()) / static_cast<double>(commands.size()));
        const program::Command& command = *next++;
        m_run->word = wordOf(command);
        log.moveTo(stream.segment, m_run->word);
        repeatedWork += repeatedWork > 0 ? workPerCommand + simulationWorkOf(command.action).work : 0;
        require(repeatedWork <= mostSimulationWork,
                "The model is too large to simulate: a loop in the stream of operator #{} does not end in time.",
                stream.segment);
        if (const auto* kernel = std::get_if<program::Kernel>(&command.action)) {
            if (!runKernel(*kernel)) {
                return false;
            }
        } else if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
            runDma(*dma);
        } else if (const auto* branch = std::get_if<program::Branch>(&command.action); branch && isTaken(*branch)) {
            repeatedWork += branch->targetWord <= m_run->word ? workPerTurn : 0;
            next = std::ranges::lower_bound(commands, branch->targetWord, {}, wordOf);
        }
    }
    return true;
}

} // namespace weir::verify
