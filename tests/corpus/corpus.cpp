#include "corpus.h"

#include "support/profiles.h"

#include <numeric>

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

std::optional<int> fewestCpuOperatorsIn(const std::map<std::string, std::filesystem::path>& files)
{
    std::optional<int> fewest;
    for (const auto& [profile, path] : files) {
        const int count = cpuOperatorsOf(*modelAt(path));
        fewest = std::min(count, fewest.value_or(count));
    }
    return fewest;
}

/// Each case takes every second profile, unless WEIR_PROFILE says which.
std::vector<Profile> profilesFor(const Case& sample)
{
    const std::string wanted = qEnvironmentVariable("WEIR_PROFILE").toStdString();
    std::vector<Profile> some;
    int turn = std::reduce(sample.name.begin(), sample.name.end(), 0);
    for (const Profile& profile : profiles()) {
        if (wanted.empty() ? turn++ % 2 == 0 : profile.name.find(wanted) != std::string::npos) {
            some.push_back(profile);
        }
    }
    return some;
}

/// Our own forms have no files of Vela's. They must run wholly on the NPU, unless they are meant to be mixed.
std::optional<int> mostCpuOperators(const Case& sample, const Profile& profile)
{
    if (sample.name.starts_with("layers/")) {
        return 0;
    }
    if (sample.name.starts_with("forms/")) {
        return sample.name.starts_with("forms/mixed_") ? std::nullopt : std::optional(0);
    }
    const std::optional<int> onU85 = profile.isU85() ? fewestCpuOperatorsIn(sample.velaU85Files()) : std::nullopt;
    return onU85 ? onU85 : velaCpuOperators(sample);
}

} // namespace

std::optional<int> velaCpuOperators(const Case& sample)
{
    return fewestCpuOperatorsIn(sample.velaFiles());
}

std::string faultsOf(const Case& sample)
{
    const auto model = sample.model();
    const std::vector<DataSet> sets = exactSets(sample, *model);

    Compiler compiler(model);
    std::string faults = sets.empty() ? "it has no data" : "";
    for (const Profile& profile : profilesFor(sample)) {
        const std::optional<int> allowed = mostCpuOperators(sample, profile);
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
