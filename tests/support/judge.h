#pragma once

#include "compiler/compiler.h"
#include "support/cases.h"

namespace weir::test {

/// What became of one compilation.
struct Judgement {
    std::string fault; ///< Empty if all is well.
    SharedCompilation compilation;
    int cpuOperators = 0; ///< In the exported file.
    int npuRegions = 0;
};

/// Compiles, and judges the exported bytes: the checker is silent, with and without the expected accesses; the Linux
/// driver would take a U65's streams; the limit is kept; the interface is unchanged; and the simulator gives the
/// outputs of each data set. A broken invariant is a fault too.
[[nodiscard]] Judgement judge(Compiler& compiler, const Settings& settings, const std::vector<DataSet>& sets);

/// These inputs, with the outputs of our reference kernels. Throws if those cannot run the model.
[[nodiscard]] DataSet referenceSet(const Model& model, Values inputs);

[[nodiscard]] int cpuOperatorsOf(const Model& compiled);

} // namespace weir::test
