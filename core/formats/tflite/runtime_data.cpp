#include "formats/tflite/runtime_data.h"

#include "formats/tflite/wire.h"

#include <flatbuffers/flexbuffers.h>

namespace weir::tflite {

std::vector<Bytes> storedPlanOf(const Model& model)
{
    const wire::Metadata* entry = hasTfliteFile(model) ? findMetadata(rootOf(*model.file), planName) : nullptr;
    if (!entry) {
        return {};
    }
    const BlobView bytes = bufferBytes(*model.file, entry->buffer()).value();
    const auto words = integersOf(bytes, DataType::Int32, std::ssize(bytes) / 4);
    // The file may have tensors and subgraphs that the model was read without, each at the end of its list.
    std::vector<Bytes> plan;
    std::int64_t next = planHeaderWords;
    int index = 0;
    for (const wire::SubGraph* stored : tablesOf(rootOf(*model.file).subgraphs())) {
        const int count = index < model.subgraphCount() ? model.subgraph(index++).tensors.count : 0;
        if (next + std::max(count, sizeOf(stored->tensors())) > std::ssize(words)) {
            return {};
        }
        plan.insert(plan.end(), words.begin() + next, words.begin() + next + count);
        next += sizeOf(stored->tensors());
    }
    const bool isWhole = words[planHeaderWords - 1] == next - planHeaderWords && plan.size() == model.tensors.size();
    return isWhole ? plan : std::vector<Bytes>();
}

std::optional<std::int64_t> customOptionOf(const Model& model, OperatorId op, const char* key)
{
    const auto* graphs = hasTfliteFile(model) ? rootOf(*model.file).subgraphs() : nullptr;
    const int subgraph = model.subgraphOf(op);
    const int index = indexOf(op) - model.subgraph(subgraph).operators.first;
    if (subgraph >= sizeOf(graphs) || index >= sizeOf(graphs->Get(subgraph)->operators())) {
        return {};
    }
    // Real options are far shorter, and the verifier's work can grow faster than their length.
    constexpr int mostBytes = 1024;
    const auto* stored = graphs->Get(subgraph)->operators()->Get(index)->custom_options();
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
