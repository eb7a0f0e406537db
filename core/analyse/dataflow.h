#pragma once

#include "analyse/steps.h"

/// What the addresses of a program say of its data, when it has no notes.
namespace weir::analyse {

/// One write, or a tensor of the file.
enum class TracedValueId : std::int32_t {};

struct TracedValue {
    int region = program::arenaRegion;
    ByteRange bytes;
    int step = noStep; ///< That writes it, unless it is a tensor of the file.
    TensorId tensor = none<TensorId>;
    bool isReadAsWeights = false;
};

/// Rows of a value, counted from the first that its step wrote.
struct TracedRows {
    TracedValueId value = none<TracedValueId>;
    Range rows;
};

struct Read {
    ByteRange bytes;
    std::vector<TracedRows> sources; ///< None for a constant.
};

struct StepFlow {
    std::array<Read, 2> inputs;
    TracedValueId weights = none<TracedValueId>;
    TracedValueId restOfWeights = none<TracedValueId>; ///< If two DMAs brought them.
    Bytes weightsOrigin = -1; ///< Where they lie among the constants, even if they are read from a copy.
    Bytes scalesOrigin = -1;
    TracedValueId output = none<TracedValueId>;
};

/// Who reads what from whom, and which values are parts of one buffer.
class Dataflow {
public:
    IdVector<TracedValueId, TracedValue> values;
    std::vector<StepFlow> steps;

    TracedValueId add(const TracedValue& value);
    void join(TracedValueId a, TracedValueId b);

    /// The earliest value of the buffer that this one is part of.
    [[nodiscard]] TracedValueId rootOf(TracedValueId value);

    /// The same for what a read finds; none for a constant.
    [[nodiscard]] TracedValueId rootOf(const Read& read)
    {
        return read.sources.empty() ? none<TracedValueId> : rootOf(read.sources.front().value);
    }

private:
    IdVector<TracedValueId, TracedValueId> m_parents;
};

/// A linear DMA's length is rounded up, so its last bytes may be a stranger's.
[[nodiscard]] ByteRange certainSourceOf(const program::Dma& dma);

/// From one row to the next. A kernel that addresses single rows may leave STRIDE_Y stale; then rows are taken to be
/// packed.
[[nodiscard]] Bytes rowPitchOf(const program::FeatureMap& map, Extent size);

/// Replays the addresses. Values are joined where one operand spans them, or where they interleave in memory.
[[nodiscard]] Dataflow traceDataflow(const std::vector<Step>& steps, const program::Program& program,
                                     const Model& model);

/// Groups kernels into operations and those into cascades, joins each operation's outputs, and notes all that in the
/// steps. With `joinsTransposes`, the many kernels of one transpose by strides are one operation.
void inferOperations(program::Notes& notes, std::vector<Step>& steps, Dataflow& flow, const program::Program& program,
                     bool joinsTransposes);

} // namespace weir::analyse
