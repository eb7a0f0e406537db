#include "lower/rewrites/rewrites.h"
#include "lower/tables.h"

#include <algorithm>

namespace weir::lower {
namespace {

using program::KernelKind;

/// Below this many elements, loading a table takes longer than a kernel of its own.
constexpr Bytes fewestForTable = 256;

/// Whether known streams show an 8-bit table after such a kernel (docs/hardware/arithmetic.md, section 6.2).
bool takesTable(const Compute& kernel)
{
    const KernelKind kind = kernel.arithmetic.kind;
    if (kind == KernelKind::AveragePool) {
        // A padded average could take one, but its inner stripes have no padding.
        return kernel.window.y.taps * kernel.window.x.taps == 1;
    }
    return program::hasWeights(kind) || kind == KernelKind::MaxPool || kind == KernelKind::Add ||
           kind == KernelKind::Mul;
}

bool acceptsMap(const Step& writer, const Move& move)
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
           (paysForTable && takesTable(*kernel));
}

void applyMap(Step& writer, const Move& move)
{
    if (auto* earlier = std::get_if<Move>(&writer.work)) {
        earlier->map = earlier->map ? std::make_shared<ByteMap>(composed(*earlier->map, *move.map)) : move.map;
        earlier->kernel.reset();
    } else {
        auto& kernel = std::get<Compute>(writer.work);
        setOutputMap(kernel, composed(outputMapOf(kernel), *move.map));
    }
}

bool acceptsClamp(const Step& writer, const Move& move)
{
    const auto* kernel = std::get_if<Compute>(&writer.work);
    return kernel && !kernel->table && kernel->output.type == move.kernel->output.type;
}

void applyClamp(Step& writer, const Move& move)
{
    const program::Activation& later = move.kernel->arithmetic.activation;
    program::Activation& activation = std::get<Compute>(writer.work).arithmetic.activation;
    activation.minimum = std::clamp(activation.minimum, later.minimum, later.maximum);
    activation.maximum = std::clamp(activation.maximum, later.minimum, later.maximum);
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

void rideOnProducers(Editor& editor, int step)
{
    Move& move = editor.moveAt(step);
    std::vector<Step>& steps = editor.draft.steps;
    const Uses& uses = editor.uses[move.source];
    const auto accepts = [&](int writer) { return (move.map ? acceptsMap : acceptsClamp)(steps[writer], move); };
    const bool changesNothing = move.map && clampLike(*move.map, program::ElementType::UInt8) == ValueRange{0, 255};
    if (!changesNothing) {
        if (!editor.draft.isPrivate(move.source) || uses.readers.size() != 1 || move.source == move.destination ||
            !std::ranges::all_of(uses.writers, accepts)) {
            return;
        }
        for (const int writer : uses.writers) {
            (move.map ? applyMap : applyClamp)(steps[writer], move);
            steps[writer].absorb(steps[step].operators);
        }
    }
    move.map.reset();
    move.kernel.reset();
}

void readOtherSign(Editor& editor, int step)
{
    const Move move = editor.moveAt(step);
    std::vector<Step>& steps = editor.draft.steps;
    const Uses& uses = editor.uses[move.destination];
    const auto isConvolution = [&](int reader) {
        const auto* kernel = std::get_if<Compute>(&steps[reader].work);
        return kernel && kernel->arithmetic.kind == KernelKind::Convolution &&
               kernel->input.type == kernel->output.type;
    };
    if (!flipsSign(move) || !editor.draft.keepsPlaces(move) || !editor.draft.isPrivate(move.destination) ||
        !std::ranges::all_of(uses.readers, isConvolution)) {
        return;
    }
    for (const int reader : uses.readers) {
        View& input = std::get<Compute>(steps[reader].work).input;
        const bool wasSigned = input.type == program::ElementType::Int8;
        input.value = move.source;
        input.type = wasSigned ? program::ElementType::UInt8 : program::ElementType::Int8;
        input.zeroPoint += wasSigned ? 128 : -128;
        steps[reader].absorb(steps[step].operators);
    }
    editor.removeStep(step, move.destination, move.source);
}

} // namespace weir::lower
