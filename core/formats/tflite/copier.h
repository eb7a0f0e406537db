#pragma once

#include "formats/tflite/file_builder.h"

#include <functional>

namespace weir::tflite {

/// Each tensor's index in its subgraph of the new file.
using Renumbering = std::function<std::int32_t(TensorId)>;

/// Copies parts of a file that readModel() has accepted into a new one, field by field.
///
/// The bytes do not say whether a field that is newer than our schema is a number or an offset, so it cannot be
/// copied. Rather than drop it in silence, these throw UnmetRequirement: call them within attempt().
class Copier {
public:
    Copier(const Blob& source, FileBuilder& file);

    /// The shape is that of `read`. `data` is null for an activation.
    [[nodiscard]] Offset<wire::Tensor> tensor(const wire::Tensor& stored, const Tensor& read, const SharedBlob& data);

    /// The operands are those of `read`, as are the sizes that resizing a model changes.
    [[nodiscard]] Offset<wire::Operator> op(const wire::Operator& stored, const Operator& read,
                                            const Renumbering& renumber);

    /// Appends those of one subgraph. An edited model's name its new outputs.
    void signatures(const Model& model, int subgraph, const Renumbering& renumber,
                    std::vector<Offset<wire::SignatureDef>>& copies);

    /// All but what would be stale: a memory plan, and the description of an edited model's inputs and outputs.
    void metadata(const Model& model);

    [[nodiscard]] IndexList renumbered(const std::vector<TensorId>& ids, const Renumbering& renumber);

    /// An absent string stays absent.
    [[nodiscard]] Offset<flatbuffers::String> text(const flatbuffers::String* stored);

private:
    template <typename T>
    Offset<T> table(const T* stored, const reflection::Object* layout);
    template <typename T>
    Offset<flatbuffers::Vector<T>> list(const flatbuffers::Vector<T>* stored);
    Offset<void> options(const void* stored, std::string_view unionName, int tag);
    Offset<void> builtinOptions(const wire::Operator& stored, const Options& read);
    void requireModestSize() const;

    const Blob& m_source;
    const wire::Model& m_root;
    FileBuilder& m_file;
    std::map<std::pair<const void*, const reflection::Object*>, flatbuffers::uoffset_t>
        m_copies; ///< What the source shares, the copy shares.
};

} // namespace weir::tflite
