#pragma once

#include "figures.h"
#include "process.h"

namespace weir::bench {

/// The `weirc` of this build. Throws std::runtime_error if it cannot be run and measured.
[[nodiscard]] std::filesystem::path weircOfThisBuild();

/// Throws std::runtime_error if it cannot.
void writeModel(const std::filesystem::path& path, const Model& model);

/// The flags are Vela's, so `program` may be either compiler.
[[nodiscard]] std::vector<std::string> commandFor(const std::string& program, const std::filesystem::path& model,
                                                  const Settings& settings);

struct Compiled {
    ProcessCost cost;
    Figures figures;
    std::filesystem::path file; ///< It lasts until `scratch` is used again.
};

/// The quickest of some runs into the folder `scratch`. Throws std::runtime_error if the compiler fails.
[[nodiscard]] Compiled compileWith(const std::string& program, const std::filesystem::path& model,
                                   const Settings& settings, const std::filesystem::path& scratch, int runs);

/// Runs a benchmark with its arguments and a folder of its own, and gives the exit status.
int runWithScratch(const std::vector<std::string>& commandLine,
                   const std::function<void(std::vector<std::string>, const std::filesystem::path&)>& benchmark);

} // namespace weir::bench
