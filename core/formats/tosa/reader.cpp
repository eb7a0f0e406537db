#include "formats/tosa/reader.h"

#include "base/require.h"
#include "base/text.h"
#include "formats/tosa/wire.h"
#include "model/limits.h"
#include "model/validate.h"
#include "reference/tosa/layers.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace weir::tosa {
namespace {

using formats::requireDone;
using formats::sizeOf;
using formats::textOf;
using formats::within;
using Names = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;

template <typename Root>
const Root& verifiedRootOf(const Blob& file)
{
    constexpr int maxDepth = 16;
    constexpr int maxTables = 4 * (limits::tensors + limits::operators);
    flatbuffers::Verifier verifier(file.data(), file.size(), maxDepth, maxTables);
    require(verifier.VerifyBuffer<Root>(nullptr), "the file is truncated or damaged: it begins as a TOSA graph, but "
                                                  "parts of it are missing or out of place");
    return *flatbuffers::GetRoot<Root>(file.data());
}

/// The rest of the file is laid out otherwise in other versions, so this comes first.
void requireVersion(const wire::Version& version)
{
    const int major = version.major_number();
    const int minor = version.minor_number();
    require(major == 1 && (minor == 0 || minor == 1), "this is TOSA {}.{}, and Weir reads TOSA 1.0. {}", major, minor,
            major < 1 ? "Export the model again, with ExecuTorch 1.0 or later" : "Export the model for TOSA 1.0");
}

Blob unpackedInt48(BlobView bytes)
{
    constexpr std::size_t width = 6;
    std::vector<std::int64_t> values(bytes.size() / width);
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::memcpy(&values[i], &bytes[i * width], width);
        values[i] = values[i] << 16 >> 16;
    }
    return bytesOf(values, int48);
}

std::string placeOf(const Node& node)
{
    return fmt::format("operator {} of the file ({})", node.fileIndex, nameOf(node.op));
}

/// Turns the network's block into tensors and nodes, which it links by their names.
class BlockReader {
public:
    BlockReader(const Blob& file, const wire::Block& block) : m_file(file), m_allowance(file)
    {
        const std::int64_t tensors = std::int64_t{sizeOf(block.tensors())} + sizeOf(block.shapes());
        require(tensors <= limits::tensors, "the model has {} tensors, and Weir's limit is {}", formatCount(tensors),
                formatCount(limits::tensors));
        for (int i = 0; i < sizeOf(block.tensors()); ++i) {
            const wire::Tensor& stored = *block.tensors()->Get(i);
            addTensor(stored.name(), [&](Tensor& tensor) { readTensor(stored, tensor); });
        }
        for (int i = 0; i < sizeOf(block.shapes()); ++i) {
            const wire::Shape& stored = *block.shapes()->Get(i);
            addTensor(stored.name(), [&](Tensor& tensor) { readShape(stored, tensor); });
        }
        within([] { return "the graph's inputs"; }, [&] { model.inputs = tensorsNamed(block.inputs()); });
        within([] { return "the graph's outputs"; }, [&] { model.outputs = tensorsNamed(block.outputs()); });
        for (int i = 0; i < sizeOf(block.operators()); ++i) {
            within([i] { return fmt::format("operator {} of the file", i); },
                   [&] { readOperator(*block.operators()->Get(i), i); });
        }
        require(std::ssize(nodes) <= limits::operators, "the model has {} operators, and Weir's limit is {}",
                formatCount(std::ssize(nodes)), formatCount(limits::operators));
    }

    Model model{.dialect = Dialect::Tosa};
    std::vector<Node> nodes; ///< In the file's order.

private:
    template <typename Read>
    void addTensor(const flatbuffers::String* name, const Read& read)
    {
        m_allowance.spend(sizeOf(name));
        const TensorId id = model.tensors.add({.name = std::string(textOf(name))});
        within([&] { return describe(model, id); },
               [&] {
                   require(m_ids.emplace(textOf(name), id).second, "an earlier tensor has the same name");
                   read(model.tensors[id]);
               });
    }

