#include "support/judge.h"

#include "formats/formats.h"
#include "npu/read_program.h"
#include "reference/interpreter.h"
#include "support/linux_driver.h"
#include "verify/run.h"

#include <algorithm>

namespace weir::test {
namespace {

std::string faultIn(const verify::Findings& findings, bool isConservative)
{
    if (!findings.violations.empty()) {
        const verify::Violation& first = findings.violations.front();
        return fmt::format("{} at word {} of operator {}: {}", first.rule, first.word, first.segment, first.detail);
    }
    for (const verify::UnconfirmedUse& use : findings.unconfirmed) {
        if (!use.isAllowed || isConservative) {
            return fmt::format("it relies on {}: {}", use.name, use.description);
        }
    }
    return {};
}

bool haveSameInterface(const Model& source, const Model& compiled)
{
    const auto isSame = [&](TensorId before, TensorId after) {
        const Tensor& a = source.tensors[before];
        const Tensor& b = compiled.tensors[after];
        return a.name == b.name && a.shape == b.shape && a.type == b.type && a.quantisation == b.quantisation &&
               a.signatureName == b.signatureName;
    };
    return source.subgraphCount() == compiled.subgraphCount() &&
           std::ranges::equal(source.allInputs(), compiled.allInputs(), isSame) &&
           std::ranges::equal(source.allOutputs(), compiled.allOutputs(), isSame);
}

std::string simulationFault(const Model& compiled, const std::vector<DataSet>& sets)
{
    std::vector<Values> inputs(sets.size());
    std::transform(sets.begin(), sets.end(), inputs.begin(), [](const DataSet& set) { return set.inputs; });
    const auto runs = verify::runEach(compiled, inputs);
    if (!runs) {
        return "it cannot be simulated: " + runs.error().message;
    }
    std::string fault;
    for (std::size_t i = 0; i < sets.size() && fault.empty(); ++i) {
        fault = faultIn((*runs)[i].findings, false);
        fault = fault.empty() ? differenceOf(compiled, (*runs)[i].outputs, sets[i].outputs) : fault;
    }
    return fault;
}

std::string exportFault(Judgement& judgement, const Settings& settings, const std::vector<DataSet>& sets)
{
    const Compilation& compilation = *judgement.compilation;
    const auto compiled = formats::readModel(compilation.file);
    if (!compiled) {
        return "the export cannot be read: " + compiled.error().message;
    }
    judgement.cpuOperators = cpuOperatorsOf(*compiled);
    judgement.npuRegions = compiled->operators.count() - judgement.cpuOperators;
    if (!haveSameInterface(*compilation.model, *compiled)) {
        return "the export's inputs, outputs or subgraphs are not the source's";
    }
    if (const auto limit = settings.effectiveLimit(); compilation.fits && limit && compilation.sramBytes() > *limit) {
        return fmt::format("it is said to fit {} bytes, but takes {}", *limit, compilation.sramBytes());
    }
    if (std::string fault = faultIn(compilation.findings, settings.conservative); !fault.empty()) {
        return fault;
    }
    if (judgement.npuRegions > 0) {
        if (const std::string fault = faultIn(verify::checkStreams(*compiled).value(), settings.conservative);
            !fault.empty()) {
            return "as a bare file, " + fault;
        }
        if (const std::string refusal = linuxRefusalOf(npu::readProgram(*compiled).value(), *compiled);
            !refusal.empty()) {
            return "the Linux driver would refuse it at " + refusal;
        }
    }
    return sets.empty() ? "" : simulationFault(*compiled, sets);
}

} // namespace

Judgement judge(Compiler& compiler, const Settings& settings, const std::vector<DataSet>& sets)
{
    Judgement judgement;
    try {
        const auto compilation = compiler.compile(settings);
        if (!compilation) {
            return {"it is refused: " + compilation.error().message};
        }
        judgement.compilation = *compilation;
        judgement.fault = exportFault(judgement, settings, sets);
    } catch (const std::exception& thrown) {
        judgement.fault = thrown.what();
    }
    return judgement;
}

DataSet referenceSet(const Model& model, Values inputs)
{
    auto outputs = reference::runModel(model, inputs);
    if (!outputs) {
        throw std::runtime_error("the reference kernels fail: " + outputs.error().message);
    }
    return {std::move(inputs), std::move(*outputs)};
}

int cpuOperatorsOf(const Model& compiled)
{
    return compiled.operators.count() -
           static_cast<int>(std::count_if(compiled.operators.begin(), compiled.operators.end(), isNpuOperator));
}

} // namespace weir::test
