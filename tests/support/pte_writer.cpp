#include "support/pte_writer.h"

#include <pte_generated.h>

#include <cstring>

namespace weir::test {
namespace {

namespace stored = pte::wire;

template <typename Number>
void appendNumber(Blob& bytes, Number number)
{
    bytes.resize(bytes.size() + sizeof number);
    std::memcpy(&bytes[bytes.size() - sizeof number], &number, sizeof number);
}

void appendPadded(Blob& bytes, BlobView more)
{
    bytes.insert(bytes.end(), more.begin(), more.end());
    bytes.resize(roundUp(bytes.size(), alignment));
}

Blob blobOfText(std::string_view text)
{
    return {text.begin(), text.end()};
}

class PteWriter {
public:
    explicit PteWriter(PteLayout layout) : m_layout(layout) {}

    Blob write(const std::vector<PteMethod>& methods)
    {
        std::vector<flatbuffers::Offset<stored::Method>> tables;
        tables.reserve(methods.size());
        for (const PteMethod& method : methods) {
            tables.push_back(writeMethod(method));
        }
        const auto constants = stored::CreateConstantsDirect(m_file, addSegment(m_constants), &m_constantOffsets);
        stored::FinishProgramBuffer(
            m_file, stored::CreateProgramDirect(m_file, &tables, &m_inline, &m_segments, constants, &m_named));
        const BlobView flat(m_file.GetBufferPointer(), m_file.GetSize());
        return m_segmentBytes.empty() ? Blob(flat.begin(), flat.end()) : withSegments(flat);
    }

private:
    /// The header goes between the identifier and the tables, which refer to each other only by distances.
    [[nodiscard]] Blob withSegments(BlobView flat) const
    {
        constexpr std::uint32_t headerBytes = 32;
        const std::uint64_t flatBytes = flat.size() + headerBytes;
        Blob file;
        appendNumber(file, flatbuffers::ReadScalar<std::uint32_t>(flat.data()) + headerBytes);
        std::ranges::copy(std::string_view("ET12eh00"), std::back_inserter(file));
        appendNumber(file, headerBytes);
        appendNumber(file, flatBytes);
        appendNumber(file, roundUp(flatBytes, alignment));
        appendNumber(file, std::uint64_t{m_segmentBytes.size()});
        appendPadded(file, flat.subspan(8));
        file.insert(file.end(), m_segmentBytes.begin(), m_segmentBytes.end());
        return file;
    }

    std::uint32_t addSegment(BlobView bytes)
    {
        m_segments.push_back(stored::CreateSegment(m_file, m_segmentBytes.size(), bytes.size()));
        appendPadded(m_segmentBytes, bytes);
        return m_segments.size() - 1;
    }

    void addBlock(Blob& blob, std::string_view name, Blob data, bool mayBeNamed = false)
    {
        const bool isNamed = mayBeNamed && (m_layout == PteLayout::NamedData || m_layout == PteLayout::Ptd);
        if (isNamed) {
            const std::string key = fmt::format("{:064x}", m_keys++);
            if (m_layout == PteLayout::NamedData) {
                m_named.push_back(stored::CreateNamedDataDirect(m_file, key.c_str(), addSegment(data)));
            }
            data = blobOfText(key);
        }
        Blob header = blobOfText(name);
        header.resize(16);
        appendNumber(header, static_cast<std::uint32_t>(data.size()));
        header.push_back(isNamed ? 1 : 0);
        appendPadded(blob, header);
        appendPadded(blob, data);
    }

    [[nodiscard]] Blob tensorList(const std::vector<pte::ScratchTensor>& tensors) const
    {
        Blob bytes;
        appendNumber(bytes, static_cast<int>(tensors.size()));
        for (pte::ScratchTensor tensor : tensors) {
            if (m_layout == PteLayout::Old) {
                tensor.shape.resize(4);
            } else {
                tensor.shape.insert(tensor.shape.begin(), 6 - tensor.shape.size(), 1);
            }
            tensor.shape.insert(tensor.shape.end(), {bitsOf(tensor.type) / 8, static_cast<int>(tensor.offset), 1});
            std::ranges::for_each(tensor.shape, [&](int word) { appendNumber(bytes, word); });
        }
        return bytes;
    }

