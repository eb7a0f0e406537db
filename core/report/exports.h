#pragma once

#include "board/measurement.h"
#include "compiler/compilation.h"
#include "report/alternatives.h"
#include "settings/configuration.h"

/// The files that go with a compiled model (docs/exports.md). Names from the model stay text in all of them.
namespace weir::report {

/// Raised when a key of any JSON report changes its meaning or goes. New keys may appear without it.
inline constexpr int jsonVersion = 1;

/// Everything but the steps, which can be many, unless they are asked for. `name` is the model's file name.
[[nodiscard]] std::string reportJson(const Compilation& compilation, std::string_view name, bool withSteps = false,
                                     const board::Measurement* measurement = nullptr);

/// The same, with what each pin costs and which other memory modes would fit.
[[nodiscard]] std::string reportJson(const Compilation& compilation, std::string_view name,
                                     const Alternatives& alternatives, const board::Measurement* measurement = nullptr);

/// One row for each layer.
[[nodiscard]] std::string layersCsv(const Compilation& compilation);

/// The lanes and the SRAM use, in the Trace Event format that Perfetto opens.
[[nodiscard]] std::string traceJson(const Compilation& compilation);

struct CSources {
    std::string headerName; ///< "<prefix>_model.h"
    std::string header;
    std::string sourceName; ///< "<prefix>_model.c"
    std::string source;
};

/// Any text as an identifier in lower case, and never one that C reserves.
[[nodiscard]] std::string cPrefixOf(std::string_view name);

/// What goes between the braces of a C array, in lines.
[[nodiscard]] std::string arrayElements(const Blob& bytes);

/// `modelName` is any text; it is made into the prefix of the C names and of the files.
[[nodiscard]] CSources cSources(const Compilation& compilation, std::string_view modelName);

/// Quoted for a POSIX shell, with spaces between.
[[nodiscard]] std::string shellWords(const std::vector<std::string>& words);

/// The flags that choose the part of an ExecuTorch program, each after a blank. Empty for any other file.
[[nodiscard]] std::string partWordsOf(const Compilation& compilation);

/// The `weirc` line, quoted for a POSIX shell, that gives the same bytes.
[[nodiscard]] std::string commandLine(std::string_view modelPath, const TargetChoice& target, const Settings& settings);

} // namespace weir::report
