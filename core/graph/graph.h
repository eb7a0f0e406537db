#pragma once

#include "graph/outcome.h"
#include "program/axis_order.h"
#include "program/notes.h"
#include "weights/filter.h"

#include <algorithm>
#include <map>
#include <optional>

namespace weir::graph {

enum class ValueId : std::int32_t {};
using program::OperationId;

/// A flat run of bytes that operations see through views. It has no shape of its own: the scheduler finds rows in it
/// where all its views agree on them, and only then can it become a rolling buffer or take the brick layout.
///
/// Each byte is written once, before it is read, though several operations may each write a part. Only state is
/// overwritten, and operations on it keep their order.
struct Value {
    Bytes bytes = 0;
    SharedBlob constant; ///< Its content, if that is known at compile time.
    bool isState = false;
    bool isInput = false;  ///< It is there from the start.
    bool isOutput = false; ///< It stays to the end.
    /// The model's tensor that it is in the compiled file: an input, an output, state, or a CPU operator's operand.
    TensorId exposedAs = none<TensorId>;
    /// The model's tensors that lie in it, the one that names it best first. Only for show.
    std::vector<TensorId> tensors;
};

/// Element (y, x, c) lies at offset + y * strideY + x * strideX + c * channelStride().
struct View {
    ValueId value = none<ValueId>;
    Bytes offset = 0;
    Extent size;
    Bytes strideY = 0; ///< Negative only in an output. Of no meaning on an axis of size 1.
    Bytes strideX = 0;
    program::ElementType type = program::ElementType::Int8;
    int zeroPoint = 0;
    Bytes strideC = 0; ///< 0 if the channels lie side by side. Only an output's may not: it is transposed or reversed.

    [[nodiscard]] constexpr Bytes channelStride() const { return strideC != 0 ? strideC : program::bytesOf(type); }

    friend constexpr bool operator==(const View&, const View&) = default;
};

/// Some of a view's elements.
struct ViewBox {
    Range rows;
    Range columns;
    Range channels;

    friend constexpr bool operator==(const ViewBox&, const ViewBox&) = default;
};

/// Along one axis, the stored inputs under the windows of some of a kernel's `outputs` outputs.
[[nodiscard]] constexpr Range inputsUnder(const program::WindowAxis& axis, program::Upscale upscale, int outputs,
                                          Range some)
{
    const int first = std::max(some.begin * axis.stride - axis.padBefore, 0);
    const int end = std::min((some.end - 1) * axis.stride - axis.padBefore + axis.extent(), axis.inputSize(outputs));
    return upscale == program::Upscale::None ? Range{first, end} : Range{first / 2, (end + 1) / 2};
}

/// The axis of a resize that makes only some of the outputs, from only the inputs that lie under them.
[[nodiscard]] constexpr program::ResizeAxis partOf(const program::ResizeAxis& axis, Range outputs)
{
    const Range inputs = axis.inputsUnder(outputs);
    const std::int64_t offset =
        std::int64_t{outputs.begin} * axis.step + axis.offset - std::int64_t{inputs.begin} * axis.denominator;
    return {axis.denominator, axis.step, static_cast<int>(offset), inputs.size()};
}

/// One kernel within the hardware's limits, before it is cut into stripes and depth slices.
struct Compute {
    /// An average's `outputScale` is the one that divides. A stripe with padding is emitted with (1, 0) instead.
    program::Arithmetic arithmetic;
    /// With the padding that the whole operation reaches. The stride of its rows may be beyond the hardware's, and each
    /// row of the output is then a kernel of its own, unless it runs in phases (program/phases.h). Where it can, that
    /// of its columns may be too.
    program::Window window;
    /// The window slides over the first, which may have rows and columns at its end that no window reaches. In an
    /// elementwise kernel's, size 1 on an axis broadcasts. One that is a scalar has no value, only a type and a zero
    /// point. A matrix product has its rows as one column, and a second input of 1 x outputs x inputs.
    std::vector<View> inputs;
    View output;
    weights::SharedFilter filter;
    std::vector<weights::ScaleRecord> records; ///< One for each output channel, if there is a filter.
    SharedBlob table;                          ///< In one of the forms of npu::Capabilities.

    [[nodiscard]] View& input() { return inputs.front(); }
    [[nodiscard]] const View& input() const { return inputs.front(); }

