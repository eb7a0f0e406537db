#pragma once

#include "analyse/steps.h"

/// What the addresses of a program say of its data, when it has no notes.
namespace weir::analyse {

/// One write, or a tensor of the file.
enum class ValueId : std::int32_t {};

struct Value {
    int region = program::arenaRegion;
    ByteRange bytes;
    int step = noStep; ///< That writes it, unless it is a tensor of the file.
    TensorId tensor = none<TensorId>;
    bool isReadAsWeights = false;
};

/// Rows of a value, counted from the first that its step wrote.
struct ValueRows {
    ValueId value = none<ValueId>;
    Range rows;
};

struct Read {
    ByteRange bytes;
    std::vector<ValueRows> sources; ///< None for a constant.
};

struct StepFlow {
    std::array<Read, 2> inputs;
    ValueId weights = none<ValueId>;
    Bytes weightsOrigin = -1; ///< Where they lie among the constants, even if they are read from a copy.
    Bytes scalesOrigin = -1;
    ValueId output = none<ValueId>;
};

/// Who reads what from whom, and which values are parts of one buffer.
class Dataflow {
public:
    IdVector<ValueId, Value> values;
    std::vector<StepFlow> steps;

    ValueId add(const Value& value);
    void join(ValueId a, ValueId b);

    /// The earliest value of the buffer that this one is part of.
    [[nodiscard]] ValueId rootOf(ValueId value);

    /// The same for what a read finds; none for a constant.
    [[nodiscard]] ValueId rootOf(const Read& read)
    {
        return read.sources.empty() ? none<ValueId> : rootOf(read.sources.front().value);
    }

private:
    IdVector<ValueId, ValueId> m_parents;
};

/// From one row to the next. A kernel that addresses single rows may leave STRIDE_Y stale; then rows are taken to be
/// packed.
[[nodiscard]] Bytes rowPitchOf(const program::FeatureMap& map, Extent size);

/// Replays the addresses. Values are joined where one operand spans them, or where they interleave in memory.
[[nodiscard]] Dataflow traceDataflow(const std::vector<Step>& steps, const program::Program& program,
                                     const Model& model);

/// Groups kernels into operations and those into cascades, joins each operation's outputs, and notes all that in the
/// steps.
void inferOperations(program::Notes& notes, std::vector<Step>& steps, Dataflow& flow, const program::Program& program);

} // namespace weir::analyse
