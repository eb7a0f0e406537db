#include "corpus.h"

#include "support/profiles.h"

namespace weir::test {
namespace {

/// Where TensorFlow Lite's outputs need a tolerance, the simulator must still equal our reference kernels exactly.
/// tests/reference holds those to the tolerance.
std::vector<DataSet> exactSets(const Case& sample, const Model& model)
{
    std::vector<DataSet> sets = sample.dataSets();
    if (toleranceOf(model) > 0) {
        for (DataSet& set : sets) {
            set = referenceSet(model, set.inputs);
        }
    }
    return sets;
}

/// Our own forms have no files of Vela's. They must run wholly on the NPU, unless they are meant to be mixed.
std::optional<int> mostCpuOperators(const Case& sample)
{
    if (sample.name.starts_with("layers/")) {
        return 0;
    }
    if (sample.name.starts_with("forms/")) {
        return sample.name.starts_with("forms/mixed_") ? std::nullopt : std::optional(0);
    }
    return velaCpuOperators(sample);
}

} // namespace

std::optional<int> velaCpuOperators(const Case& sample)
{
    std::optional<int> fewest;
    for (const auto& [profile, path] : sample.velaFiles()) {
        const int count = cpuOperatorsOf(*modelAt(path));
        fewest = std::min(count, fewest.value_or(count));
    }
    return fewest;
}

std::string faultsOf(const Case& sample)
{
    const auto model = sample.model();
    const std::vector<DataSet> sets = exactSets(sample, *model);
    const std::optional<int> allowed = mostCpuOperators(sample);
    Compiler compiler(model);
    std::string faults = sets.empty() ? "it has no data" : "";
    for (const Profile& profile : profiles()) {
        if (profile.name.find(qEnvironmentVariable("WEIR_PROFILE").toStdString()) == std::string::npos) {
            continue;
        }
        Judgement judgement = judge(compiler, profile.settings, sets);
        if (judgement.fault.empty() && !judgement.compilation->fits) {
            judgement.fault = "it does not fit";
        }
        if (judgement.fault.empty() && allowed && judgement.cpuOperators > *allowed) {
            judgement.fault = fmt::format("{} CPU operators, where {} would do", judgement.cpuOperators, *allowed);
        }
        faults += judgement.fault.empty() ? "" : fmt::format("\n    {}: {}", profile.name, judgement.fault);
    }
    return faults;
}

} // namespace weir::test
