#include "verify/simulator/machine.h"

#include "base/require.h"
#include "model/calls.h"
#include "model/limits.h"
#include "model/validate.h"
#include "verify/rules/operands.h"
#include "verify/rules/untested.h"
#include "verify/simulator/workload.h"

#include <algorithm>

namespace weir::verify {
namespace {

/// Reports what can be seen without running a stream. Returns whether every command has a meaning.
bool survey(const Stream& stream, Log& log)
{
    bool isMeaningful = true;
    for (const npu::u55::StreamFault& fault : stream.faults) {
        // The number of cores is taken from the accelerator, so that is a matter for the checker.
        if (fault.kind != npu::u55::StreamFault::Kind::ParallelMode) {
            log.streamFault(stream.segment, fault);
            isMeaningful = isMeaningful && fault.kind == npu::u55::StreamFault::Kind::Untested;
        }
    }
    UntestedSettings untested(stream, log);
    const auto note = [&](const auto& action, bool holds) {
        isMeaningful = isMeaningful && holds;
        if (holds) {
            untested.note(action);
        }
    };
    for (const program::Command& command : stream.commands) {
        log.moveTo(stream.segment, wordOf(command));
        if (const auto* kernel = std::get_if<program::Kernel>(&command.action)) {
            note(*kernel, checkMeaningful(*kernel, KernelFootprints(*kernel, stream), stream, log));
        } else if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
            note(*dma, checkMeaningful(*dma, stream, log));
        }
    }
    return isMeaningful;
}

} // namespace

Result<std::unique_ptr<Machine>> Machine::load(const Model& compiled, const Task& task)
{
    Result<CompiledFile> file = readCompiledFile(compiled, task);
    if (!file) {
        return fail(file.error());
    }
    if (const Result<> fits = checkMemory(compiled, *file); !fits) {
        return fail(fits.error());
    }
    auto machine = std::make_unique<Machine>(compiled, std::move(*file));
    if (const Result<> fits = machine->m_isMeaningful ? checkWorkload(machine->m_file) : Result<>(); !fits) {
        return fail(fits.error());
    }
    return machine;
}

Result<std::unique_ptr<Machine>> Machine::loadSource(const Model& source)
{
    if (const Result<> fits = checkMemory(source, {}); !fits) {
        return fail(fits.error());
    }
    return std::make_unique<Machine>(source, CompiledFile{});
}

Machine::Machine(const Model& model, CompiledFile file)
    : m_model(model), m_file(std::move(file)), m_arena(m_file.arenaBytes), m_npu(m_arena, m_file.cacheBytes),
      m_unplanned(model.tensors.size())
{
    Log log;
    for (const Stream& stream : m_file.streams) {
        m_isMeaningful = survey(stream, log) && m_isMeaningful;
    }
    m_standing = log.take();
    reset();
}

std::optional<ByteRange> Machine::placeOf(TensorId id) const
{
    const auto offset = m_file.offsets.find(id);
    if (offset == m_file.offsets.end()) {
        return std::nullopt;
    }
    return ByteRange{offset->second, offset->second + m_model.tensors[id].bytes()};
}

BlobView Machine::valueOf(TensorId id) const
{
    if (m_model.tensors[id].isConstant()) {
        return *m_model.tensors[id].data;
    }
    const std::optional<ByteRange> place = placeOf(id);
    return place ? m_arena.view(*place) : BlobView(m_unplanned[id]);
}

void Machine::assign(TensorId id, BlobView value)
{
    if (const std::optional<ByteRange> place = placeOf(id)) {
        m_arena.write(place->begin, value);
    } else {
        m_unplanned[id].assign(value.begin(), value.end());
    }
}

BlobView Machine::read(TensorId id, std::string_view reader, Log& log) const
{
    const std::optional<ByteRange> place = placeOf(id);
    const std::optional<Bytes> unwritten = place ? m_arena.firstUnwritten(*place) : std::nullopt;
    if (unwritten || (!m_model.tensors[id].isConstant() && std::ssize(valueOf(id)) != m_model.tensors[id].bytes())) {
        log.violation("unwritten-read", "{} reads {}, whose byte {} holds nothing.", reader, describe(m_model, id),
                      unwritten ? *unwritten - place->begin : 0);
    }
    return valueOf(id);
}

void Machine::reset()
{
    m_cpu.emplace(m_model);
    m_hasRun.assign(m_model.subgraphCount(), false);
    m_initialised.clear();
    for (const TensorId id : m_model.tensors.ids()) {
        if (m_model.tensors[id].isVariable && !m_model.tensors[id].isConstant()) {
            assign(id, reference::resetValueOf(m_model.tensors[id]));
        }
    }
}

void Machine::forgetActivations()
{
    std::vector<ByteRange> state;
    for (const auto& [id, offset] : m_file.offsets) {
        if (m_model.tensors[id].isVariable) {
            state.push_back(*placeOf(id));
        }
    }
    std::sort(state.begin(), state.end());
    state.push_back({m_file.arenaBytes, m_file.arenaBytes});
    Bytes begin = 0;
    for (const ByteRange kept : state) {
        m_arena.forget({begin, std::max(begin, kept.begin)});
        begin = std::max(begin, kept.end);
    }
}

