#pragma once

#include "app/weirc/input.h"
#include "app/weirc/output_files.h"
#include "app/weirc/vela_flags.h"
#include "report/alternatives.h"

namespace weir::app {

/// The flags that say which files a compilation becomes, and where they go.
class OutputFlags {
public:
    void addTo(CommandLine& line);

    [[nodiscard]] bool exportsReport() const { return m_exports.contains("json"); }

    [[nodiscard]] Result<OutputFiles> filesFor(const Input& input, const Compilation& compilation,
                                               const report::Alternatives& alternatives, const VelaFlags& vela) const;

private:
    [[nodiscard]] std::filesystem::path folder() const;
    void addExports(const Input& input, const Compilation& compilation, const report::Alternatives& alternatives,
                    const VelaFlags& vela, OutputFiles& files) const;

    std::string m_folder;
    std::string m_outputFile;
    std::set<std::string> m_exports;
    std::string m_cName;
    std::string m_projectFile;
    std::string m_depfile;
};

} // namespace weir::app
