#include "lower/rewrites/planes.h"

#include "lower/rewrites/rewrites.h"

#include <algorithm>

namespace weir::lower {
int pixelsOf(const View& view)
{
    return static_cast<int>(std::min<std::int64_t>(std::int64_t{view.size.height} * view.size.width, 1 << 30));
}

bool hasNoWindow(const Compute& kernel)
{
    return kernel.window == program::Window{} && kernel.input.size.height == kernel.output.size.height &&
           kernel.input.size.width == kernel.output.size.width;
}

std::vector<View*> movingViewsOf(Compute& kernel)
{
    std::vector<View*> views{&kernel.input, &kernel.output};
    if (exists(kernel.secondInput.value) && pixelsOf(kernel.secondInput) > 1) {
        views.push_back(&kernel.secondInput);
    }
    return views;
}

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

namespace {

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
        m_groups[to].plane = m_groups[to].plane ? m_groups[to].plane : m_groups[from].plane;
    }

    std::map<std::tuple<ValueId, int, int>, int> m_members;
    std::vector<int> m_parents;
    std::vector<Group> m_groups;
};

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

} // namespace weir::lower
