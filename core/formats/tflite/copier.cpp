#include "formats/tflite/copier.h"

#include "base/require.h"
#include "model/edit_record.h"
#include "model/limits.h"

#include <algorithm>
#include <utility>

namespace weir::tflite {
namespace {

std::string_view shortName(const reflection::Object& layout)
{
    const std::string_view name = textOf(layout.name());
    return name.substr(name.rfind('.') + 1);
}

[[noreturn]] void refuseNewer(std::string_view what)
{
    refuse("its {} is of a newer kind than Weir knows, and would be lost. Update Weir, or use an older converter",
           what);
}

void requireKnownFields(const void* stored, const reflection::Object& layout)
{
    const auto& table = *static_cast<const flatbuffers::Table*>(stored);
    const int end = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table.GetVTable());
    const int slotBytes = sizeof(flatbuffers::voffset_t);
    for (int slot = flatbuffers::FieldIndexToOffset(sizeOf(layout.fields())); slot + slotBytes <= end;
         slot += slotBytes) {
        if (table.CheckField(slot)) {
            refuseNewer(fmt::format("{} table", shortName(layout)));
        }
    }
}

/// Also of the tables that it holds, which CopyTable() would follow without a check.
void requireKnownTree(const flatbuffers::Table& table, const reflection::Object& layout)
{
    requireKnownFields(&table, layout);
    for (const reflection::Field* field : *layout.fields()) {
        const reflection::Type& type = *field->type();
        if (!table.CheckField(field->offset())) {
            continue;
        }
        if (type.base_type() == reflection::Union) {
            const int tag = table.GetField<std::uint8_t>(field->offset() - sizeof(flatbuffers::voffset_t), 0);
            if (tag == 0 || tag >= sizeOf(schema().enums()->Get(type.index())->values())) {
                refuseNewer(fmt::format("{} table", shortName(layout)));
            }
            requireKnownTree(*flatbuffers::GetFieldT(table, *field),
                             flatbuffers::GetUnionType(schema(), layout, *field, table));
        } else if (type.base_type() == reflection::Vector && type.element() == reflection::Obj) {
            using Tables = flatbuffers::Vector<Offset<flatbuffers::Table>>;
            for (const flatbuffers::Table* item : tablesOf(table.GetPointer<const Tables*>(field->offset()))) {
                requireKnownTree(*item, *schema().objects()->Get(type.index()));
            }
        }
    }
}

/// A name in a signature, and its tensor.
using NamedTensor = std::pair<const flatbuffers::String*, TensorId>;

std::vector<NamedTensor> namedTensorsOf(const flatbuffers::Vector<Offset<wire::TensorMap>>* stored, int firstTensor)
{
    std::vector<NamedTensor> named;
    named.reserve(sizeOf(stored));
    for (const wire::TensorMap* entry : tablesOf(stored)) {
        named.emplace_back(entry->name(), TensorId{firstTensor + static_cast<int>(entry->tensor_index())});
    }
    return named;
}

/// Each name follows its output, or goes with it. An output that had none is left without.
std::vector<NamedTensor> namedEditedOutputs(const Model& model, const std::vector<NamedTensor>& before)
{
    const std::vector<EditedEnd>& ends = model.edits->outputs;
    std::vector<NamedTensor> named;
    for (const auto& [name, tensor] : before) {
        if (const auto end = std::ranges::find(ends, tensor, &EditedEnd::original); end != ends.end()) {
            named.emplace_back(name, model.outputs[end - ends.begin()]);
        }
    }
    for (std::size_t i = 0; i < ends.size(); ++i) {
        if (std::ranges::count(before, ends[i].original, &NamedTensor::second) == 0) {
            named.emplace_back(nullptr, model.outputs[i]);
        }
    }
    return named;
}

} // namespace

