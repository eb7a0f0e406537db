#include "formats/tflite/reader.h"

#include "base/large_blob.h"
#include "base/text.h"
#include "formats/tflite/dormant_calls.h"
#include "formats/tflite/options.h"
#include "formats/tflite/quirks.h"
#include "model/calls.h"
#include "model/limits.h"
#include "model/validate.h"
#include "reference/resolve_shapes.h"

#include <algorithm>
#include <map>

namespace weir::tflite {
namespace {

std::vector<TensorId> tensorIdsOf(const flatbuffers::Vector<std::int32_t>* list)
{
    std::vector<TensorId> ids;
    for (const std::int32_t index : valuesOf(list)) {
        ids.push_back(static_cast<TensorId>(index));
    }
    return ids;
}

Quantisation readQuantisation(const wire::QuantizationParameters* stored, const Shape& shape)
{
    if (!stored || sizeOf(stored->scale()) == 0) {
        return {};
    }
    Quantisation result{valuesOf(stored->scale()), valuesOf(stored->zero_point()), stored->quantized_dimension()};
    if (result.zeroPoints.size() <= 1) {
        const std::int64_t common = result.zeroPoints.empty() ? 0 : result.zeroPoints.front();
        result.zeroPoints.assign(result.scales.size(), common);
    }
    // Converters have given biases the axis of their weights.
    if (shape.size() <= 1 || result.scales.size() == 1) {
        result.axis = 0;
    }
    return result;
}

/// Validation reads a list of indices once for each operator that uses it.
Bytes gatheredIndexBytes(const Model& graph)
{
    Bytes total = 0;
    for (const Operator& op : graph.operators) {
        const bool gathers =
            (op.code == OpCode::Gather || op.code == OpCode::GatherNd) && graph.tensors.has(op.input(1));
        total += gathers && graph.tensors[op.input(1)].isConstant() ? std::ssize(*graph.tensors[op.input(1)].data) : 0;
    }
    return total;
}

/// Turns a verified FlatBuffer into plain values. What they mean is left to validate().
class ModelReader {
public:
    ModelReader(SharedBlob file, SharedBlob known)
        : m_file(std::move(file)), m_known(std::move(known)), m_root(rootOf(*m_file)),
          m_allowance(4 * std::ssize(*m_file) + (Bytes{1} << 24))
    {
    }

    Result<Model> read(bool keepsDormantCalls)
    {
        if (const auto counts = checkCounts(); !counts) {
            return fail(counts.error());
        }
        Model model;
        int count = sizeOf(m_root.subgraphs());
        for (int index = 0; index < count; ++index) {
            Model graph;
            if (const auto done = readSubgraph(*m_root.subgraphs()->Get(index), graph); !done) {
                return index == 0 ? fail(done.error()) : fail("subgraph {}: {}", index, done.error().message);
            }
            if (index == 0) {
                if (!keepsDormantCalls && hasDormantCalls(m_root, graph)) {
                    graph.operators.pop_back();
                    graph.tensors.pop_back();
                    count -= 2;
                }
                model = std::move(graph);
            } else {
                model.addSubgraph(std::move(graph));
            }
        }
        // Old files state the rank of no tensor. Only an open size leads a converter to lose one.
        for (const TensorId id : model.tensors.ids()) {
            std::optional<Shape>& signature = model.tensors[id].shapeSignature;
            signature = m_hasOpenSizes && !model.tensors[id].isConstant() ? signature : std::nullopt;
        }
        model.file = m_file;
        return checkMetadata().and_then([&] { return readSignatures(model); }).map([&] { return std::move(model); });
    }

private:
    [[nodiscard]] Result<> checkCounts() const
    {
        std::int64_t operators = 0;
        std::int64_t tensors = 0;
        for (const wire::SubGraph* graph : tablesOf(m_root.subgraphs())) {
            operators += sizeOf(graph->operators());
            tensors += sizeOf(graph->tensors());
        }
        const int subgraphs = sizeOf(m_root.subgraphs());
        if (subgraphs == 0) {
            return fail("the model has no subgraph");
        }
        for (const auto& [count, limit, what] :
             {std::tuple<std::int64_t, int, const char*>{subgraphs, limits::subgraphs, "subgraphs"},
              {operators, limits::operators, "operators"},
              {tensors, limits::tensors, "tensors"}}) {
            if (count > limit) {
                return fail("the model has {} {}, and Weir's limit is {}", formatCount(count), what,
                            formatCount(limit));
            }
        }
        return {};
    }

    /// Many tables may point at one long list, so a small file could otherwise unpack to gigabytes.
    Result<> spend(Bytes bytes)
    {
        m_allowance -= bytes;
        if (m_allowance < 0) {
            return fail("the model unpacks to far more than its own size, so it is damaged");
        }
        return {};
    }

