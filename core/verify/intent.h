#pragma once

#include "base/blob.h"
#include "base/ids.h"
#include "program/command.h"

/// What each command of a file is meant to read and write. It gives no tensor's address or lifetime: the checker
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

/// Element (y, x, c) is at offset + y * strideY + x * strideX + c * its size, in a content that is seen as NHWC.
struct Elements {
    ContentId content = none<ContentId>; ///< None for a constant.
    Bytes offset = 0;
    Bytes strideY = 0;
    Bytes strideX = 0;
};

/// An operation before it was cut into stripes and depth slices.
struct OperationIntent {
    Elements input;
    Elements secondInput;
    Elements output;
    program::Window window;
    SharedBlob table;
};

/// A kernel or a DMA.
struct CommandIntent {
    int operation = 0;
    int row = 0; ///< Where the kernel's output begins within the operation's.
    int column = 0;
    int channel = 0;
    bool isTransposed = false;           ///< The kernel's rows are the operation's columns.
    ContentId weights = none<ContentId>; ///< What a DMA loads, or a kernel finds loaded.
    Bytes weightsAddress = 0;            ///< Where the kernel takes that load to begin.
};

/// One operator of the file.
struct SegmentIntent {
    std::vector<ContentId> inputs; ///< Of the operator's last inputs.
    std::vector<ContentId> outputs;
    std::vector<CommandIntent> commands;
};

struct Intent {
    IdVector<ContentId, Content> contents;
    std::vector<OperationIntent> operations;
    std::vector<SegmentIntent> segments;  ///< In the order of the file.
    std::vector<SegmentIntent> subgraphs; ///< Their inputs and outputs.
};

} // namespace weir::verify
