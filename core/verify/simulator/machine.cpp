#include "verify/simulator/machine.h"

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
    for (const isa::StreamFault& fault : stream.faults) {
        // The number of cores is taken from the accelerator, so that is a matter for the checker.
        if (fault.kind != isa::StreamFault::Kind::ParallelMode) {
            log.streamFault(stream.segment, fault);
            isMeaningful = isMeaningful && fault.kind == isa::StreamFault::Kind::Untested;
        }
    }
    UntestedSettings untested(stream, log);
    const auto note = [&](const auto& action, bool holds) {
        isMeaningful = isMeaningful && holds;
        if (holds) {
            untested.note(action);
        }
    };
    for (const isa::Command& command : stream.commands) {
        log.moveTo(stream.segment, wordOf(command));
        if (const auto* kernel = std::get_if<isa::Kernel>(&command.action)) {
            note(*kernel, checkMeaningful(*kernel, KernelFootprints(*kernel, stream), stream, log));
        } else if (const auto* dma = std::get_if<isa::Dma>(&command.action)) {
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

Result<> Machine::runOnCpu(OperatorId id, const Hooks& hooks, Log& log, const Task& task)
{
    const Operator& op = m_model.operators[id];
    std::vector<BlobView> inputs;
    inputs.reserve(op.inputs.size());
    for (const TensorId input : op.inputs) {
        inputs.push_back(exists(input) ? read(input, "The CPU operator", log) : BlobView());
    }
    Result<reference::Effects> effects = m_cpu->step(op, inputs, task);
    if (!effects && !hooks.standIn) {
        return fail("Cannot run {}: {}.", describe(m_model, id), effects.error().message);
    }
    if (!effects) {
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
    return {};
}

Result<RunResult> Machine::invoke(const InputSet& inputs, const Hooks& hooks, const Task& task)
{
    if (const Result<> match = checkInputs(m_model, inputs); !match) {
        return fail(match.error());
    }
    forgetActivations();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        assign(m_model.inputs[i], inputs[i]);
    }
    Log log;
    m_hasFinished = m_isMeaningful;
    auto stream = m_file.streams.begin();
    const int operators = m_model.operators.count();
    for (int index = 0; index < operators && m_hasFinished; ++index) {
        const auto progress = [&](double fraction) {
            task.checkpoint();
            if (hooks.progress) {
                hooks.progress((index + fraction) / operators);
            }
        };
        progress(0);
        log.moveTo(index, 0);
        if (stream != m_file.streams.end() && stream->segment == index) {
            handOverInputs(*stream, log);
            m_hasFinished = m_npu.run(*stream, log, hooks.traffic, progress, task);
            takeOutputs(*stream++, log);
        } else if (const Result<> done = runOnCpu(static_cast<OperatorId>(index), hooks, log, task); !done) {
            return fail(done.error());
        }
    }
    RunResult result;
    for (const TensorId output : m_model.outputs) {
        const BlobView value = m_hasFinished ? read(output, "The application", log) : BlobView();
        result.outputs.emplace_back(value.begin(), value.end()).resize(m_model.tensors[output].bytes());
    }
    result.findings = m_standing;
    mergeFindings(result.findings, log.take());
    return result;
}

} // namespace weir::verify