    Blob blobOf(const pte::Delegate& delegate)
    {
        if (!delegate.payload) {
            return Blob(delegate.bytes);
        }
        Blob blob;
        Blob size;
        appendNumber(size, static_cast<std::uint32_t>(delegate.scratchBytes));
        const bool isOld = m_layout == PteLayout::Old;
        addBlock(blob, "vela_bin_stream", {});
        addBlock(blob, "cmd_data", *delegate.payload, true);
        addBlock(blob, "weight_data", *delegate.constants, true);
        addBlock(blob, isOld ? "scratch_data" : "scratch_size", isOld ? Blob(delegate.scratchBytes) : size);
        addBlock(blob, "inputs", tensorList(delegate.inputs));
        addBlock(blob, "outputs", tensorList(delegate.outputs));
        addBlock(blob, "vela_end_stream", {});
        return blob;
    }

    flatbuffers::Offset<stored::Delegate> writeDelegate(const pte::Delegate& delegate)
    {
        const Blob blob = blobOf(delegate);
        const bool isInline = m_layout == PteLayout::Inline || m_layout == PteLayout::Old;
        if (isInline) {
            m_inline.push_back(stored::CreateInlineDataDirect(m_file, &blob));
        }
        const std::uint32_t index = isInline ? m_inline.size() - 1 : addSegment(blob);
        const Blob flags = blobOfText(delegate.compileFlags);
        const std::vector specs = {stored::CreateCompileSpecDirect(m_file, "compile_flags", &flags)};
        const auto reference = stored::CreateDataReference(m_file, isInline ? 0 : 1, index);
        return stored::CreateDelegateDirect(m_file, delegate.backend.c_str(), reference, &specs);
    }

    flatbuffers::Offset<stored::Value> writeValue(const PteValue& value)
    {
        using stored::Content;
        if (const auto* integer = std::get_if<std::int64_t>(&value)) {
            return stored::CreateValue(m_file, Content::Int, stored::CreateInt(m_file, *integer).Union());
        }
        if (const auto* real = std::get_if<double>(&value)) {
            return stored::CreateValue(m_file, Content::Double, stored::CreateDouble(m_file, *real).Union());
        }
        if (const auto* list = std::get_if<std::vector<int>>(&value)) {
            return stored::CreateValue(m_file, Content::TensorList,
                                       stored::CreateTensorListDirect(m_file, list).Union());
        }
        const auto& tensor = std::get<PteTensor>(value);
        const bool isConstant = !tensor.constant.empty();
        const std::uint32_t index = isConstant ? m_constantOffsets.size() : 0;
        if (isConstant) {
            m_constantOffsets.push_back(m_constants.size());
            appendPadded(m_constants, tensor.constant);
        }
        const auto allocation = isConstant ? flatbuffers::Offset<stored::Unread>() : stored::CreateUnread(m_file);
        const auto table =
            stored::CreateTensorDirect(m_file, static_cast<std::int8_t>(tensor.type), &tensor.shape, index, allocation);
        return stored::CreateValue(m_file, Content::Tensor, table.Union());
    }

    flatbuffers::Offset<stored::Instruction> writeInstruction(const PteInstruction& instruction)
    {
        const std::vector<int>& arguments = instruction.arguments;
        const flatbuffers::Offset<void> table =
            instruction.kind == PteInstruction::Kind::Move
                ? stored::CreateMove(m_file, arguments[0], arguments[1]).Union()
            : instruction.kind == PteInstruction::Kind::Jump
                ? stored::CreateUnread(m_file).Union()
                : stored::CreateCallDirect(m_file, instruction.index, &arguments).Union();
        return stored::CreateInstruction(m_file, static_cast<stored::Action>(instruction.kind), table);
    }

