#include "report/executorch.h"

#include "analyse/names.h"
#include "base/text.h"
#include "report/table.h"

#include <fmt/ranges.h>

#include <cmath>

namespace weir::report {
namespace {

constexpr int widestCallText = 56;

std::string callText(std::string_view text)
{
    return elided(printable(text), widestCallText);
}

const pte::Delegate* firstEthosDelegateOf(const Compilation& c)
{
    return c.isPte() ? c.model->ptePart->firstEthosDelegate() : nullptr;
}

std::string operandsPhrase(const Model& model, const std::vector<TensorId>& ids)
{
    constexpr std::size_t mostShown = 3;
    std::vector<std::string> parts;
    for (const TensorId id : std::span(ids).first(std::min(ids.size(), mostShown))) {
        parts.push_back(nameOf(model.tensors[id].type) + ' ' + formatShape(model.tensors[id].shape));
    }
    return fmt::format("{}{}", fmt::join(parts, ", "),
                       ids.size() > mostShown ? fmt::format(" and {} more", ids.size() - mostShown) : "");
}

std::string callsTable(const Compilation& c)
{
    const Model& model = *c.model;
    const IdVector<OperatorId, Cycles> cycles = cyclesOfCalls(c);
    std::vector<Row> rows = {{"Call", "Runs", "Scratch", "Constants", "Cycles", "Inputs > outputs"}};
    for (const OperatorId id : model.operators.ids()) {
        const Operator& op = model.operators[id];
        const pte::Call& call = model.ptePart->callOf(id);
        const pte::Delegate* delegate = model.ptePart->method().ethosDelegateOf(call);
        rows.push_back({std::to_string(model.ptePart->soleCall.value_or(indexOf(id))),
                        delegate ? fmt::format("delegate {}", call.delegate) : callText(op.customCode),
                        delegate ? formatCount(delegate->scratchBytes) : "",
                        delegate ? formatCount(std::ssize(*delegate->constants)) : "",
                        delegate ? formatCount(std::llround(cycles[id])) : "",
                        operandsPhrase(model, op.inputs) + " > " + operandsPhrase(model, op.outputs)});
    }
    return formatTable(rows, "rlrrrl");
}

RequirementList listOfNames(std::string title, const std::set<std::string>& names)
{
    RequirementList list{.title = std::move(title)};
    for (const std::string& name : names) {
        list.entries.emplace_back(callText(name), "");
    }
    return list;
}

RequirementList scratchOfEachDelegate(const pte::Method& method)
{
    RequirementList list{.title = "Each delegate's scratch", .note = "They take turns, so only the largest counts."};
    for (const auto& [delegate, call] : method.ethosCalls()) {
        list.entries.emplace_back(fmt::format("Delegate {}", delegate),
                                  formatCount(method.delegates[delegate].scratchBytes));
    }
    list.entries.resize(list.entries.size() > 1 ? list.entries.size() : 0);
    return list;
}

RequirementList otherMethodsOf(const pte::Part& part)
{
    RequirementList list{.title = "Other methods",
                         .note = "They are not counted here. The pool must hold the largest scratch of all that run, "
                                 "and each that is loaded has planned memory."};
    for (const pte::Method& method : *part.methods) {
        if (&method != &part.method() && method.scratchBytes() + method.plannedBytes() > 0) {
            list.entries.emplace_back(callText(method.name),
                                      fmt::format("scratch {}, planned {}", formatCount(method.scratchBytes()),
                                                  formatCount(method.plannedBytes())));
        }
    }
    return list;
}

Problem problemOfCall(const pte::Method& method, const pte::Call& call)
{
    if (call.delegate >= 0) {
        return {
            Severity::Warning, "other-backend",
            callText(method.delegates[call.delegate].backend) + " is not a backend for an Ethos-U",
            "Weir cannot read its delegates, and lists them with the CPU's calls. Their time and memory are unknown.",
            "To run them on an Ethos-U, export the model with EthosUPartitioner."};
    }
    const std::string title = callText(pte::shortNameOf(call.kernel)) + " runs on the CPU";
    if (pte::convertsFloats(call.kernel)) {
        return {Severity::Advice, "cpu-operator", title,
                "It converts between floats and integers, at the method's ends or around a CPU call.",
                "At the ends, export the model with integer inputs and outputs."};
    }
    return {Severity::Warning, "cpu-operator", title,
            "The export left it outside the delegates, and the file does not record why.",
            "See what the partitioner says of it as the model is exported."};
}

} // namespace

bool isSoleDelegate(const Compilation& compilation)
{
    return compilation.isPte() && compilation.model->ptePart->soleCall;
}

std::string recordedTargetPhrase(const Compilation& compilation)
{
    const pte::Delegate* delegate = firstEthosDelegateOf(compilation);
    if (delegate == nullptr || (delegate->system.empty() && delegate->memoryMode.empty())) {
        return "";
    }
    return fmt::format("{}, {}, {}", specOf(compilation.program.accelerator).shortName,
                       delegate->system.empty() ? "the default system" : callText(delegate->system),
                       delegate->memoryMode.empty() ? "the default memory mode" : callText(delegate->memoryMode));
}

bool isShownAsRecorded(const Compilation& compilation)
{
    const pte::Delegate* delegate = firstEthosDelegateOf(compilation);
    const Target& target = compilation.settings.target;
    return delegate != nullptr && delegate->system == target.systemName &&
           delegate->memoryMode == target.memoryModeName;
}

std::string targetOriginPhrase(const Compilation& compilation)
{
    if (compilation.isPte() && firstEthosDelegateOf(compilation) == nullptr) {
        return "only assumed, since there is no Ethos-U delegate";
    }
    const std::string recorded = recordedTargetPhrase(compilation);
    return recorded.empty()                 ? "the file records only the accelerator"
           : isShownAsRecorded(compilation) ? "as the file records"
                                            : "but the file was compiled for " + recorded;
}

std::string callsPhrase(const pte::Method& method)
{
    const auto others = std::ranges::count_if(
        method.calls, [&](const pte::Call& call) { return call.delegate >= 0 && !method.ethosDelegateOf(call); });
    std::vector<std::string> parts;
    for (const auto& [count, noun] : {std::pair<std::int64_t, const char*>{std::ssize(method.ethosCalls()), "delegate"},
                                      {method.cpuCalls() - others, "CPU call"},
                                      {others, "other call"}}) {
        if (count > 0) {
            parts.push_back(counted(count, noun));
        }
    }
    return parts.empty() ? "no calls" : fmt::to_string(fmt::join(parts, ", "));
}

IdVector<OperatorId, Cycles> cyclesOfCalls(const Compilation& compilation)
{
    IdVector<OperatorId, Cycles> cycles(compilation.model->operators.size());
    for (const analyse::Step& step : compilation.analysis.steps) {
        cycles[OperatorId{compilation.program.segments[step.segment].fileOperator}] += step.span.size();
    }
    return cycles;
}

std::string methodsText(const Compilation& compilation)
{
    if (!compilation.isPte()) {
        return "";
    }
    const pte::Part& part = *compilation.model->ptePart;
    std::vector<Row> rows = {{"Method", "Scratch", "Planned", "Calls"}};
    for (const pte::Method& method : *part.methods) {
        rows.push_back({callText(method.name), formatCount(method.scratchBytes()), formatCount(method.plannedBytes()),
                        callsPhrase(method)});
    }
    return fmt::format("Methods, with their bytes:\n{}\nThe calls of {}:\n{}", formatTable(rows, "lrrl"), part.phrase(),
                       callsTable(compilation));
}

std::set<std::string> kernelsOf(const Model& part)
{
    std::set<std::string> kernels;
    for (const OperatorId id : part.operators.ids()) {
        if (const pte::Call& call = part.ptePart->callOf(id); call.delegate < 0) {
            kernels.insert(call.kernel);
        }
    }
    return kernels;
}

std::set<std::string> backendsOf(const Model& part)
{
    std::set<std::string> backends;
    for (const OperatorId id : part.operators.ids()) {
        if (const pte::Call& call = part.ptePart->callOf(id); call.delegate >= 0) {
            backends.insert(part.ptePart->method().delegates[call.delegate].backend);
        }
    }
    return backends;
}

std::vector<RequirementList> executorchListsOf(const Compilation& compilation)
{
    if (!compilation.isPte() || isSoleDelegate(compilation)) {
        return {};
    }
    const pte::Part& part = *compilation.model->ptePart;
    std::vector lists = {listOfNames("Backends to link", backendsOf(*compilation.model)),
                         listOfNames("Kernels to link", kernelsOf(*compilation.model)),
                         scratchOfEachDelegate(part.method()), otherMethodsOf(part)};
    std::erase_if(lists, [](const RequirementList& list) { return list.entries.empty(); });
    return lists;
}

std::vector<Problem> findCallsOutsideTheNpu(const Compilation& compilation)
{
    const pte::Part& part = *compilation.model->ptePart;
    std::vector<Problem> problems;
    std::map<std::string, std::size_t> positions;
    for (const int step : compilation.analysis.lanes.cpu) {
        const analyse::LayerId layer = compilation.analysis.steps[step].layer;
        Problem found = problemOfCall(part.method(), part.callOf(compilation.analysis.layers[layer].op));
        const auto [position, isNew] = positions.try_emplace(found.title, problems.size());
        if (isNew) {
            found.hasUnknownTime = true;
            problems.push_back(std::move(found));
        }
        problems[position->second].cases.push_back({layer, ""});
    }
    if (part.method().hasBranches && !part.soleCall) {
        problems.push_back({Severity::Advice, "subgraph-time", "The estimate takes each call once",
                            "The method has branches or loops, so a run may skip some calls, and repeat others.",
                            "Add up the delegates that your inference runs."});
    }
    std::ranges::stable_sort(problems, {}, &Problem::severity);
    return problems;
}

std::vector<Problem> problemsOfRefusals(const Model& graph, const std::map<OperatorId, graph::CpuReason>& refusals)
{
    const IdVector<OperatorId, std::string> names = analyse::shortOperatorNames(graph);
    std::vector<Problem> problems;
    std::map<std::string, std::size_t> positions;
    for (const auto& [id, reason] : refusals) {
        const std::string title = printable(graph.operators[id].typeName()) + " cannot run on this NPU";
        const auto [position, isNew] = positions.try_emplace(title + reason.rule + reason.remedy, problems.size());
        if (isNew) {
            problems.push_back({Severity::Error, "refused-operator", title, reason.rule, reason.remedy});
        }
        problems[position->second].cases.push_back(
            {none<analyse::LayerId>, fmt::format("#{} {}: {}", indexOf(id), names[id], printable(reason.finding))});
    }
    return problems;
}

} // namespace weir::report
