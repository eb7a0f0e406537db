#include "base/invariant.h"
#include "base/require.h"
#include "base/version.h"
#include "formats/tflite/archive.h"
#include "formats/tflite/copier.h"
#include "formats/tflite/dormant_calls.h"
#include "formats/tflite/package.h"
#include "model/calls.h"
#include "model/limits.h"
#include "model/validate.h"

#include <algorithm>
#include <array>
#include <limits>

namespace weir::tflite {
namespace {

using namespace formats;

/// The FlexBuffer integer 1, without which TFLite Micro refuses the operator.
const Blob npuCustomOptions = {1, 4, 1};

constexpr std::int32_t unplanned = -1;

/// Adds the place to what `work` refuses.
template <typename Id, typename Work>
auto naming(const Model& graph, Id id, const Work& work)
{
    auto result = attempt(work);
    if (!result) {
        refuse("{}: {}", describe(graph, id), result.error().message);
    }
    return *result;
}

std::size_t expectedBytesOf(const Package& package)
{
    constexpr std::size_t bytesAroundStep = 1024;
    std::size_t streams = 0;
    std::size_t constants = 0;
    for (const PackageStep& step : package.steps) {
        streams += (step.payload ? step.payload->size() : 0) + bytesAroundStep;
        constants = std::max(constants, step.constants ? step.constants->size() : 0);
    }
    return streams + constants + constants / 64;
}

/// Tensors enter the file when something first names them.
class PackageWriter {
public:
    PackageWriter(const Model& source, const Package& package)
        : m_source(source), m_package(package), m_file(expectedBytesOf(package)), m_indices(source.tensors.size(), -1)
    {
        if (source.dialect == Dialect::Tflite) {
            m_copier.emplace(*source.file, m_file);
        }
    }

    Blob write()
    {
        std::vector<std::vector<const PackageStep*>> steps(m_source.subgraphCount());
        for (const PackageStep& step : m_package.steps) {
            steps[step.subgraph].push_back(&step);
        }
        std::vector<Offset<wire::SubGraph>> subgraphs;
        std::vector<Offset<wire::SignatureDef>> signatures;
        subgraphs.reserve(steps.size());
        for (const auto& own : steps) {
            subgraphs.push_back(writeSubgraph(static_cast<int>(subgraphs.size()), own, signatures));
        }
        if (needsDormantCalls()) {
            appendDormantSubgraphs(m_file, m_source, subgraphs, m_plan);
        }
        if (m_copier) {
            m_copier->metadata(m_source);
        }
        m_plan.insert(m_plan.begin(), {0, std::ssize(subgraphs), std::ssize(m_plan)});
        const Blob plan = bytesOf(m_plan, DataType::Int32);
        m_file.addMetadata(planName, plan);
        return m_file.finish(subgraphs, signatures, fmt::format("Compiled by Weir {}", version()));
    }

private:
    Offset<wire::SubGraph> writeSubgraph(int index, const std::vector<const PackageStep*>& steps,
                                         std::vector<Offset<wire::SignatureDef>>& signatures)
    {
        m_stored = m_copier ? rootOf(*m_source.file).subgraphs()->Get(index) : nullptr;
        m_subgraph = m_source.subgraph(index);
        m_firstEntry = m_plan.size();
        m_tensors.clear();
        m_sharedInputs.clear();
        if (index == 0) {
            addStateMarkers();
        } else {
            std::ranges::for_each(stateOf(m_subgraph), [&](TensorId id) { indexFor(id); });
        }
        const IndexList inputs = listOf(m_subgraph.inputs);
        std::vector<Offset<wire::Operator>> operators;
        operators.reserve(steps.size());
        for (const PackageStep* step : steps) {
            operators.push_back(exists(step->cpuOperator) ? writeCpuStep(step->cpuOperator) : writeNpuStep(*step));
        }
        const IndexList outputs = listOf(m_subgraph.outputs);
        if (m_copier) {
            m_copier->signatures(m_source, index, m_renumber, signatures);
        }
        if (index == 0 && needsDormantCalls()) {
            const int count = m_source.subgraphCount();
            operators.push_back(writeIf(m_file, {append(writeFalse(m_file), unplanned)}, {}, count, count + 1));
        }
        const auto tensorList = m_file.out().CreateVector(m_tensors);
        const auto operatorList = m_file.out().CreateVector(operators);
        if (!m_copier) {
            return wire::CreateSubGraph(m_file.out(), tensorList, inputs, outputs, operatorList, m_file.text("main"));
        }
        return wire::CreateSubGraph(m_file.out(), tensorList, inputs, outputs, operatorList,
                                    m_copier->text(m_stored->name()), m_stored->debug_metadata_index());
    }

