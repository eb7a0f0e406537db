#include "formats/tflite/file_builder.h"

#include "base/large_blob.h"

#include <algorithm>
#include <cstring>

namespace weir::tflite {

std::uint8_t* FileBuilder::Memory::allocate(std::size_t size)
{
    return m_blobs.emplace_back(zeroedBlob(size)).data();
}

void FileBuilder::Memory::deallocate(std::uint8_t* bytes, std::size_t /*size*/)
{
    std::erase_if(m_blobs, [&](const Blob& blob) { return blob.data() == bytes; });
}

Blob FileBuilder::Memory::takeFrom(const std::uint8_t* first, std::size_t size)
{
    Blob blob = std::move(m_blobs.back());
    std::memmove(blob.data(), first, size);
    blob.resize(size);
    return blob;
}

FileBuilder::FileBuilder(std::size_t expectedBytes) : m_out(roundUp(expectedBytes + 1024, alignment), &m_memory)
{
    m_buffers.push_back(wire::CreateBuffer(m_out));
}

std::uint32_t FileBuilder::addBuffer(BlobView bytes)
{
    if (bytes.empty()) {
        return 0;
    }
    const auto [entry, isNew] = m_bufferIndices.try_emplace({bytes.data(), bytes.size()}, m_buffers.size());
    if (isNew) {
        m_out.ForceVectorAlignment(bytes.size(), 1, alignment);
        m_buffers.push_back(wire::CreateBuffer(m_out, m_out.CreateVector(bytes.data(), bytes.size())));
    }
    return entry->second;
}

std::uint32_t FileBuilder::addCode(OpCode code, std::string_view customCode, int version)
{
    const auto [entry, isNew] = m_codeIndices.try_emplace({code, std::string(customCode), version}, m_codes.size());
    if (isNew) {
        const auto oldCode = static_cast<std::int8_t>(std::min(code, OpCode::PlaceholderForGreaterOpCodes));
        m_codes.push_back(wire::CreateOperatorCode(m_out, oldCode, customCode.empty() ? 0 : text(customCode), version,
                                                   static_cast<int>(code)));
    }
    return entry->second;
}

void FileBuilder::addMetadata(std::string_view name, BlobView bytes)
{
    const std::uint32_t buffer = addBuffer(bytes);
    m_metadata.push_back(wire::CreateMetadata(m_out, text(name), buffer));
}

Offset<wire::Tensor> FileBuilder::tensor(const Tensor& tensor, const SharedBlob& data)
{
    const Quantisation& quantisation = tensor.quantisation;
    const auto parameters = quantisation.empty()
                                ? 0
                                : wire::CreateQuantizationParametersDirect(
                                      m_out, nullptr, nullptr, &quantisation.scales, &quantisation.zeroPoints,
                                      wire::QuantizationDetails::NONE, 0, quantisation.axis);
    const std::uint32_t buffer = data ? addBuffer(*data) : 0;
    const IndexList shape = list(tensor.shape);
    return wire::CreateTensor(m_out, shape, static_cast<wire::TensorType>(tensor.type), buffer, text(tensor.name),
                              parameters, tensor.isVariable, 0, 0, true);
}

Blob FileBuilder::finish(const std::vector<Offset<wire::SubGraph>>& subgraphs,
                         const std::vector<Offset<wire::SignatureDef>>& signatures, std::string_view description)
{
    // One statement each, since the order in which arguments are evaluated would otherwise decide the file's bytes.
    const auto codeList = m_out.CreateVector(m_codes);
    const auto subgraphList = m_out.CreateVector(subgraphs);
    const auto descriptionText = text(description);
    const auto bufferList = m_out.CreateVector(m_buffers);
    const auto metadataList = m_out.CreateVector(m_metadata);
    const auto signatureList = signatures.empty() ? 0 : m_out.CreateVector(signatures);
    wire::FinishModelBuffer(m_out, wire::CreateModel(m_out, formatVersion, codeList, subgraphList, descriptionText,
                                                     bufferList, 0, metadataList, signatureList));
    return m_memory.takeFrom(m_out.GetBufferPointer(), m_out.GetSize());
}

} // namespace weir::tflite
