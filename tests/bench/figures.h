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

/// What one family of NPUs is measured on.
struct Targets {
    Target shared;
    Settings dedicated;     ///< With a cache of 384 KiB.
    std::string velaFolder; ///< Within a case of the corpus.
    std::string velaTable;  ///< Within the corpus.
    std::string sizeProfile;
    std::string performanceProfile;
    std::string dedicatedProfile;
};

/// The U55-128 and the U65-512. If the arguments have `--u85`, which is then removed, the U85-256 and the U85-1024.
[[nodiscard]] Targets takeTargets(std::vector<std::string>& arguments);

/// These throw std::runtime_error on a bad file.
[[nodiscard]] std::shared_ptr<const Model> mustLoad(const std::filesystem::path& path);
[[nodiscard]] Figures figuresOf(const Model& compiled, const Target& target);
[[nodiscard]] Figures compileAndMeasure(Compiler& compiler, const Settings& settings);

/// With the types of operator on the CPU that Vela leaves there, if that makes the two agree.
[[nodiscard]] Figures compileLike(const Figures& vela, Compiler& compiler, const Settings& settings);

/// A row of `vela-measured.csv`, for a file too large to be stored. It does not name the CPU operators.
[[nodiscard]] Figures recordedFigures(const std::filesystem::path& table, const std::string& model,
                                      const std::string& profile);

} // namespace weir::bench
