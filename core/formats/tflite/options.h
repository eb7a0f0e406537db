#pragma once

#include "formats/tflite/wire.h"
#include "model/model.h"

namespace weir::tflite {

/// Like the runtimes, this ignores a table that belongs to another operator.
[[nodiscard]] Options readOptions(OpCode code, const wire::Operator& stored);

struct WrittenOptions {
    wire::BuiltinOptions tag = wire::BuiltinOptions::NONE;
    flatbuffers::Offset<void> table;
};

/// Fields that only repeat what the tensors say, such as `depth_multiplier`, are filled in from those.
[[nodiscard]] WrittenOptions writeOptions(flatbuffers::FlatBufferBuilder& out, const Model& graph, const Operator& op);

} // namespace weir::tflite
