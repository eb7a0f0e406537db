#pragma once

#include "base/geometry.h"
#include "model/model.h"
#include "program/command.h"

#include <algorithm>

/// What the compiler knows of a program and its file does not record. Notes explain; they never change the words.
namespace weir::program {

enum class BufferId : std::int32_t {};
enum class CascadeId : std::int32_t {};
enum class OperationId : std::int32_t {};

enum class BufferKind { ModelInput, ModelOutput, State, FeatureMap, Rolling, Weights };

struct BufferNote {
    BufferKind kind = BufferKind::FeatureMap;
    int region = arenaRegion;
    ByteRange bytes;
    Bytes payloadBytes = 0; ///< Less the padding of bricks and alignment.
    Layout layout = Layout::Nhwc;
    Extent shape;       ///< Of the whole tensor. Row r lies in slot r mod `slots`.
    int slots = 1;      ///< The tensor's height, unless it is a rolling buffer.
    Bytes rowBytes = 0; ///< From one slot to the next.
    /// The source tensors that it holds: none for an intermediate of one operator, several if they share storage.
    std::vector<TensorId> tensors;
    OperatorId owner = none<OperatorId>; ///< The first operator that writes it, or whose weights it holds.
    bool holdsInput = false;             ///< It is live from the start.
    bool holdsOutput = false;            ///< It is live to the end.
};

/// Which rows of which buffer an operand is. Constants are in no buffer.
struct Access {
    BufferId buffer = none<BufferId>;
    Range rows; ///< Rows of the tensor, not slots.
};

/// One NPU operation before it was cut into stripes and depth slices. A source operator may become many.
struct OperationNote {
    std::vector<OperatorId> operators; ///< The one that it belongs to, then those that were fused into it.
    CascadeId cascade = none<CascadeId>;
    Extent size;
    int stripeRows = 0; ///< Of its tallest stripe.
    int stripes = 1;
    int depthSlices = 1;
};

/// A run of operations that is executed a few rows at a time. A lone operation in stripes is a cascade of one.
struct CascadeNote {
    std::vector<OperationId> operations;
    bool bottomUp = false;
    bool lastOperationFirst = false;
    Bytes bytesSaved = 0;   ///< Against running the same operations whole, one after another.
    Cycles cyclesAdded = 0; ///< Likewise, by the search's estimate.
    std::string endReason;  ///< A sentence.
};

enum class DmaPurpose { Unknown, Weights, Table, Copy };

enum class WeightSharing {
    Own,
    Shared,      ///< An earlier operator's stream and scale records serve this one too.
    RecordsOnly, ///< An earlier operator's stream, with records of its own.
};

struct CommandNote {
    OperationId operation = none<OperationId>; ///< For a wait or a load, the one that it serves.
    Access input;                              ///< Also the source of a copy.
    Access secondInput;
    Access output; ///< Also the destination of a DMA, and what a wait protects.
    BufferId weights = none<BufferId>;
    BufferId restOfWeights = none<BufferId>; ///< If two DMAs brought them.
    Range outputRows;                        ///< Of the operation.
    Range channels;
    int firstColumn = 0;
    int phase = 0; ///< Its number, if the window is taken apart (program/phases.h).
    DmaPurpose purpose = DmaPurpose::Unknown;
    WeightSharing sharing = WeightSharing::Own;

    /// All that it reads. Some may be none.
    [[nodiscard]] std::array<BufferId, 4> buffersRead() const
    {
        return {input.buffer, secondInput.buffer, weights, restOfWeights};
    }

    [[nodiscard]] bool reads(BufferId buffer) const { return std::ranges::count(buffersRead(), buffer) > 0; }
};

struct Notes {
    IdVector<BufferId, BufferNote> buffers;
    IdVector<OperationId, OperationNote> operations;
    IdVector<CascadeId, CascadeNote> cascades;
};

} // namespace weir::program