    template <typename Item, typename Write>
    static auto each(const std::vector<Item>& items, const Write& write)
    {
        std::vector<decltype(write(items.front()))> tables(items.size());
        std::ranges::transform(items, tables.begin(), write);
        return tables;
    }

    flatbuffers::Offset<stored::Method> writeMethod(const PteMethod& method)
    {
        const auto values = each(method.values, [this](const PteValue& value) { return writeValue(value); });
        const auto instructions =
            each(method.instructions, [this](const PteInstruction& one) { return writeInstruction(one); });
        const std::vector chains = {stored::CreateChainDirect(m_file, &instructions)};
        const auto operators = each(method.kernels, [this](const std::string& name) {
            return stored::CreateOperatorDirect(m_file, name.c_str(), "out");
        });
        const auto delegates = each(method.delegates, [this](const pte::Delegate& one) { return writeDelegate(one); });
        std::vector<std::int64_t> planned = method.plannedBuffers;
        planned.insert(planned.begin(), 0);
        return stored::CreateMethodDirect(m_file, method.name.c_str(), &values, &method.inputs, &method.outputs,
                                          &chains, &operators, &delegates, &planned);
    }

    PteLayout m_layout;
    flatbuffers::FlatBufferBuilder m_file;
    std::vector<flatbuffers::Offset<stored::InlineData>> m_inline;
    std::vector<flatbuffers::Offset<stored::Segment>> m_segments;
    std::vector<flatbuffers::Offset<stored::NamedData>> m_named;
    Blob m_segmentBytes;
    Blob m_constants;
    std::vector<std::uint64_t> m_constantOffsets = {0};
    int m_keys = 0;
};

} // namespace

int PteMethod::add(PteValue value)
{
    values.push_back(std::move(value));
    return static_cast<int>(values.size()) - 1;
}

int PteMethod::input(const Shape& shape, ScalarType type)
{
    return inputs.emplace_back(add(PteTensor{shape, type}));
}

int PteMethod::kernel(const std::string& kernel, std::vector<int> arguments, PteTensor result)
{
    const int output = add(std::move(result));
    arguments.insert(arguments.end(), {output, output});
    instructions.push_back({PteInstruction::Kind::Kernel, static_cast<int>(kernels.size()), std::move(arguments)});
    kernels.push_back(kernel);
    return output;
}

int PteMethod::quantised(int value, double scale, int zeroPoint)
{
    PteTensor result{std::get<PteTensor>(values[value]).shape, ScalarType::Int8};
    return kernel("cortex_m::quantize_per_tensor", {value, add(scale), add(std::int64_t{zeroPoint})},
                  std::move(result));
}

int PteMethod::dequantised(int value, double scale, int zeroPoint)
{
    PteTensor result{std::get<PteTensor>(values[value]).shape};
    return kernel("cortex_m::dequantize_per_tensor", {value, add(scale), add(std::int64_t{zeroPoint})},
                  std::move(result));
}

std::vector<int> PteMethod::call(const pte::Delegate& delegate, std::vector<int> arguments)
{
    std::vector<int> results;
    results.reserve(delegate.outputs.size());
    for (const pte::ScratchTensor& output : delegate.outputs) {
        const int bytes = bitsOf(output.type) / 8;
        results.push_back(add(PteTensor{output.shape, static_cast<ScalarType>(std::min(bytes, 3))}));
    }
    arguments.insert(arguments.end(), results.begin(), results.end());
    instructions.push_back({PteInstruction::Kind::Delegate, static_cast<int>(delegates.size()), std::move(arguments)});
    delegates.push_back(delegate);
    return results;
}

Blob writePte(const std::vector<PteMethod>& methods, PteLayout layout)
{
    return PteWriter(layout).write(methods);
}

} // namespace weir::test
