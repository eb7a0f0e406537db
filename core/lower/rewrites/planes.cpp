#include "lower/hardware.h"
#include "lower/rewrites/rewrites.h"

#include <algorithm>
#include <numeric>

namespace weir::lower {
namespace {

int pixelsOf(const View& view)
{
    return static_cast<int>(std::min<std::int64_t>(std::int64_t{view.size.height} * view.size.width, 1 << 30));
}

bool hasNoWindow(const Compute& kernel)
{
    return kernel.window == isa::Window{} && kernel.input.size.height == kernel.output.size.height &&
           kernel.input.size.width == kernel.output.size.width;
}

/// The views that move from pixel to pixel.
std::vector<View*> movingViewsOf(Compute& kernel)
{
    std::vector<View*> views{&kernel.input, &kernel.output};
    if (exists(kernel.secondInput.value) && pixelsOf(kernel.secondInput) > 1) {
        views.push_back(&kernel.secondInput);
    }
    return views;
}

/// Whether a kernel's pixels form one line, so that it could see them as any height and width.
bool isLine(const Compute& kernel)
{
    return hasNoWindow(kernel) && (kernel.output.size.height == 1) != (kernel.output.size.width == 1);
}

void setPlane(Compute& kernel, Extent plane)
{
    for (View* view : movingViewsOf(kernel)) {
        view->strideX = view->size.width > 1 ? view->strideX : view->strideY;
        view->strideY = view->strideX * plane.width;
        view->size = {plane.height, plane.width, view->size.depth};
    }
}

/// Micro-blocks are up to 2x2, or 1x4 on a single row of even width. Of the planes that fill them best, the squarest.
Extent planeForProduct(int pixels)
{
    Extent best{1, pixels};
    int least = pixels % 2 == 0 ? roundUp(pixels, 4) : 2 * (pixels + 1);
    for (int height = 2; height * height <= pixels; ++height) {
        const int filled = roundUp(height, 2) * roundUp(pixels / height, 2);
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
        std::optional<Extent> plane; ///< That of a kernel with no choice.
        bool hasProduct = false;
    };

    void add(Compute& kernel)
    {
        for (const View* view : movingViewsOf(kernel)) {
            if (isLine(kernel)) {
                join(rootOf(*view), rootOf(kernel.output));
            } else if (Group& group = groupOf(*view); !group.plane) {
                group.plane = view->size;
            }
        }
        groupOf(kernel.output).hasProduct |=
            isLine(kernel) && isa::sumsOverDepth(kernel.arithmetic.kind) && kernel.filter;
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
        m_groups[to].plane = m_groups[to].plane ? m_groups[to].plane : m_groups[from].plane;
    }

    std::map<std::tuple<ValueId, int, int>, int> m_members;
    std::vector<int> m_parents;
    std::vector<Group> m_groups;
};

/// The depth that wastes least of the eights and the pairs of pixels, for a row of this many elements.
int bestDepthFor(int elements)
{
    const auto waste = [&](int depth) { return roundUp(elements / depth, 2) * roundUp(depth, 8); };
    int best = 1;
    for (int depth = 2; depth <= std::min(elements, 128); ++depth) {
        if (elements % depth == 0 && (waste(depth) < waste(best) || (waste(depth) == waste(best) && depth <= 32))) {
            best = depth;
        }
    }
    return elements <= hardware::maxSize && waste(elements) < waste(best) ? elements : best;
}

} // namespace

void choosePlanes(Draft& draft)
{
    LineGroups groups;
    for (Step& step : draft.steps) {
        if (auto* kernel = std::get_if<Compute>(&step.work)) {
            groups.add(*kernel);
        }
    }
    for (Step& step : draft.steps) {
        if (auto* kernel = std::get_if<Compute>(&step.work); kernel && isLine(*kernel)) {
            const LineGroups::Group& group = groups.groupOf(kernel->output);
            if (group.plane || group.hasProduct) {
                setPlane(*kernel, group.plane ? *group.plane : planeForProduct(pixelsOf(kernel->output)));
            }
        }
    }
}

void deepenShallowKernels(Draft& draft)
{
    constexpr int deepestShallow = 6;
    for (Step& step : draft.steps) {
        auto* kernel = std::get_if<Compute>(&step.work);
        if (!kernel || !hasNoWindow(*kernel) || kernel->filter || isa::sumsOverDepth(kernel->arithmetic.kind) ||
            kernel->output.size.depth > deepestShallow) {
            continue;
        }
        Compute deeper = *kernel;
        if (isLine(deeper)) {
            setPlane(deeper, {1, pixelsOf(deeper.output)});
        }
        const Extent size = deeper.output.size;
        const std::vector<View*> views = movingViewsOf(deeper);
        const auto hasDenseRows = [&](const View* view) {
            return view->size == size && view->strideX == size.depth * isa::bytesOf(view->type);
        };
        const bool isSecondPerChannel = views.size() == 2 && deeper.secondInput.size.depth > 1;
        const int depth = bestDepthFor(size.width * size.depth);
        if (size.width > 1 && depth > size.depth && !isSecondPerChannel && std::ranges::all_of(views, hasDenseRows)) {
            for (View* view : views) {
                view->size = {size.height, size.width * size.depth / depth, depth};
                view->strideX = depth * isa::bytesOf(view->type);
            }
            *kernel = std::move(deeper);
        }
    }
}

} // namespace weir::lower
