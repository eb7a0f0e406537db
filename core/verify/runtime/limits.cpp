#include "verify/runtime/limits.h"

#include "model/calls.h"
#include "model/limits.h"
#include "model/work.h"

// A simulation's time is estimated from the sizes of its kernels before anything runs, so that whether a file is
// refused does not depend on the machine.

namespace weir::verify {
namespace {

constexpr Bytes mostMemory = Bytes{1} << 28;
constexpr Bytes mostActivations = Bytes{1} << 30;
constexpr double mostElements = 0x1p26;
constexpr double mostKernelWeights = 0x1p26;

/// In the time of one multiplication of a convolution. The limit is about a minute.
constexpr double mostWork = 1e12;
constexpr double workPerElement = 100;
constexpr double workPerTap = 16;

Result<double> simulationWorkOf(const CommandStream& stream)
{
    double work = 0;
    work += static_cast<double>(stream.cacheBytes + stream.inputBytes + stream.outputBytes +
                                stream.sizeOf(AddressSpace::Constants));
    for (const program::Command& command : stream.commands) {
        if (const auto* dma = std::get_if<program::Dma>(&command.action)) {
            work += 4 * static_cast<double>(dma->length);
        }
        const auto* kernel = std::get_if<program::Kernel>(&command.action);
        if (kernel == nullptr) {
            continue;
        }
        const double pixels = static_cast<double>(kernel->size.height) * kernel->size.width;
        const double taps = static_cast<double>(kernel->window.y.taps) * kernel->window.x.taps;
        const int growth = kernel->window.upscale == program::Upscale::None ? 1 : 4;
        const double elements =
            growth * static_cast<double>(kernel->ifmSize().elements()) + pixels * kernel->size.depth;
        const bool isConvolution = kernel->arithmetic.kind == program::KernelKind::Convolution;
        const double weights = !program::hasWeights(kernel->arithmetic.kind)
                                   ? 0
                                   : taps * (kernel->size.depth + 8) * (isConvolution ? kernel->ifmDepth + 32 : 4);
        work += workPerElement * (elements + weights) + pixels * taps * workPerTap * (kernel->ifmDepth + 8) +
                (isConvolution ? pixels * taps * kernel->ifmDepth * kernel->size.depth : 0) +
                4 * static_cast<double>(kernel->weights.bytes());
        if (elements > mostElements || weights > mostKernelWeights) {
            return fail("The model is too large to simulate: the kernel at word {} of operator #{} has over {} "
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
        work += stream ? simulationWorkOf(*stream).value_or(mostWork) : 0;
    }
    return work;
}

Result<> checkSimulationTime(const CompiledFile& file)
{
    double work = 0;
    for (const CommandStream& stream : file.streams) {
        const Result<double> own = simulationWorkOf(stream);
        if (!own) {
            return fail(own.error());
        }
        work += *own;
    }
    if (work > mostWork) {
        return fail("The model is too large to simulate: one inference would take many minutes.");
    }
    return {};
}

} // namespace weir::verify
