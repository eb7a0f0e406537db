#include "lower/rewrites/moves.h"

#include "lower/rewrites/rewrites.h"
#include "lower/tables.h"

#include <algorithm>

namespace weir::lower {
namespace {

/// Up to this many kernels may repeat the source. Beyond it, one that broadcasts is better, though slower per byte.
constexpr std::int64_t mostRepeatingKernels = 8;

/// The hardware copies nothing wider than int16.
Move narrowed(Move move)
{
    if (move.elementBytes > 2) {
        move.lattice.push_back({move.elementBytes / 2, {2, 2}});
        move.lattice = simplified(std::move(move.lattice), Output);
        move.elementBytes = 2;
    }
    return move;
}

/// Points a kernel's input at a constant that repeats one element. Rows overlap, and pixels too unless that would
/// make the runs short, so the constant stays small.
void readUniform(Draft& draft, Compute& kernel, const Blob& element)
{
    View& input = kernel.input;
    const int bytes = program::bytesOf(input.type);
    input.size = kernel.output.size;
    input.offset = 0;
    input.strideY = std::ssize(element);
    input.strideX = input.size.depth * bytes < 32 ? input.size.depth * bytes : input.strideY;
    Blob content((input.size.height - 1) * input.strideY + (input.size.width - 1) * input.strideX +
                 input.size.depth * bytes);
    draft.allowance.spendBytes(std::ssize(content));
    for (std::size_t i = 0; i < content.size(); ++i) {
        content[i] = element[i % element.size()];
    }
    input.value = draft.addConstant(share(std::move(content)));
}

/// The source is the second operand of an ADD to zeros, where it can be broadcast.
std::vector<Compute> broadcastingKernels(Draft& draft, const Move& move, Compute kernel)
{
    const int bytes = move.elementBytes;
    const SharedBlob source = draft.values[move.source].constant;
    const bool isFill = source && std::ssize(*source) == bytes;
    Lattice lattice = move.lattice;
    for (JointAxis& axis : lattice) {
        axis.strides = {axis.strides[Output], std::abs(axis.strides[Output]), axis.strides[Input]};
    }
    if (!isFill) {
        kernel.arithmetic.kind = program::KernelKind::Add;
        kernel.secondInput = kernel.input;
    }
    std::vector<Compute> kernels = kernelsOf(tilingOf(lattice, {bytes, bytes, bytes}), kernel);
    for (Compute& each : kernels) {
        readUniform(draft, each, isFill ? *source : Blob(bytes));
    }
    return kernels;
}

/// A shuffle also reads the bytes between those that it needs, so they must have been written.
std::vector<Compute> kernelsFor(Draft& draft, const Move& move, bool isSourceComplete)
{
    const int bytes = move.elementBytes;
    const Tiling tiling = tilingOf(move.lattice, {bytes, bytes, bytes});
    const bool repeats =
        std::ranges::any_of(tiling.loops, [](const JointAxis& axis) { return axis.strides[Input] == 0; });
    const bool isFill = repeats && draft.values[move.source].bytes == bytes;
    const bool broadcasts = isFill || (repeats && tiling.kernels() > mostRepeatingKernels);
    if (auto kernels = isFill || !isSourceComplete ? std::vector<Compute>() : shufflingKernels(move);
        !kernels.empty()) {
        return kernels;
    }
    Compute kernel = copyingKernel(move, rescale());
    if (move.kernel && !broadcasts && !(move.map && !kernel.table)) {
        kernel = *move.kernel;
        placeAtEnds(kernel, move);
    }
    return broadcasts ? broadcastingKernels(draft, move, kernel) : kernelsOf(tiling, kernel);
}

} // namespace

void placeAtEnds(Compute& kernel, const Move& move)
{
    kernel.input.value = move.source;
    kernel.input.offset = move.sourceOffset;
    kernel.output.value = move.destination;
    kernel.output.offset = move.destinationOffset;
}

Compute copyingKernel(const Move& move, const Formula& formula)
{
    using enum program::ElementType;
    const Format format{move.elementBytes == 2 ? Int16 : move.isUnsigned ? UInt8 : Int8, 0};
    Compute kernel = formula.kernel(format, format);
    if (move.map) {
        setOutputMap(kernel, *move.map);
    } else if (move.kernel) {
        kernel.arithmetic.activation = move.kernel->arithmetic.activation;
    }
    placeAtEnds(kernel, move);
    return kernel;
}

void movesToKernels(Draft& draft, const Task& task)
{
    const IdVector<ValueId, Uses> uses = usesOf(draft);
    std::vector<Step> steps;
    for (int index = 0; index < std::ssize(draft.steps); ++index) {
        task.checkpoint();
        Step& step = draft.steps[index];
        const Move* move = std::get_if<Move>(&step.work);
        if (!move || (move->isPlain() && draft.keepsPlaces(*move))) {
            steps.push_back(std::move(step));
            continue;
        }
        const std::vector<int>& writers = uses[move->source].writers;
        for (Compute& kernel : kernelsFor(draft, narrowed(*move), writers.empty() || writers.back() < index)) {
            draft.allowance.spendOn(kernel);
            steps.push_back({std::move(kernel), step.operators});
        }
    }
    draft.steps = std::move(steps);
}

} // namespace weir::lower
