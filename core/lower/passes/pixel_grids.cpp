#include "lower/passes/pixel_grids.h"

#include "lower/passes/passes.h"

#include <algorithm>
#include <span>

// Kernels whose pixels form a line are joined into groups by the values that they share (union-find). A group takes the
// grid of a neighbour that has no choice, so that they can cascade by rows. Failing that, one with a matrix product
// takes the grid that fills micro-blocks best.
namespace weir::lower {
namespace {

/// Whether all that moves has the output's shape, and nothing else differs from channel to channel.
bool movesWhole(Compute& kernel)
{
    const std::vector<View*> views = movingViewsOf(kernel);
    const bool isSecondPerChannel = views.size() == 2 && kernel.inputs.size() > 1 && kernel.inputs[1].size.depth > 1;
    return !isSecondPerChannel &&
           std::ranges::all_of(views, [&](const View* view) { return view->size == kernel.output.size; });
}

} // namespace

int pixelsOf(const View& view)
{
    return static_cast<int>(std::min<std::int64_t>(std::int64_t{view.size.height} * view.size.width, 1 << 30));
}

bool hasNoWindow(const Compute& kernel)
{
    const program::KernelKind kind = kernel.arithmetic.kind;
    return kind != program::KernelKind::MatrixProduct && !program::isResize(kind) &&
           kernel.window == program::Window{} && kernel.input().size.height == kernel.output.size.height &&
           kernel.input().size.width == kernel.output.size.width;
}

std::vector<View*> movingViewsOf(Compute& kernel)
{
    std::vector<View*> views{&kernel.input(), &kernel.output};
    for (View& other : std::span(kernel.inputs).subspan(1)) {
        if (exists(other.value) && pixelsOf(other) > 1) {
            views.push_back(&other);
        }
    }
    return views;
}

bool isLine(const Compute& kernel)
{
    return hasNoWindow(kernel) && (kernel.output.size.height == 1) != (kernel.output.size.width == 1);
}

void setPixelGrid(Compute& kernel, Extent grid)
{
    for (View* view : movingViewsOf(kernel)) {
        view->strideX = view->size.width > 1 ? view->strideX : view->strideY;
        view->strideY = view->strideX * grid.width;
        view->size = {grid.height, grid.width, view->size.depth};
    }
}

bool hasDenseRows(const View* view)
{
    return view->strideX == view->size.depth * program::bytesOf(view->type);
}

bool isDense(const View* view)
{
    return (view->size.width == 1 || hasDenseRows(view)) &&
           (view->size.height == 1 ||
            view->strideY == Bytes{view->size.width} * view->size.depth * program::bytesOf(view->type));
}

bool mayRegroupRows(Compute& kernel)
{
    return movesWhole(kernel) && std::ranges::all_of(movingViewsOf(kernel), hasDenseRows);
}

bool mayReshape(Compute& kernel)
{
    return movesWhole(kernel) && std::ranges::all_of(movingViewsOf(kernel), isDense);
}

void reshape(Compute& kernel, Extent size)
{
    for (View* view : movingViewsOf(kernel)) {
        view->size = size;
        view->strideX = Bytes{size.depth} * program::bytesOf(view->type);
        view->strideY = view->strideX * size.width;
    }
}

namespace {

/// A micro-block is a square of this side, which lies flat on a single row whose width is a multiple of it. Of the
/// grids that fill them best, the squarest.
Extent gridForProduct(int pixels, int side)
{
    Extent best{1, pixels};
    int least = pixels % side == 0 ? roundUp(pixels, side * side) : side * roundUp(pixels, side);
    for (int height = 2; height * height <= pixels; ++height) {
        const int filled = roundUp(height, side) * roundUp(pixels / height, side);
        if (pixels % height == 0 && filled <= least) {
            best = {height, pixels / height};
            least = filled;
        }
    }
    return best;
}

/// Lines that share values, which should all see the same rows.
class LineGroups {
public:
    struct Group {
        std::optional<Extent> grid; ///< That of a kernel with no choice.
        bool hasProduct = false;
    };

    void add(Compute& kernel)
    {
        for (const View* view : movingViewsOf(kernel)) {
            if (isLine(kernel)) {
                join(rootOf(*view), rootOf(kernel.output));
            } else if (Group& group = groupOf(*view); !group.grid) {
                group.grid = view->size;
            }
        }
        groupOf(kernel.output).hasProduct |=
            isLine(kernel) && program::sumsOverDepth(kernel.arithmetic.kind) && kernel.filter;
    }

    Group& groupOf(const View& view) { return m_groups[rootOf(view)]; }

private:
    int rootOf(const View& view)
    {
        const auto [entry, isNew] =
            m_members.try_emplace({view.value, pixelsOf(view), view.size.depth}, m_parents.size());
        if (isNew) {
            m_parents.push_back(entry->second);
            m_groups.emplace_back();
        }
        int member = entry->second;
        while (m_parents[member] != member) {
            member = m_parents[member] = m_parents[m_parents[member]];
        }
        return member;
    }

    void join(int from, int to)
    {
        m_parents[from] = to;
        m_groups[to].hasProduct |= m_groups[from].hasProduct;
        m_groups[to].grid = m_groups[to].grid ? m_groups[to].grid : m_groups[from].grid;
    }

    std::map<std::tuple<ValueId, int, int>, int> m_members;
    std::vector<int> m_parents;
    std::vector<Group> m_groups;
};

} // namespace

void choosePixelGrids(WorkingGraph& graph, const Task& task)
{
    LineGroups groups;
    for (WorkingOperation& operation : graph.operations) {
        task.checkpoint();
        if (auto* kernel = std::get_if<Compute>(&operation.work)) {
            groups.add(*kernel);
        }
    }
    for (WorkingOperation& operation : graph.operations) {
        if (auto* kernel = std::get_if<Compute>(&operation.work); kernel && isLine(*kernel)) {
            const LineGroups::Group& group = groups.groupOf(kernel->output);
            const npu::Granularity& units = graph.capabilities.granularity;
            const Extent size = kernel->output.size;
            const bool hasShortRows =
                group.grid && group.grid->width > 1 && group.grid->width * size.depth < units.burstBytes;
            if (group.grid && !(hasShortRows && graph.takes(Alternative::WholeRows, size.elements()))) {
                setPixelGrid(*kernel, *group.grid);
            } else if (group.hasProduct) {
                setPixelGrid(*kernel, gridForProduct(pixelsOf(kernel->output), units.pixels));
            }
        }
    }
}

} // namespace weir::lower
