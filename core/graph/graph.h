#pragma once

#include "graph/outcome.h"
#include "program/notes.h"
#include "weights/filter.h"

#include <map>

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

/// Element (y, x, c) lies at offset + y * strideY + x * strideX + c * the element's size.
struct View {
    ValueId value = none<ValueId>;
    Bytes offset = 0;
    Extent size;
    Bytes strideY = 0; ///< Negative only in an output. Of no meaning on an axis of size 1.
    Bytes strideX = 0;
    program::ElementType type = program::ElementType::Int8;
    int zeroPoint = 0;

    friend constexpr bool operator==(const View&, const View&) = default;
};

/// One kernel within the hardware's limits, before it is cut into stripes and depth slices.
struct Compute {
    /// An average's `outputScale` is the one that divides. A stripe with padding is emitted with (1, 0) instead.
    program::Arithmetic arithmetic;
    program::Window window; ///< With the padding that the whole operation reaches.
    View input;             ///< May have rows and columns at its end that no window reaches.
    /// Of a binary operation: size 1 on an axis broadcasts. With a scalar it has no value, only a type and zero point.
    View secondInput;
    View output;
    weights::SharedFilter filter;
    std::vector<weights::ScaleRecord> records; ///< One for each output channel, if there is a filter.
    SharedBlob table;                          ///< 256, 1,024 or 2,048 bytes.
};

/// A DMA of one whole value to another of the same size. The scheduler makes it a NOP if they can share storage.
struct Copy {
    ValueId source = none<ValueId>;
    ValueId destination = none<ValueId>;
};

/// An operator that is carried over as it is. Constants and tensors without a fixed size are not listed.
struct CpuCall {
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    /// It is no operator, but where a subgraph begins or ends, and lists what must be in place there (lower/nesting.h).
    bool isBoundary = false;
};

struct Operation {
    std::variant<Compute, Copy, CpuCall> work;
    std::vector<OperatorId> operators; ///< The source operator that it belongs to, then those fused into it.
    int subgraph = 0;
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
};

/// The widest clamp of a type. That of a 32-bit output is ignored, but must still fit its registers.
[[nodiscard]] ValueRange limitsOf(program::ElementType type);

/// The values that an operation reads, with repeats and constants; and those that it writes.
[[nodiscard]] std::vector<ValueId> readsOf(const Operation& operation);
[[nodiscard]] std::vector<ValueId> writesOf(const Operation& operation);

} // namespace weir::graph
