#include "verify/dataflow/operand_parts.h"

namespace weir::verify {
namespace {

/// `first` is the part's row, column and channel within the whole.
OperandPart partOf(const ContentView& whole, std::array<std::int64_t, 3> first, const program::FeatureMap& map,
                   Extent size, bool isTransposed)
{
    const Bytes strideC = whole.strideC.value_or(program::bytesOf(map.type));
    return {whole.content,
            whole.offset + first[0] * whole.strideY + first[1] * whole.strideX + first[2] * strideC,
            {isTransposed ? whole.strideX : whole.strideY, isTransposed ? whole.strideY : whole.strideX, strideC},
            size};
}

int firstInputUnder(int output, const program::WindowAxis& axis, program::Upscale upscale)
{
    return std::max(output * axis.stride - axis.padBefore, 0) / (upscale == program::Upscale::None ? 1 : 2);
}

/// The first input that is not padding, of those that a phase takes for the outputs from this one.
int firstInputOfPhase(int output, const program::WindowAxis& axis, int step, int firstTap)
{
    int input = output * axis.stride - axis.padBefore + firstTap * axis.dilation;
    while (input < 0) {
        input += step;
    }
    return input;
}

/// A part of a resize starts at a whole input, and has the rest of its first output's position as its offset.
std::optional<std::int64_t> firstInputUnder(int output, const program::ResizeAxis& whole,
                                            const program::ResizeAxis& part)
{
    const std::int64_t position = std::int64_t{output} * whole.step + whole.offset - part.offset;
    if (part.denominator != whole.denominator || part.step != whole.step || position % whole.denominator != 0) {
        return std::nullopt;
    }
    return position / whole.denominator;
}

} // namespace

bool OperandPart::isSameAs(const OperandPart& other) const
{
    const auto agree = [&](int length, std::size_t axis) {
        return length == 1 || strides[axis] == other.strides[axis];
    };
    return content == other.content && offset == other.offset && size == other.size && agree(size.height, 0) &&
           agree(size.width, 1) && agree(size.depth, 2);
}

std::optional<OperandPart> ifmPartOf(const program::Kernel& kernel, const ExpectedOperation& operation,
                                     const ExpectedCommand& command)
{
    const ContentView& whole = command.swapsInputs ? operation.secondInput : operation.input;
    const program::Window& window = operation.window;
    const bool takesAllChannels = program::sumsOverDepth(kernel.arithmetic.kind) || kernel.ifmBroadcast.channels;
    const int channel = takesAllChannels ? 0 : command.channel;
    if (const program::PhaseSteps steps = command.steps; steps.takesApart()) {
        OperandPart part =
            partOf(whole,
                   {firstInputOfPhase(command.row, window.y, steps.rows, command.phase.row),
                    firstInputOfPhase(command.column, window.x, steps.columns, command.phase.column), channel},
                   kernel.ifm, kernel.ifmSize(), false);
        part.strides[0] *= steps.rows;
        part.strides[1] *= steps.columns;
        return part;
    }
    if (!program::isResize(kernel.arithmetic.kind)) {
        return partOf(whole,
                      {firstInputUnder(command.row, window.y, window.upscale),
                       firstInputUnder(command.column, window.x, window.upscale), channel},
                      kernel.ifm, kernel.ifmSize(), command.isTransposed);
    }
    const program::ResizeAxis& rows = kernel.window.resizeY;
    const program::ResizeAxis& columns = kernel.window.resizeX;
    const auto row = firstInputUnder(command.row, window.resizeY, command.isTransposed ? columns : rows);
    const auto column = firstInputUnder(command.column, window.resizeX, command.isTransposed ? rows : columns);
    if (!row || !column) {
        return std::nullopt;
    }
    // The registers may give more input than is reached.
    const Extent reached = {rows.inputsUnder({0, kernel.size.height}).end,
                            columns.inputsUnder({0, kernel.size.width}).end, kernel.ifmDepth};
    return partOf(whole, {*row, *column, channel}, kernel.ifm, reached, command.isTransposed);
}

OperandPart ifm2PartOf(const program::Kernel& kernel, const ExpectedOperation& operation,
                       const ExpectedCommand& command)
{
    const ContentView& whole = command.swapsInputs ? operation.input : operation.secondInput;
    if (kernel.arithmetic.kind == program::KernelKind::MatrixProduct) {
        return partOf(whole, {0, command.channel, 0}, kernel.ifm2, kernel.ifm2Size(), false);
    }
    return partOf(whole, {command.row, command.column, kernel.broadcast.channels ? 0 : command.channel}, kernel.ifm2,
                  kernel.ifm2Size(), command.isTransposed);
}

OperandPart resultPartOf(const program::Kernel& kernel, const ExpectedOperation& operation,
                         const ExpectedCommand& command)
{
    return partOf(operation.output, {command.row, command.column, command.channel}, kernel.ofm, kernel.size,
                  command.isTransposed);
}

OperandPart asStored(OperandPart result, const program::Kernel& kernel)
{
    auto& strides = result.strides;
    if (kernel.reversal != program::Reversal::None) {
        const auto axis = static_cast<std::size_t>(kernel.reversal) - 1;
        result.offset +=
            (std::array{result.size.height, result.size.width, result.size.depth}[axis] - 1) * strides[axis];
        strides[axis] = -strides[axis];
    }
    strides = program::inStoredOrder(strides[0], strides[1], strides[2], kernel.outputOrder);
    result.size = kernel.ofmSize();
    return result;
}

} // namespace weir::verify
