#pragma once

// Private to this folder, since the generated accessors are slow to compile.

#include "base/blob.h"
#include "base/result.h"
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

template <typename T>
[[nodiscard]] int sizeOf(const flatbuffers::Vector<T>* list)
{
    return list ? static_cast<int>(list->size()) : 0;
}

/// An absent list is empty. Copies bytewise, since files do not align their 64-bit lists.
template <typename T>
[[nodiscard]] std::vector<T> valuesOf(const flatbuffers::Vector<T>* list)
{
    std::vector<T> values(sizeOf(list));
    if (!values.empty()) {
        std::memcpy(values.data(), list->Data(), values.size() * sizeof(T));
    }
    return values;
}

template <typename T>
[[nodiscard]] std::vector<const T*> tablesOf(const flatbuffers::Vector<flatbuffers::Offset<T>>* list)
{
    std::vector<const T*> tables;
    tables.reserve(sizeOf(list));
    for (int i = 0; i < sizeOf(list); ++i) {
        tables.push_back(list->Get(i));
    }
    return tables;
}

[[nodiscard]] inline std::string_view textOf(const flatbuffers::String* text)
{
    return text ? std::string_view(text->c_str(), text->size()) : std::string_view();
}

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
