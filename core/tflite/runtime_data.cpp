#include "tflite/runtime_data.h"

#include "tflite/wire.h"

#include <flatbuffers/flexbuffers.h>

namespace weir::tflite {

std::vector<Bytes> storedPlanOf(const Model& model)
{
    const wire::Metadata* entry = model.file ? findMetadata(rootOf(*model.file), planName) : nullptr;
    if (!entry) {
        return {};
    }
    std::int64_t tensors = model.tensors.count();
    for (const Subgraph& callee : model.callees) {
        tensors += callee.tensors.count();
    }
    const BlobView bytes = bufferBytes(*model.file, entry->buffer()).value();
    const auto words = integersOf(bytes, DataType::Int32, std::ssize(bytes) / 4);
    if (std::ssize(words) < planHeaderWords + tensors || words[planHeaderWords - 1] != tensors) {
        return {};
    }
    return {words.begin() + planHeaderWords, words.begin() + planHeaderWords + tensors};
}

std::optional<std::int64_t> customOptionOf(const Model& model, int subgraph, OperatorId op, const char* key)
{
    const auto* graphs = model.file ? rootOf(*model.file).subgraphs() : nullptr;
    if (subgraph >= sizeOf(graphs) || indexOf(op) >= sizeOf(graphs->Get(subgraph)->operators())) {
        return {};
    }
    // Real options are far shorter, and the verifier's work can grow faster than their length.
    constexpr int mostBytes = 1024;
    const auto* stored = graphs->Get(subgraph)->operators()->Get(indexOf(op))->custom_options();
    if (sizeOf(stored) > mostBytes) {
        return {};
    }
    // The copy is aligned, which the reader relies on.
    const Blob bytes = valuesOf(stored);
    std::vector<std::uint8_t> visited;
    if (bytes.empty() || !flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), &visited)) {
        return {};
    }
    const flexbuffers::Map options = flexbuffers::GetRoot(bytes).AsMap();
    const flexbuffers::TypedVector keys = options.Keys();
    for (std::size_t i = 0; i < std::min(keys.size(), options.size()); ++i) {
        const flexbuffers::Reference value = options.Values()[i];
        if (std::string_view(keys[i].AsKey()) == key && value.IsIntOrUint()) {
            return value.AsInt64();
        }
    }
    return {};
}

} // namespace weir::tflite
