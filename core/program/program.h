#pragma once

#include "program/notes.h"
#include "settings/accelerator.h"

#include <functional>
#include <map>
#include <set>

namespace weir::program {

/// Bound only if a program has separate I/O regions.
inline constexpr int inputRegion = 3;
inline constexpr int outputRegion = 4;

struct Command {
    Action action;
    CommandNote note;
    Range words; ///< Its register writes and its own word, within its segment's. Empty for a NOP.

    /// Only a branch has a further one.
    [[nodiscard]] int ownWord() const { return words.end - (std::holds_alternative<Branch>(action) ? 2 : 1); }
};

using CommandVisitor = std::function<void(const Command&)>;

/// One operator of the compiled file: a command stream, or an operator that runs on the CPU.
struct Segment {
    OperatorId cpuOperator = none<OperatorId>;
    std::vector<Command> commands;
    std::vector<std::uint32_t> words; ///< The whole stream, STOP included.
    SharedBlob constants;             ///< Region 0.
    std::vector<TensorId> inputs;     ///< The activations and state that it reads, of those in the file.
    std::vector<TensorId> outputs;
    int subgraph = 0;
    int fileOperator = 0; ///< Its index in the compiled file, counted through all subgraphs.

    [[nodiscard]] bool onCpu() const { return exists(cpuOperator); }
};

/// All that a compiled file makes happen. Tensor and operator indices are the source model's in a program that was
/// just compiled, and the compiled file's own in one that was read back.
struct Program {
    Accelerator accelerator = Accelerator::U55x256;
    std::vector<Segment> segments; ///< In the order of model/calls.h, where a callee follows its call.
    Bytes arenaBytes = 0;
    Bytes cacheBytes = 0;              ///< Region 2 where it is a memory of its own, else 0.
    std::map<TensorId, Bytes> offsets; ///< Of the file's activations, in the arena.
    std::optional<Notes> notes;        ///< Absent from a program that was read back.
    /// Apart from state, a segment finds its inputs at their offsets in region 3, and its outputs in region 4.
    bool separateIo = false;

    /// The index of the segment that is this operator of the compiled file; -1 if there is none.
    [[nodiscard]] int segmentOf(int fileOperator) const;

    [[nodiscard]] std::set<OperatorId> cpuOperators() const;

    /// The size that region 3 (for `Segment::inputs`) or region 4 must have.
    [[nodiscard]] Bytes separateBytes(const Model& model, std::vector<TensorId> Segment::* role) const;
};

} // namespace weir::program
