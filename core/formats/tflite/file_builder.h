#pragma once

#include "formats/tflite/wire.h"
#include "model/model.h"

#include <map>

namespace weir::tflite {

template <typename T>
using Offset = flatbuffers::Offset<T>;
using IndexList = Offset<flatbuffers::Vector<std::int32_t>>;

/// The parts of a .tflite that every writer needs: aligned buffers, operator codes, metadata and the root.
class FileBuilder {
public:
    /// A good guess at the size saves copying the file as it grows.
    explicit FileBuilder(std::size_t expectedBytes = 0);

    [[nodiscard]] flatbuffers::FlatBufferBuilder& out() { return m_out; }

    /// 0 for no bytes. The same view gives the same buffer, so its bytes must stay in place until finish().
    std::uint32_t addBuffer(BlobView bytes);
    std::uint32_t addCode(OpCode code, std::string_view customCode, int version);
    void addMetadata(std::string_view name, BlobView bytes);

    /// With a fixed shape. `data` is null for an activation.
    [[nodiscard]] Offset<wire::Tensor> tensor(const Tensor& tensor, const SharedBlob& data);

    /// Written even if empty, since TFLite Micro crashes on an absent list.
    [[nodiscard]] IndexList list(const std::vector<std::int32_t>& values) { return m_out.CreateVector(values); }
    [[nodiscard]] Offset<flatbuffers::String> text(std::string_view text)
    {
        return m_out.CreateString(text.data(), text.size());
    }

    [[nodiscard]] Blob finish(const std::vector<Offset<wire::SubGraph>>& subgraphs,
                              const std::vector<Offset<wire::SignatureDef>>& signatures, std::string_view description);

private:
    /// Builds in a Blob, which then becomes the file.
    class Memory : public flatbuffers::Allocator {
    public:
        std::uint8_t* allocate(std::size_t size) override;
        void deallocate(std::uint8_t* bytes, std::size_t size) override;

        [[nodiscard]] Blob takeFrom(const std::uint8_t* first, std::size_t size);

    private:
        std::vector<Blob> m_blobs;
    };

    Memory m_memory;
    flatbuffers::FlatBufferBuilder m_out;
    std::vector<Offset<wire::Buffer>> m_buffers;
    std::vector<Offset<wire::OperatorCode>> m_codes;
    std::vector<Offset<wire::Metadata>> m_metadata;
    std::map<std::pair<const std::uint8_t*, std::size_t>, std::uint32_t> m_bufferIndices;
    std::map<std::tuple<OpCode, std::string, int>, std::uint32_t> m_codeIndices;
};

} // namespace weir::tflite
