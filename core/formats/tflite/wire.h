#pragma once

// Private to this folder, since the generated accessors are slow to compile.

#include "base/blob.h"
#include "base/result.h"
#include "formats/reading.h"
#include "model/model.h"

#include <flatbuffers/reflection.h>
#include <schema_generated.h>

#include <cstring>
#include <optional>

namespace weir::tflite {

inline constexpr std::uint32_t formatVersion = 3;
inline constexpr std::string_view planName = "OfflineMemoryAllocation";

/// The plan's words before its first offset: version, subgraphs, tensors.
inline constexpr int planHeaderWords = 3;

/// An `ethos-u` operator's inputs.
enum NpuInput : int { PayloadInput, ConstantsInput, ScratchInput, FastScratchInput, FirstActivationInput };

/// Whether a model was read from a .tflite.
[[nodiscard]] inline bool hasTfliteFile(const Model& model)
{
    return model.file && model.dialect == Dialect::Tflite;
}

/// The root of a file that readModel() has accepted.
[[nodiscard]] inline const wire::Model& rootOf(const Blob& file)
{
    return *wire::GetModel(file.data());
}

using formats::sizeOf;
using formats::tablesOf;
using formats::textOf;
using formats::valuesOf;

/// Bytes that a large model keeps after its FlatBuffer.
[[nodiscard]] Result<BlobView> trailingBytes(const Blob& file, std::uint64_t offset, std::uint64_t size);

/// A buffer's bytes, wherever in the file they are.
[[nodiscard]] Result<BlobView> bufferBytes(const Blob& file, std::uint32_t index);

/// Null if the file has no such entry.
[[nodiscard]] const wire::Metadata* findMetadata(const wire::Model& root, std::string_view name);

[[nodiscard]] const reflection::Schema& schema();

/// The layout of a table of schema.fbs.
[[nodiscard]] const reflection::Object& layoutOf(std::string_view table);

/// The layout of a union's member; null for NONE and for a tag that is newer than the schema.
[[nodiscard]] const reflection::Object* layoutOf(std::string_view unionName, int tag);

} // namespace weir::tflite