    IndexList listOf(const std::vector<TensorId>& ids)
    {
        std::vector<std::int32_t> indices;
        indices.reserve(ids.size());
        for (const TensorId id : ids) {
            indices.push_back(indexFor(id));
        }
        return m_file.list(indices);
    }

    /// TFLite Micro cannot run a file with separate I/O regions anyway.
    [[nodiscard]] bool needsDormantCalls() const { return entryPointsOf(m_source).size() > 1 && !m_package.separateIo; }

    [[nodiscard]] std::vector<TensorId> stateOf(const Subgraph& subgraph) const
    {
        std::vector<TensorId> state;
        for (const TensorId id : subgraph.tensors) {
            if (m_source.tensors[id].isVariable) {
                state.push_back(id);
            }
        }
        return state;
    }

    /// To learn whether a later subgraph's state is planned, TFLite Micro looks at the first subgraph's entry of the
    /// same index. So state comes first in its subgraph, and the first begins with empty tensors that give the answer.
    void addStateMarkers()
    {
        std::vector<Bytes> markers;
        for (const Subgraph& subgraph : m_source.furtherSubgraphs) {
            const std::vector<TensorId> state = stateOf(subgraph);
            markers.resize(std::max(markers.size(), state.size()), 0);
            for (std::size_t i = 0; i < state.size(); ++i) {
                markers[i] = m_package.offsets.contains(state[i]) ? markers[i] : unplanned;
            }
        }
        for (const Bytes offset : markers) {
            addByteTensor("state_marker", 0, {}, offset);
        }
    }

    std::int32_t append(Offset<wire::Tensor> tensor, Bytes offset)
    {
        m_tensors.push_back(tensor);
        m_plan.push_back(offset);
        return static_cast<std::int32_t>(m_tensors.size()) - 1;
    }

    std::int32_t indexFor(TensorId id)
    {
        if (m_indices[id] >= 0) {
            return m_indices[id];
        }
        const Tensor& tensor = m_source.tensors[id];
        const auto folded = m_package.folded.find(id);
        const SharedBlob data = folded != m_package.folded.end() ? folded->second : tensor.data;
        ensure(data == tensor.data || std::ssize(*data) == tensor.bytes(), "a folded tensor has the wrong size");
        const auto planned = m_package.offsets.find(id);
        const Bytes offset = data || planned == m_package.offsets.end() ? unplanned : planned->second;
        ensure(offset == unplanned || (offset >= 0 && offset % alignment == 0), "a planned offset is not aligned");
        return m_indices[id] = append(writeTensor(id, data), offset);
    }

    /// An edit may have added a constant, or given any activation another shape or type.
    Offset<wire::Tensor> writeTensor(TensorId id, const SharedBlob& data)
    {
        const Tensor& tensor = m_source.tensors[id];
        const int index = indexOf(id) - m_subgraph.tensors.first;
        const bool isPlainActivation = !tensor.isConstant() && !tensor.isOpaque && bitsOf(tensor.type) > 0;
        if (!m_copier || (m_source.edits && (isPlainActivation || index >= sizeOf(m_stored->tensors())))) {
            return m_file.tensor(tensor, data);
        }
        return naming(m_source, id, [&] { return m_copier->tensor(*m_stored->tensors()->Get(index), tensor, data); });
    }

    /// A list of bytes in the file or, without data, a window on a memory.
    std::int32_t addByteTensor(std::string_view name, Bytes size, BlobView data, Bytes offset)
    {
        const std::uint32_t buffer = m_file.addBuffer(data);
        const IndexList shape = m_file.list({static_cast<std::int32_t>(size)});
        return append(wire::CreateTensor(m_file.out(), shape, wire::TensorType::UINT8, buffer, m_file.text(name)),
                      offset);
    }

    /// An unused fast scratch is not scratch again, as in Vela's files, which a small fast memory would refuse.
    std::vector<std::int32_t> addRegions(BlobView constants)
    {
        static constexpr std::array<std::uint8_t, placeholderBytes> zeros{};
        const BlobView stored = constants.empty() ? BlobView(zeros) : constants;
        const auto sizeFor = [](Bytes bytes) { return bytes == 0 ? placeholderBytes : bytes; };
        return {addByteTensor("read_only", std::ssize(stored), stored, unplanned),
                addByteTensor("scratch", sizeFor(m_package.arenaBytes), {}, 0),
                addByteTensor("scratch_fast", sizeFor(m_package.fastBytes), {}, 0)};
    }

