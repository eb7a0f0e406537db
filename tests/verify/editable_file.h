#pragma once

#include "support/cases.h"
#include "verify/verification.h"

#include <QJsonObject>
#include <QStringList>

namespace weir::test {

/// A compiled model of one stream, taken apart so that a test can plant a fault in it.
class EditableFile {
public:
    /// Vela's file.
    EditableFile(std::string_view caseName, const std::string& profile);
    EditableFile(std::shared_ptr<const Model> source, const Model& compiled, program::Program program);

    [[nodiscard]] std::vector<program::Command>& commands() { return m_program.segments.at(0).commands; }
    [[nodiscard]] std::vector<program::Kernel*> kernels();
    [[nodiscard]] Blob& constants() { return m_constants; }
    [[nodiscard]] const Model& source() const { return *m_source; }
    [[nodiscard]] const program::Program& program() const { return m_program; }
    void setArenaBytes(int bytes);

    /// The compiled model as it now is. Brings the commands' words up to date.
    [[nodiscard]] Model rebuilt();
    [[nodiscard]] verify::Findings checked();
    [[nodiscard]] verify::Verification verified();

private:
    std::shared_ptr<const Model> m_source;
    Model m_compiled;
    program::Program m_program;
    Blob m_constants;
};

/// The distinct names, sorted and between spaces.
[[nodiscard]] QString rulesIn(const verify::Findings& findings);
[[nodiscard]] QString behavioursIn(const verify::Findings& findings);

[[nodiscard]] QString verdictOf(const verify::Verification& verification);
[[nodiscard]] bool mentions(const std::string& message, std::string_view words);
[[nodiscard]] QJsonObject jsonAt(const std::filesystem::path& path);

} // namespace weir::test
