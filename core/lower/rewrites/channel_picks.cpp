#include "lower/rewrites/rewrites.h"

#include <algorithm>

namespace weir::lower {
namespace {

Compute* convolutionOf(Step& step)
{
    auto* kernel = std::get_if<Compute>(&step.work);
    return kernel && kernel->arithmetic.kind == program::KernelKind::Convolution ? kernel : nullptr;
}

/// The input channel that each output channel is, if the convolution does nothing but copy them.
std::optional<std::vector<int>> picksOf(const Compute& kernel)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    const auto isNeutral = [](const weights::ScaleRecord& record) { return record == weights::ScaleRecord{}; };
    if (kernel.window != program::Window{} || !std::ranges::all_of(kernel.records, isNeutral) || kernel.table ||
        kernel.input.type != kernel.output.type || kernel.input.zeroPoint != kernel.output.zeroPoint ||
        ValueRange{activation.minimum, activation.maximum} != limitsOf(kernel.output.type)) {
        return std::nullopt;
    }
    std::vector<int> picks;
    const weights::Filter& filter = *kernel.filter;
    for (auto row = filter.values.begin(); row != filter.values.end(); row += filter.inputs) {
        picks.push_back(static_cast<int>(std::find(row, row + filter.inputs, 1) - row));
        if (picks.back() == filter.inputs || std::count(row, row + filter.inputs, 0) != filter.inputs - 1) {
            return std::nullopt;
        }
    }
    return picks;
}

/// Whether a view is all of a private value, pixel after pixel.
bool isAllOf(const Draft& draft, const View& view)
{
    const Bytes pixel = view.size.depth * program::bytesOf(view.type);
    const Extent size = view.size;
    return draft.isPrivate(view.value) && view.offset == 0 &&
           pixel * size.height * size.width == draft.values[view.value].bytes &&
           (size.width == 1 || view.strideX == pixel) && (size.height == 1 || view.strideY == pixel * size.width);
}

/// Gives a view the place and depth of another with the same pixels.
void moveOnto(View& view, View other)
{
    other.type = view.type;
    other.zeroPoint = view.zeroPoint;
    view = other;
}

bool foldIntoProducer(Editor& editor, int step, const std::vector<int>& picks)
{
    std::vector<Step>& steps = editor.draft.steps;
    const Compute& pick = *convolutionOf(steps[step]);
    const Uses& uses = editor.uses[pick.input.value];
    Compute* producer =
        uses.writers.size() == 1 && uses.readers.size() == 1 ? convolutionOf(steps[uses.writers[0]]) : nullptr;
    if (!producer || !isAllOf(editor.draft, pick.input) || !isAllOf(editor.draft, producer->output) ||
        producer->output.size != pick.input.size || pick.output.size.depth > pick.input.size.depth) {
        return false;
    }
    pickOutputChannels(*producer, picks);
    moveOnto(producer->output, pick.output);
    steps[uses.writers[0]].absorb(steps[step].operators);
    editor.removeStep(step, pick.input.value, pick.output.value);
    return true;
}

void foldIntoReaders(Editor& editor, int step, const std::vector<int>& picks)
{
    std::vector<Step>& steps = editor.draft.steps;
    const Compute& pick = *convolutionOf(steps[step]);
    const std::vector<int>& readers = editor.uses[pick.output.value].readers;
    const auto readsItWhole = [&](int reader) {
        const Compute* kernel = convolutionOf(steps[reader]);
        return kernel && isAllOf(editor.draft, kernel->input) && kernel->input.size == pick.output.size;
    };
    if (!isAllOf(editor.draft, pick.output) || std::set(picks.begin(), picks.end()).size() < picks.size() ||
        pick.input.size.depth > 2 * pick.output.size.depth || !std::ranges::all_of(readers, readsItWhole)) {
        return;
    }
    for (const int reader : readers) {
        Compute& kernel = *convolutionOf(steps[reader]);
        kernel.filter = shareFilter(spreadOver(*kernel.filter, picks, pick.input.size.depth));
        moveOnto(kernel.input, pick.input);
        steps[reader].absorb(steps[step].operators);
    }
    editor.removeStep(step, pick.output.value, pick.input.value);
}

} // namespace

void foldChannelPicks(Draft& draft)
{
    Editor editor(draft);
    for (int step = 0; step < std::ssize(draft.steps); ++step) {
        const Compute* kernel = convolutionOf(draft.steps[step]);
        if (const auto picks = kernel ? picksOf(*kernel) : std::nullopt;
            picks && !foldIntoProducer(editor, step, *picks)) {
            foldIntoReaders(editor, step, *picks);
        }
    }
    draft.eraseEmptySteps();
}

} // namespace weir::lower