    /// The stream reaches each of these at its planned offset in the scratch tensor.
    void appendActivations(std::vector<std::int32_t>& indices, const std::vector<TensorId>& ids)
    {
        for (const TensorId id : ids) {
            const std::int32_t index = indexFor(id);
            const Bytes size = m_source.tensors[id].bytes();
            const bool isSeparate = m_package.separateIo && !m_source.tensors[id].isVariable;
            const Bytes offset = m_plan[m_firstEntry + index];
            ensure(size == 0 || (offset != unplanned && (isSeparate || offset + size <= m_package.arenaBytes)),
                   "an activation of the NPU does not lie in the scratch tensor");
            indices.push_back(index);
        }
    }

    Offset<wire::Operator> writeNpuStep(const PackageStep& step)
    {
        const BlobView constants = step.constants ? BlobView(*step.constants) : BlobView();
        std::vector inputs = {
            addByteTensor("ethos_u_command_stream", std::ssize(*step.payload), *step.payload, unplanned)};
        if (m_sharedInputs.empty()) {
            m_constants = m_constants.empty() ? constants : m_constants;
            m_sharedInputs = addRegions(constants);
        }
        // NXP's delegate gives every operator the constants of the first.
        ensure(constants.size() == m_constants.size() &&
                   (constants.data() == m_constants.data() ||
                    std::equal(constants.begin(), constants.end(), m_constants.begin())),
               "two NPU operators have different constants");
        inputs.insert(inputs.end(), m_sharedInputs.begin(), m_sharedInputs.end());
        appendActivations(inputs, step.inputs);
        std::vector<std::int32_t> outputs;
        appendActivations(outputs, step.outputs);
        const std::uint32_t code = m_file.addCode(OpCode::Custom, npuOperatorCode, 1);
        return wire::CreateOperatorDirect(m_file.out(), code, &inputs, &outputs, wire::BuiltinOptions::NONE, 0,
                                          &npuCustomOptions);
    }

    Offset<wire::Operator> writeCpuStep(OperatorId id)
    {
        return naming(m_source, id, [&] {
            const wire::Operator& stored = *m_stored->operators()->Get(indexOf(id) - m_subgraph.operators.first);
            return m_copier->op(stored, m_source.operators[id], m_renumber);
        });
    }

    const Model& m_source;
    const Package& m_package;
    FileBuilder m_file;
    std::optional<Copier> m_copier; ///< Only if the source is a .tflite too.
    IdVector<TensorId, std::int32_t> m_indices;
    std::vector<std::int64_t> m_plan;
    BlobView m_constants;

    // Of the subgraph that is being written.
    const wire::SubGraph* m_stored = nullptr;
    Subgraph m_subgraph;
    Renumbering m_renumber = [this](TensorId id) { return indexFor(id); };
    std::size_t m_firstEntry = 0; ///< In the plan.
    std::vector<Offset<wire::Tensor>> m_tensors;
    std::vector<std::int32_t> m_sharedInputs; ///< Constants, scratch and fast scratch.
};

Result<> checkWrittenSizes(const Package& package)
{
    const Bytes arena = std::max(package.arenaBytes, package.fastBytes);
    if (arena > limits::tensorElements) {
        return fail("the model needs an arena of {}, and Weir's limit is {}", formatBytes(arena),
                    formatBytes(limits::tensorElements));
    }
    Bytes constants = 0;
    Bytes streams = 0;
    for (const PackageStep& step : package.steps) {
        constants = step.constants ? std::ssize(*step.constants) : constants;
        streams += step.payload ? std::ssize(*step.payload) : 0;
    }
    if (constants + streams > limits::tensorElements) {
        return fail("the NPU's constants and commands take {}, and Weir's limit is {}",
                    formatBytes(constants + streams), formatBytes(limits::tensorElements));
    }
    return {};
}

} // namespace

Result<Blob> writePackage(const Model& source, const Package& package)
{
    ensure(source.file != nullptr, "a model must be read from a file before it is exported");
    return checkWrittenSizes(package).and_then([&] {
        return attempt([&] {
            Blob file = PackageWriter(source, package).write();
            if (source.dialect == Dialect::Tflite) {
                carryArchive(*source.file, file);
            }
            return file;
        });
    });
}

} // namespace weir::tflite