Copier::Copier(const Blob& source, FileBuilder& file) : m_source(source), m_root(rootOf(source)), m_file(file)
{
    requireKnownFields(&m_root, layoutOf("Model"));
    for (const wire::SubGraph* graph : tablesOf(m_root.subgraphs())) {
        requireKnownFields(graph, layoutOf("SubGraph"));
    }
    const reflection::Object& bufferLayout = layoutOf("Buffer");
    for (const wire::Buffer* buffer : tablesOf(m_root.buffers())) {
        requireKnownFields(buffer, bufferLayout);
    }
}

template <typename T>
Offset<T> Copier::table(const T* stored, const reflection::Object* layout)
{
    if (!stored) {
        return 0;
    }
    flatbuffers::uoffset_t& copy = m_copies[{stored, layout}];
    if (copy == 0) {
        const auto& generic = *reinterpret_cast<const flatbuffers::Table*>(stored);
        requireKnownTree(generic, *layout);
        copy = flatbuffers::CopyTable(m_file.out(), schema(), *layout, generic, true).o;
        requireModestSize();
    }
    return copy;
}

template <typename T>
Offset<flatbuffers::Vector<T>> Copier::list(const flatbuffers::Vector<T>* stored)
{
    requireModestSize();
    return stored ? m_file.out().CreateVector(valuesOf(stored)) : 0;
}

void Copier::requireModestSize() const
{
    require(m_file.out().GetSize() <= limits::fileBytes, "the compiled file would be larger than {}",
            formatBytes(limits::fileBytes));
}

Offset<void> Copier::options(const void* stored, std::string_view unionName, int tag)
{
    const reflection::Object* layout = layoutOf(unionName, tag);
    if (tag != 0 && !layout) {
        refuseNewer("options table");
    }
    return layout ? table(stored, layout) : 0;
}

Offset<flatbuffers::String> Copier::text(const flatbuffers::String* stored)
{
    return stored ? m_file.out().CreateSharedString(stored) : 0;
}

Offset<void> Copier::builtinOptions(const wire::Operator& stored, const Options& read)
{
    if (const auto* reshape = stored.builtin_options_as_ReshapeOptions();
        reshape && valuesOf(reshape->new_shape()) != read.dimensions) {
        return wire::CreateReshapeOptionsDirect(m_file.out(), &read.dimensions).Union();
    }
    if (const auto* pool = stored.builtin_options_as_Pool2DOptions();
        pool && (pool->filter_height() != read.filterHeight || pool->filter_width() != read.filterWidth)) {
        return wire::CreatePool2DOptions(m_file.out(), pool->padding(), read.strideWidth, read.strideHeight,
                                         read.filterWidth, read.filterHeight, pool->fused_activation_function())
            .Union();
    }
    return options(stored.builtin_options(), "BuiltinOptions", static_cast<int>(stored.builtin_options_type()));
}

IndexList Copier::renumbered(const std::vector<TensorId>& ids, const Renumbering& renumber)
{
    std::vector<std::int32_t> values;
    values.reserve(ids.size());
    for (const TensorId id : ids) {
        values.push_back(exists(id) ? renumber(id) : indexOf(id));
    }
    return m_file.list(values);
}

Offset<wire::Tensor> Copier::tensor(const wire::Tensor& stored, const Tensor& read, const SharedBlob& data)
{
    requireKnownFields(&stored, layoutOf("Tensor"));
    std::vector<Offset<wire::VariantSubType>> variants;
    for (const wire::VariantSubType* variant : tablesOf(stored.variant_tensors())) {
        variants.push_back(table(variant, &layoutOf("VariantSubType")));
    }
    const auto variantList = variants.empty() ? 0 : m_file.out().CreateVector(variants);
    const std::uint32_t buffer = data ? m_file.addBuffer(*data) : 0;
    const IndexList shape = m_file.list(read.shape);
    const IndexList signature = read.statedShape ? 0 : list(stored.shape_signature());
    const auto name = text(stored.name());
    const auto quantisation = table(stored.quantization(), &layoutOf("QuantizationParameters"));
    const auto sparsity = table(stored.sparsity(), &layoutOf("SparsityParameters"));
    return wire::CreateTensor(m_file.out(), shape, stored.type(), buffer, name, quantisation, stored.is_variable(),
                              sparsity, signature, stored.has_rank() || read.statedShape, variantList);
}

