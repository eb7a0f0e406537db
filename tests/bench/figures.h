#pragma once

#include "compiler/compiler.h"

namespace weir::bench {

/// What a compiled file costs, from its bytes alone, so that Vela's and ours are measured alike.
struct Figures {
    Bytes arena = 0;
    Bytes flash = 0;     ///< Every constant in the file, and the command streams.
    Bytes constants = 0; ///< The same without the streams.
    Cycles cycles = 0;
    std::multiset<std::string> cpuOperators;
};

/// U55-128 with shared SRAM, and U65-512 with a cache of 384 KiB.
[[nodiscard]] Target sharedTarget();
[[nodiscard]] Target dedicatedTarget();

/// These throw std::runtime_error on a bad file.
[[nodiscard]] std::shared_ptr<const Model> mustLoad(const std::filesystem::path& path);
[[nodiscard]] Figures figuresOf(const Model& compiled, const Target& target);
[[nodiscard]] Figures compileAndMeasure(Compiler& compiler, const Settings& settings);

/// A row of `vela-measured.csv`, for a file too large to be stored. It does not name the CPU operators.
[[nodiscard]] Figures recordedFigures(const std::filesystem::path& table, const std::string& model,
                                      const std::string& profile);

} // namespace weir::bench
