#include "verify/runtime/simulated_runtime.h"

#include "base/require.h"
#include "model/calls.h"
#include "model/limits.h"
#include "model/pte.h"
#include "model/validate.h"
#include "verify/runtime/limits.h"

#include <algorithm>

// Memory is laid out as TFLite Micro does it: planned tensors lie in the arena where the plan says, whatever they
// overlap, and the others apart. Operators run in order, streams on their family's simulator and the rest on the
// reference kernels. Before each inference all of the arena but the state is forgotten, so a read of bytes that this
// inference has not written is found.

namespace weir::verify {

Result<std::unique_ptr<SimulatedRuntime>> SimulatedRuntime::load(const Model& compiled, CompiledFile file)
{
    if (compiled.ptePart && !compiled.ptePart->soleCall) {
        return fail("Weir runs an ExecuTorch program one delegate at a time. Choose one (--delegate).");
    }
    if (const Result<> fits = checkSimulationSize(compiled, file); !fits) {
        return fail(fits.error());
    }
    auto runtime = std::make_unique<SimulatedRuntime>(compiled, std::move(file));
    if (const Result<> fits = runtime->m_isExecutable ? checkSimulationTime(runtime->m_file) : Result<>(); !fits) {
        return fail(fits.error());
    }
    return runtime;
}

Result<std::unique_ptr<SimulatedRuntime>> SimulatedRuntime::loadSource(const Model& source)
{
    if (const Result<> fits = checkSimulationSize(source, {}); !fits) {
        return fail(fits.error());
    }
    return std::make_unique<SimulatedRuntime>(source, CompiledFile{});
}

SimulatedRuntime::SimulatedRuntime(const Model& model, CompiledFile file)
    : m_model(model), m_file(std::move(file)),
      m_memories{TrackedMemory(m_file.arenaBytes), TrackedMemory(m_file.cacheBytes), TrackedMemory(), TrackedMemory()},
      m_npu(m_file.judge != nullptr ? m_file.judge->makeSimulator() : nullptr), m_unplanned(model.tensors.size())
{
    FindingsLog log;
    for (const CommandStream& stream : m_file.streams) {
        m_isExecutable = m_file.judge->canSimulate(stream, log) && m_isExecutable;
    }
    m_staticFindings = log.take();
    reset();
}

std::optional<ByteRange> SimulatedRuntime::placeOf(TensorId id) const
{
    const auto offset = m_file.offsets.find(id);
    if (offset == m_file.offsets.end()) {
        return std::nullopt;
    }
    return ByteRange{offset->second, offset->second + m_model.tensors[id].bytes()};
}

BlobView SimulatedRuntime::valueOf(TensorId id) const
{
    if (m_model.tensors[id].isConstant()) {
        return *m_model.tensors[id].data;
    }
    const std::optional<ByteRange> place = placeOf(id);
    return place ? m_memories.arena.view(*place) : BlobView(m_unplanned[id]);
}

void SimulatedRuntime::assign(TensorId id, BlobView value)
{
    if (const std::optional<ByteRange> place = placeOf(id)) {
        m_memories.arena.write(place->begin, value);
    } else {
        m_unplanned[id].assign(value.begin(), value.end());
    }
}

BlobView SimulatedRuntime::read(TensorId id, std::string_view reader, FindingsLog& log) const
{
    const std::optional<ByteRange> place = placeOf(id);
    const std::optional<Bytes> unwritten = place ? m_memories.arena.firstUnwritten(*place) : std::nullopt;
    if (unwritten || (!m_model.tensors[id].isConstant() && std::ssize(valueOf(id)) != m_model.tensors[id].bytes())) {
        log.violation("unwritten-read", "{} reads {}, whose byte {} holds nothing.", reader, describe(m_model, id),
                      unwritten ? *unwritten - place->begin : 0);
    }
    return valueOf(id);
}

void SimulatedRuntime::reset()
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

void SimulatedRuntime::forgetActivations()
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
        m_memories.arena.forget({begin, std::max(begin, kept.begin)});
        begin = std::max(begin, kept.end);
    }
}

void SimulatedRuntime::handOverInputs(const CommandStream& stream, FindingsLog& log)
{
    m_memories.inputs = TrackedMemory(stream.inputBytes);
    m_memories.outputs = TrackedMemory(stream.outputBytes);
    for (const auto& [id, place] : stream.separateInputs) {
        if (const BlobView value = read(id, "The runtime", log); std::ssize(value) == place.size()) {
            m_memories.inputs.write(place.begin, value);
        }
    }
}

void SimulatedRuntime::takeOutputs(const CommandStream& stream, FindingsLog& log)
{
    for (const auto& [id, place] : stream.separateOutputs) {
        if (const std::optional<Bytes> unwritten = m_memories.outputs.firstUnwritten(place);
            unwritten && m_hasFinished) {
            log.violation("unwritten-read", "The runtime reads {}, whose byte {} holds nothing.", describe(m_model, id),
                          *unwritten - place.begin);
        }
        assign(id, m_memories.outputs.view(place));
    }
}

void SimulatedRuntime::runOnCpu(OperatorId id, InferenceState& inference)
{
    const Operator& op = m_model.operators[id];
    const InferenceHooks& hooks = inference.hooks;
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

void SimulatedRuntime::runStream(const CommandStream& stream, InferenceState& inference)
{
    const IdRange<OperatorId> outermost = inference.outermost;
    const auto progress = [&](double fraction) {
        inference.task.checkpoint();
        if (inference.hooks.progress && outermost.contains(OperatorId{stream.segment})) {
            inference.hooks.progress((stream.segment - outermost.first + fraction) / outermost.count);
        }
    };
    handOverInputs(stream, inference.log);
    // Another model may use the cache between two operators.
    m_memories.cache.forgetAll();
    m_hasFinished = m_npu->run(stream, m_memories, inference.log, inference.hooks.observer, progress, inference.task);
    takeOutputs(stream, inference.log);
}

void SimulatedRuntime::runSubgraph(int index, InferenceState& inference)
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
        if (const CommandStream* stream = m_file.streamOf(id)) {
            runStream(*stream, inference);
        } else if (!calleesOf(m_model.operators[id]).empty()) {
            runCall(id, inference);
        } else if (!m_model.operators[id].isDropped) {
            runOnCpu(id, inference);
        }
    }
}

Result<RunResult> SimulatedRuntime::invoke(const InputSet& inputs, const InferenceHooks& hooks, const Task& task,
                                           int subgraph)
{
    const Subgraph graph = m_model.subgraph(subgraph);
    if (const Result<> match = subgraph == 0 ? checkInputs(m_model, inputs) : Result<>(); !match) {
        return fail(match.error());
    }
    forgetActivations();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        assign(graph.inputs[i], inputs[i]);
    }
    InferenceState inference{hooks, task, graph.operators, reference::CallBudget(m_model)};
    m_hasFinished = m_isExecutable;
    if (const Result<> done = attempt([&] { runSubgraph(subgraph, inference); }); !done) {
        return fail(done.error());
    }
    RunResult result;
    for (const TensorId output : graph.outputs) {
        const BlobView value = m_hasFinished ? read(output, "The application", inference.log) : BlobView();
        result.outputs.emplace_back(value.begin(), value.end()).resize(m_model.tensors[output].bytes());
    }
    result.findings = m_staticFindings;
    mergeFindings(result.findings, inference.log.take());
    return result;
}

} // namespace weir::verify
