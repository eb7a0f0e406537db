#include "lower/arrays/filters.h"
#include "lower/passes/passes.h"
#include "lower/passes/rewriter.h"

#include <algorithm>

// A 1x1 convolution with a single weight of 1 for each output only picks channels. A convolution before it can compute
// those channels instead; failing that, convolutions after it can read its input, with their weights rearranged.
namespace weir::lower {
namespace {

Compute* convolutionOf(WorkingOperation& operation)
{
    auto* kernel = std::get_if<Compute>(&operation.work);
    return kernel && kernel->arithmetic.kind == program::KernelKind::Convolution ? kernel : nullptr;
}

/// The input channel that each output channel is, if the convolution does nothing but copy them.
std::optional<std::vector<int>> picksOf(const Compute& kernel)
{
    const program::Activation& activation = kernel.arithmetic.activation;
    const auto isNeutral = [](const weights::ScaleRecord& record) { return record == weights::ScaleRecord{}; };
    if (kernel.window != program::Window{} || !std::ranges::all_of(kernel.records, isNeutral) || kernel.table ||
        kernel.input().type != kernel.output.type || kernel.input().zeroPoint != kernel.output.zeroPoint ||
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
bool isAllOf(const WorkingGraph& graph, const View& view)
{
    const Bytes pixel = view.size.depth * program::bytesOf(view.type);
    const Extent size = view.size;
    return graph.isPrivate(view.value) && view.offset == 0 && view.strideC == 0 &&
           pixel * size.height * size.width == graph.values[view.value].bytes &&
           (size.width == 1 || view.strideX == pixel) && (size.height == 1 || view.strideY == pixel * size.width);
}

/// Gives a view the place and depth of another with the same pixels.
void moveOnto(View& view, View other)
{
    other.type = view.type;
    other.zeroPoint = view.zeroPoint;
    view = other;
}

bool foldIntoProducer(Rewriter& rewriter, int index, const std::vector<int>& picks)
{
    std::vector<WorkingOperation>& operations = rewriter.graph.operations;
    const Compute& pick = *convolutionOf(operations[index]);
    const Uses& uses = rewriter.uses[pick.input().value];
    Compute* producer =
        uses.writers.size() == 1 && uses.readers.size() == 1 ? convolutionOf(operations[uses.writers[0]]) : nullptr;
    if (!producer || !isAllOf(rewriter.graph, pick.input()) || !isAllOf(rewriter.graph, producer->output) ||
        producer->output.size != pick.input().size || pick.output.size.depth > pick.input().size.depth) {
        return false;
    }
    pickOutputChannels(*producer, picks);
    moveOnto(producer->output, pick.output);
    operations[uses.writers[0]].absorb(operations[index].operators);
    rewriter.remove(index, pick.input().value, pick.output.value);
    return true;
}

void foldIntoReaders(Rewriter& rewriter, int index, const std::vector<int>& picks)
{
    std::vector<WorkingOperation>& operations = rewriter.graph.operations;
    const Compute& pick = *convolutionOf(operations[index]);
    const std::vector<int>& readers = rewriter.uses[pick.output.value].readers;
    const auto readsItWhole = [&](int reader) {
        const Compute* kernel = convolutionOf(operations[reader]);
        return kernel && isAllOf(rewriter.graph, kernel->input()) && kernel->input().size == pick.output.size;
    };
    if (!isAllOf(rewriter.graph, pick.output) || std::set(picks.begin(), picks.end()).size() < picks.size() ||
        pick.input().size.depth > 2 * pick.output.size.depth || !std::ranges::all_of(readers, readsItWhole)) {
        return;
    }
    for (const int reader : readers) {
        Compute& kernel = *convolutionOf(operations[reader]);
        kernel.filter = shareFilter(spreadOver(*kernel.filter, picks, pick.input().size.depth));
        moveOnto(kernel.input(), pick.input());
        operations[reader].absorb(operations[index].operators);
    }
    rewriter.remove(index, pick.output.value, pick.input().value);
}

} // namespace

void foldChannelPicks(WorkingGraph& graph, const Task& task)
{
    std::optional<Rewriter> rewriter; // Most networks have no picks.
    for (int index = 0; index < std::ssize(graph.operations); ++index) {
        task.checkpoint();
        const Compute* kernel = convolutionOf(graph.operations[index]);
        if (const auto picks = kernel ? picksOf(*kernel) : std::nullopt) {
            Rewriter& rewriting = rewriter ? *rewriter : rewriter.emplace(graph);
            if (!foldIntoProducer(rewriting, index, *picks)) {
                foldIntoReaders(rewriting, index, *picks);
            }
        }
    }
    graph.eraseRemoved();
}

} // namespace weir::lower