    Result<> readSubgraph(const wire::SubGraph& stored, Model& graph)
    {
        for (const wire::Tensor* tensor : tablesOf(stored.tensors())) {
            const TensorId id = graph.tensors.add({});
            if (const auto done = readTensor(*tensor, graph.tensors[id]); !done) {
                return fail("{}: {}", describe(graph, id), done.error().message);
            }
        }
        for (const wire::Operator* op : tablesOf(stored.operators())) {
            const OperatorId id = graph.operators.add({});
            if (const auto done = readOperator(*op, graph.operators[id]); !done) {
                return fail("operator {}: {}", indexOf(id), done.error().message);
            }
        }
        graph.inputs = tensorIdsOf(stored.inputs());
        graph.outputs = tensorIdsOf(stored.outputs());
        return spend(4 * (std::ssize(graph.inputs) + std::ssize(graph.outputs)) + gatheredIndexBytes(graph)).map([&] {
            allowForQuirks(graph);
        });
    }

    void readShapeSignature(const wire::Tensor& stored, Tensor& tensor)
    {
        if (tensor.shape.empty()) {
            tensor.shapeSignature = stored.has_rank() ? std::nullopt : std::optional(Shape());
        } else if (sizeOf(stored.shape_signature()) == std::ssize(tensor.shape)) {
            Shape signature = valuesOf(stored.shape_signature());
            if (std::ranges::count(signature, openSize) > 0) {
                tensor.shapeSignature = std::move(signature);
                m_hasOpenSizes = true;
            }
        }
    }

    Result<> readTensor(const wire::Tensor& stored, Tensor& tensor)
    {
        const wire::QuantizationParameters* quantisation = stored.quantization();
        tensor.name = textOf(stored.name());
        tensor.shape = valuesOf(stored.shape());
        tensor.type = static_cast<DataType>(stored.type());
        tensor.quantisation = readQuantisation(quantisation, tensor.shape);
        tensor.isVariable = stored.is_variable();
        readShapeSignature(stored, tensor);
        tensor.isOpaque =
            stored.sparsity() || (quantisation && quantisation->details_type() != wire::QuantizationDetails::NONE);
        if (stored.external_buffer() != 0) {
            return fail("its data are in another file. Export the model with its weights inside");
        }
        const auto bytes = bufferBytes(*m_file, stored.buffer());
        if (!bytes) {
            return fail(bytes.error());
        }
        Bytes copied =
            std::ssize(tensor.name) + 4 * std::ssize(tensor.shape) + 8 * std::ssize(tensor.quantisation.zeroPoints);
        // The runtime resets a variable, whatever its buffer holds.
        if (!bytes->empty() && !tensor.isVariable) {
            SharedBlob& shared = m_buffers[{bytes->data(), bytes->size()}];
            if (!shared) {
                const bool isKnown =
                    m_known && std::equal(bytes->begin(), bytes->end(), m_known->begin(), m_known->end());
                shared = isKnown ? m_known : share(copyOf(*bytes));
                copied += std::ssize(*bytes);
            }
            tensor.data = shared;
            // Lowering counts on true being 1.
            if (tensor.type == DataType::Bool && std::ranges::max(*shared) > 1) {
                Blob flags = *shared;
                std::ranges::replace_if(flags, [](std::uint8_t flag) { return flag > 1; }, 1);
                tensor.data = share(std::move(flags));
                copied += std::ssize(*bytes);
            }
        }
        return spend(copied);
    }

    Result<> readOperator(const wire::Operator& stored, Operator& op)
    {
        const int codes = sizeOf(m_root.operator_codes());
        if (stored.opcode_index() >= static_cast<std::uint32_t>(codes)) {
            return fail("it names operator code {}, but the file has {}", stored.opcode_index(), codes);
        }
        // Older files set only the 8-bit field.
        const wire::OperatorCode& code = *m_root.operator_codes()->Get(stored.opcode_index());
        if (code.builtin_code() < 0 || code.deprecated_builtin_code() < 0) {
            return fail("its operator code is negative");
        }
        op.code = static_cast<OpCode>(std::max<int>(code.builtin_code(), code.deprecated_builtin_code()));
        op.customCode = op.code == OpCode::Custom ? textOf(code.custom_code()) : "";
        op.inputs = tensorIdsOf(stored.inputs());
        op.outputs = tensorIdsOf(stored.outputs());
        op.intermediates = tensorIdsOf(stored.intermediates());
        op.options = readOptions(op.code, stored);
        Bytes customBytes = sizeOf(stored.custom_options());
        if (stored.large_custom_options_offset() > 1) {
            const auto bytes =
                trailingBytes(*m_file, stored.large_custom_options_offset(), stored.large_custom_options_size());
            if (!bytes) {
                return fail(bytes.error());
            }
            customBytes = std::ssize(*bytes);
        }
        return spend(4 * (std::ssize(op.inputs) + std::ssize(op.outputs) + std::ssize(op.intermediates)) + customBytes +
                     4 * std::ssize(op.options.dimensions) + std::ssize(op.customCode) +
                     std::ssize(op.options.variableName));
    }

