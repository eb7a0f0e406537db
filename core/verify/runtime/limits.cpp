#include "verify/runtime/limits.h"

#include "model/calls.h"
#include "model/limits.h"
#include "model/work.h"
#include "verify/common/simulation_work.h"

namespace weir::verify {
namespace {

constexpr Bytes mostMemory = Bytes{1} << 28;
constexpr Bytes mostActivations = Bytes{1} << 30;
constexpr double mostElements = 0x1p26;
constexpr double mostKernelWeights = 0x1p26;

Result<double> workOfStream(const CommandStream& stream)
{
    double work = 0;
    work += static_cast<double>(stream.cacheBytes + stream.inputBytes + stream.outputBytes +
                                stream.sizeOf(AddressSpace::Constants));
    for (const program::Command& command : stream.commands) {
        const auto [own, elements, weights] = simulationWorkOf(command.action);
        work += own;
        if (elements > mostElements || weights > mostKernelWeights) {
            return fail("The model is too large to simulate: the command at word {} of operator #{} has over {} "
                        "elements or weights.",
                        wordOf(command), stream.segment, formatCount(static_cast<std::int64_t>(mostElements)));
        }
    }
    return work;
}

} // namespace

Result<> checkSimulationSize(const Model& model, const CompiledFile& file)
{
    Bytes memory = file.arenaBytes + file.cacheBytes;
    for (const CommandStream& stream : file.streams) {
        memory = std::max(memory, file.arenaBytes + file.cacheBytes + stream.inputBytes + stream.outputBytes);
    }
    if (memory > mostMemory) {
        return fail("The model is too large to simulate: it asks for {} of memory, and the limit is {}.",
                    formatBytes(memory), formatBytes(mostMemory));
    }
    Bytes activations = 0;
    for (const Tensor& tensor : model.tensors) {
        activations += tensor.isConstant() ? 0 : tensor.bytes();
    }
    if (activations > mostActivations) {
        return fail("The model is too large to simulate: its activations take {}, and the limit is {}.",
                    formatBytes(activations), formatBytes(mostActivations));
    }
    double work = 0;
    for (const int entryPoint : entryPointsOf(model)) {
        work += workOf(model, model.subgraph(entryPoint));
    }
    if (work > limits::inferenceWork) {
        return fail("The model is too large to simulate: one inference would take many minutes on the CPU.");
    }
    return {};
}

double streamWorkOf(const CompiledFile& file, const Subgraph& subgraph)
{
    double work = 0;
    for (const OperatorId id : subgraph.operators) {
        const CommandStream* stream = file.streamOf(id);
        work += stream ? workOfStream(*stream).value_or(mostSimulationWork) : 0;
    }
    return work;
}

Result<> checkSimulationTime(const CompiledFile& file)
{
    double work = 0;
    for (const CommandStream& stream : file.streams) {
        const Result<double> own = workOfStream(stream);
        if (!own) {
            return fail(own.error());
        }
        work += *own;
    }
    if (work > mostSimulationWork) {
        return fail("The model is too large to simulate: one inference would take many minutes.");
    }
    return {};
}

} // namespace weir::verify
