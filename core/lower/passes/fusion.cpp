#include "lower/kernels/tables.h"
#include "lower/passes/rewriter.h"

#include <algorithm>

namespace weir::lower {
namespace {

using program::KernelKind;

/// Below this many elements, loading a table takes longer than a kernel of its own.
constexpr Bytes fewestForTable = 256;

bool takesTable(const WorkingGraph& graph, const Compute& kernel)
{
    // Where only a padded average divides, it could take one, but its inner stripes have no padding.
    const bool mayAverage =
        graph.capabilities.has(KernelKind::SumPool) && !graph.avoids(Behaviour::InferredOutputStage);
    const KernelKind kind = kernel.arithmetic.kind;
    return graph.capabilities.hasTableAfter(kind, 1, graph.avoids(Behaviour::InferredOutputStage)) &&
           (kind != KernelKind::AveragePool || mayAverage || kernel.window.y.taps * kernel.window.x.taps == 1);
}

bool acceptsMap(const WorkingGraph& graph, const WorkingOperation& writer, const Move& move)
{
    const bool paysForTable = !move.kernel || move.bytes() >= fewestForTable;
    if (const auto* earlier = std::get_if<Move>(&writer.work)) {
        return !earlier->isKept && earlier->elementBytes == 1 && (earlier->map || !earlier->kernel) &&
               (paysForTable || earlier->map);
    }
    const auto* kernel = std::get_if<Compute>(&writer.work);
    if (!kernel || program::bytesOf(kernel->output.type) != 1) {
        return false;
    }
    return kernel->table || clampLike(composed(outputMapOf(*kernel), *move.map), kernel->output.type) ||
           (paysForTable && takesTable(graph, *kernel));
}

void applyMap(WorkingOperation& writer, const Move& move)
{
    if (auto* earlier = std::get_if<Move>(&writer.work)) {
        earlier->map = earlier->map ? std::make_shared<ByteMap>(composed(*earlier->map, *move.map)) : move.map;
        earlier->kernel.reset();
    } else {
        auto& kernel = std::get<Compute>(writer.work);
        setOutputMap(kernel, composed(outputMapOf(kernel), *move.map));
    }
}

/// Known streams show a table of 16 bits after these, with all of the type's range as its input.
bool takesWideTable(const Compute& kernel)
{
    const KernelKind kind = kernel.arithmetic.kind;
    const program::Activation& activation = kernel.arithmetic.activation;
    const bool isCopy = kind == KernelKind::AveragePool && kernel.window.y.taps * kernel.window.x.taps == 1;
    return (isCopy || kind == KernelKind::Convolution || kind == KernelKind::Add || kind == KernelKind::Sub) &&
           kernel.input().type == program::ElementType::Int16 &&
           ValueRange{activation.minimum, activation.maximum} == limitsOf(program::ElementType::Int16);
}

bool acceptsClamp(const WorkingOperation& writer, const Move& move)
{
    const auto* kernel = std::get_if<Compute>(&writer.work);
    return kernel && !kernel->table && kernel->output.type == move.kernel->output.type &&
           (!move.kernel->table || takesWideTable(*kernel));
}

void applyClamp(WorkingOperation& writer, const Move& move)
{
    const program::Activation& later = move.kernel->arithmetic.activation;
    program::Activation& activation = std::get<Compute>(writer.work).arithmetic.activation;
    activation.minimum = std::clamp(activation.minimum, later.minimum, later.maximum);
    activation.maximum = std::clamp(activation.maximum, later.minimum, later.maximum);
    if (move.kernel->table) {
        activation.function = later.function;
        std::get<Compute>(writer.work).table = move.kernel->table;
    }
}

bool flipsSign(const Move& move)
{
    for (int byte = 0; byte < 256; ++byte) {
        if (!move.map || (*move.map)[byte] != (byte ^ 0x80)) {
            return false;
        }
    }
    return true;
}

} // namespace

void fuseIntoProducers(Rewriter& rewriter, int index)
{
    Move& move = rewriter.moveAt(index);
    std::vector<WorkingOperation>& operations = rewriter.graph.operations;
    const Uses& uses = rewriter.uses[move.source];
    const auto accepts = [&](int writer) {
        return move.map ? acceptsMap(rewriter.graph, operations[writer], move) : acceptsClamp(operations[writer], move);
    };
    const bool changesNothing = move.map && clampLike(*move.map, program::ElementType::UInt8) == ValueRange{0, 255};
    if (!changesNothing) {
        if (!rewriter.graph.isPrivate(move.source) || uses.readers.size() != 1 || move.source == move.destination ||
            !std::ranges::all_of(uses.writers, accepts)) {
            return;
        }
        const auto gainsTable = [&](int writer) {
            const auto* kernel = std::get_if<Compute>(&operations[writer].work);
            return kernel && kernel->filter && move.map &&
                   !clampLike(composed(outputMapOf(*kernel), *move.map), kernel->output.type);
        };
        if (std::ranges::any_of(uses.writers, gainsTable) &&
            rewriter.graph.takes(Alternative::UnfusedTables, move.bytes())) {
            return;
        }
        for (const int writer : uses.writers) {
            (move.map ? applyMap : applyClamp)(operations[writer], move);
            operations[writer].absorb(operations[index].operators);
        }
    }
    move.map.reset();
    move.kernel.reset();
}

void foldSignFlip(Rewriter& rewriter, int index)
{
    const Move move = rewriter.moveAt(index);
    std::vector<WorkingOperation>& operations = rewriter.graph.operations;
    const Uses& uses = rewriter.uses[move.destination];
    const auto isConvolution = [&](int reader) {
        const auto* kernel = std::get_if<Compute>(&operations[reader].work);
        return kernel && kernel->arithmetic.kind == KernelKind::Convolution &&
               kernel->input().type == kernel->output.type;
    };
    if (!flipsSign(move) || !rewriter.graph.keepsPlaces(move) || !rewriter.graph.isPrivate(move.destination) ||
        !std::ranges::all_of(uses.readers, isConvolution)) {
        return;
    }
    for (const int reader : uses.readers) {
        View& input = std::get<Compute>(operations[reader].work).input();
        const bool wasSigned = input.type == program::ElementType::Int8;
        input.value = move.source;
        input.type = wasSigned ? program::ElementType::UInt8 : program::ElementType::Int8;
        input.zeroPoint += wasSigned ? 128 : -128;
        operations[reader].absorb(operations[index].operators);
    }
    rewriter.remove(index, move.destination, move.source);
}

} // namespace weir::lower
