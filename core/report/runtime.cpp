#include "report/runtime.h"

#include "analyse/queries.h"
#include "base/text.h"
#include "report/table.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::report {
namespace {

/// A custom operator's name is the file's own text.
std::string plainName(std::string_view type)
{
    return elided(printable(type), 48);
}

/// As the compilation's model numbers it.
OperatorId operatorOf(const Compilation& c, const cpu::MissingKernel& missing)
{
    return c.file == c.model->file ? missing.op
                                   : c.program.segments.at(c.program.segmentOf(indexOf(missing.op))).cpuOperator;
}

bool isKeptOnCpu(const Compilation& c, OperatorId op)
{
    return exists(op) && (c.settings.ignoredOps.contains(c.model->operators[op].code) ||
                          std::ranges::any_of(c.settings.pins, [&](const Pin& pin) {
                              return pin.kind == PinKind::KeepOnCpu && pin.op == op;
                          }));
}

std::string changeFor(const Compilation& c, const cpu::MissingKernel& missing)
{
    if (isKeptOnCpu(c, operatorOf(c, missing))) {
        return "Stop keeping it on the CPU";
    }
    if (missing.operands.empty()) {
        return "Take it out of the model and do its work in the application";
    }
    if (missing.operands.starts_with("a computed")) {
        return "Make that a constant in the model";
    }
    if (missing.operands.ends_with("weights")) {
        return "Convert the model with full integer quantisation";
    }
    if (missing.operands.find("uint8") != std::string::npos) {
        return "Convert the model with int8 in place of uint8";
    }
    return missing.operands.find("int64") != std::string::npos ? "Export the model with int32 in place of int64"
                                                               : "Write it another way in the model";
}

Problem problemFor(const Compilation& c, const cpu::MissingKernel& missing)
{
    const bool isAbsent = missing.operands.empty();
    return {Severity::Warning, "missing-kernel",
            isAbsent ? "TFLite Micro has no kernel for " + plainName(missing.type)
                     : fmt::format("TFLite Micro's {} does not take {}", missing.type, missing.operands),
            isAbsent ? "The model will not load." : "The model will fail as it loads or runs, or give wrong results.",
            changeFor(c, missing) + ", or register a kernel of your own."};
}

} // namespace

Bytes plannedArenaBytes(const Compilation& compilation)
{
    return weir::plannedArenaBytes(compilation.program);
}

Bytes leastRuntimeBytes(const Compilation& compilation)
{
    return weir::leastRuntimeBytes(compilation.program, compilation.runtime);
}

Bytes defaultRuntimeBytes(const Compilation& compilation)
{
    return weir::defaultRuntimeBytes(compilation.program, compilation.runtime);
}

Bytes firmwareAlignment(const Compilation& compilation)
{
    return std::max(compilation.settings.deployment.tensorAlignment, cpu::arenaAlignment);
}

std::string arenaPartsPhrase(const Compilation& compilation)
{
    constexpr std::size_t mostNames = 3;
    if (compilation.isForExecuTorch()) {
        return "with the inputs and outputs; ExecuTorch's own memory comes on top";
    }
    if (const std::optional<Bytes> allowance = compilation.settings.runtimeAllowance) {
        return fmt::format("{} planned, and your allowance of {}", formatCount(plannedArenaBytes(compilation)),
                           formatCount(*allowance));
    }
    const cpu::ArenaNeeds& arena = compilation.runtime.arena;
    std::string parts =
        fmt::format("{} planned, {} for TFLite Micro, {} of margin", formatCount(plannedArenaBytes(compilation)),
                    formatCount(leastRuntimeBytes(compilation)), cpu::arenaMargin);
    if (arena.unknownOperators.empty()) {
        return parts;
    }
    std::vector<std::string> names;
    for (auto type = arena.unknownOperators.begin(); type != arena.unknownOperators.end(); ++type) {
        if (names.size() == mostNames) {
            names.push_back(fmt::format("{} more", std::distance(type, arena.unknownOperators.end())));
            break;
        }
        names.push_back(plainName(*type));
    }
    return fmt::format("{}, and a guess of {} for the unknown needs of {}", parts, formatCount(arena.allowanceBytes),
                       fmt::join(names, ", "));
}

std::string allowanceWarning(const Compilation& compilation, std::optional<Bytes> runtimeBytes)
{
    const cpu::ArenaNeeds& arena = compilation.runtime.arena;
    const Bytes available = plannedArenaBytes(compilation) + runtimeBytes.value_or(0);
    if (!runtimeBytes || available >= arena.leastBytes()) {
        return "";
    }
    const std::string_view kernels = available >= arena.referenceBytes ? " with CMSIS-NN"
                                     : available >= arena.cmsisNnBytes ? " with its reference kernels"
                                                                       : "";
    return fmt::format("The runtime allowance is {}, and TFLite Micro needs {} to load the model{}.",
                       counted(*runtimeBytes, "byte"), formatCount(leastRuntimeBytes(compilation)), kernels);
}

std::string labelOf(const cpu::MissingKernel& missing)
{
    return missing.operands.empty() ? missing.type : fmt::format("{} ({})", missing.type, missing.operands);
}

std::vector<Problem> findMissingKernels(const Compilation& compilation)
{
    std::vector<Problem> problems;
    std::map<std::string, std::size_t> positions;
    for (const cpu::MissingKernel& missing : compilation.runtime.missingKernels) {
        const auto [position, isNew] = positions.try_emplace(labelOf(missing), problems.size());
        if (isNew) {
            problems.push_back(problemFor(compilation, missing));
        }
        problems[position->second].cases.push_back(
            {analyse::layerOf(compilation.analysis, operatorOf(compilation, missing)), ""});
    }
    return problems;
}

std::string sentencesOf(const Problem& problem)
{
    return fmt::format("{}. {} {}", problem.title, problem.rule, problem.remedy);
}

} // namespace weir::report