    /// Writers leave more bytes than the shape needs.
    void setData(Tensor& tensor, BlobView bytes, bool isInt48)
    {
        const Bytes needed = isInt48 ? 6 * tensor.elements() : tensor.bytes();
        require(std::ssize(bytes) >= needed, "it has {} bytes of data, but {} of {} needs {}",
                formatCount(std::ssize(bytes)), formatShape(tensor.shape), typeNameOf(tensor.type),
                formatCount(needed));
        m_allowance.spend(needed);
        bytes = bytes.first(needed);
        Blob data = isInt48 ? unpackedInt48(bytes) : Blob(bytes.begin(), bytes.end());
        if (tensor.type == DataType::Bool) {
            std::ranges::replace_if(data, [](std::uint8_t byte) { return byte > 1; }, 1);
        }
        tensor.data = share(std::move(data));
    }

    void readTensor(const wire::Tensor& stored, Tensor& tensor)
    {
        require(sizeOf(stored.shape()) <= limits::rank, "it has {} axes, and Weir's limit is {}",
                sizeOf(stored.shape()), limits::rank);
        tensor.shape = formats::valuesOf(stored.shape());
        tensor.type = typeFrom(stored.type());
        tensor.isVariable = stored.variable();
        require(!stored.is_unranked() && std::ranges::all_of(tensor.shape, [](int size) { return size >= 1; }),
                "its shape is not known. Export the model with fixed sizes");
        requireDone(checkShape(tensor));
        BlobView bytes = bytesIn(stored.data());
        if (stored.offset() > 1) {
            require(stored.offset() <= m_file.size() && stored.size() <= m_file.size() - stored.offset(),
                    "its data lie beyond the end of the file, which may be truncated");
            bytes = BlobView(m_file).subspan(stored.offset(), stored.size());
        }
        if (!bytes.empty() && !tensor.isVariable) {
            setData(tensor, bytes, stored.type() == wire::DType::INT48);
        }
    }

    void readShape(const wire::Shape& stored, Tensor& tensor)
    {
        require(stored.rank() <= limits::parameters, "it has {} values, and Weir's limit is {}", stored.rank(),
                limits::parameters);
        tensor.shape = {static_cast<int>(stored.rank())};
        tensor.type = DataType::Int64;
        // One without data is computed, by an operator that is then refused by name.
        if (stored.rank() == 0 || sizeOf(stored.data()) > 0) {
            setData(tensor, bytesIn(stored.data()), false);
        }
    }

    std::vector<TensorId> tensorsNamed(const Names* names)
    {
        std::vector<TensorId> ids;
        for (int i = 0; i < sizeOf(names); ++i) {
            const std::string_view name = textOf(names->Get(i));
            m_allowance.spend(1 + std::ssize(name) / 16);
            const auto found = m_ids.find(name);
            if (found == m_ids.end()) {
                refuse("no tensor is named {}", inQuotes(name));
            }
            ids.push_back(found->second);
        }
        return ids;
    }

    void readOperator(const wire::Operator& stored, int index)
    {
        Node node{opFrom(stored.op()), tensorsNamed(stored.inputs()), tensorsNamed(stored.outputs()), {}, index};
        node.attributes =
            attributesOf(stored, node.inputs.empty() ? DataType::Int8 : model.tensors[node.inputs[0]].type);
        if (node.op != Op::Const && node.op != Op::ConstShape) {
            nodes.push_back(std::move(node));
            return;
        }
        require(node.inputs.empty() && node.outputs.size() == 1 && model.tensors[node.output()].isConstant(),
                "a {} must have no input, and one output with data", nameOf(node.op));
    }

    const Blob& m_file;
    formats::UnpackingAllowance m_allowance;
    std::map<std::string_view, TensorId> m_ids;
};

