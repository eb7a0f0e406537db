#pragma once

#include "base/blob.h"
#include "base/ids.h"
#include "program/command.h"
#include "program/phases.h"

/// What each command of a file is expected to read and write. It gives no tensor's address or lifetime: the checker
/// finds those in the file.
namespace weir::verify {

enum class ContentId : std::int32_t {};

/// Bytes that keep their meaning wherever they lie: a tensor, or a slice of weights.
struct Content {
    Bytes bytes = 0;
    program::Layout layout = program::Layout::Nhwc;
    int width = 1; ///< Of the rows that are cut into bricks.
    int depth = 1;
    bool isState = false;
};

/// Element (y, x, c) is at offset + y * strideY + x * strideX + c * strideC, in a content that is seen as NHWC. An
/// output's coordinates are those in which it is computed, so its strides say how it is transposed or reversed.
/// For a DMA that is not linear, y counts planes and x runs.
struct ContentView {
    ContentId content = none<ContentId>; ///< None for a constant.
    Bytes offset = 0;
    Bytes strideY = 0;
    Bytes strideX = 0;
    std::optional<Bytes> strideC; ///< Unless it is the size of an element.
};

/// An operation before it was cut into stripes and depth slices. A value that a chain hands on has a content like any
/// other. One that leaves its sums in the accumulators has the output of the operation that finishes them.
struct ExpectedOperation {
    ContentView input;
    ContentView secondInput; ///< An operand, a matrix product's weights, starting sums, or a DMA's indices.
    ContentView output;
    program::Window window;
    SharedBlob table;
};

/// A kernel or a DMA.
struct ExpectedCommand {
    int operation = 0;
    int row = 0; ///< Where the kernel's output begins within the operation's.
    int column = 0;
    int channel = 0;
    bool isTransposed = false;           ///< The kernel's rows are the operation's columns.
    ContentId weights = none<ContentId>; ///< What a DMA loads, or a kernel finds loaded.
    Bytes weightsAddress = 0;            ///< Where the kernel takes that load to begin.
    Bytes weightsBefore = 0;             ///< For a DMA of a part of that load: the bytes that come before its own.
    bool swapsInputs = false;            ///< The IFM is the operation's second input, and IFM2 its first.
    program::PhaseSteps steps;
    program::Phase phase; ///< The taps that it takes, if the window is taken apart.
};

/// One operator of the file.
struct ExpectedSegment {
    std::vector<ContentId> inputs; ///< Of the operator's last inputs.
    std::vector<ContentId> outputs;
    std::vector<ExpectedCommand> commands;
};

struct ExpectedAccesses {
    IdVector<ContentId, Content> contents;
    std::vector<ExpectedOperation> operations;
    std::vector<ExpectedSegment> segments;  ///< In the order of the file.
    std::vector<ExpectedSegment> subgraphs; ///< Their inputs and outputs.
};

} // namespace weir::verify