void Machine::handOverInputs(const Stream& stream, Log& log)
{
    m_npu.inputRegion = Memory(stream.inputBytes);
    m_npu.outputRegion = Memory(stream.outputBytes);
    for (const auto& [id, place] : stream.separateInputs) {
        if (const BlobView value = read(id, "The runtime", log); std::ssize(value) == place.size()) {
            m_npu.inputRegion.write(place.begin, value);
        }
    }
}

void Machine::takeOutputs(const Stream& stream, Log& log)
{
    for (const auto& [id, place] : stream.separateOutputs) {
        if (const std::optional<Bytes> unwritten = m_npu.outputRegion.firstUnwritten(place);
            unwritten && m_hasFinished) {
            log.violation("unwritten-read", "The runtime reads {}, whose byte {} holds nothing.", describe(m_model, id),
                          *unwritten - place.begin);
        }
        assign(id, m_npu.outputRegion.view(place));
    }
}

void Machine::runOnCpu(OperatorId id, Inference& inference)
{
    const Operator& op = m_model.operators[id];
    const Hooks& hooks = inference.hooks;
    std::vector<BlobView> inputs;
    inputs.reserve(op.inputs.size());
    for (const TensorId input : op.inputs) {
        inputs.push_back(exists(input) ? read(input, "The CPU operator", inference.log) : BlobView());
    }
    Result<reference::Effects> effects = m_cpu->step(op, inputs, inference.task);
    if (!effects && !hooks.standIn) {
        refuse("Cannot run {}: {}.", describe(m_model, id), effects.error().message);
    }
    if (!effects) {
        if (!inference.outermost.contains(id)) {
            // Made-up values may keep a loop turning for ever, and each call is remembered.
            constexpr double mostInCalls = 1000;
            inference.budget.spendOnCall({}, limits::inferenceWork / mostInCalls);
        }
        effects = reference::Effects{hooks.standIn(id, inputs, effects.error()), {}};
    }
    for (const auto& [variable, value] : effects->variables) {
        assign(variable, value);
    }
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
        assign(op.outputs[i], effects->outputs[i]);
        if (hooks.cpuOutput) {
            hooks.cpuOutput(id, effects->outputs[i]);
        }
    }
}

void Machine::runStream(const Stream& stream, Inference& inference)
{
    const IdRange<OperatorId> outermost = inference.outermost;
    const auto progress = [&](double fraction) {
        inference.task.checkpoint();
        if (inference.hooks.progress && outermost.contains(OperatorId{stream.segment})) {
            inference.hooks.progress((stream.segment - outermost.first + fraction) / outermost.count);
        }
    };
    handOverInputs(stream, inference.log);
    m_hasFinished = m_npu.run(stream, inference.log, inference.hooks.traffic, progress, inference.task);
    takeOutputs(stream, inference.log);
}

void Machine::runSubgraph(int index, Inference& inference)
{
    m_hasRun[index] = true;
    const IdRange<OperatorId> outermost = inference.outermost;
    for (const OperatorId id : m_model.subgraph(index).operators) {
        if (!m_hasFinished) {
            return;
        }
        inference.task.checkpoint();
        if (inference.hooks.progress && outermost.contains(id)) {
            inference.hooks.progress(1.0 * (indexOf(id) - outermost.first) / outermost.count);
        }
        inference.log.moveTo(indexOf(id), 0);
        if (const Stream* stream = m_file.streamOf(id)) {
            runStream(*stream, inference);
        } else if (!calleesOf(m_model.operators[id]).empty()) {
            runCall(id, inference);
        } else {
            runOnCpu(id, inference);
        }
    }
}

Result<RunResult> Machine::invoke(const InputSet& inputs, const Hooks& hooks, const Task& task, int subgraph)
{
    const Subgraph graph = m_model.subgraph(subgraph);
    if (const Result<> match = subgraph == 0 ? checkInputs(m_model, inputs) : Result<>(); !match) {
        return fail(match.error());
    }
    forgetActivations();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        assign(graph.inputs[i], inputs[i]);
    }
    Inference inference{hooks, task, graph.operators, reference::CallBudget(m_model)};
    m_hasFinished = m_isMeaningful;
    if (const Result<> done = attempt([&] { runSubgraph(subgraph, inference); }); !done) {
        return fail(done.error());
    }
    RunResult result;
    for (const TensorId output : graph.outputs) {
        const BlobView value = m_hasFinished ? read(output, "The application", inference.log) : BlobView();
        result.outputs.emplace_back(value.begin(), value.end()).resize(m_model.tensors[output].bytes());
    }
    result.findings = m_standing;
    mergeFindings(result.findings, inference.log.take());
    return result;
}

} // namespace weir::verify
