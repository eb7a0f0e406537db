#include "lower/passes/moves_to_kernels.h"

#include "lower/kernels/resizing.h"
#include "lower/kernels/tables.h"
#include "lower/passes/passes.h"
#include "lower/passes/pixel_grids.h"

#include <algorithm>

// A move becomes the first of these that suits it: a DMA, if it copies a whole value as it is; a copy that
// transposes or reverses its output; convolutions, if it shuffles nearby bytes; kernels that broadcast, if it repeats
// its source often; or else 1x1 averages over its loop nest.
namespace weir::lower {
namespace {

/// Up to this many kernels may repeat the source. Beyond it, one that broadcasts is better, though slower per byte.
constexpr std::int64_t mostRepeatingKernels = 8;
/// Up to this many, both ways are weighed.
constexpr std::int64_t mostRepeatingKernelsToWeigh = 32;

/// Sees each element as several, if the hardware copies none so wide.
Move narrowed(Move move, int widest)
{
    if (move.elementBytes > widest) {
        move.nest.push_back({move.elementBytes / widest, {widest, widest}});
        move.nest = simplified(std::move(move.nest), Output);
        move.elementBytes = widest;
    }
    return move;
}

/// Points a kernel's input at a constant that repeats one element. Rows overlap, and pixels too unless that would
/// make the runs short, so the constant stays small.
void readUniform(WorkingGraph& graph, Compute& kernel, const Blob& element)
{
    constexpr int burstsInRow = 4;
    View& input = kernel.input();
    const int bytes = program::bytesOf(input.type);
    const int burstBytes = graph.capabilities.granularity.burstBytes;
    const int pixelBytes = kernel.output.size.depth * bytes;
    input.size = kernel.output.size;
    if (pixelBytes < burstBytes && input.size.width == 1) {
        const int width = largestDivisor(input.size.height, burstsInRow * burstBytes / pixelBytes);
        const bool fillsBurst = width * pixelBytes >= burstBytes;
        setPixelGrid(kernel, fillsBurst ? Extent{input.size.height / width, width} : Extent{1, input.size.height});
    }
    input.offset = 0;
    input.strideY = std::ssize(element);
    input.strideX = pixelBytes < burstBytes ? pixelBytes : input.strideY;
    Blob content((input.size.height - 1) * input.strideY + (input.size.width - 1) * input.strideX +
                 input.size.depth * bytes);
    graph.sizeGuard.countBytes(std::ssize(content));
    for (std::size_t i = 0; i < content.size(); ++i) {
        content[i] = element[i % element.size()];
    }
    input.value = graph.addConstant(share(std::move(content)));
}

/// Turns a kernel that adds a lone pixel to zeros into a resize. False unless the graph takes that way.
bool repeatByResize(WorkingGraph& graph, const Move& move, Compute& kernel)
{
    const View source = kernel.inputs.back();
    const Extent size = kernel.output.size;
    if (!graph.capabilities.has(program::KernelKind::ResizeNearest) || !move.isPlain() || move.elementBytes > 2 ||
        source.size != Extent{1, 1, size.depth} || !graph.takes(Alternative::RepeatingResize, size.elements())) {
        return false;
    }
    kernel.arithmetic = nearestResize().kernel({source.type}, {source.type}).arithmetic;
    kernel.inputs = {source};
    kernel.window.resizeY = graph::partOf({}, {0, size.height});
    kernel.window.resizeX = graph::partOf({}, {0, size.width});
    return true;
}

/// The source is the second operand of an ADD to zeros, where it can be broadcast.
std::vector<Compute> broadcastingKernels(WorkingGraph& graph, const Move& move, Compute kernel)
{
    const int bytes = move.elementBytes;
    const SharedBlob source = graph.values[move.source].constant;
    const bool isFill = source && std::ssize(*source) == bytes;
    LoopNest nest = move.nest;
    for (Loop& axis : nest) {
        axis.strides = {axis.strides[Output], std::abs(axis.strides[Output]), axis.strides[Input]};
    }
    if (!isFill) {
        kernel.arithmetic.kind = program::KernelKind::Add;
        kernel.inputs.push_back(kernel.input());
    }
    std::vector<Compute> kernels = kernelsOf(tilingOf(graph.capabilities, nest, {bytes, bytes, bytes}), kernel);
    for (Compute& each : kernels) {
        if (isFill || !repeatByResize(graph, move, each)) {
            readUniform(graph, each, isFill ? *source : Blob(bytes));
        }
    }
    return kernels;
}

/// The boxes of a copy whose depth is what lies side by side in the source, and does not in the destination.
std::optional<Tiling> rearrangingTilingOf(const Capabilities& capabilities, const Move& move, bool mergesAxes)
{
    const int bytes = move.elementBytes;
    LoopNest rest = mergesAxes || move.nest.size() > 3 ? simplified(move.nest, Input) : move.nest;
    const auto takeRunOf = [&](OperandRole role) {
        const auto axis =
            std::ranges::find_if(rest, [&](const Loop& one) { return one.size > 1 && one.strides[role] == bytes; });
        std::optional<Loop> run;
        if (axis != rest.end()) {
            run = *axis;
            rest.erase(axis);
        }
        return run;
    };
    const auto repeats = [](const Loop& axis) { return axis.strides[Input] == 0; };
    const std::optional<Loop> depth = takeRunOf(Input);
    if (!capabilities.rearrangesOutputs() || bytes > 4 || !depth || std::ranges::any_of(rest, repeats)) {
        return std::nullopt;
    }
    const std::optional<Loop> columns = takeRunOf(Output);
    if (columns ? depth->strides[Output] < 0 : depth->strides[Output] != -bytes) {
        return std::nullopt;
    }
    Tiling tiling = tilingOf(capabilities, rest, {-1, -1, -1});
    tiling.depth = *depth;
    if (columns) {
        if (tiling.x.size > tiling.y.size) {
            std::swap(tiling.x, tiling.y);
        }
        tiling.loops.push_back(std::exchange(tiling.x, *columns));
    }
    return tiling;
}

/// None unless the NPU can store the move's bytes as a copy makes them, and that is the best way.
std::vector<Compute> rearrangingKernels(WorkingGraph& graph, const Move& move, bool mayShuffle)
{
    const Capabilities& capabilities = graph.capabilities;
    // With shorter runs, a shuffle of a large tensor is faster, or its neighbours' weights can do it.
    constexpr int shortestRun = 8;
    constexpr Bytes fewestToShuffle = 4096;
    constexpr std::int64_t mostKernelsToSpare = 16;
    std::optional<Tiling> tiling = rearrangingTilingOf(capabilities, move, false);
    const int bytes = move.elementBytes;
    if (!tiling || tiling->kernels() > std::max(mostKernelsToSpare,
                                                tilingOf(capabilities, move.nest, {bytes, bytes, bytes}).kernels())) {
        return {};
    }
    const bool hasShortRuns =
        tiling->depth.size < shortestRun || (tiling->depth.strides[Output] > 0 && tiling->x.size < shortestRun);
    const bool shuffles = hasShortRuns && mayShuffle && move.bytes() >= fewestToShuffle &&
                          bytes <= capabilities.maxCopiedBytes && !shufflingKernels(capabilities, move).empty();
    const std::optional<Tiling> merged = rearrangingTilingOf(capabilities, move, true);
    const bool lengthensRuns = merged && merged->depth.size > tiling->depth.size &&
                               tiling->depth.size * bytes < capabilities.granularity.burstBytes;
    if ((shuffles || lengthensRuns) && graph.takes(Alternative::TransposedStores, move.bytes())) {
        tiling = lengthensRuns ? merged : tiling;
    } else if (shuffles) {
        return {};
    }
    Compute kernel = copyingKernel(move, rescale());
    kernel.output.strideC = tiling->depth.strides[Output];
    return kernelsOf(*tiling, kernel);
}

/// A shuffle also reads the bytes between those that it needs, so they must have been written.
std::vector<Compute> kernelsFor(WorkingGraph& graph, const Move& given, bool isSourceComplete)
{
    if (auto kernels = rearrangingKernels(graph, given, isSourceComplete); !kernels.empty()) {
        return kernels;
    }
    if (graph.transposesInTiles ||
        (gainsByTiles(graph.capabilities, given) && graph.takes(Alternative::TiledTransposes, given.bytes()))) {
        if (const std::vector<Move> parts = partsForTiles(given); parts.size() > 1) {
            std::vector<Compute> kernels = kernelsFor(graph, parts.front(), isSourceComplete);
            std::ranges::move(kernelsFor(graph, parts.back(), isSourceComplete), std::back_inserter(kernels));
            return kernels;
        }
        if (auto kernels = transposingKernels(graph, given); !kernels.empty()) {
            return kernels;
        }
    }
    const Move move = narrowed(given, graph.capabilities.maxCopiedBytes);
    const int bytes = move.elementBytes;
    const Tiling tiling = tilingOf(graph.capabilities, move.nest, {bytes, bytes, bytes});
    const bool repeats = std::ranges::any_of(tiling.loops, [](const Loop& axis) { return axis.strides[Input] == 0; });
    const bool isFill = repeats && graph.values[move.source].bytes == bytes;
    const bool broadcasts =
        isFill ||
        (repeats && tiling.kernels() > mostRepeatingKernels &&
         (tiling.kernels() > mostRepeatingKernelsToWeigh || !graph.takes(Alternative::RepeatedCopies, move.bytes())));
    if (auto kernels =
            isFill || !isSourceComplete ? std::vector<Compute>() : shufflingKernels(graph.capabilities, move);
        !kernels.empty()) {
        return kernels;
    }
    Compute kernel = copyingKernel(move, rescale());
    if (move.kernel && !broadcasts && !(move.map && !kernel.table)) {
        kernel = *move.kernel;
        placeAtEnds(kernel, move);
    }
    if (broadcasts) {
        return broadcastingKernels(graph, move, kernel);
    }
    std::vector<Compute> kernels = kernelsOf(tiling, kernel);
    for (Compute& each : kernels) {
        if (each.inputs.size() > 1 && !each.arithmetic.scalar) {
            each.inputs[1] = each.input();
        }
    }
    return kernels;
}

} // namespace

void placeAtEnds(Compute& kernel, const Move& move)
{
    kernel.input().value = move.source;
    kernel.input().offset = move.sourceOffset;
    kernel.output.value = move.destination;
    kernel.output.offset = move.destinationOffset;
}

Compute copyingKernel(const Move& move, const KernelSpec& spec)
{
    using enum program::ElementType;
    const ElementFormat format{move.elementBytes == 4   ? Int32
                               : move.elementBytes == 2 ? Int16
                               : move.isUnsigned        ? UInt8
                                                        : Int8,
                               0};
    Compute kernel = spec.kernel(format, format);
    if (move.map) {
        setOutputMap(kernel, *move.map);
    } else if (move.kernel) {
        kernel.arithmetic.activation = move.kernel->arithmetic.activation;
        kernel.table = move.kernel->table;
    }
    placeAtEnds(kernel, move);
    return kernel;
}

void movesToKernels(WorkingGraph& graph, const Task& task)
{
    const IdVector<ValueId, Uses> uses = usesOf(graph);
    std::vector<WorkingOperation> operations;
    operations.reserve(graph.operations.size() + graph.operations.size() / 4);
    for (int index = 0; index < std::ssize(graph.operations); ++index) {
        task.checkpoint();
        WorkingOperation& operation = graph.operations[index];
        const Move* move = std::get_if<Move>(&operation.work);
        if (!move || (move->isPlain() && graph.keepsPlaces(*move))) {
            operations.push_back(std::move(operation));
            continue;
        }
        const std::vector<int>& writers = uses[move->source].writers;

        for (Compute& kernel : kernelsFor(graph, *move, writers.empty() || writers.back() < index)) {
            graph.sizeGuard.countKernel(kernel);
            operations.push_back({std::move(kernel), operation.operators});
        }
    }
    graph.operations = std::move(operations);
}

} // namespace weir::lower
