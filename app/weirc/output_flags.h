#pragma once

#include "app/weirc/export_flags.h"
#include "app/weirc/vela_flags.h"
#include "report/alternatives.h"

namespace weir::app {

/// The flags that say which files a compilation becomes, and where they go.
class OutputFlags {
public:
    void addTo(CommandLine& line);

    [[nodiscard]] const ExportFlags& exports() const { return m_exports; }
    [[nodiscard]] bool exportsReport() const { return m_exports.has("json") || m_exports.has("html"); }

    /// Whether the flags ask for exports, and for nothing that only a compile can give.
    [[nodiscard]] bool suitsCompiledFile() const;

    [[nodiscard]] Result<OutputFiles> filesFor(const Input& input, const Compilation& compilation,
                                               const report::Alternatives& alternatives, const VelaFlags& vela) const;

private:
    [[nodiscard]] std::filesystem::path folder() const;
    void addExports(const Input& input, const Compilation& compilation, const report::Alternatives& alternatives,
                    const VelaFlags& vela, OutputFiles& files) const;

    ExportFlags m_exports;
    std::string m_outputFile;
    std::string m_projectFile;
    std::string m_depfile;
};

} // namespace weir::app