Offset<wire::Operator> Copier::op(const wire::Operator& stored, const Operator& read, const Renumbering& renumber)
{
    const wire::OperatorCode& storedCode = *m_root.operator_codes()->Get(stored.opcode_index());
    requireKnownFields(&stored, layoutOf("Operator"));
    requireKnownFields(&storedCode, layoutOf("OperatorCode"));
    const std::uint32_t code = m_file.addCode(read.code, read.customCode, storedCode.version());
    const IndexList inputs = renumbered(read.inputs, renumber);
    const IndexList outputs = renumbered(read.outputs, renumber);
    const IndexList intermediates = stored.intermediates() ? renumbered(read.intermediates, renumber) : 0;
    const auto first = builtinOptions(stored, read.options);
    const auto second =
        options(stored.builtin_options_2(), "BuiltinOptions2", static_cast<int>(stored.builtin_options_2_type()));
    const auto mutating = list(stored.mutating_variable_inputs());

    // TFLite Micro reads custom options only from inside the FlatBuffer, and refuses a builtin that has even empty
    // ones.
    Blob custom = valuesOf(stored.custom_options());
    if (stored.large_custom_options_offset() > 1) {
        const BlobView bytes =
            trailingBytes(m_source, stored.large_custom_options_offset(), stored.large_custom_options_size()).value();
        custom.assign(bytes.begin(), bytes.end());
    }
    const auto customList = custom.empty() ? 0 : m_file.out().CreateVector(custom);
    return wire::CreateOperator(m_file.out(), code, inputs, outputs, stored.builtin_options_type(), first, customList,
                                stored.custom_options_format(), mutating, intermediates, 0, 0,
                                stored.builtin_options_2_type(), second, stored.debug_metadata_index());
}

void Copier::signatures(const Model& model, int subgraph, const Renumbering& renumber,
                        std::vector<Offset<wire::SignatureDef>>& copies)
{
    for (const wire::SignatureDef* signature : tablesOf(m_root.signature_defs())) {
        if (std::cmp_not_equal(signature->subgraph_index(), subgraph)) {
            continue;
        }
        requireKnownFields(signature, layoutOf("SignatureDef"));
        const auto writeNames = [&](const std::vector<NamedTensor>& named) {
            std::vector<Offset<wire::TensorMap>> names;
            names.reserve(named.size());
            for (const auto& [name, tensor] : named) {
                // The order in which these two write decides the file's bytes.
                const std::int32_t index = renumber(tensor);
                const auto key =
                    name || !model.edits ? text(name) : m_file.text(fmt::format("tensor_{}", indexOf(tensor)));
                names.push_back(wire::CreateTensorMap(m_file.out(), key, index));
            }
            return m_file.out().CreateVector(names);
        };
        const int first = model.subgraph(subgraph).tensors.first;
        const std::vector<NamedTensor> results = namedTensorsOf(signature->outputs(), first);
        const auto inputs = writeNames(namedTensorsOf(signature->inputs(), first));
        const auto outputs = writeNames(model.edits && subgraph == 0 ? namedEditedOutputs(model, results) : results);
        copies.push_back(wire::CreateSignatureDef(m_file.out(), inputs, outputs, text(signature->signature_key()), 0,
                                                  signature->subgraph_index()));
    }
}

void Copier::metadata(const Model& model)
{
    for (const wire::Metadata* entry : tablesOf(m_root.metadata())) {
        if (textOf(entry->name()) != planName && !(model.edits && textOf(entry->name()) == "TFLITE_METADATA")) {
            m_file.addMetadata(textOf(entry->name()), bufferBytes(m_source, entry->buffer()).value());
        }
    }
}

} // namespace weir::tflite