    /// The elements of one of `inputs` that some of the output's depend on, without padding.
    [[nodiscard]] ViewBox inputBox(int index, const ViewBox& outputBox) const
    {
        const Extent size = inputs[index].size;
        if (arithmetic.kind == program::KernelKind::MatrixProduct && index > 0) {
            return {{0, 1}, outputBox.channels, {0, size.depth}};
        }
        if (program::isResize(arithmetic.kind)) {
            return {window.resizeY.inputsUnder(outputBox.rows), window.resizeX.inputsUnder(outputBox.columns),
                    outputBox.channels};
        }
        if (program::isElementwise(arithmetic.kind)) {
            const auto along = [](int length, Range some) { return length == 1 ? Range{0, 1} : some; };
            return {along(size.height, outputBox.rows), along(size.width, outputBox.columns),
                    along(size.depth, outputBox.channels)};
        }
        return {inputsUnder(window.y, window.upscale, output.size.height, outputBox.rows),
                inputsUnder(window.x, window.upscale, output.size.width, outputBox.columns),
                program::sumsOverDepth(arithmetic.kind) ? Range{0, size.depth} : outputBox.channels};
    }
};

/// Takes rows of a table by int32 indices that are known only at run time. The table, the indices and the result each
/// have `planes` equal parts, and fill their values.
struct Lookup {
    ValueId indices = none<ValueId>;
    int planes = 1;
    int tableRows = 1;
    int resultRows = 1;
    Bytes rowBytes = 0;
};

/// A DMA of one whole value to another of the same size, which the scheduler makes a NOP if they can share storage; or
/// of the rows that a lookup picks.
struct Copy {
    ValueId source = none<ValueId>;
    ValueId destination = none<ValueId>;
    std::optional<Lookup> lookup;
    bool changesMemory = false; ///< That is its purpose, so it is never a NOP.
};

/// An operator that is carried over as it is. Constants and tensors without a fixed size are not listed.
struct CpuCall {
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    /// It is no operator, but where a subgraph begins or ends, and lists what must be in place there.
    bool isBoundary = false;
    bool isPure = false; ///< Nothing but the values listed ties it to its place.
};

struct Operation {
    std::variant<Compute, Copy, CpuCall> work;
    std::vector<OperatorId> operators; ///< The source operator that it belongs to, then those fused into it.
    int subgraph = 0;
    /// Elementwise kernels that run as one with this, in a chain. Each is the only reader of the result before it,
    /// which is never in memory.
    std::vector<Operation> links;
};

/// What the NPU will do, unscheduled.
struct Graph {
    IdVector<ValueId, Value> values;
    /// In an order in which they can run, with as few NPU regions as were found. The scheduler may choose another
    /// order, with no more regions.
    IdVector<OperationId, Operation> operations;
    std::map<TensorId, SharedBlob> folded; ///< Operands of CPU operators that were worked out at compile time.
    IdVector<OperatorId, Outcome> outcomes;
    std::vector<int> entryPoints = {0}; ///< The subgraphs that nothing calls.
    bool repeatsCalls = false; ///< A subgraph is called from several places, so no operation may move past a call.
    /// If attention has taller tiles than usual, to spare operations: about what they add to the least arena.
    Bytes bytesOfTallerTiles = 0;
    /// Other lowerings of the same network, which the search weighs limit by limit: without the copies that were made
    /// to save memory, without chains, and as lower/arrays/alternative.h lists.
    std::vector<std::shared_ptr<const Graph>> alternatives;
};

/// The widest clamp of a type. That of a 32-bit output is ignored, but must still fit its registers.
[[nodiscard]] ValueRange limitsOf(program::ElementType type);

/// With repeats. A scalar has none.
[[nodiscard]] std::vector<ValueId> valuesOf(const std::vector<View>& views);
[[nodiscard]] std::vector<ValueId> readsOf(const Copy& copy);

/// How an output's strides are told to an NPU that rearranges outputs. Columns that lie further apart than rows are a
/// transposition too if `avoidsCrossedStrides`, or if the view states its channels' stride.
[[nodiscard]] program::AxisOrder storedOrderOf(const View& output, bool avoidsCrossedStrides);

/// Whether it is neither transposed nor reversed.
[[nodiscard]] bool isStoredInOrder(const View& output, bool avoidsCrossedStrides);

/// The kernel whose result an operation stores: its last link, or its own. Null unless it is a kernel.
[[nodiscard]] const Compute* lastKernelOf(const Operation& operation);

/// Which of a link's inputs is the result of the member before it.
[[nodiscard]] inline int handedInputOf(const Compute& link, const Compute& before)
{
    return link.input().value == before.output.value ? 0 : 1;
}

/// The values that an operation reads from memory, with repeats and constants; and those that it writes there.
[[nodiscard]] std::vector<ValueId> readsOf(const Operation& operation);
[[nodiscard]] std::vector<ValueId> writesOf(const Operation& operation);

} // namespace weir::graph
