#include "formats/pte/stored_program.h"

#include "base/text.h"
#include "model/limits.h"

namespace weir::pte {
namespace {

const wire::Program& verifiedProgramOf(const Blob& file)
{
    constexpr int maxDepth = 16;
    constexpr int maxTables = 8 * (limits::tensors + limits::operators);
    flatbuffers::Verifier verifier(file.data(), file.size(), maxDepth, maxTables);
    require(wire::VerifyProgramBuffer(verifier), "the file is truncated or damaged: it begins as an ExecuTorch "
                                                 "program, but parts of it are missing or out of place");
    return *wire::GetProgram(file.data());
}

/// Empty unless the file has the header that says where they start.
BlobView segmentAreaOf(const Blob& file)
{
    constexpr std::size_t magicOffset = 8;
    constexpr std::size_t startOffset = 24;
    std::uint64_t start = 0;
    if (file.size() >= startOffset + sizeof start && std::memcmp(&file[magicOffset], "eh", 2) == 0) {
        require(std::memcmp(&file[magicOffset], "eh00", 4) == 0, "its header is of a version that Weir does not know");
        std::memcpy(&start, &file[startOffset], sizeof start);
    }
    return start > 0 && start <= file.size() ? BlobView(file).subspan(start) : BlobView();
}

} // namespace

StoredProgram::StoredProgram(const Blob& file) : m_root(verifiedProgramOf(file)), m_allowance(file)
{
    const BlobView area = segmentAreaOf(file);
    for (const wire::Segment* stored : formats::tablesOf(m_root.segments())) {
        const bool isEmpty = stored->size() == 0;
        require(isEmpty || (stored->offset() <= area.size() && stored->size() <= area.size() - stored->offset()),
                "segment {} lies beyond the end of the file, which may be truncated", m_segments.size());
        m_segments.push_back(isEmpty ? BlobView() : area.subspan(stored->offset(), stored->size()));
    }
}

BlobView StoredProgram::segment(std::uint32_t index) const
{
    require(index < m_segments.size(), "its data are in segment {}, but there are {}", index, m_segments.size());
    return m_segments[index];
}

BlobView StoredProgram::blobOf(const wire::DataReference& reference) const
{
    if (reference.location() == 1) {
        return segment(reference.index());
    }
    require(reference.location() == 0, "its data lie in an unknown kind of place, number {}",
            int{reference.location()});
    const std::uint32_t count = formats::sizeOf(m_root.inline_data());
    require(reference.index() < count, "its data are inline blob {}, but there are {}", reference.index(), count);
    return formats::bytesIn(m_root.inline_data()->Get(reference.index())->data());
}

BlobView StoredProgram::namedData(std::string_view key) const
{
    for (int i = 0; i < formats::sizeOf(m_root.named_data()); ++i) {
        if (const wire::NamedData& entry = *m_root.named_data()->Get(i); formats::textOf(entry.key()) == key) {
            return segment(entry.segment());
        }
    }
    refuse("its data, {}, are not in the file. If they are in a .ptd, export the model with them in the .pte",
           inQuotes(key));
}

SharedBlob StoredProgram::constant(std::uint32_t index, Bytes size)
{
    const wire::Constants* constants = m_root.constants();
    const std::uint32_t count = constants ? formats::sizeOf(constants->offsets()) : 0;
    if (count == 0) {
        return nullptr;
    }
    require(index < count, "it is constant {}, but there are {}", index, count);
    std::uint64_t offset = 0;
    std::memcpy(&offset, constants->offsets()->Data() + index * sizeof offset, sizeof offset);
    const BlobView all = segment(constants->segment());
    require(offset <= all.size() && static_cast<std::uint64_t>(size) <= all.size() - offset,
            "its data lie beyond the end of their segment");
    return copyOf(all.subspan(offset, size));
}

SharedBlob StoredProgram::copyOf(BlobView bytes)
{
    SharedBlob& copy = m_copies[{bytes.data(), bytes.size()}];
    if (!copy) {
        m_allowance.spend(std::ssize(bytes));
        copy = share(Blob(bytes.begin(), bytes.end()));
    }
    return copy;
}

std::string StoredProgram::copyOf(std::string_view text)
{
    m_allowance.spend(std::ssize(text));
    return std::string(text);
}

std::vector<int> StoredProgram::copyOf(const flatbuffers::Vector<std::int32_t>* list)
{
    m_allowance.spend(Bytes{4} * formats::sizeOf(list));
    return formats::valuesOf(list);
}

void StoredProgram::countValues(std::int64_t count)
{
    m_values += count;
    require(m_values <= limits::tensors, "the model has more values than Weir's limit of {}", limits::tensors);
}

void StoredProgram::countInstructions(std::int64_t count)
{
    m_instructions += count;
    require(m_instructions <= limits::operators, "the model has more instructions than Weir's limit of {}",
            limits::operators);
}

void StoredProgram::countEthosDelegate()
{
    ++m_ethosDelegates;
    require(m_ethosDelegates <= limits::subgraphs, "the model has more Ethos-U delegates than Weir's limit of {}",
            limits::subgraphs);
}

} // namespace weir::pte
