#include "graph/verifier.h"
#include "lower/kernels/elementwise.h"
#include "lower/passes/passes.h"
#include "lower/passes/pixel_grids.h"

// An output that its kernel cannot transpose or reverse is written densely, and copied to its place. A copy can do one
// of those at a time, so it may take several. No known stream has columns that lie further apart than its rows, so a
// compile that avoids that treats such an output as transposed, and first copies such an input.

namespace weir::lower {
namespace {

bool hasCrossedStrides(const View& view)
{
    return view.size.height > 1 && view.size.width > 1 && std::abs(view.strideX) > std::abs(view.strideY);
}

View withAxesExchanged(View view)
{
    std::swap(view.size.height, view.size.width);
    std::swap(view.strideY, view.strideX);
    return view;
}

Compute copyBetween(const View& from, const View& to)
{
    Compute copy = rescale().kernel({from.type, 0}, {from.type, 0});
    copy.arithmetic.kind =
        from.type == program::ElementType::Int32 ? program::KernelKind::MaxPool : program::KernelKind::SumPool;
    copy.input() = from;
    copy.output = to;
    for (View* view : {&copy.input(), &copy.output}) {
        view->zeroPoint = 0;
        if (view->type == program::ElementType::Int64) {
            view->type = program::ElementType::Int16;
            view->size.depth *= 4;
        }
    }
    return copy;
}

class StrideFitter {
public:
    StrideFitter(WorkingGraph& graph, const std::vector<OperatorId>& operators) : m_graph(graph), m_operators(operators)
    {
    }

    void add(Compute kernel)
    {
        const bool transposesOutput =
            readsShortRuns(kernel) && m_graph.takes(Alternative::TransposedStores, kernel.output.size.elements());
        const bool followsInput = kernel.output.strideC != 0 && hasNoWindow(kernel) &&
                                  hasCrossedStrides(kernel.input()) &&
                                  m_graph.takes(Alternative::AsStated, kernel.output.size.elements());
        if (transposesOutput || followsInput || isBetterTurned(kernel)) {
            std::ranges::transform(kernel.inputs, kernel.inputs.begin(), withAxesExchanged);
            kernel.output = withAxesExchanged(kernel.output);
            kernel.output.strideC = transposesOutput ? kernel.output.channelStride() : kernel.output.strideC;
        }
        for (View& input : kernel.inputs) {
            if (m_avoidsCrossedStrides && hasCrossedStrides(input)) {
                const View dense = m_graph.addValueLike(input);
                emit(copyBetween(withAxesExchanged(input), withAxesExchanged(dense)));
                input = dense;
            }
        }
        if (canStore(kernel)) {
            emit(std::move(kernel));
            return;
        }
        const View wanted = kernel.output;
        const View dense = kernel.output = m_graph.addValueLike(wanted);
        emit(std::move(kernel));
        copyInSteps(dense, wanted);
    }

private:
    [[nodiscard]] bool canStore(const Compute& kernel) const
    {
        return graph::canStoreOutput(m_graph.capabilities, kernel, m_avoidsCrossedStrides);
    }

    /// Whether it is a copy that exchanges rows and columns as it reads, and so fetches each small pixel on its own.
    [[nodiscard]] bool readsShortRuns(const Compute& kernel) const
    {
        const View& output = kernel.output;
        return !m_avoidsCrossedStrides && kernel.arithmetic.kind == program::KernelKind::SumPool &&
               hasNoWindow(kernel) && hasCrossedStrides(kernel.input()) && output.strideC == 0 &&
               output.strideY > output.strideX && output.strideX > 0 &&
               output.size.depth * program::bytesOf(output.type) <= 2 * m_graph.capabilities.granularity.burstBytes;
    }

    [[nodiscard]] bool isBetterTurned(const Compute& kernel) const
    {
        using enum program::AxisOrder;
        if (!hasNoWindow(kernel)) {
            return false;
        }
        const program::AxisOrder order = graph::storedOrderOf(kernel.output, m_avoidsCrossedStrides);
        if (order == Wch || order == Cwh) {
            return true;
        }
        return m_avoidsCrossedStrides &&
               (program::isElementwise(kernel.arithmetic.kind) ? order == Whc : hasCrossedStrides(kernel.input()));
    }

    /// Each step but the last reverses one axis.
    void copyInSteps(View from, View to)
    {
        using Step = std::pair<int Extent::*, Bytes View::*>;
        for (const auto& [size, stride] : {Step(&Extent::height, &View::strideY), Step(&Extent::width, &View::strideX),
                                           Step(&Extent::depth, &View::strideC)}) {
            if (to.*stride >= 0 || canStore(copyBetween(from, to))) {
                continue;
            }
            const auto reversed = [length = size, step = stride](View view) {
                view.strideC = view.channelStride();
                view.offset += (view.size.*length - 1) * (view.*step);
                view.*step = -(view.*step);
                view.strideC = view.strideC == program::bytesOf(view.type) ? 0 : view.strideC;
                return view;
            };
            const View next = m_graph.addValueLike(from);
            emit(copyBetween(std::exchange(from, next), reversed(next)));
            to = reversed(to);
        }
        emit(copyBetween(from, to));
    }

    void emit(Compute kernel) { m_graph.operations.push_back({std::move(kernel), m_operators}); }

    WorkingGraph& m_graph;
    const std::vector<OperatorId>& m_operators;
    bool m_avoidsCrossedStrides = m_graph.avoids(Behaviour::TransposingStrides);
};

} // namespace

void fitStrides(WorkingGraph& graph, const Task& task)
{
    if (!graph.capabilities.rearrangesOutputs()) {
        return;
    }
    for (WorkingOperation& operation : std::exchange(graph.operations, {})) {
        task.checkpoint();
        if (auto* kernel = std::get_if<Compute>(&operation.work)) {
            StrideFitter(graph, operation.operators).add(std::move(*kernel));
        } else {
            graph.operations.push_back(std::move(operation));
        }
    }
}

} // namespace weir::lower
