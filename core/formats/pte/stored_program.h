#pragma once

#include "formats/reading.h"
#include "model/pte.h"

#include <pte_generated.h>

// Private to this folder, since the generated accessors are slow to compile. All of it refuses as require() does.
namespace weir::pte {

/// A file whose tables are whole and whose segments lie within it, and what has been taken from it so far.
class StoredProgram {
public:
    explicit StoredProgram(const Blob& file);

    [[nodiscard]] const wire::Program& root() const { return m_root; }
    [[nodiscard]] BlobView blobOf(const wire::DataReference& reference) const;
    [[nodiscard]] BlobView namedData(std::string_view key) const;

    /// Null if the file keeps its constants in a way that Weir does not follow.
    [[nodiscard]] SharedBlob constant(std::uint32_t index, Bytes size);

    /// What is asked for twice is copied once.
    [[nodiscard]] SharedBlob copyOf(BlobView bytes);
    [[nodiscard]] std::string copyOf(std::string_view text);
    [[nodiscard]] std::vector<int> copyOf(const flatbuffers::Vector<std::int32_t>* list);

    /// These hold all methods together to model/limits.h.
    void countValues(std::int64_t count);
    void countInstructions(std::int64_t count);
    void countEthosDelegate();

private:
    [[nodiscard]] BlobView segment(std::uint32_t index) const;

    const wire::Program& m_root;
    formats::UnpackingAllowance m_allowance;
    std::vector<BlobView> m_segments;
    std::map<std::pair<const std::uint8_t*, std::size_t>, SharedBlob> m_copies;
    std::int64_t m_values = 0;
    std::int64_t m_instructions = 0;
    int m_ethosDelegates = 0;
};

[[nodiscard]] Delegate readDelegate(StoredProgram& program, const wire::Delegate& stored);

} // namespace weir::pte
