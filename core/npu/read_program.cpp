#include "npu/read_program.h"

#include "formats/formats.h"
#include "model/calls.h"
#include "model/limits.h"
#include "model/pte.h"
#include "npu/npu.h"
#include "npu/payload.h"

#include <algorithm>

namespace weir::npu {

using namespace program;

namespace {

/// Refuses what would make nonsense of a timeline: a kernel without an input, or one larger than any memory.
Result<> checkPlausible(const Command& command, Bytes largestMemory)
{
    const auto* kernel = std::get_if<Kernel>(&command.action);
    if (kernel == nullptr) {
        return {};
    }
    const Window& window = kernel->window;
    if (window.y.inputSize(kernel->size.height) < 1 || window.x.inputSize(kernel->size.width) < 1) {
        return fail("word {}: the kernel's padding leaves it no input", command.words.end - 1);
    }
    if (kernel->size.elements() > largestMemory) {
        return fail("word {}: the kernel's output is larger than the arena", command.words.end - 1);
    }
    return {};
}

/// More than the steps that timing it takes: one for each job of each block, and for each piece of the window there.
double timingStepsOf(const Command& command)
{
    const auto* kernel = std::get_if<Kernel>(&command.action);
    if (kernel == nullptr) {
        return 0;
    }
    const double blocks = 1.0 * ceilDiv(kernel->size.height, kernel->block.height) *
                          ceilDiv(kernel->size.width, kernel->block.width) *
                          ceilDiv(kernel->size.depth, kernel->block.depth);
    const int jobs = sumsOverDepth(kernel->arithmetic.kind) ? ceilDiv(kernel->ifmDepth, brickDepth) : 1;
    const int pieces = (kernel->window.y.taps + kernel->window.x.taps) / 4;
    return blocks * (jobs + pieces);
}

std::int64_t commandsIn(const Payload& payload)
{
    return makeNpu({.accelerator = payload.accelerator})->countCommands(payload.words);
}

Result<> readStream(const Model& compiled, BlobView bytes, Segment& segment, Program& program, bool isFirst)
{
    Result<Payload> payload = readPayload(bytes);
    if (!payload) {
        return fail(payload.error());
    }
    if (!isFirst && payload->accelerator != program.accelerator) {
        return fail("it was compiled for another accelerator than the operators before it");
    }
    if (!isFirst && payload->separateIo != program.separateIo) {
        return fail("it and the operators before it disagree on whether the I/O regions are separate");
    }
    program.accelerator = payload->accelerator;
    program.separateIo = payload->separateIo;
    DecodedStream stream = makeNpu({.accelerator = payload->accelerator})->decode(payload->words);
    if (compiled.ptePart) {
        program.cacheBytes = std::max(program.cacheBytes, cacheBytesReachedBy(stream.commands));
    }
    Bytes largestMemory = std::max(program.arenaBytes, program.cacheBytes);
    for (const TensorId output : segment.outputs) {
        largestMemory = std::max(largestMemory, program.separateIo ? compiled.tensors[output].bytes() : 0);
    }
    for (const StreamFault& fault : stream.faults) {
        if (fault.kind == StreamFault::Kind::Format) {
            return fail("word {}: {}", fault.word, fault.detail);
        }
    }
    constexpr double mostTimingSteps = 0x1p30;
    double timingSteps = 0;
    for (const Command& command : stream.commands) {
        if (Result<> plausible = checkPlausible(command, largestMemory); !plausible) {
            return plausible;
        }
        timingSteps += timingStepsOf(command);
        if (timingSteps > mostTimingSteps) {
            return fail("word {}: the kernels up to here have too many blocks to be timed", command.words.end - 1);
        }
    }
    segment.commands = std::move(stream.commands);
    segment.words = std::move(payload->words);
    return {};
}

bool addresses(const Command& command, int region)
{
    if (const auto* dma = std::get_if<Dma>(&command.action)) {
        return dma->sourceRegion == region || dma->destinationRegion == region ||
               (dma->isIndexed() && dma->indices.region == region);
    }
    const auto* kernel = std::get_if<Kernel>(&command.action);
    const auto holds = [&](const auto& ranges) { return ranges.region == region && ranges.bytes() > 0; };
    return kernel != nullptr &&
           (kernel->ifm.region == region || kernel->ofm.region == region ||
            (kernel->readsIfm2() && kernel->ifm2.region == region) || holds(kernel->weights) || holds(kernel->scales));
}

/// A region that the file has only so that its base is not null is no part of the program.
void dropPlaceholders(Program& program)
{
    const auto isPlaceholder = [&](int region, Bytes size) {
        return size == formats::placeholderBytes && std::ranges::none_of(program.segments, [&](const Segment& segment) {
                   return std::ranges::any_of(segment.commands,
                                              [&](const Command& command) { return addresses(command, region); });
               });
    };
    if (isPlaceholder(cacheRegion, program.cacheBytes)) {
        program.cacheBytes = 0;
    }
    // Otherwise the CPU's tensors may lie there.
    if (program.separateIo && isPlaceholder(arenaRegion, program.arenaBytes)) {
        program.arenaBytes = 0;
    }
    Bytes constantBytes = 0;
    for (const Segment& segment : program.segments) {
        constantBytes = std::max<Bytes>(constantBytes, segment.constants ? std::ssize(*segment.constants) : 0);
    }
    if (isPlaceholder(constantsRegion, constantBytes)) {
        const SharedBlob nothing = share({});
        for (Segment& segment : program.segments) {
            segment.constants = segment.onCpu() ? nullptr : nothing;
        }
    }
}

/// Addresses are linear within a tile, so the highest is at a corner of one. A partly used brick counts in full.
Bytes endOfMap(const FeatureMap& map, Extent size)
{
    const int depth = map.layout == Layout::Bricks ? roundUp(size.depth, brickDepth) : size.depth;
    Bytes end = 0;
    for (const int y : {0, map.height0 - 1, map.height0, map.height1 - 1, map.height1, size.height - 1}) {
        for (const int x : {0, map.width0 - 1, map.width0, size.width - 1}) {
            if (y >= 0 && y < size.height && x >= 0 && x < size.width) {
                end = std::max(end, map.addressOf(y, x, depth - 1) + bytesOf(map.type));
            }
        }
    }
    return end;
}

} // namespace

Bytes cacheBytesReachedBy(const std::vector<Command>& commands)
{
    Bytes end = 0;
    const auto reach = [&](int region, Bytes address) { end = region == cacheRegion ? std::max(end, address) : end; };
    for (const Command& command : commands) {
        if (const auto* dma = std::get_if<Dma>(&command.action)) {
            for (const RunGrid& runs : {dma->sourceRuns(), dma->destinationRuns(), dma->indexRuns()}) {
                reach(runs.region, runs.hull().empty() ? 0 : runs.hull().end);
            }
        } else if (const auto* kernel = std::get_if<Kernel>(&command.action)) {
            reach(kernel->ifm.region, kernel->readsIfm() ? endOfMap(kernel->ifm, kernel->ifmSize()) : 0);
            reach(kernel->ifm2.region, kernel->readsIfm2() ? endOfMap(kernel->ifm2, kernel->ifm2Size()) : 0);
            reach(kernel->ofm.region, endOfMap(kernel->ofm, kernel->ofmSize()));
            kernel->forEachWeightRange([&](int region, ByteRange bytes) { reach(region, bytes.end); });
        }
    }
    return roundUp(std::min(end, limits::tensorElements), alignment);
}

std::string streamPhrase(const Model& compiled, OperatorId id)
{
    return compiled.ptePart ? fmt::format("delegate {}", compiled.ptePart->callOf(id).delegate)
                            : fmt::format("the ethos-u operator #{}", indexOf(id));
}

Result<> checkStreamsAreReadable(const formats::Package& package)
{
    constexpr Bytes mostBytes = Bytes{1} << 26;
    constexpr std::int64_t mostCommands = 1'000'000;
    std::vector<BlobView> payloads;
    Bytes bytes = 0;
    for (const formats::PackageStep& step : package.steps) {
        if (step.payload) {
            bytes += std::ssize(payloads.emplace_back(*step.payload));
        }
    }
    std::int64_t commands = 0;
    // A command takes at least a word, so ordinary streams need not be counted.
    if (bytes > 4 * mostCommands && bytes <= mostBytes) {
        for (const BlobView payload : payloads) {
            commands += readPayload(payload).map(commandsIn).value_or(0);
        }
    }
    if (bytes > mostBytes || commands > mostCommands) {
        return fail("The model's command streams are too long: Weir reads up to {} operations in {}.",
                    formatCount(mostCommands), formatBytes(mostBytes));
    }
    return {};
}

Result<Program> readProgram(const formats::Package& package, const Model& model)
{
    if (const Result<> readable = checkStreamsAreReadable(package); !readable) {
        return fail(readable.error());
    }
    Program program{.arenaBytes = package.arenaBytes, .cacheBytes = package.fastBytes, .offsets = package.offsets};
    bool isFirst = true;
    for (const CallEvent& event : callOrderOf(model)) {
        if (event.kind != CallEvent::Kind::Operator) {
            continue;
        }
        const formats::PackageStep& step = package.steps[indexOf(event.op)];
        Segment segment{.cpuOperator = step.cpuOperator,
                        .constants = step.constants,
                        .inputs = step.inputs,
                        .outputs = step.outputs,
                        .subgraph = event.subgraph,
                        .fileOperator = indexOf(event.op)};
        if (!segment.onCpu()) {
            if (const Result<> read = readStream(model, *step.payload, segment, program, isFirst); !read) {
                return fail("Cannot read {}: {}.", streamPhrase(model, event.op), read.error().message);
            }
            isFirst = false;
        }
        program.segments.push_back(std::move(segment));
    }
    dropPlaceholders(program);
    return program;
}

Result<Program> readProgram(const Model& compiled)
{
    return formats::readPackage(compiled).and_then(
        [&](const formats::Package& package) { return readProgram(package, compiled); });
}

} // namespace weir::npu