    Result<> checkMetadata()
    {
        if (findMetadata(m_root, "COMPRESSION_METADATA")) {
            return fail(
                "the model's constants are packed by TFLite Micro's compression. Use the model from before that step");
        }
        for (const wire::Metadata* entry : tablesOf(m_root.metadata())) {
            const auto done = bufferBytes(*m_file, entry->buffer()).and_then([&](BlobView bytes) {
                return spend(std::ssize(bytes) + std::ssize(textOf(entry->name())));
            });
            if (!done) {
                return fail("metadata {}: {}", inQuotes(textOf(entry->name())), done.error().message);
            }
        }
        return {};
    }

    Result<> readSignatures(Model& model)
    {
        for (const wire::SignatureDef* signature : tablesOf(m_root.signature_defs())) {
            const std::string_view key = textOf(signature->signature_key());
            const std::uint32_t index = signature->subgraph_index();
            if (index > model.furtherSubgraphs.size()) {
                return fail("signature {} names subgraph {}, which does not exist", inQuotes(key), index);
            }
            (index == 0 ? model.signatureKey : model.furtherSubgraphs[index - 1].signatureKey) = key;
            const IdRange<TensorId> tensors = model.subgraph(static_cast<int>(index)).tensors;
            Bytes copied = std::ssize(key);
            for (const auto* list : {signature->outputs(), signature->inputs()}) {
                for (const wire::TensorMap* entry : tablesOf(list)) {
                    if (entry->tensor_index() >= static_cast<std::uint32_t>(tensors.count)) {
                        return fail("signature {} names tensor {}, which does not exist", inQuotes(key),
                                    entry->tensor_index());
                    }
                    const auto id = static_cast<TensorId>(tensors.first + entry->tensor_index());
                    model.tensors[id].signatureName = textOf(entry->name());
                    if (auto done = spend(std::exchange(copied, 0) + std::ssize(textOf(entry->name()))); !done) {
                        return done;
                    }
                }
            }
        }
        return {};
    }

    SharedBlob m_file;
    SharedBlob m_known;
    const wire::Model& m_root;
    Bytes m_allowance;
    bool m_hasOpenSizes = false;
    std::map<std::pair<const std::uint8_t*, std::size_t>, SharedBlob> m_buffers;
};

Result<> checkStructure(const Blob& file)
{
    constexpr int maxDepth = 16;
    constexpr int maxTables = 4 * (limits::tensors + limits::operators);
    flatbuffers::Verifier verifier(file.data(), file.size(), maxDepth, maxTables);
    if (!wire::VerifyModelBuffer(verifier)) {
        return fail("the file is truncated or damaged: it begins as a TensorFlow Lite model, but parts of it are "
                    "missing or out of place");
    }
    if (const std::uint32_t version = rootOf(file).version(); version != formatVersion) {
        return fail("the file has format version {}, and Weir reads version {}", version, formatVersion);
    }
    return {};
}

} // namespace

Result<Model> readModel(SharedBlob file, SharedBlob known)
{
    if (const auto sound = checkStructure(*file); !sound) {
        return fail(sound.error());
    }
    auto model = ModelReader(std::move(file), std::move(known)).read(false);
    if (!model) {
        return model;
    }
    return validateWiring(*model)
        .and_then([&] {
            reference::resolveShapes(*model);
            return validateOperators(*model);
        })
        .map([&] { return std::move(*model); });
}

std::optional<Model> withDormantCalls(const Model& model)
{
    if (!hasTfliteFile(model) || sizeOf(rootOf(*model.file).subgraphs()) <= model.subgraphCount()) {
        return std::nullopt;
    }
    Result<Model> whole = ModelReader(model.file, nullptr).read(true);
    if (!whole || whole->subgraphCount() < 4) {
        return std::nullopt;
    }
    // Nothing writes the operands of calls that never run.
    Subgraph& neverRun = whole->furtherSubgraphs[whole->furtherSubgraphs.size() - 2];
    for (const OperatorId id : neverRun.operators) {
        std::ranges::copy(argumentsOf(whole->operators[id]), std::back_inserter(neverRun.inputs));
    }
    return validate(*whole) ? std::optional(std::move(*whole)) : std::nullopt;
}

} // namespace weir::tflite