/// Puts the nodes in an order in which they can run: the file's, as far as that allows.
std::vector<Node> sorted(const Model& model, std::vector<Node> nodes)
{
    IdVector<TensorId, int> writers(model.tensors.size(), -1);
    const std::set inputs(model.inputs.begin(), model.inputs.end());
    for (int index = 0; index < std::ssize(nodes); ++index) {
        for (const TensorId id : nodes[index].outputs) {
            if (std::exchange(writers[id], index) >= 0 || model.tensors[id].isConstant() || inputs.contains(id)) {
                refuse("{} writes {}, which already has a value", placeOf(nodes[index]), describe(model, id));
            }
        }
    }
    std::vector<std::vector<int>> readers(nodes.size());
    std::vector<int> waitsFor(nodes.size());
    std::set<int> ready;
    for (int index = 0; index < std::ssize(nodes); ++index) {
        for (const TensorId id : nodes[index].inputs) {
            if (writers[id] >= 0) {
                readers[writers[id]].push_back(index);
                ++waitsFor[index];
            }
        }
        if (waitsFor[index] == 0) {
            ready.insert(index);
        }
    }
    std::vector<Node> order;
    while (!ready.empty()) {
        const int next = ready.extract(ready.begin()).value();
        order.push_back(std::move(nodes[next]));
        for (const int reader : readers[next]) {
            if (--waitsFor[reader] == 0) {
                ready.insert(reader);
            }
        }
    }
    if (const auto stuck = std::ranges::find_if(waitsFor, [](int count) { return count > 0; });
        stuck != waitsFor.end()) {
        refuse("the graph has a cycle, on which {} depends", placeOf(nodes[stuck - waitsFor.begin()]));
    }
    return order;
}

/// Every output needs a place of its own in the compiled file, so one that is an input or a constant gets an IDENTITY.
void copyUncomputedOutputs(Model& model, std::vector<Node>& nodes)
{
    const std::set inputs(model.inputs.begin(), model.inputs.end());
    std::map<TensorId, TensorId> copies;
    for (TensorId& id : model.outputs) {
        if (const Tensor& tensor = model.tensors[id];
            !copies.contains(id) && (tensor.isConstant() || inputs.contains(id))) {
            copies[id] = model.tensors.add({.name = tensor.name, .shape = tensor.shape, .type = tensor.type});
            nodes.push_back({Op::Identity, {id}, {copies[id]}});
        }
        id = copies.contains(id) ? copies[id] : id;
    }
}

void requireValid(const Model& model, const std::vector<Node>& nodes)
{
    for (const Node& node : nodes) {
        within([&] { return placeOf(node); }, [&] { requireDone(checkNode(model, node)); });
    }
}

Model modelIn(const Blob& file)
{
    requireVersion(*verifiedRootOf<wire::AnyGraph>(file).version());
    const auto* regions = verifiedRootOf<wire::Graph>(file).regions();
    require(sizeOf(regions) > 0 && sizeOf(regions->Get(0)->blocks()) > 0, "the file has no graph");
    BlockReader block(file, *regions->Get(0)->blocks()->Get(0));
    Model& model = block.model;
    require(!model.outputs.empty(), "the graph has no outputs");
    std::vector<Node> nodes = sorted(model, std::move(block.nodes));
    copyUncomputedOutputs(model, nodes);
    requireValid(model, nodes);
    addLayers(model, nodes);
    requireDone(validate(model));

    const int layers = model.operators.count();
    reference::tosa::foldConstantLayers(model);
    if (model.operators.count() < layers) {
        requireValid(model, nodes); // A zero point may only now be known.
    }
    return std::move(model);
}

} // namespace

Result<Model> readModel(SharedBlob file)
{
    return attempt([&] {
        Model model = modelIn(*file);
        model.file = std::move(file);
        return model;
    });
}

} // namespace weir::tosa
